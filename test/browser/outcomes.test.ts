import { expect, test } from "bun:test";
import fs from "node:fs";
import path from "node:path";
import { BINARY, cli, expectError, expectVerdict, prove, rowNamed } from "../support/cli.ts";
import { makeRepo, newFolder, read } from "../support/repos.ts";
import { FIX, FIXED, PAGE, SHOWS_TOTAL, specFile, staticServer, WEB_FIX, webShop } from "../support/shop.ts";

const classesOf = ({ json }) =>
  Object.fromEntries(json.differential.tests.map((row) => [row.name, row.classification]));

test("unit and browser tests give one verdict, with pictures of both sides, a trace and the native report", async () => {
  const repo = makeRepo(webShop(), { ...FIX, ...WEB_FIX });
  const result = await prove(repo, ["--repeat", "2"]);
  expectVerdict(result, "regression-proof");
  expect(classesOf(result)).toMatchObject({ multiplies: "regression-proof", "shows the total": "regression-proof" });
  const { attachments } = rowNamed(result, "shows the total");
  expect(attachments.map(({ side, kind }) => `${side} ${kind}`).sort()).toEqual([
    "base screenshot",
    "base trace",
    "head screenshot",
  ]);
  const docs = path.join(repo, "changeforge", result.json.runId);
  for (const { path: file } of attachments) expect(fs.statSync(path.join(docs, file)).size).toBeGreaterThan(500);
  expect(read(repo, result.json.playwrightReport)).toContain("Playwright");
  expect(fs.readdirSync(docs, { recursive: true }).filter((file) => file.endsWith(".js"))).toEqual([]);
  expect(result.json.commands.filter(({ command }) => command === "node server.js")).toHaveLength(2);
});

test("a caught bug is told from a new page and from a broken run", async () => {
  const home = (link, more = "") => `${PAGE}<a href="${link}">Terms</a>${more}`;
  const specs = `test.use({ actionTimeout: 700 });
const shows = (page, text) => expect(page.getByText(text)).toBeVisible({ timeout: 700 });
test("action", async ({ page }) => { await page.goto("/"); await page.getByRole("button").click(); });
test("dead link", async ({ page }) => { await page.goto("/"); await page.getByText("Terms").click(); await shows(page, "Small print"); });
test("new page", async ({ page }) => { await page.goto("/help.html"); await shows(page, "Help"); });
test("new endpoint", async ({ request }) => { expect((await request.get("/rates.json")).ok()).toBe(true); });
test("hang", async ({ page }) => { await page.goto("/"); if (!(await page.getByRole("button").count())) { test.setTimeout(1); await new Promise(() => {}); } });
test.describe("hooked", () => { test.beforeEach(async ({ page }) => { await page.goto("/"); await shows(page, "Buy"); }); test("it", () => {}); });`;
  const base = { ...webShop(), "index.html": home("/trems.html"), "terms.html": "Small print" };
  const change = {
    "index.html": home("/terms.html", "<button>Buy</button>"),
    "help.html": "Help",
    "rates.json": "{}",
    "e2e/a.spec.ts": specFile(specs),
  };
  const result = await prove(makeRepo(base, change));
  expect(classesOf(result)).toEqual({
    action: "regression-proof",
    "dead link": "regression-proof",
    "new page": "new-api",
    "new endpoint": "new-api",
    hang: "invalid",
    "hooked > it": "invalid",
  });
  expect(result.json.playwrightReport).not.toBeNull();
});

test.each([
  ["goes before a slow one", "await page.waitForTimeout(100);", true],
  ["runs with a quick one", "", false],
])("a test that the change wrote %s, which still counts where the change breaks it", async (_, wait, goesFirst) => {
  const old = SHOWS_TOTAL.replace("shows the total", "old")
    .replace("Total: 6", "Total: 2")
    .replace("await", `${wait} await`);
  const repo = makeRepo(
    { ...webShop(), "e2e/total.spec.ts": specFile(old) },
    { ...WEB_FIX, "e2e/total.spec.ts": specFile(`${old}\n${SHOWS_TOTAL}`) },
  );
  const result = await prove(repo);
  expect(result.stderr.includes("So far: 1 test fails without the change")).toBe(goesFirst);
  expectVerdict(result, "regression-detected");
});

test("a test that only a used server breaks is tried on fresh ones", async () => {
  const server = staticServer().replace(
    "const file =",
    'if (url === "/visits") return response.end(String(globalThis.n = (globalThis.n ?? 0) + 1));\n  const file =',
  );
  const spec = `test("first visit", async ({ request }) => {
  expect(await (await request.get("/visits")).text()).toBe("1");
  expect(await (await request.get("/src/total.js")).text()).toContain("*");
});`;
  expectVerdict(
    await prove(
      makeRepo({ ...webShop(), "server.js": server }, { "src/total.js": FIXED, "e2e/a.spec.ts": specFile(spec) }),
      ["--repeat", "2"],
    ),
    "regression-proof",
  );
});

test("a spec is never handed to the unit runner, though its folder fits", async () => {
  const result = await prove(
    makeRepo(webShop(), { "src/total.js": FIXED, "test/total.spec.js": specFile(SHOWS_TOTAL) }),
  );
  expectVerdict(result, "regression-proof");
});

test.each([
  ["starts", {}],
  ["does not start", { "server.js": "process.exit(1);" }],
])("a spec that does not compile is named, where the server %s", async (_, broken) => {
  const change = { ...WEB_FIX, "e2e/total.spec.ts": specFile("test(((") };
  const result = await prove(makeRepo({ ...webShop(), ...broken }, change));
  expectVerdict(result, "invalid");
  expect(result.json.differential.reason).toMatch(/total\.spec\.ts does not load.*SyntaxError/);
  expect(result.json.playwrightReport === null).toBe("server.js" in broken);
});

test.if(process.platform === "linux")(
  "with no Node and no source tree the binary still proves, and with no browser it says how to get one",
  async () => {
    // Whatever a bundled Playwright loads, it would load from the path that it was built at.
    expect(fs.readFileSync(BINARY).includes(path.join(import.meta.dir, "../../node_modules"))).toBe(false);
    const bin = newFolder();
    for (const name of ["git", "sh"]) fs.symlinkSync(Bun.which(name), path.join(bin, name));
    const server = {
      ".changeforge/config.json": {
        webServer: { command: `${Bun.which("node")} server.js`, url: "http://localhost:{port}" },
      },
    };
    const repo = makeRepo({ ...webShop(), ...server }, WEB_FIX);
    const { detail: browser } = (await cli(repo, ["doctor"])).json.checks.find(({ name }) => name === "browser");

    const bare = { PATH: bin, PLAYWRIGHT_BROWSERS_PATH: bin, CHANGEFORGE_BROWSER: undefined };
    const missing = await prove(repo, [], { env: bare });
    expectError(missing, "BROWSER_MISSING");
    expect(missing.json.error.hint).toMatch(/npx playwright@[\d.]+ install/);
    expect((await cli(repo, ["doctor"], { env: bare })).json.checks.find(({ name }) => name === "browser").hint).toBe(
      missing.json.error.hint,
    );

    const launcher = path.join(bin, "browser");
    fs.writeFileSync(launcher, `#!/bin/sh\nPATH="${process.env.PATH}" exec "${browser}" "$@"\n`, { mode: 0o755 });
    expectVerdict(await prove(repo, [], { env: { ...bare, CHANGEFORGE_BROWSER: launcher } }), "regression-proof");
  },
);
