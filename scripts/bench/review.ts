// Usage: bun scripts/bench/review.ts [BINARY], with `codex` on the PATH
// Times a review of a 10-file change against the Codex CLI alone, in repositories of 200 and 20,000 files, and what
// redaction adds to `prove`. The model is a server on loopback that answers at once.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { codex } from "../../src/agent/codex.ts";
import { remove } from "../../src/support/files.ts";
import { importHistory, median } from "./measure.ts";
import { instantModel } from "./model.ts";

const ROUNDS = 9;

const binary = path.resolve(process.argv[2] ?? "dist/changeforge");
const home = fs.mkdtempSync(path.join(os.tmpdir(), "changeforge-bench-"));
await using model = instantModel(home);
const { env } = model;

async function run(command: string[], cwd: string, input = "", more = {}) {
  const startedAt = performance.now();
  const child = Bun.spawn(command, { cwd, env: { ...env, ...more }, stdin: Buffer.from(input), stderr: "pipe" });
  const [stdout, stderr, exitCode] = await Promise.all([
    new Response(child.stdout).text(),
    new Response(child.stderr).text(),
    child.exited,
  ]);
  if (exitCode !== 0) throw new Error(stderr);
  return { stdout, stderr, exitCode, ms: performance.now() - startedAt };
}

/** Modules in folders of 25, each with three imports. The last commit edits ten that others import. */
function repositoryOf(size: number): string {
  const folder = fs.mkdtempSync(path.join(home, "repository-"));
  const blobOf = (id: number, factor: number): [string, string] => {
    const used = [1, 7, 60].map((step) => (id + step) % size);
    const lines = [
      ...used.map((other) => `import { price${other} } from "../area-${Math.floor(other / 25)}/price-${other}.ts";`),
      `export const price${id} = (count: number) => ${used.map((other) => `price${other}(count * ${factor})`).join(" + ")};`,
      ...Array.from(
        { length: 60 },
        (_, line) => `export function rule${line}(cents: number) { return cents + ${id}; }`,
      ),
    ];
    return [`src/area-${Math.floor(id / 25)}/price-${id}.ts`, `${lines.join("\n")}\n`];
  };
  importHistory(folder, [
    Array.from({ length: size }, (_, id) => blobOf(id, 1)),
    Array.from({ length: 10 }, (_, at) => blobOf(at * 13, 2)),
  ]);
  return folder;
}

/** The one `codex exec` that a review makes, with the same flags and prompt. */
async function codexAlone(prompt: string): Promise<number> {
  let lastMs = 0;
  const ask = await codex.connect({
    folder: home,
    async run(args, options) {
      const result = await run(["codex", ...args], home, options?.input, options?.env);
      lastMs = result.ms;
      return result;
    },
  });
  await ask({ prompt, schema: { type: "object" }, effort: "high" });
  return lastMs;
}

/** In a new process, as `prove` meets it: loading the rules, and going over a summary and seven full logs. */
async function redactionAlone(): Promise<number> {
  const script = `
    const log = (seed) => Array.from({ length: 500 }, (_, at) => \` ✓ test/cart.test.ts > rounds case \${seed}.\${at} to whole cents 3ms\`).join("\\n");
    const logs = Array.from({ length: 7 }, (_, seed) => log(seed));
    const startedAt = performance.now();
    (await import("../../src/agent/redaction.ts")).redactAll([logs, log(7).split("\\n").slice(0, 100)]);
    console.log(performance.now() - startedAt);`;
  return Number((await run([process.execPath, "-e", script], import.meta.dir)).stdout);
}

try {
  const [small, large] = [repositoryOf(200), repositoryOf(20_000)];
  const review = async (folder: string) => (await run([binary, "run", "--commit", "HEAD"], folder)).ms;
  const prompt = (await run([binary, "context", "--commit", "HEAD"], small)).stdout;
  await review(small);
  const coldMs = await review(large);
  // Taking turns spreads any other load on the machine over all of them.
  const rounds: number[][] = [];
  while (rounds.length < ROUNDS)
    rounds.push([await codexAlone(prompt), await review(small), await review(large), await redactionAlone()]);
  const [alone = 0, inSmall = 0, inLarge = 0, redaction = 0] = [0, 1, 2, 3].map((column) =>
    Math.round(median(rounds.map((round) => round[column] ?? 0))),
  );
  console.log(`200 files: review ${inSmall} ms, Codex alone ${alone} ms, added ${inSmall - alone} ms`);
  console.log(
    `20,000 files: review ${inLarge} ms, ratio ${(inLarge / inSmall).toFixed(2)} (${Math.round(coldMs)} ms with an empty cache)`,
  );
  console.log(`Redaction of 100 test names and seven logs of 32 KB: ${redaction} ms`);
} finally {
  remove(home);
}
