import { expect } from "bun:test";
import fs from "node:fs";
import fc from "fast-check";
import { inspectRun, listRuns } from "../../src/index.ts";
import { expectVerdict, prove } from "./cli.ts";
import { makeRepo, newFolder } from "./repos.ts";
import { waitUntil } from "./servers.ts";
import { BUGGY, CATCHES, FIXED, MANIFEST, testFile } from "./shop.ts";

export const FAULTS = Number(process.env.CAMPAIGN_FAULTS ?? 10);

export const SEED = Number(process.env.CAMPAIGN_SEED ?? 1);

/** Seeded numbers from 0 to 1. */
export const chances = (amount, salt = 0) =>
  fc
    .sample(fc.noBias(fc.integer({ min: 0, max: 999 })), {
      seed: SEED + salt,
      numRuns: amount,
    })
    .map((each) => each / 1000);

/** A change whose proof uses every cache: an install, a build and the kept sides. */
export function victim() {
  const built = {
    ...MANIFEST,
    main: "dist/total.js",
    dependencies: { ms: "2.1.3" },
    scripts: { ...MANIFEST.scripts, build: "node build.js" },
  };
  const base = {
    "package.json": built,
    "build.js": 'import fs from "node:fs";\nfs.cpSync("src", "dist", { recursive: true });',
    "src/total.js": BUGGY,
  };
  const repo = makeRepo(base, {
    "src/total.js": FIXED,
    "test/total.test.js": testFile(`import "ms";\n${CATCHES}`, "../dist/total.js"),
  });
  const cache = newFolder("cache");
  return { repo, cache, env: { CHANGEFORGE_CACHE_DIR: cache, npm_config_prefer_offline: "true" } };
}

const processesUsing = (cache) =>
  fs.readdirSync("/proc").filter((pid) => {
    try {
      const environment = fs.readFileSync(`/proc/${pid}/environ`, "latin1");
      return environment.includes(cache) && environment.includes("CHANGEFORGE_PROCESS_OWNER");
    } catch {
      return false;
    }
  });

/** Adds to a command's result how long it took. */
export async function timed(work) {
  const startedAt = performance.now();
  const result = await work();
  // Checking the checkout before and after takes time too.
  return { ...result, ms: Math.max(20, performance.now() - startedAt - 40) };
}

export async function expectNoProcess(cache) {
  if (process.platform === "linux") await waitUntil(() => processesUsing(cache).length === 0, 5000);
}

export async function expectRunsToVerify(repo) {
  for (const { runId } of await listRuns({ repo }))
    expect((await inspectRun({ repo, runId })).integrityErrors).toEqual([]);
}

/** What must hold after any fault. That the checkout is untouched, `cli` checks by itself. */
export async function expectRecovery({ repo, cache, env, args = [] }) {
  await expectRunsToVerify(repo);
  expectVerdict(await prove(repo, args, { env }), "regression-proof");
  await expectNoProcess(cache);
}
