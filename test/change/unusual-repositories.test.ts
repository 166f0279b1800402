import { expect, test } from "bun:test";
import { execSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { ensureProgram } from "../../scripts/system-packages.ts";
import { cli, expectError, expectVerdict, limitation, prove } from "../support/cli.ts";
import { commit, git, makeRepo, newFolder, write } from "../support/repos.ts";
import { BUGGY, CATCHES, FIX, FIXED, fixWith, HOLLOW, SHOP } from "../support/shop.ts";

function cloneOf(origin, ...flags) {
  git(origin, "config", "uploadpack.allowFilter", "true");
  git(origin, "config", "uploadpack.allowAnySHA1InWant", "true");
  const clone = newFolder();
  git(clone, "clone", "-q", ...flags, `file://${origin}`, ".");
  return clone;
}

const proveUncommitted = (repo, env) => cli(repo, ["prove", "--working-tree", "--repeat", "1"], { env });

test.each([
  ["shallow", "--depth=1"],
  ["partial", "--filter=blob:none"],
])("a %s clone that lacks the base is given the fetch that mends it", async (_, flag) => {
  const clone = cloneOf(makeRepo(SHOP, FIX), flag);
  const result = await prove(clone);
  expectError(result, "GIT_HISTORY_SHALLOW");
  execSync(result.json.error.hint.replace("Run: ", ""), { cwd: clone, stdio: "pipe" });
  expectVerdict(await prove(clone), "regression-proof");
});

test("a partial clone that lacks an untouched file goes without it, and fetches nothing", async () => {
  const origin = makeRepo({ ...SHOP, "media/film.bin": "x".repeat(50_000) }, FIX);
  const clone = cloneOf(origin, "--filter=blob:limit=10k", "--sparse");
  const result = await prove(clone);
  expectVerdict(result, "regression-proof");
  expect(limitation(result, "missing-content")).toContain("media/film.bin");
});

test("the user's settings and a hook's variables change nothing", async () => {
  const readsBytes = `test("has no CR", () => assert.ok(!fs.readFileSync("src/total.js", "utf8").includes("\\r")));`;
  const repo = makeRepo({ ...SHOP, ".gitattributes": "src export-ignore\n" });
  const home = newFolder();
  write(home, {
    ignore: "*.local\n",
    config: `[core]\nautocrlf = true\nquotePath = true\nsplitIndex = true\nexcludesFile = ${home}/ignore\n[diff]\nnoprefix = true\nexternal = false\n[color]\nui = always\n[log]\nshowSignature = true\n[status]\nshowUntrackedFiles = no\n`,
  });
  git(repo, "update-index", "--index-version", "4");
  write(repo, { ...fixWith(`${CATCHES}\n${readsBytes}`, FIXED.replace("\n", "\r\n")), "test/mine.test.js.local": "" });
  const env = {
    GIT_CONFIG_GLOBAL: path.join(home, "config"),
    GIT_DIR: ".git",
    GIT_INDEX_FILE: ".git/index",
    GIT_PREFIX: "",
  };
  expectVerdict(await proveUncommitted(repo, env), "regression-proof");
  expect(fs.readdirSync(path.join(repo, ".git")).filter((name) => name.startsWith("sharedindex"))).toEqual([]);
});

test("a linked worktree and a sparse checkout give the whole tree", async () => {
  const main = makeRepo({ ...SHOP, "data/n.txt": "3" });
  const linked = path.join(newFolder(), "linked");
  git(main, "worktree", "add", "-q", linked);
  git(linked, "sparse-checkout", "set", "src", "test");
  write(linked, fixWith('test("reads", () => assert.equal(total(2, Number(fs.readFileSync("data/n.txt"))), 6));'));
  expectVerdict(await proveUncommitted(linked), "regression-proof");
});

test("a SHA-256 repository is proven and inspected", async () => {
  const repo = newFolder();
  git(repo, "init", "-q", "--object-format=sha256");
  for (const files of [SHOP, FIX]) commit(repo, files);
  expectVerdict(await prove(repo), "regression-proof");
  expect((await cli(repo, ["inspect"])).json.integrityErrors).toEqual([]);
});

test("a submodule is filled at each side's revision, or else named", async () => {
  const library = makeRepo({ "total.js": BUGGY }, { "total.js": FIXED });
  const at = (revision) => (folder) =>
    git(path.join(folder, "vendor"), "checkout", "-q", git(library, "rev-parse", revision));
  const repo = makeRepo(
    [
      { ...SHOP, "src/total.js": 'export * from "../vendor/total.js";' },
      (folder) => git(folder, "submodule", "add", "-q", library, "vendor"),
      at("HEAD~1"),
    ],
    [at("HEAD"), { "test/total.test.js": FIX["test/total.test.js"] }],
  );
  expectVerdict(await prove(repo), "regression-proof");
  const result = await prove(cloneOf(repo));
  expectVerdict(result, "invalid");
  expect(limitation(result, "missing-content")).toContain("vendor");
});

test.if(ensureProgram("git-lfs"))("an LFS file is filled from the local store, or else named", async () => {
  const track = (folder) => [git(folder, "lfs", "install", "--local"), git(folder, "lfs", "track", "*.bin")];
  const body = 'test("reads", () => assert.equal(total(2, Number(fs.readFileSync("n.bin"))), 6));';
  const repo = makeRepo([track, { ...SHOP, "n.bin": "3" }], fixWith(`${HOLLOW}\n${body}`));
  expectVerdict(await prove(repo), "regression-proof");
  expect(limitation(await prove(cloneOf(repo, "--no-checkout")), "missing-content")).toContain("n.bin");
});

test("another user's repository gets Git's own error and remedy", async () => {
  const env = {
    GIT_TEST_ASSUME_DIFFERENT_OWNER: "1",
    GIT_CONFIG_GLOBAL: path.join(newFolder(), "none"),
    GIT_CONFIG_NOSYSTEM: "1",
  };
  const result = await prove(makeRepo(SHOP, FIX), [], { env });
  expectError(result, "NOT_A_GIT_REPO");
  expect(result.json.error).toMatchObject({
    message: expect.stringContaining("dubious ownership"),
    hint: expect.stringContaining("safe.directory"),
  });
});

test.if(process.platform === "linux")("an untracked file whose name is not UTF-8 is part of the change", async () => {
  const repo = makeRepo(SHOP);
  fs.writeFileSync(Buffer.concat([Buffer.from(`${repo}/`), Buffer.from("café.txt", "latin1")]), "x");
  const { json } = await cli(repo, ["context", "--working-tree"], { writes: true });
  expect(json.files.map((file) => file.path)).toEqual(["caf\uFFFD.txt"]);
});
