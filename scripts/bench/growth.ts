// Usage: bun scripts/bench/growth.ts
// What ten times the tests, the output or the stored runs do to our own time and peak memory.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { RunStore } from "../../src/evidence/run-store.ts";
import { remove } from "../../src/support/files.ts";
import { importHistory, measure, measureProof, showReading } from "./measure.ts";

const home = fs.mkdtempSync(path.join(os.tmpdir(), "changeforge-bench-"));
const env = { ...process.env, CHANGEFORGE_CACHE_DIR: path.join(home, "cache") };
const IMPORTS =
  'import assert from "node:assert";\nimport test from "node:test";\nimport { version } from "../index.js";\n';

function repositoryWith(tests: [string, string][]): string {
  const repo = fs.mkdtempSync(path.join(home, "repo-"));
  importHistory(repo, [
    [
      ["package.json", '{ "type": "module", "scripts": { "test": "node --test" } }'],
      ["index.js", "export const version = 1;"],
    ],
    [["index.js", "export const version = 2;"], ...tests],
  ]);
  return repo;
}

/** One in ten fails on base. */
const testsOf = (amount: number) =>
  IMPORTS +
  Array.from({ length: amount }, (_, at) => `test("case ${at}", () => assert(version > ${at % 10 ? 0 : 1}));\n`).join(
    "",
  );

async function warmProof(repo: string) {
  await measureProof(repo, "HEAD", ["--repeat=1"], { env });
  return measureProof(repo, "HEAD", ["--repeat=1"], { env });
}

async function amongRuns(amount: number, command: string) {
  const repo = repositoryWith([["test/a.test.js", testsOf(1)]]);
  await warmProof(repo);
  for (let made = 2; made < amount; made++) {
    using run = new RunStore(repo).create({ command: "prove", change: "A change", docsDir: "changeforge" });
    run.save({ state: "finished" });
  }
  const { ms, peakMb } = await measure([path.resolve("dist/changeforge"), command], repo, env);
  return { ownMs: ms, peakMb };
}

const printing = (megabytes: number) =>
  `${testsOf(1)}test("prints", () => { for (let at = 0; at < ${megabytes * 100}; at++) console.log("log ".repeat(2500)); });`;
const filesOf = (amount: number) =>
  Array.from({ length: amount }, (_, at): [string, string] => [`test/${at}.test.js`, testsOf(50)]);

const CASES: [string, number, (size: number) => Promise<{ ownMs: number; peakMb: number }>][] = [
  ["tests in one file", 1000, (size) => warmProof(repositoryWith([["test/a.test.js", testsOf(size)]]))],
  ["files of 50 tests", 20, (size) => warmProof(repositoryWith(filesOf(size)))],
  ["MB of output on each side", 10, (size) => warmProof(repositoryWith([["test/a.test.js", printing(size)]]))],
  ["stored runs, `inspect`", 100, (size) => amongRuns(size, "inspect")],
  ["stored runs, `runs`", 100, (size) => amongRuns(size, "runs")],
];

for (const [name, size, read] of CASES) {
  const [usual, tenfold] = [await read(size), await read(10 * size)];
  const ratio = (tenfold.ownMs / usual.ownMs).toFixed(1);
  console.log(`${size} ${name}: ${showReading(usual)} | ten times: ${showReading(tenfold)} | ${ratio}x`);
}
remove(home);
