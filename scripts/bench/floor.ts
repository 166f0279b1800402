import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { chromium } from "playwright";
import { findChromium, findOnThisMachine } from "../../src/browser/find-browser.ts";
import type { Sides } from "../../src/checkout/sides.ts";
import type { Summary } from "../../src/evidence/summary.ts";
import { hostLoopback } from "../../src/executor/host/loopback.ts";
import { withChange } from "../../src/pipeline/session.ts";
import { Engine } from "../../src/proof/engine.ts";
import { type Job, Planner } from "../../src/proof/jobs.ts";
import { findRewrittenTests } from "../../src/proof/overturned.ts";
import { findRelatedTests } from "../../src/proof/related.ts";
import { selectTests } from "../../src/proof/selection/selection.ts";
import { commandFor } from "../../src/runners/invoke.ts";
import { foldersUpFrom, relativeTo } from "../../src/support/paths.ts";

// The floor is what a person would type: the bare runner, once per side, in folders that are ready.

/** The jobs of a commit: its own tests, base's version of those that it edits, and the related ones. */
export const jobsOf = (repo: string, commit: string) =>
  withChange({ repo, commit }, async (session) => {
    const selection = await selectTests(session.change, session.config);
    // Planning runs nothing, and so needs no sides.
    const engine = new Engine({ workbench: session } as Sides, selection, 1);
    const plan = async (files: string[]) => (await new Planner(session, selection.roles.head).plan(files)).jobs;
    const rewritten = (await findRewrittenTests(engine)).filter((file) => selection.roles.head.source.files.has(file));
    return {
      own: await plan(selection.tests),
      rewritten: await plan(rewritten),
      related: await plan(await findRelatedTests(engine)),
    };
  });

const PLAIN_FLAGS: Record<string, string[]> = {
  vitest: ["--no-coverage"],
  jest: ["--coverage=false", "--runTestsByPath"],
  tap: ["--no-coverage"],
  // A test that fails on base may leave a server open.
  mocha: ["--exit"],
};

function optionsIn(root: string, cwd: string, env: object = {}) {
  const bins = foldersUpFrom(cwd).map((folder) => path.join(root, folder, "node_modules/.bin"));
  return {
    cwd: path.join(root, cwd),
    env: { ...process.env, ...env, PATH: [...bins, process.env.PATH].join(path.delimiter) },
    stdio: "ignore" as const,
  };
}

export function runBare({ suite: { invocation }, files }: Job, root: string, extra: string[] = []): void {
  const args = [
    ...extra,
    ...(PLAIN_FLAGS[invocation.runner.name] ?? []),
    ...files.map((file) => `./${relativeTo(invocation.cwd, file)}`),
  ];
  const { line, cwd, env } = commandFor(invocation, { args });
  const [program = "", ...rest] = [line].flat();
  const { error } = spawnSync(program, rest, { ...optionsIn(root, cwd, env), shell: typeof line === "string" });
  if (error) throw error;
}

/** Starts the server that a run used, and runs the project's own Playwright against it, in Chromium. */
export async function runBareInBrowser(job: Job, root: string, { commands }: Summary): Promise<void> {
  const served = commands.find(({ end }) => end === "killed");
  const port = Number(served?.command.match(/--port (\d+)/)?.[1] ?? (await hostLoopback.freePort()));
  const url = `http://localhost:${port}`;
  const server = spawn(served?.command ?? "", {
    ...optionsIn(root, served?.cwd ?? "", { PORT: port }),
    shell: true,
    detached: true,
  });
  while (!(await hostLoopback.statusOf(url, 60_000))) {
    if (server.exitCode !== null) throw new Error("The server did not start.");
    await Bun.sleep(50);
  }
  const executablePath = await findChromium({ own: chromium.executablePath(), find: findOnThisMachine });
  const config = path.join(root, job.suite.invocation.cwd, "floor.config.mjs");
  fs.writeFileSync(
    config,
    `export default ${JSON.stringify({ reporter: "line", use: { baseURL: url, launchOptions: { executablePath } } })};`,
  );
  runBare(job, root, [`--config=${config}`]);
  if (server.pid) process.kill(-server.pid, "SIGKILL");
  while (await hostLoopback.isListening(port)) await Bun.sleep(10);
}
