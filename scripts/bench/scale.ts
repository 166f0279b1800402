// Usage: bun scripts/bench/scale.ts [FILES:CHANGED…], after `build` and `build:library`, with `codex` on the PATH
// Our own time and peak memory for each command and interface, on made-up repositories.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { remove } from "../../src/support/files.ts";
import { importHistory, measure, medianMs, showReading } from "./measure.ts";
import { instantModel } from "./model.ts";
import { type Operation, waysInto } from "./ways-in.ts";

const SIZES = ["200:1", "200:100", "20000:1", "20000:100", "20000:5000", "200000:1", "200000:100", "200000:5000"];
const change = { commit: "HEAD" };
const proof = { ...change, repeat: 1 };
/** In this order, each finds the stored run that it needs. */
const OPERATIONS: Operation[] = [
  { command: "prove --commit HEAD --repeat=1", library: ["proveChange", proof], tool: ["prove", proof] },
  { command: "inspect", library: ["inspectRun"], tool: ["inspect_run"] },
  { command: "report --format markdown", library: ["formatRun", { format: "markdown" }] },
  { command: "context --commit HEAD", library: ["readContext", change], tool: ["preview_context", change] },
  {
    command: "run --commit HEAD --generate --differential --no-playwright",
    library: ["runPipeline", { ...change, generate: true, differential: true, playwright: false }],
  },
  { command: "execute", library: ["executeRun"] },
  { command: "apply", library: ["applyRun"] },
  { command: "runs", library: ["listRuns"], tool: ["list_runs"] },
  { command: "clean", library: ["cleanRuns"] },
  { command: "doctor" },
];

/** Modules in folders of 100, each of which imports its neighbour. */
function moduleAt(index: number, version: number): [string, string] {
  const neighbour = index % 100 === 0 ? "" : `import "./m${index - 1}.js";\n`;
  const functions = Array.from({ length: 20 }, (_, at) => `export const f${at} = (x) => x + ${index + at};\n`);
  return [
    `src/d${Math.floor(index / 100)}/m${index}.js`,
    `${neighbour}export const version = ${version};\n${functions.join("")}`,
  ];
}

const modules = (amount: number, version: number) =>
  Array.from({ length: amount }, (_, index) => moduleAt(index, version));
const TEST =
  'import assert from "node:assert";\nimport test from "node:test";\nimport { version } from "../src/d0/m0.js";\ntest("is new", () => assert.equal(version, 2));\n';

for (const size of process.argv.length > 2 ? process.argv.slice(2) : SIZES) {
  const [files = 0, changed = 0] = size.split(":").map(Number);
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "changeforge-bench-"));
  const repo = path.join(home, "repo");
  importHistory(repo, [
    [["package.json", '{ "type": "module", "scripts": { "test": "node --test" } }'], ...modules(files, 1)],
    [...modules(changed, 2), ["test/version.test.js", TEST]],
  ]);
  execFileSync("git", ["reset", "-q", "--hard"], { cwd: repo });
  await using model = instantModel(home, TEST);
  await using ways = await waysInto(repo, { ...model.env, DOCKER_HOST: `unix://${home}/no-engine` });
  const floorMs = 2 * (await medianMs(() => measure(["node", "--test", "test/version.test.js"], repo), 3));
  console.log(`${files} files, ${changed} changed. The floor of prove is ${Math.round(floorMs)} ms.`);
  for (const operation of OPERATIONS) {
    const [name = ""] = operation.command.split(" ");
    // `context` is the one other command that the proof's cache would help.
    if (name === "context")
      for (const shelf of ["imports", "listings"]) remove(path.join(model.env.CHANGEFORGE_CACHE_DIR, shelf));
    const readings = {
      cold: await ways.binary(operation),
      warm: await ways.binary(operation),
      library: await ways.library(operation),
      mcp: await ways.mcp(operation),
    };
    const cells = Object.entries(readings).flatMap(([way, reading]) =>
      reading ? `${way} ${showReading(reading)}` : [],
    );
    const ratio = name === "prove" ? ` | ${(readings.warm.ms / floorMs).toFixed(2)}x the floor` : "";
    console.log(`  ${name.padEnd(8)} ${cells.join(" | ")}${ratio}`);
  }
  remove(home);
}
