import { expect, test } from "bun:test";
import path from "node:path";
import { expectVerdict, prove } from "../support/cli.ts";
import { withPackages } from "../support/packages.ts";
import { commit, makeRepo, newFolder, read, write } from "../support/repos.ts";
import { BUGGY, FIXED, SHOWS_TOTAL, specFile, WEB_FIX } from "../support/shop.ts";

const PACKAGES = { vite: "8.4.6", react: "19.1.1", "react-dom": "19.1.1" };
const MAIN = `import "react-dom/client";
import { total } from "./total.js";
sum.textContent = "Total: " + total(2, 3);`;

const viteApp = (files, config = "{}", dev = "vite") => [
  withPackages(PACKAGES, { type: "module", scripts: { dev } }),
  {
    "vite.config.js": `import fs from "node:fs";\nimport { setTimeout as sleep } from "node:timers/promises";\nexport default ${config};`,
    "index.html": '<button id="more">More</button><p id="sum"></p><script type="module" src="/src/main.js"></script>',
    "src/main.js": MAIN,
    "src/total.js": BUGGY,
    ...files,
  },
];

const whileBundling = (hooks) => `{ optimizeDeps: { rolldownOptions: { plugins: [{ name: "probe", ${hooks} }] } } }`;

/** A file outside the project, and code for a config that adds a mark to it. */
function tally() {
  const folder = newFolder();
  write(folder, { marks: "" });
  return {
    mark: `fs.appendFileSync(${JSON.stringify(path.join(folder, "marks"))}, "x")`,
    count: () => read(folder, "marks").length,
  };
}

/** A refactoring: only base needs a package, which a click loads and Vite's scan cannot see. */
function dropsLatePackage(config = undefined, dev = undefined) {
  const app = {
    "src/main.js": `import "react-dom/client";
const name = "total";
more.onclick = async () => (sum.textContent = "Total: " + (await import(/* @vite-ignore */ "/src/" + name + ".js")).total(2, 3));`,
    "src/total.js": `import "scheduler";\n${FIXED}`,
  };
  const spec = SHOWS_TOTAL.replace("await expect", 'await page.click("#more");\nawait page.waitForTimeout(1000);\n$&');
  return makeRepo(viteApp(app, config, dev), { "src/total.js": FIXED, "e2e/a.spec.ts": specFile(spec) });
}

test.each([
  ["reloads the page", undefined],
  [
    "takes long to bundle",
    whileBundling('async buildStart({ input }) { if ("scheduler" in input) await sleep(4000); }'),
  ],
])("a failure is no proof where Vite finds a package late, and %s", async (_, config) => {
  const result = await prove(dropsLatePackage(config));
  expectVerdict(result, "no-discrimination");
  expect(result.stderr).toContain("since Vite was bundling");
});

test("a server that bundles during every run gives no verdict, and a remedy", async () => {
  const result = await prove(dropsLatePackage(undefined, "vite --force"));
  expectVerdict(result, "invalid");
  expect(result.stdout).toContain("optimizeDeps.include");
});

/** The total is imported lazily, and takes longer to compile than a test waits. */
function slowToCompile(otherRoutes) {
  const visits = tally();
  const config = `{ plugins: [{
    name: "probe",
    async transform(_, id) { if (id.endsWith("total.js")) await sleep(2500); },
    configureServer({ middlewares }) {
      middlewares.use(({ url, headers }, _, next) => (url === "/" && headers["user-agent"] && ${visits.mark}, next()));
    },
  }] }`;
  const routes = Array.from({ length: otherRoutes }, (_, id) => `src/${id}.js`);
  const main = `import "react-dom/client";
window.routes = [${routes.map((file) => `() => import("/${file}")`)}];
import("./total.js").then(({ total }) => (sum.textContent = "Total: " + total(2, 3)));`;
  const files = { "src/main.js": main, ...Object.fromEntries(routes.map((file) => [file, ""])) };
  return { repo: makeRepo(viteApp(files, config), WEB_FIX), visits };
}

test("a page's modules, also a lazy one, are compiled before any test, and with no browser", async () => {
  const { repo, visits } = slowToCompile(0);
  expectVerdict(await prove(repo), "regression-proof");
  expect(visits.count()).toBe(2);
});

test("among many lazy routes, a browser finds the page's own once, and later changes need none", async () => {
  const { repo, visits } = slowToCompile(20);
  expectVerdict(await prove(repo), "regression-proof");
  expect(visits.count()).toBe(4);
  commit(repo, { "src/total.js": BUGGY, "e2e/other.spec.ts": specFile(SHOWS_TOTAL) });
  expectVerdict(await prove(repo), "regression-detected");
  expect(visits.count()).toBe(6);
});

test("a bundle serves later changes, until one edits what a config imports or needs another package", async () => {
  const bundles = tally();
  const config = whileBundling(`buildStart() { ${bundles.mark}; }`).replace(
    "{",
    '{ base: (await import("./src/base.js")).default,',
  );
  const repo = makeRepo(viteApp({ "src/base.js": 'export default "/";' }, config));
  const bundlesAfter = async (files) => {
    const before = bundles.count();
    commit(repo, { "src/total.js": BUGGY, "e2e/total.spec.ts": `// ${before}` });
    commit(repo, { ...WEB_FIX, ...files });
    expectVerdict(await prove(repo), "regression-proof");
    return bundles.count() - before;
  };
  const onBoth = await bundlesAfter({});
  expect(onBoth).toBeGreaterThan(0);
  expect(await bundlesAfter({ "src/main.js": `${MAIN}\n// Edited` })).toBe(0);
  expect(await bundlesAfter({ "src/base.js": 'export default "/"; // Edited' })).toBe(onBoth / 2);
  expect(await bundlesAfter({ "src/unused.js": 'import "react";' })).toBe(onBoth);
});

test("a bundle that holds the project's own code serves no other tree", async () => {
  const config = `{ resolve: { alias: { total: import.meta.dirname + "/src/total.js" } }, optimizeDeps: { include: ["total"] } }`;
  const repo = makeRepo(viteApp({ "src/main.js": MAIN.replace("./total.js", "total") }, config), WEB_FIX);
  const result = await prove(repo, ["--hunks"]);
  expectVerdict(result, "regression-proof");
  expect(result.json.differential.hunks.map(({ verdict }) => verdict)).toEqual(["pinned"]);

  commit(repo, {
    "src/total.js": `${FIXED}// Edited`,
    "e2e/total.spec.ts": specFile(SHOWS_TOTAL.replace("shows", "has")),
  });
  expectVerdict(await prove(repo), "no-discrimination");
});
