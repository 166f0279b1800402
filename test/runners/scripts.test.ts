import { expect, test } from "bun:test";
import fc from "fast-check";
import { withChange } from "../../src/pipeline/session.ts";
import { parseJunit } from "../../src/runners/formats/junit.ts";
import { parseTap, testsIn } from "../../src/runners/formats/tap.ts";
import { invocationsOfScripts } from "../../src/runners/scripts/invocations.ts";
import { SourceTree } from "../../src/source/source-tree.ts";
import { makeRepo } from "../support/repos.ts";

const repo = makeRepo({ "test/a.js": "", "tsconfig.check.json": { compilerOptions: { noEmit: true } } });
const withSource = (work) =>
  withChange({ repo, commit: "HEAD" }, async ({ change }) => work(await SourceTree.of(await change.head())));

const firstOf = (scripts) =>
  withSource((source) => {
    const [{ program, flags, patterns, env, before, preamble, cwd }] = invocationsOfScripts(
      { folder: "", manifest: { scripts } },
      source,
    );
    return {
      command: [...program, ...flags].join(" "),
      patterns,
      env,
      preamble,
      cwd,
      before: before.map(({ run }) => run.shell ?? run.script),
    };
  });

test.each([
  [{ test: "mocha --reporter spec --check-leaks test/" }, { command: "mocha --check-leaks", patterns: ["test/"] }],
  [
    { test: "mocha -t 5000 -r ./test/env.js --recursive test" },
    { command: "mocha -t 5000 -r ./test/env.js --recursive", patterns: ["test"] },
  ],
  [
    { test: "npm run unit && npm run types", unit: "c8 --100 node --test", types: "tsd" },
    { command: "node --test", before: [] },
  ],
  [
    { test: 'pnpm run "/^test:.*/"', "test:lint": "eslint .", "test:spec": "vitest run" },
    { command: "vitest run", before: [] },
  ],
  [
    { test: "run-s lint build spec", lint: "oddlint", build: "make", spec: "npx ava" },
    { command: "ava", before: ["build"] },
  ],
  [
    { test: "tsc -p tsconfig.check.json && node gen.js && pnpm vitest --run" },
    { command: "vitest run", before: ["node gen.js"] },
  ],
  [
    { test: "yarn base --runInBand --coverage", base: "TZ=UTC jest -c a/b.js" },
    { command: "jest -c a/b.js --runInBand", env: { TZ: "UTC" } },
  ],
  [
    { test: 'cross-env NODE_OPTIONS="--a --b" nyc npm run m', m: "_mocha" },
    { command: "_mocha", env: { NODE_OPTIONS: "--a --b" } },
  ],
  [{ test: "dotenv -e .env.test -- jest --watch" }, { command: "dotenv -e .env.test -- jest" }],
  [
    { test: "node --experimental-vm-modules node_modules/jest/bin/jest.js" },
    { command: "node --experimental-vm-modules node_modules/jest/bin/jest.js" },
  ],
  [
    { test: "node --import tsx --test --test-reporter spec 'src/**/*.ts'" },
    { command: "node --test --import tsx", patterns: ["src/**/*.ts"] },
  ],
  [
    { test: ". ./env.sh && cd web && DB=$HOST/test tap" },
    { command: "tap", cwd: "web", preamble: [". ./env.sh", "export DB=$HOST/test"] },
  ],
  [{ test: "echo jest && bun run u", u: "bun test --watch" }, { command: "bun test" }],
])("%j is understood", async (scripts, expected) => {
  expect(await firstOf(scripts)).toMatchObject(expected);
});

test("no script, however odd, makes detection throw or hang", () =>
  withSource((source) => {
    const word = fc.constantFrom(
      ..."npm run test a b jest -c -- && || | ; ( ) ' \" $( X=1 cd cross-env run-s /(/ * [ pnpm node --test c8".split(
        " ",
      ),
    );
    const line = fc.oneof(
      fc.string(),
      fc.array(word).map((words) => words.join(" ")),
    );
    const returnsList = (scripts) => Array.isArray(invocationsOfScripts({ folder: "", manifest: { scripts } }, source));
    fc.assert(fc.property(fc.record({ test: line, a: line, b: line }), returnsList), { seed: 1, numRuns: 1500 });
  }));

test("the report parsers take any text", async () => {
  const pieces = [
    "ok 1\n",
    "not ok\n",
    "1..2\n",
    "    ",
    "# Subtest: a\n",
    "  ---\n",
    "  ...\n",
    "<testsuite>",
    "</testsuite>",
    '<testcase name="',
    '"/>',
    "<failure/>",
    "&",
    "<!",
  ];
  const text = fc.array(fc.oneof(fc.constantFrom(...pieces), fc.string())).map((parts) => parts.join(""));
  const givesLists = async (input) =>
    Array.isArray(testsIn(await parseTap(input))) && Array.isArray((await parseJunit(input)) ?? []);
  await fc.assert(fc.asyncProperty(text, givesLists), { seed: 1, numRuns: 500 });
});

test("odd YAML in a test's output is not printed as a warning of ours", async () => {
  const warnings = [];
  const onWarning = (warning) => warnings.push(warning.message);
  process.on("warning", onWarning);
  const { points } = await parseTap("not ok 1 - a\n  ---\n  at: &b: { [c]: d }\n  ...\n1..1\n");
  process.emitWarning("another's");
  await new Promise((resolve) => setImmediate(resolve));
  process.off("warning", onWarning);
  expect([points.length, warnings]).toEqual([1, ["another's"]]);
});
