import { expect, test } from "bun:test";
import fs from "node:fs";
import path from "node:path";
import { expectVerdict, limitation, prove } from "../support/cli.ts";
import { installed, npmInstall, sh } from "../support/packages.ts";
import { commit, git, makeRepo, newFolder, read, write } from "../support/repos.ts";
import { BUGGY, CATCHES, configWith, FIX, FIXED, fixWith, MANIFEST, SHOP, testFile } from "../support/shop.ts";

const NO_REGISTRY = {
  npm_config_registry: "http://127.0.0.1:9/",
  npm_config_cache: newFolder(),
  npm_config_fetch_retries: "0",
};
const needing = (dependencies, more = {}) => ({ "package.json": { ...MANIFEST, dependencies, ...more } });
const VERSION_OF =
  'const versionOf = (name) => JSON.parse(fs.readFileSync("node_modules/" + name + "/package.json")).version;';
const expectsVersion = (name, version) =>
  `test("has ${name} ${version}", () => assert.equal(versionOf("${name}"), "${version}"));`;
const classesOf = ({ json }) => json.differential.tests.map((row) => row.classification);

const WORKSPACE = (link, root = {}) => ({
  ".gitignore": "node_modules\n.pnp.*\n.yarn\n",
  "package.json": { name: "shop", private: true, workspaces: ["packages/*"], ...root },
  "packages/money/package.json": {
    name: "money",
    version: "1.0.0",
    type: "module",
    main: "index.js",
    dependencies: { "is-number": "6.0.0" },
  },
  "packages/money/index.js": `import "is-number";\n${BUGGY}`,
  "packages/cart/package.json": {
    ...MANIFEST,
    name: "cart",
    version: "1.0.0",
    dependencies: { money: link, "is-number": "7.0.0" },
  },
});
const WORKSPACE_FIX = {
  "packages/money/index.js": `import "is-number";\n${FIXED}`,
  "packages/cart/test/cart.test.js": testFile(
    `import { createRequire } from "node:module";
const versionFrom = (file) => createRequire(new URL(file, import.meta.url))("is-number/package.json").version;
test("multiplies", () => assert.deepEqual([total(2, 3), versionFrom("."), versionFrom("../../money/")], [6, "7.0.0", "6.0.0"]));`,
    "money",
  ),
};
const binOf = (packages, name) => path.join(installed(packages), "node_modules/.bin", name);

test.each([
  ["npm", WORKSPACE("1.0.0"), () => ["npm", "install"]],
  [
    "pnpm",
    { ...WORKSPACE("workspace:*"), "pnpm-workspace.yaml": "packages:\n  - packages/*\n" },
    () => [binOf({ pnpm: "10.18.0" }, "pnpm"), "install"],
  ],
  ["Yarn", WORKSPACE("1.0.0"), () => [binOf({ yarn: "1.22.22" }, "yarn"), "install"]],
  [
    "Yarn Plug'n'Play",
    WORKSPACE("workspace:*", { packageManager: "yarn@4.9.4" }),
    () => [binOf({ "@yarnpkg/cli-dist": "4.9.4" }, "yarn"), "install", "--no-immutable"],
  ],
  [
    "Yarn 3",
    WORKSPACE("workspace:*", { packageManager: "yarn@3.8.7" }),
    () => [binOf({ "@yarnpkg/cli-dist": "3.8.7" }, "yarn"), "install", "--no-immutable"],
  ],
  ["Bun", WORKSPACE("workspace:*"), () => [process.execPath, "install"]],
])("a %s workspace links within each side, with its nested packages, installed or not", async (_, files, install) => {
  const repo = makeRepo([files, (folder) => sh(folder, ...install())], WORKSPACE_FIX);
  expectVerdict(await prove(repo), "regression-proof");
  const clone = newFolder();
  git(clone, "clone", "-q", repo, ".");
  expectVerdict(await prove(clone), "regression-proof");
});

test("the checkout's packages are reused with no registry, through a copy that each run finds clean", async () => {
  const spoils = `test("is clean", () => {
  assert.ok(!fs.readFileSync("node_modules/is-number/index.js", "utf8").includes("spoilt") && !fs.existsSync("node_modules/.generated"));
  fs.appendFileSync("node_modules/is-number/index.js", "// spoilt");
  fs.mkdirSync("node_modules/.generated");
});`;
  const repo = makeRepo([SHOP, needing({ "is-number": "7.0.0" }), npmInstall], fixWith(`${CATCHES}\n${spoils}`));
  for (const _ of ["cold", "warm"]) expectVerdict(await prove(repo, [], { env: NO_REGISTRY }), "regression-proof");
  expect(read(repo, "node_modules/is-number/index.js")).not.toContain("spoilt");
  expect(fs.existsSync(path.join(repo, "node_modules/.generated"))).toBe(false);
});

test("packages that only base wrote to are mended", async () => {
  const spoils = `test("is clean", () => {
  assert.ok(!fs.existsSync("node_modules/is-number/spoilt"));
  if (total(2, 3) !== 6) fs.writeFileSync("node_modules/is-number/spoilt", "");
});`;
  const repo = makeRepo([SHOP, needing({ "is-number": "7.0.0" }), npmInstall], fixWith(spoils));
  for (const _ of ["cold", "warm"]) expectVerdict(await prove(repo), "no-discrimination");
});

test("packages that are stale or edited by hand are not reused, and an install is cached", async () => {
  const body = `${VERSION_OF}\n${expectsVersion("is-number", "5.0.0")}\ntest("is whole", () => assert.ok(fs.statSync("node_modules/is-number/index.js").size > 9));`;
  const repo = makeRepo([SHOP, needing({ "is-number": "^5.0.0" }), npmInstall], fixWith(body));
  write(repo, { "node_modules/is-number/index.js": "" });
  expectVerdict(await prove(repo), "no-discrimination");
  npmInstall(repo, "--no-save", "is-number@6.0.0");
  const clone = newFolder();
  fs.cpSync(repo, clone, { recursive: true, preserveTimestamps: true });
  expectVerdict(await prove(clone, [], { env: NO_REGISTRY }), "no-discrimination");
});

test("each side has its own versions, and base borrows what only head has", async () => {
  const body = [VERSION_OF, expectsVersion("is-number", "7.0.0"), expectsVersion("ms", "2.1.2")].join("\n");
  const repo = makeRepo(
    [SHOP, needing({ "is-number": "6.0.0" }), npmInstall],
    [needing({ "is-number": "7.0.0", ms: "2.1.2" }), npmInstall, fixWith(body, BUGGY)],
  );
  expect(classesOf(await prove(repo))).toEqual(["regression-proof", "no-discrimination"]);
});

test("with no lockfile, versions are resolved once", async () => {
  // By itself, base's range would give 2.1.3.
  const body = [VERSION_OF, expectsVersion("ms", "2.1.2"), expectsVersion("is-number", "7.0.0")].join("\n");
  const repo = makeRepo(
    [SHOP, needing({ ms: "^2.1.0", "is-number": "6.0.0" })],
    [needing({ ms: "2.1.2", "is-number": "7.0.0" }), fixWith(body, BUGGY)],
  );
  expect(classesOf(await prove(repo))).toEqual(["no-discrimination", "regression-proof"]);
});

test("a file: package leads into the side, in a project in a subfolder", async () => {
  const base = {
    "money/package.json": { name: "money", version: "1.0.0", type: "module", main: "index.js" },
    "money/index.js": BUGGY,
    "web/package.json": { ...MANIFEST, dependencies: { money: "file:../money" } },
  };
  const repo = makeRepo([base, (folder) => npmInstall(path.join(folder, "web"))], {
    "money/index.js": FIXED,
    "web/test/a.test.js": testFile(CATCHES, "money"),
  });
  expectVerdict(await prove(repo), "regression-proof");
});

test("a link to the checkout's own path leads into the side, and one beside the checkout still works", async () => {
  const money = (source) => ({
    "package.json": { name: "money", version: "1.0.0", type: "module", main: "index.js" },
    "index.js": source,
  });
  const sibling = newFolder();
  write(sibling, money(FIXED));
  const depend = (folder) => {
    write(path.join(folder, "money"), money(BUGGY));
    write(folder, needing({ money: `file:${folder}/money`, sibling: `file:../${path.basename(sibling)}` }));
  };
  const fix = { "money/index.js": FIXED, "test/a.test.js": testFile(`import "sibling";\n${CATCHES}`, "money") };
  expectVerdict(await prove(makeRepo([SHOP, depend], fix)), "regression-proof");
});

test("an install script never runs, and is named where the tests miss what it makes", async () => {
  const scripts = { ...MANIFEST.scripts, postinstall: "node generate.js" };
  const base = {
    ...SHOP,
    ...needing({ ms: "2.1.3" }, { scripts }),
    "generate.js": 'import fs from "node:fs";\nfs.writeFileSync("src/generated.js", "");',
  };
  const repo = makeRepo(base, fixWith(CATCHES, `import "./generated.js";\n${FIXED}`));
  const result = await prove(repo);
  expectVerdict(result, "invalid");
  expect(result.json.differential.advice.join()).toMatch(/postinstall.*setupCommand/);
  expectVerdict(await prove(repo, ["--setup-command", "node generate.js"]), "regression-proof");
});

test("a failed install names its step and shows its output", async () => {
  const result = await prove(makeRepo([SHOP, needing({ money: "file:gone.tgz" })], FIX));
  expectVerdict(result, "invalid");
  expect(result.json.differential.reason).toContain("npm install");
  expect(result.json.differential.tests[0].headError.message).toContain("gone.tgz");
});

test("an outdated lockfile and unmet engines do not stop the install", async () => {
  const repo = makeRepo([SHOP, needing({ ms: "2.1.1" }), npmInstall]);
  commit(repo, { ...needing({ ms: "2.1.3" }, { engines: { node: "<4" } }), ".npmrc": "engine-strict=true\n" });
  commit(repo, FIX);
  const result = await prove(repo);
  expectVerdict(result, "regression-proof");
  expect(limitation(result, "lockfile-outdated")).toContain("package-lock.json");
});

test("the cache keeps to its limit, and a damaged one is rebuilt", async () => {
  const cache = newFolder();
  const repo = makeRepo([SHOP, needing({ ms: "2.0.0" }), configWith({})], fixWith(`import "ms";\n${CATCHES}`));
  expectVerdict(await prove(repo, [], { env: { CHANGEFORGE_CACHE_DIR: cache } }), "regression-proof");
  const filesIn = () =>
    fs.readdirSync(cache, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  for (const { parentPath, name } of filesIn()) if (!name.endsWith(".json")) write(parentPath, { [name]: "garbage(" });
  expectVerdict(await prove(repo, [], { env: { CHANGEFORGE_CACHE_DIR: cache } }), "regression-proof");
  const lean = { CHANGEFORGE_CACHE_DIR: cache, CHANGEFORGE_CACHE_LIMIT_MB: "0.001" };
  expectVerdict(await prove(makeRepo(SHOP, FIX), [], { env: lean }), "regression-proof");
  expect(filesIn().filter(({ parentPath }) => parentPath.includes("node_modules"))).toEqual([]);
});
