import { expect, test } from "bun:test";
import fc from "fast-check";
import { FILE_MODE } from "../../src/change/file-tree.ts";
import { ObjectStore } from "../../src/change/object-store.ts";
import { openRepository } from "../../src/change/repository.ts";
import { folderOf } from "../../src/support/paths.ts";
import { makeRepo } from "../support/repos.ts";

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
      expect(tree.paths()).toEqual(all);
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
