import { expect, test } from "bun:test";
import fs from "node:fs";
import path from "node:path";
import { ROOT, run } from "../support/installs.ts";
import { makeRepo, read } from "../support/repos.ts";

/** The folders of each row of the architecture's table, from the lowest layer up. */
const LAYERS = read(ROOT, "docs/architecture.md")
  .match(/(?<=^\| )`\w+`(, `\w+`)*/gm)
  .map((cell) => cell.match(/\w+/g))
  .filter(([first]) => fs.existsSync(path.join(ROOT, "src", first)));

/** The files that the project's own lint config refuses. */
async function refusedAmong(files) {
  const config = Object.fromEntries(["biome.json", "scripts/boundaries.grit"].map((file) => [file, read(ROOT, file)]));
  const biome = path.join(ROOT, "node_modules/@biomejs/biome/bin/biome");
  const flags = ["--only=plugin", "--reporter=json", "--max-diagnostics=none"];
  const { stdout } = await run(["node", biome, "lint", ...flags, "src"], { cwd: makeRepo({ ...config, ...files }) });
  return JSON.parse(stdout).diagnostics.map(({ location }) => location.path.replaceAll("\\", "/"));
}

test("the linter holds every folder to the layers in the architecture", async () => {
  const folders = fs.readdirSync(path.join(ROOT, "src")).filter((name) => !name.endsWith(".ts"));
  expect(LAYERS.flat().sort()).toEqual(folders.sort());
  const layerOf = (folder) => LAYERS.findIndex((layer) => layer.includes(folder));
  const pairs = folders.flatMap((from) => folders.map((to) => ({ from, to, file: `src/${from}/uses-${to}.ts` })));
  const refused = await refusedAmong(
    Object.fromEntries(pairs.map(({ file, to }) => [file, `import "../${to}/a.ts";`])),
  );
  const upwards = pairs.filter(({ from, to }) => layerOf(to) > layerOf(from));
  expect(refused.sort()).toEqual(upwards.map(({ file }) => file).sort());
});

test("the linter sees every way of importing, of starting a process and of needing Bun", async () => {
  const wrong = [
    'import type { A } from "../../cli/a.ts";',
    'export * from "../../cli/a.ts";',
    'await import("../../cli/a.ts");',
    "await import(`../../cli/a.ts`);",
    'require("../../cli/a.ts");',
    'type A = import("../../cli/a.ts").A;',
    'import "../../index.ts";',
    'import "../../../scripts/build.ts";',
    'import { spawn } from "node:child_process";',
    'await import("child_process");',
    'import spawn from "cross-spawn";',
    'import { $ } from "bun";',
    'import "bun:sqlite";',
    'Bun.file("a");',
    'globalThis.Bun.file("a");',
    "import.meta.dir;",
  ];
  const refused = {
    ...Object.fromEntries(wrong.map((source, at) => [`src/proof/deep/${at}.ts`, source])),
    "src/in-no-layer/a.ts": 'import "../support/a.ts";',
  };
  const allowed = {
    "src/executor/host/a.ts": 'import "node:child_process";',
    "src/change/git.ts": 'import "node:child_process";',
    "src/support/embed.ts": "Bun.file(import.meta.dir);",
    "src/runners/playwright/a.ts": 'import "../scripts/a.ts"; import "../bun.ts"; const name = "bun";',
  };
  expect((await refusedAmong({ ...refused, ...allowed })).sort()).toEqual(Object.keys(refused).sort());
});
