import { expect, test } from "bun:test";
import path from "node:path";
import { expectVerdict, prove, rowNamed } from "../support/cli.ts";
import { makeRepo, newFolder, read } from "../support/repos.ts";
import { configWith, FIXED, specFile, staticServer, webShop } from "../support/shop.ts";

/** A change with one test, in which `note` adds to a log that both sides share. */
async function proveWithLog(body, repeat, more = () => ({})) {
  const log = path.join(newFolder(), "log");
  const preamble = `import fs from "node:fs";
const side = fs.readFileSync("src/total.js", "utf8").includes("*") ? "head" : "base";
const note = (word) => fs.appendFileSync(${JSON.stringify(log)}, side + " " + word + "\\n");
const times = (word) => fs.readFileSync(${JSON.stringify(log)}, "utf8").split(side + " " + word).length - 1;
const pause = () => new Promise((resolve) => setTimeout(resolve, 700));`;
  const spec = specFile(`${preamble}\ntest("it", async () => { ${body} });`);
  const repo = makeRepo({ ...webShop(), ...more(preamble) }, { "src/total.js": FIXED, "e2e/a.spec.ts": spec });
  const result = await prove(repo, ["--repeat", String(repeat)]);
  return { result, log: read(path.dirname(log), "log").trim().split("\n") };
}

const TAKES_TIME = 'note("begins"); await pause(); note("ends"); expect(side).toBe("head");';

test("the runners start together, and still base's first test waits for head's last", async () => {
  const { result, log } = await proveWithLog(TAKES_TIME, 1);
  expectVerdict(result, "regression-proof");
  expect(log).toEqual(["head begins", "head ends", "base begins", "base ends"]);
});

test("a config may be a promise, and one side's global set-up never runs beside the other's first tests", async () => {
  const { log } = await proveWithLog(TAKES_TIME, 1, (preamble) => ({
    "playwright.config.js": 'export default Promise.resolve({ globalSetup: "./seed.js" });',
    "seed.js": `${preamble}\nexport default () => note("seeds");`,
  }));
  expect(log).toEqual(["head seeds", "head begins", "head ends", "base seeds", "base begins", "base ends"]);
});

test("repeats share a run, and one of them that differs makes the test flaky", async () => {
  const steady = await proveWithLog(TAKES_TIME, 3);
  expectVerdict(steady.result, "regression-proof");
  expect(steady.log.filter((line) => line === "base ends")).toHaveLength(3);
  // Each side's first run, and its repeats.
  expect(steady.result.json.commands.filter(({ command }) => command.includes("--config="))).toHaveLength(4);

  const passesAtTimes =
    'note("runs"); expect(side === "head" || test.info().repeatEachIndex === 1 || times("runs") === 5).toBe(true);';
  const { result } = await proveWithLog(passesAtTimes, 3);
  expectVerdict(result, "invalid");
  expect(rowNamed(result, "it").base).toBe("flaky");
});

test("a test that cannot run beside itself is repeated alone", async () => {
  const locks =
    'note("runs"); fs.mkdirSync("lock"); await pause(); await pause(); fs.rmdirSync("lock"); expect(side).toBe("head");';
  const { result, log } = await proveWithLog(locks, 3);
  expectVerdict(result, "regression-proof");
  expect(log.slice(-4)).toEqual(["head runs", "base runs", "head runs", "base runs"]);
});

test("a runner's wait for its turn does not count towards its time limit, and a hang still does", async () => {
  const slowServer = () => ({
    ...configWith({ webServer: { command: "node server.js", url: "http://localhost:{port}" }, commandTimeoutMs: 6000 }),
    "server.js": `await new Promise((resolve) => setTimeout(resolve, 7000));\n${staticServer()}`,
  });
  const hangsOnBase = 'note("begins"); if (side === "base") await new Promise(() => {});';
  const { result, log } = await proveWithLog(hangsOnBase, 1, slowServer);
  expect(log).toEqual(["head begins", "base begins"]);
  expect(result.json.differential.tests[0]).toMatchObject({ head: "passed", base: "timed-out" });
});
