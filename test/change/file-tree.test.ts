import { expect, test } from "bun:test";
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { importHistory } from "../../scripts/bench/measure.ts";
import { FILE_MODE } from "../../src/change/file-tree.ts";
import { ObjectStore } from "../../src/change/object-store.ts";
import { openRepository } from "../../src/change/repository.ts";
import { folderOf } from "../../src/support/paths.ts";
import { CACHE } from "../support/cli.ts";
import { git, makeRepo, newFolder } from "../support/repos.ts";

// These sort around the slash, and differently as bytes and as UTF-16.
const NAMES = ["a", "a-b", "a.b", "a0", "b", "é", "\uFB01", "😀", 'q"\\', "t\tab"];
const name = fc.constantFrom(...NAMES);
const file = fc
  .array(name, { maxLength: 2 })
  .chain((folders) => name.map((last) => [...folders, `${last}.js`].join("/")));

test.if(process.platform !== "win32")("a tree answers as a plain list would, edited and written alike", async () => {
  await using store = await ObjectStore.open(await openRepository(makeRepo({ "a.js": "" })));
  const entry = { mode: FILE_MODE, id: await store.write("content") };
  const empty = await store.tree(store.emptyTree);
  const holds = async (first, added, removedAmount) => {
    const listed = await store.tree(await empty.edited(new Map(first.map((each) => [each, entry]))).id());
    const removed = first.slice(0, removedAmount);
    const edited = listed.edited(new Map([...removed.map((each) => [each]), ...added.map((each) => [each, entry])]));
    const all = [...new Set([...first.filter((each) => !removed.includes(each)), ...added])].sort();
    for (const tree of [edited, await store.tree(await edited.id())]) {
      expect(tree.below("")).toEqual(all);
      for (const each of [...first, ...added, ...NAMES]) expect(tree.has(each)).toBe(all.includes(each));
      for (const folder of NAMES) {
        expect(tree.below(folder)).toEqual(all.filter((each) => each.startsWith(`${folder}/`)));
        expect(tree.filesIn(folder)).toEqual(all.filter((each) => folderOf(each) === folder));
        expect(tree.containing(folder)).toEqual(all.filter((each) => each.includes(folder)));
        expect(tree.anyStartsWith(folder)).toBe(all.some((each) => each.startsWith(folder)));
      }
    }
  };
  const some = fc.array(file, { maxLength: 40, size: "max" });
  await fc.assert(fc.asyncProperty(some, some, fc.nat(20), holds), { seed: 1, numRuns: 60 });
});

test("a listing that is cached for another tree, or damaged, gives the answers of a new one", async () => {
  const folder = newFolder();
  const some = (amount, from, content) =>
    Array.from({ length: amount }, (_, at) => [`packages/a-long-name/src/module-${from + at}.js`, content]);
  importHistory(folder, [some(4000, 0, "1"), some(20, 3990, "2"), some(500, 0, "3")]);
  const listedIdOf = async (revision) => {
    await using store = await ObjectStore.open(await openRepository(folder));
    const tree = await store.tree(git(folder, "rev-parse", `${revision}^{tree}`));
    const expected = git(folder, "ls-tree", "-r", "--format=%(path) %(objectname)", revision).split("\n");
    expect(tree.below("").map((each) => `${each} ${tree.blobId(each)}`)).toEqual(expected);
    expect(await tree.id()).toBe(git(folder, "rev-parse", `${revision}^{tree}`));
    return tree.listing.id;
  };
  const second = await listedIdOf("HEAD~1");
  expect([await listedIdOf("HEAD~1"), await listedIdOf("HEAD~2")]).toEqual([second, second]);
  expect(await listedIdOf("HEAD")).not.toBe(second);

  const copies = fs.globSync(path.join(CACHE, "listings/*/files"));
  expect(copies).not.toBeEmpty();
  for (const copy of copies) fs.writeFileSync(copy, fs.readFileSync(copy, "latin1").replace("module-7", "module-x"));
  await listedIdOf("HEAD");
});
