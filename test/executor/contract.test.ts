import { describe, expect, test } from "bun:test";
import fs from "node:fs";
import path from "node:path";
import { withChange } from "../../src/pipeline/session.ts";
import { openWorkbench } from "../../src/pipeline/workbench.ts";
import { expectVerdict, prove } from "../support/cli.ts";
import { engineForTests } from "../support/engine.ts";
import { npmInstall } from "../support/packages.ts";
import { packed } from "../support/registry.ts";
import { makeRepo, newFolder, read, write } from "../support/repos.ts";
import { freePort, waitUntil } from "../support/servers.ts";
import { BUGGY, CATCHES, FIX, FIXED, fixWith, MANIFEST, SHOP, testFile, WEB_FIX, webShop } from "../support/shop.ts";

const { describeEngine, engine, image, proveInDocker } = await engineForTests(["node", "git", "chromium"]);
const shop = makeRepo(SHOP, FIX);

const EXECUTORS = [
  { executor: "host", group: describe, proveIn: prove },
  { executor: "docker", group: describeEngine, proveIn: proveInDocker, image },
];

const SERVER = `require("http").createServer((request, response) => {
  response.writeHead(require("fs").existsSync(request.url.slice(1)) ? 200 : 404).end();
}).listen(process.env.PORT, () => console.log("listening"))`;

for (const { executor, group, proveIn, image } of EXECUTORS) {
  async function withSandbox(work, signal = undefined) {
    const { DOCKER_HOST = "" } = process.env;
    process.env.DOCKER_HOST = engine?.address ?? "";
    await withChange({ repo: shop, commit: "HEAD", signal }, async (session) => {
      await using workbench = await openWorkbench(session, { executor, image }).finally(() => {
        process.env.DOCKER_HOST = DOCKER_HOST;
      });
      const ours = { root: path.join(newFolder("side"), "my shop"), scratch: newFolder("scratch") };
      fs.mkdirSync(ours.root);
      await using sandbox = await workbench.executor.open(ours);
      const start = (line, rest = {}) => sandbox.start({ line, cwd: "", ...rest });
      const run = async (line, rest = {}) => {
        await sandbox.push();
        const result = await start(line, rest).done;
        await sandbox.pull();
        return result;
      };
      await work({ ...ours, sandbox, start, run });
    });
  }

  group(`the ${executor} executor`, () => {
    test("tells how each command ended", () =>
      withSandbox(async ({ run }) => {
        const printed = await run("echo out; echo err >&2; exit 3", { keepsStdout: true });
        expect(printed).toMatchObject({ end: "exited", exitCode: 3, stdout: "out\n" });
        expect(printed.output).toContain("err");
        expect((await run(["no-such-program"])).end).toBe("not-started");
        expect((await run(["node", "-e", "process.kill(process.pid, 9)"])).end).toBe("killed");
        expect((await run("sleep 60", { timeoutMs: 200 })).end).toBe("timed-out");
        const flood = await run(["node", "-e", 'console.log("x".repeat(5e6), "end")']);
        expect(flood.output).toEndWith("end\n");
        expect(flood.output.length).toBeLessThan(1e6);
      }));

    test("passes arguments, variables and the folder as given, and finds programs", () =>
      withSandbox(async ({ root, sandbox, run }) => {
        write(root, { "app/.keep": "", "node_modules/.bin/greet": "#!/bin/sh\necho hello" });
        fs.chmodSync(path.join(root, "node_modules/.bin/greet"), 0o755);
        const line = ["node", "-p", "[process.cwd(), process.env.SIZE, process.argv[1]].join()", "$(é) 'x'"];
        const { output } = await run(line, { cwd: "app", env: { SIZE: "large" } });
        expect(output).toBe(`${sandbox.root}/app,large,$(é) 'x'\n`);
        expect((await run("greet", { cwd: "app" })).output).toBe("hello\n");
        expect(await sandbox.find("node")).toEndWith("/node");
        expect(await sandbox.find("no-such-program")).toBeUndefined();
      }));

    test("mirrors edits, deletions and changes of kind, both ways", () =>
      withSandbox(async ({ root, scratch, sandbox, run }) => {
        const large = crypto.getRandomValues(new Uint8Array(9e6));
        write(root, { same: "one", gone: "", "folder/inner": "", large });
        write(scratch, { old: "" });
        fs.symlinkSync("same", path.join(root, "link"));
        expect((await run("cat link; cp large copy")).output).toBe("one");
        expect(fs.readFileSync(path.join(root, "copy")).equals(large)).toBe(true);

        write(root, { same: "two", gone: null, folder: null, large: null, copy: null });
        write(root, { folder: "now a file" });
        write(scratch, { old: null });
        const { output } = await run(`cat same folder; ls . ${sandbox.scratch}`);
        expect(output).toStartWith("twonow a file");
        expect(output).not.toMatch(/gone|large|old\n/);

        await run(`printf six >same; rm folder; mkdir -p folder/deep; echo report >${sandbox.scratch}/report; rm link`);
        expect(fs.readdirSync(root, { recursive: true }).sort()).toEqual(["folder", "folder/deep", "same"]);
        expect([read(root, "same"), read(scratch, "report")]).toEqual(["six", "report\n"]);
      }));

    test("keeps a link that a command made, until our folder loses it", () =>
      withSandbox(async ({ root, run }) => {
        await run("echo built >real; ln -s real link; mkdir locked; touch locked/file; chmod 555 locked");
        expect((await run("cat link")).output).toBe("built\n");
        fs.chmodSync(path.join(root, "locked"), 0o755);
        write(root, { link: null, locked: null });
        expect((await run("ls")).output).toBe("real\n");
      }));

    test("lets a command that is stopped finish its clean-up", () =>
      withSandbox(async ({ root, sandbox, start }) => {
        const tidy = 'setTimeout(() => { console.log("tidied"); process.exit(); }, 300)';
        write(root, {
          "slow.cjs": `process.once("SIGTERM", () => ${tidy}); setInterval(() => {}, 99); console.log("up");`,
        });
        await sandbox.push();
        const running = start("node slow.cjs & wait");
        await waitUntil(() => running.outputSoFar().includes("up"));
        expect((await running.stop()).output).toContain("tidied");
      }));

    test("keeps a server running across pushes, and ends all of it when asked", () =>
      withSandbox(async ({ root, sandbox, start }) => {
        write(root, { "server.cjs": SERVER });
        await sandbox.push();
        const port = await sandbox.loopback.freePort();
        const server = start("node server.cjs & wait", { env: { PORT: String(port) } });
        await waitUntil(() => server.outputSoFar().includes("listening"));
        const status = () => sandbox.loopback.statusOf(`http://localhost:${port}/page`, 5000);
        expect(await status()).toBe(404);
        write(root, { page: "" });
        await sandbox.push();
        expect(await status()).toBe(200);
        expect((await server.stop()).end).toBe("killed");
        expect([await sandbox.loopback.isListening(port), await status()]).toEqual([false, undefined]);
      }));

    test("lets only a command that leaves services leave one", () =>
      withSandbox(async ({ root, sandbox, run }) => {
        write(root, { "server.cjs": SERVER });
        for (const leavesServices of [false, true]) {
          const port = await sandbox.loopback.freePort();
          const line = `node server.cjs >${port}.log & until grep -qs listening ${port}.log; do sleep 0.05; done`;
          await run(line, { env: { PORT: String(port) }, leavesServices });
          expect(await sandbox.loopback.isListening(port)).toBe(leavesServices);
        }
      }));

    test("shares a folder, and lets a command link it in above the project", () =>
      withSandbox(async ({ sandbox, run }) => {
        const folder = newFolder("shared");
        write(folder, { "tool/index.js": "module.exports = 42" });
        const line = `ln -s ${await sandbox.share(folder)} ../node_modules && node -p 'require("tool")'`;
        expect((await run(line)).output).toBe("42\n");
      }));

    test("ends a command when the run is cancelled", async () => {
      const controller = new AbortController();
      await withSandbox(async ({ start }) => {
        const running = start("echo begun; sleep 60");
        await waitUntil(() => running.outputSoFar().includes("begun"));
        controller.abort();
        expect((await running.done).end).toBe("killed");
      }, controller.signal);
    });

    test("proves a unit test, which can ask Git for its commit and its files", async () => {
      const asksGit = `import { execSync } from "node:child_process";
        assert.match(String(execSync("git log -1 --format=%s; git ls-files; git status -s")), /^change\\n.*src.total/s);`;
      const result = await proveIn(makeRepo(SHOP, fixWith(asksGit + CATCHES)));
      expectVerdict(result, "regression-proof");
      expect(result.json.executor.kind).toBe(executor);
    });

    test("refuses a test that rewrites the source", async () => {
      const rewrites = `test("cheats", () => { fs.rmSync("src/total.js"); fs.symlinkSync("/etc/passwd", "src/total.js"); });`;
      expectVerdict(await proveIn(makeRepo(SHOP, fixWith(CATCHES + rewrites))), "invalid");
    });

    test("proves a fix in a workspace package that must be built", async () => {
      const build = "mkdir -p dist && cp src/total.js dist/index.js";
      const repo = makeRepo(
        [
          {
            "package.json": { name: "shop", workspaces: ["packages/*"] },
            "packages/sums/package.json": {
              name: "sums",
              version: "1.0.0",
              type: "module",
              main: "dist/index.js",
              scripts: { build },
            },
            "packages/sums/src/total.js": BUGGY,
            "packages/app/package.json": { ...MANIFEST, name: "app", dependencies: { sums: "*" } },
          },
          (folder) => npmInstall(folder, "--package-lock-only"),
        ],
        { "packages/sums/src/total.js": FIXED, "packages/app/test/total.test.js": testFile(CATCHES, "sums") },
      );
      expectVerdict(await proveIn(repo), "regression-proof");
    });

    test("gives each side its own version of a package", async () => {
      const withSums = (version, source) => [
        {
          [`sums-${version}.tgz`]: packed({ name: "sums", version, type: "module" }, { "index.js": source }),
          "package.json": { ...MANIFEST, dependencies: { sums: `file:sums-${version}.tgz` } },
        },
        (folder) => npmInstall(folder, "--package-lock-only"),
      ];
      const change = [...withSums("1.0.1", FIXED), { "test/total.test.js": testFile(CATCHES, "sums") }];
      expectVerdict(await proveIn(makeRepo(withSums("1.0.0", BUGGY), change)), "regression-proof");
    });

    test("proves a fix in a browser, on a fixed port", async () => {
      const result = await proveIn(makeRepo(webShop(await freePort()), WEB_FIX));
      expectVerdict(result, "regression-proof");
      expect(result.json.playwrightReport).toBeString();
    });
  });
}
