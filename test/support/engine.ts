import { afterAll, describe } from "bun:test";
import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { startEngine } from "../../scripts/docker-engine.ts";
import { hasChromium, importImage } from "../../scripts/docker-image.ts";
import { isRunning } from "../../src/support/lock.ts";
import { prove } from "./cli.ts";
import { read } from "./repos.ts";
import { waitUntil } from "./servers.ts";

/** The process behind a throwaway engine. */
function daemonOf({ address }) {
  const folder = path.dirname(address.replace("unix://", ""));
  let pid = Number(read(folder, "pid"));
  return {
    signal: (name) => process.kill(pid, name),
    async end(name) {
      if (isRunning(pid)) process.kill(pid, name);
      await waitUntil(() => !isRunning(pid));
    },
    /** A crash can orphan the shim of a container that was just starting, and no later engine knows of it. */
    endOrphans() {
      const found = spawnSync("pgrep", ["--full", `^\\S*containerd-shim.* ${folder}/`], { encoding: "utf8" });
      for (const shim of found.stdout?.match(/\d+/g) ?? []) {
        const children = spawnSync("pgrep", ["--parent", shim], { encoding: "utf8" }).stdout.match(/\d+/g) ?? [];
        spawnSync("kill", ["-KILL", ...children, shim]);
      }
    },
    /** With the same data, as after a crash or an upgrade. It needs an engine without `diskMb`. */
    async restart() {
      // Its containerd died with it, and would pass for a live one until someone reaps it.
      fs.rmSync(path.join(folder, "exec/containerd/containerd.pid"), { force: true });
      const apart = ["--pdeathsig=TERM", "unshare", "--net", "--mount", "--propagation=slave"];
      ({ pid } = spawn("setpriv", [...apart, "dockerd", "--config-file=settings.json"], {
        cwd: folder,
        stdio: "ignore",
      }));
      await waitUntil(() => spawnSync("docker", ["--host", address, "version"]).status === 0);
    },
  };
}

/** An engine for one test file, with one image. Where none can start, `describeEngine` skips and says why. */
export async function engineForTests(ingredients, options = undefined) {
  const lacksChromium = ingredients.includes("chromium") && !hasChromium();
  const engine = lacksChromium ? "Debian's headless Chromium is not installed" : await startEngine(options);
  if (typeof engine === "string") {
    console.warn(`Container tests are skipped: ${engine}.`);
    return { describeEngine: describe.skip };
  }
  const daemon = daemonOf(engine);
  afterAll(async () => {
    await daemon.end("SIGTERM");
    daemon.endOrphans();
    await engine[Symbol.asyncDispose]();
  }, 60_000);
  const image = importImage(engine, "shop-runtime", ingredients);
  const env = { DOCKER_HOST: engine.address };
  return {
    describeEngine: describe,
    engine,
    daemon,
    image,
    ourContainers: () => engine.docker("ps", "-aq", "--filter=label=changeforge.owner").split("\n").filter(Boolean),
    proveInDocker: (repo, args = [], options = {}) =>
      prove(repo, ["--executor", "docker", ...(args.includes("--image") ? [] : ["--image", image]), ...args], {
        ...options,
        env: { ...env, ...options.env },
      }),
  };
}
