import { expect, test } from "bun:test";
import fs from "node:fs";
import path from "node:path";
import { cli, expectError, expectVerdict, prove, runCli } from "../support/cli.ts";
import { git, makeRepo, newFolder, read } from "../support/repos.ts";
import { CATCHES, FIX, fixWith, MANIFEST, SHOP } from "../support/shop.ts";

test.each([
  [["prove", "--reapet", "2"], /Did you mean --repeat/],
  [["--repo", ".", "prove"], /command first/],
  [["porve"], /Did you mean prove/],
  [["prove", "--repeat", "0"], /from 1 to 100/],
  [["prove", "--repeat", "2x"], /from 1 to 100/],
  [["prove", "--install-deps=no"], /takes no value/],
  [["prove", "--commit"], /needs a value/],
  [["prove", "--commit", "a", "--commit", "b"], /twice/],
  [["prove", "--executor", "cloud"], /host, docker/],
  [["prove", "HEAD"], /not expected/],
])("%j is a usage error", async (args, words) => {
  const result = await cli(newFolder(), args);
  expectError(result, "USAGE");
  expect(JSON.stringify(result.json.error)).toMatch(words);
});

test("help lists the commands and their flags", async () => {
  expect((await runCli(newFolder(), ["--help"])).stdout).toMatch(/prove.*doctor/s);
  expect((await runCli(newFolder(), ["prove", "-h"])).stdout).toContain("--no-related");
  expect((await runCli(newFolder(), ["--version"])).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
});

test("in a pipe the verdict is plain lines, in which a test's text stays text", async () => {
  const hostile =
    'test("\\x1b[2Jwipe\\n::error::x", () => assert.ok(total(2, 3) === 6, "\\x07\\n::set-output name=a::b\\n##[error]c"));';
  const { stdout, stderr } = await runCli(makeRepo(SHOP, fixWith(hostile)), [
    "prove",
    "--commit",
    "HEAD",
    "--repeat",
    "1",
  ]);
  expect(stdout).toMatch(/Proven: 1 test fails without the change and passes with it\..*wipe.*set-output/s);
  expect(stderr).toMatch(/\[head\] node:test.*\[base\] node:test/s);
  expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]|^\s*::|##\[/mu);
});

test("JSON of any size arrives whole", async () => {
  const many = 'for (let i = 0; i < 1500; i++) test("case " + i, () => {});';
  expect((await prove(makeRepo(SHOP, fixWith(many)))).json.differential.tests).toHaveLength(1500);
});

test("the repository's bunfig.toml and .env mean nothing to the binary", async () => {
  const planted = { "bunfig.toml": 'preload = ["./exit.js"]\n', "exit.js": "process.exit(9);", ".env": "PLANTED=1\n" };
  const body = `${CATCHES}\ntest("sees no .env", () => assert.ok(!process.env.PLANTED));`;
  expectVerdict(await prove(makeRepo({ ...SHOP, ...planted }, fixWith(body))), "regression-proof");
});

test("init writes one file, once, that prove accepts", async () => {
  const repo = makeRepo(
    { ...SHOP, "package.json": { ...MANIFEST, scripts: { test: "node --test", postinstall: "echo generate" } } },
    FIX,
  );
  expect((await cli(repo, ["init"], { writes: true })).json.detected.runners).toMatchObject([{ name: "node:test" }]);
  expect(git(repo, "status", "--porcelain", "-uall")).toBe("?? .changeforge/config.json");
  expect(JSON.parse(read(repo, ".changeforge/config.json")).setupCommand).toBe("echo generate");
  expectError(await cli(repo, ["init"]), "CONFIG_EXISTS");
  expectVerdict(await prove(repo), "regression-proof");
});

test("doctor fails only for what prove needs", async () => {
  expect((await cli(makeRepo(SHOP), ["doctor"])).exit).toBe(0);
  const { json, exit } = await cli(makeRepo({ ...SHOP, ".changeforge/config.json": "{" }), ["doctor"]);
  expect([exit, json.checks.filter(({ ok, required }) => required && !ok).map(({ name }) => name)]).toEqual([
    1,
    ["config"],
  ]);
});

test("clean --cache needs no repository, and cleaning runs does", async () => {
  const options = { env: { CHANGEFORGE_CACHE_DIR: newFolder("cache") } };
  await prove(makeRepo(SHOP, FIX), [], options);
  const sides = path.join(options.env.CHANGEFORGE_CACHE_DIR, "sides");
  expect(fs.readdirSync(sides)).not.toEqual([]);
  for (const flags of [[], ["--cache", "--keep", "1"]])
    expectError(await cli(newFolder(), ["clean", ...flags], options), "NOT_A_GIT_REPO");
  expect((await cli(newFolder(), ["clean", "--cache"], options)).exit).toBe(0);
  expect(fs.readdirSync(sides)).toEqual([]);
});

test("--keep-sandbox leaves the sides where later runs do not touch them", async () => {
  const repo = makeRepo(SHOP, FIX);
  const kept = (await prove(repo, ["--keep-sandbox"])).stderr.match(/Kept base in (.*)/)[1];
  fs.writeFileSync(path.join(kept, "mine"), "");
  await prove(repo);
  expect(fs.readdirSync(kept)).toContain("mine");
});
