import { expect, test } from "bun:test";
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { withChange } from "../../src/pipeline/session.ts";
import { cli, expectError, expectVerdict, prove } from "../support/cli.ts";
import { commit, git, makeRepo, newFolder, write } from "../support/repos.ts";
import { FIX, FIXED, SHOP } from "../support/shop.ts";

const snapshotOf = (repo, options) => withChange({ repo, ...options }, async ({ change }) => change.snapshot);
const pathsOf = async (repo, options) => (await snapshotOf(repo, options)).files.map((file) => file.path);

function branched() {
  const repo = makeRepo(SHOP);
  git(repo, "switch", "-qc", "fix");
  commit(repo, FIX);
  git(repo, "switch", "-q", "main");
  commit(repo, { "other.txt": "main" });
  return repo;
}

test("three dots start at the merge base, and two at the first commit", async () => {
  const repo = branched();
  expect(await pathsOf(repo, { range: "main...fix" })).toEqual(["src/total.js", "test/total.test.js"]);
  expect(await pathsOf(repo, { range: "main..fix" })).toEqual(["other.txt", "src/total.js", "test/total.test.js"]);
});

test("a merge's base is its first parent, and a root commit's is the empty tree", async () => {
  const repo = branched();
  git(repo, "merge", "-q", "--no-edit", "fix");
  expect((await snapshotOf(repo, { commit: "HEAD" })).resolved.baseSha).toBe(git(repo, "rev-parse", "HEAD^1"));
  expectVerdict(await prove(makeRepo([SHOP, FIX])), "new-api");
});

test("uncommitted work is staged, unstaged and untracked files, and --file is one of them", async () => {
  const repo = makeRepo({ ...SHOP, "gone.txt": "" });
  write(repo, { "staged.txt": "1" });
  git(repo, "add", "staged.txt");
  write(repo, { ...FIX, "gone.txt": null, "dist/ignored.js": "" });
  const { resolved, files } = await snapshotOf(repo, { workingTree: true });
  expect(files.map((file) => file.path)).toEqual(["gone.txt", "src/total.js", "staged.txt", "test/total.test.js"]);
  expect(resolved).toMatchObject({ headSha: git(repo, "rev-parse", "HEAD"), dirty: true });
  expect(await pathsOf(path.join(repo, "src"), { file: "total.js" })).toEqual(["src/total.js"]);
  expectVerdict(await cli(repo, ["prove", "--working-tree"]), "regression-proof");
});

test("with no input, the remote's default branch is used, though it is not main and is stale here", async () => {
  const origin = makeRepo(SHOP);
  git(origin, "branch", "-m", "stable");
  const clone = newFolder();
  git(clone, "clone", "-q", origin, ".");
  commit(origin, { "later.txt": "" });
  git(clone, "fetch", "-q");
  git(clone, "switch", "-qc", "fix", "origin/stable");
  commit(clone, { "src/total.js": FIXED });
  write(clone, FIX);
  const result = await cli(clone, ["prove", "--repeat", "1"]);
  expectVerdict(result, "regression-proof");
  expect(result.json.resolved.baseSha).toBe(git(origin, "rev-parse", "HEAD"));
  expect(result.stderr).toContain("origin/stable, uncommitted work included");
  for (const sha of [result.json.resolved.baseSha, result.json.resolved.headSha])
    expect(result.stderr).toContain(sha.slice(0, 8));
});

test("bad input is refused before a run begins", async () => {
  const repo = makeRepo(SHOP, FIX);
  const refused = async (code, ...args) => expectError(await cli(repo, ["prove", ...args]), code);
  await refused("USAGE", "--commit", "HEAD", "--working-tree");
  await refused("USAGE", "--range", "HEAD");
  await refused("USAGE", "--file", "../elsewhere");
  await refused("USAGE", "--commit", "HEAD", "--test", "nope.js");
  await refused("GIT_REF_INVALID", "--commit=--output=x");
  await refused("GIT_REF_INVALID", "--range", "nope...HEAD");
  await refused("GIT_EMPTY_CHANGE");
  await refused("NOT_A_GIT_REPO", "--repo", newFolder());
  expect(fs.existsSync(path.join(repo, ".changeforge"))).toBe(false);
});

test("any working state is captured byte for byte", async () => {
  const name = fc.constantFrom("a", "b/c", "b/d e", "é/[x]", "-f", 'q"r');
  const state = fc.dictionary(name, fc.uint8Array({ maxLength: 64 }), { minKeys: 1 });
  const holds = async (committed, current) => {
    const repo = makeRepo(committed);
    write(repo, { ...Object.fromEntries(Object.keys(committed).map((file) => [file, null])), ...current, marker: "" });
    await withChange({ repo, workingTree: true }, async ({ change }) => {
      for (const [tree, files] of [
        [await change.base(), committed],
        [await change.head(), { ...current, marker: [] }],
      ]) {
        expect(tree.below("").toSorted()).toEqual([".gitignore", ...Object.keys(files)].sort());
        for (const [file, bytes] of Object.entries(files)) expect([...(await tree.bytes(file))]).toEqual([...bytes]);
      }
    });
  };
  await fc.assert(fc.asyncProperty(state, state, holds), { seed: 1, numRuns: 15 });
});
