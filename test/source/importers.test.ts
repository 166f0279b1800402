import { expect, test } from "bun:test";
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { importHistory } from "../../scripts/bench/measure.ts";
import { ObjectStore } from "../../src/change/object-store.ts";
import { openRepository } from "../../src/change/repository.ts";
import { SourceTree } from "../../src/source/source-tree.ts";
import { CACHE } from "../support/cli.ts";
import { newFolder } from "../support/repos.ts";

function repositoryOf(...commits) {
  const folder = newFolder();
  importHistory(folder, commits);
  return folder;
}

/** Compares the index with resolving every import of every file, and returns how many imports led somewhere. */
async function expectSameAsResolvingAll(repo, revision) {
  await using store = await ObjectStore.open(await openRepository(repo));
  const tree = await store.tree(await store.repository.git.text(["rev-parse", `${revision}^{tree}`]));
  const source = await SourceTree.of(tree);
  const expected = new Map(tree.below("").map((file) => [file, new Set()]));
  for (const importer of tree.below(""))
    for (const { file } of await source.importsOf(importer)) if (file !== importer) expected.get(file)?.add(importer);
  for (const [file, importers] of expected) expect(await source.importersOf(file), file).toEqual([...importers]);
  return [...expected.values()].reduce((sum, { size }) => sum + size, 0);
}

const name = fc.constantFrom("index", "src", "lib", "dist", "gen", "a", "b", "a-b", "_b", "a.b", "é", "pkg");
const place = (least) => fc.array(name, { minLength: least, maxLength: 2 }).map((names) => names.join("/"));
const joined = (...parts) => fc.tuple(...parts).map((texts) => texts.join(""));
const one = fc.constantFrom;
const ending = one("", "", "/", ".js", ".scss", "?raw", "/..");
const start = one("./", "../", "../../", "", "@/", "$lib/", "/", "#", "@x/", "@", "pkg/", "@x/pkg/", "local/");
const specifier = fc.oneof(joined(start, place(0), ending), one("pkg", "@x/pkg", "local", ".", "..", "$lib", "#x"));
const target = joined(one("./", "./src/", "./dist/", "../"), place(1), one("", ".js", ".ts"));
const pattern = joined(one("./", "./src/", "./a-"), one("*", "*.ts", "*/index.ts", "*/a", "*-b.ts", "*b"));
const anyTarget = fc.oneof(target, pattern);
const some = (fields) => fc.record(fields, { requiredKeys: [] }).map((value) => JSON.stringify(value));
const manifest = some({
  name: one("pkg", "@x/pkg"),
  main: target,
  workspaces: one(["*", "*/*"]),
  dependencies: fc.record({ local: place(1).map((folder) => `file:./${folder}`) }),
  exports: fc.dictionary(one(".", "./a", "./*"), anyTarget),
  imports: fc.dictionary(one("#x", "#*"), anyTarget),
});
const tsconfig = some({
  compilerOptions: fc.record({
    baseUrl: one(".", "src", undefined),
    outDir: one("gen", "../gen", undefined),
    paths: fc.dictionary(one("@x/*", "@*", "*", "pkg", "@x/*/a", "@/*"), fc.array(anyTarget, { maxLength: 2 })),
  }),
});
const settings = (file, content) => fc.array(fc.tuple(joined(place(0), one(`/${file}`)), content), { maxLength: 4 });
const imports = fc.array(specifier, { minLength: 40, maxLength: 40 }).map((all) => all.map((it) => `import "${it}";`));
const script = fc.tuple(
  joined(place(0), one("/"), name, one(".ts", ".ts", ".js", ".scss")),
  imports.map((lines) => lines.join("\n")),
);
const files = fc
  .tuple(settings("package.json", manifest), settings("tsconfig.json", tsconfig), fc.array(script, { minLength: 60 }))
  .map((groups) => groups.flat().map(([file, content]) => [file.replace(/^\//, ""), content]));

test("the index finds every importer that the resolver would", async () => {
  const holds = async (tree) =>
    expect(await expectSameAsResolvingAll(repositoryOf(tree), "HEAD")).toBeGreaterThan(0) ?? true;
  const numRuns = Number(process.env.PROPERTY_RUNS ?? 40);
  await fc.assert(fc.asyncProperty(fc.noShrink(files), holds), { seed: 1, numRuns });
});

test("a cache that is of another commit, or damaged, gives the answers of an empty one", async () => {
  const chain = (length, step) =>
    Array.from({ length }, (_, at) => [`src/m${at}.js`, `import "./m${(at + step) % 300}.js";`]);
  const repo = repositoryOf(chain(300, 1), chain(3, 2), chain(100, 3));
  const shelf = path.join(CACHE, "imports");
  for (const revision of ["HEAD~2", "HEAD~1", "HEAD", "HEAD~2"])
    expect(await expectSameAsResolvingAll(repo, revision)).toBe(300);
  const drawers = fs.readdirSync(shelf, { recursive: true }).filter((file) => /1-of-\d$/.test(file));
  expect(drawers).not.toBeEmpty();
  for (const revision of ["HEAD~2", "HEAD"]) {
    for (const file of drawers) fs.writeFileSync(path.join(shelf, file), "[]");
    expect(await expectSameAsResolvingAll(repo, revision)).toBe(300);
  }
});
