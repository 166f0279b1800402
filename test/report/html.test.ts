import { afterAll, expect, test } from "bun:test";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright";
import { findChromium, findOnThisMachine } from "../../src/browser/find-browser.ts";
import { cli, prove, runCli } from "../support/cli.ts";
import { eventfulProof, eventfulReview, eventfulSmoke } from "../support/reports.ts";
import { git, makeRepo, newFolder, read, write } from "../support/repos.ts";
import { FIX, FIXED, fixWith, SHOP, WEB_FIX, webShop } from "../support/shop.ts";

const executablePath = await findChromium({ own: chromium.executablePath(), find: findOnThisMachine });
const browser = await chromium.launch({ executablePath });
afterAll(() => browser.close());

/** Opens a page as a reader would, and finds nothing wrong with it in the light on a desk or in the dark on a phone. */
async function openSound(file) {
  const page = await browser.newPage();
  const complaints = [];
  page.on("console", (message) => complaints.push(message.text())).on("pageerror", (error) => complaints.push(error));
  page.on("request", (request) => request.url().startsWith("file:") || complaints.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  await page.evaluate(() => {
    for (const details of document.querySelectorAll("details")) details.open = true;
  });
  const links = await page.$$eval("a[href^='.'], img", (all) => all.map((each) => each.href ?? each.src));
  expect(links.filter((link) => !fs.existsSync(new URL(link)))).toEqual([]);
  expect(complaints).toEqual([]);
  await page.evaluate(axe.source);
  for (const [colorScheme, width] of [
    ["light", 1200],
    ["dark", 360],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 6000 });
    const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  }
  return page;
}

test("a proof's report opens with the verdict, marks the hunks, and keeps hostile text as text", async () => {
  const { repo, json } = await eventfulProof();
  const page = await openSound(path.join(repo, json.report));
  expect(await page.textContent("h1")).toBe("Regression");
  expect(await page.textContent("#tests")).toContain('<img src="http://127.0.0.1:9/x"');
  expect(await page.textContent("#overturned")).toMatch(/multiplies.*total\(2, 3\), 6.*total\(2, 3\), 2/s);
  expect(await page.locator("#change .remark .badge").allTextContents()).toEqual(["unpinned", "pinned"]);
  expect(await page.locator("img, script").count()).toBe(0);
});

test("a browser proof's report shows both sides, and links to Playwright's", async () => {
  const repo = makeRepo(webShop(), WEB_FIX);
  const page = await openSound(path.join(repo, (await prove(repo)).json.report));
  expect(await page.$$eval("img", (all) => all.map((image) => image.naturalWidth > 0))).toEqual([true, true]);
  expect(await page.getByRole("link", { name: "Playwright's report" }).count()).toBe(1);
});

test("merged shards have a page that stands by itself", async () => {
  const [repo, folder] = [makeRepo(webShop(), WEB_FIX), newFolder()];
  for (const at of [1, 2]) write(folder, { [`${at}.json`]: (await prove(repo, ["--shard", `${at}/2`])).json });
  write(folder, { "merged.html": (await runCli(folder, ["merge", ".", "--format", "html"])).stdout });
  const page = await openSound(path.join(folder, "merged.html"));
  expect(await page.textContent("h1")).toBe("Proven");
  expect(await page.textContent("#tests")).toContain("Base, without the change");
});

test("a review's report has each finding at its line", async () => {
  const { repo, json } = await eventfulReview();
  const page = await openSound(path.join(repo, json.report));
  expect(await page.textContent("h1")).toBe("2 findings");
  expect(await page.textContent(".line:has(+ .remark)")).toContain("price * quantity");
});

test("a receipt's report shows before, after and the difference, and the index leads to it", async () => {
  const { repo } = await eventfulSmoke();
  const index = await openSound(path.join(repo, "changeforge/index.html"));
  await index.keyboard.press("Tab");
  await Promise.all([index.waitForURL(/\d{8}-/), index.keyboard.press("Enter")]);
  const page = await openSound(new URL(index.url()).pathname);
  expect(await page.textContent("h1")).toBe("Failed");
  expect(await page.locator("#routes article").first().locator("img").count()).toBe(3);
});

test("the diff hides secrets, and a large run is shown whole", async () => {
  const token = `ghp_${"a1B2c3".repeat(6)}`;
  const lines = (file) => Array.from({ length: 4000 }, (_, at) => `export const ${file}${at} = ${at};\n`).join("");
  const large = Object.fromEntries([..."abcde"].map((name) => [`src/${name}.js`, lines(name)]));
  const change = {
    ...large,
    ...fixWith('for (let i = 0; i < 5000; i++) test("case " + i, () => {});', `const key = "${token}";\n${FIXED}`),
    ".env": "PLAIN=words\n",
  };
  const repo = makeRepo(SHOP, change);
  const report = read(repo, (await prove(repo)).json.report);
  expect([report.includes(token), report.includes("PLAIN=words")]).toEqual([false, false]);
  expect([report.includes("case 4999"), report.includes("e3999")]).toEqual([true, true]);
});

test("the index follows clean, and never replaces or hides a file of the user's", async () => {
  const repo = makeRepo(SHOP, FIX);
  const { runId } = (await prove(repo)).json;
  expect(read(repo, "changeforge/index.html")).toContain(runId);
  await cli(repo, ["clean", "--keep", "0"]);
  expect(fs.readdirSync(path.join(repo, "changeforge"))).toEqual([]);

  write(repo, { "changeforge/index.html": "mine" });
  await prove(repo);
  expect([read(repo, "changeforge/index.html"), git(repo, "status", "--porcelain", "-uall")]).toEqual([
    "mine",
    "?? changeforge/index.html",
  ]);
});
