// Usage: bun scripts/bench/smoke.ts, after `build` and `build:library`
// Times `smoke` against a plain Playwright script on 12 routes, and its route plan on large repositories.
import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { chromium } from "playwright";
import { findChromium, findOnThisMachine } from "../../src/browser/find-browser.ts";
import type { Receipt } from "../../src/preview/receipt.ts";
import { remove } from "../../src/support/files.ts";
import { importHistory, medianMs } from "./measure.ts";
import { type Operation, waysInto } from "./ways-in.ts";

const ROUNDS = 3;
const LATENCY_MS = 50;
const ROUTES = ["/", ...Array.from({ length: 11 }, (_, at) => `/page-${at}`)];

const binary = path.resolve("dist/changeforge");
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "changeforge-bench-"));
const env = { ...process.env, CHANGEFORGE_CACHE_DIR: path.join(scratch, "cache") };

/** Each page loads a script, which loads its data, and each answer is as late as over a network. */
const server = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  async fetch({ url }) {
    await Bun.sleep(LATENCY_MS);
    const { pathname } = new URL(url);
    const answer = (type: string, body: string) => new Response(body, { headers: { "content-type": type } });
    if (pathname === "/data") return answer("text/plain", "In stock");
    if (pathname === "/app.js")
      return answer("text/javascript", 'fetch("/data").then((it) => it.text()).then((it) => document.body.append(it))');
    if (!ROUTES.includes(pathname)) return new Response(null, { status: 404 });
    return answer("text/html", `<title>Shop</title><h1>${pathname}</h1><script src="/app.js"></script>`);
  },
});

/** A Next.js application whose last commit edits the component that all its pages reach. */
function makeRepository(modules: number): string {
  const files = new Map([
    ["package.json", '{ "dependencies": { "next": "15", "react": "19" } }'],
    ["tsconfig.json", '{ "compilerOptions": { "paths": { "@/*": ["./*"] } } }'],
  ]);
  const nameOf = (at: number) => `lib/group-${Math.floor(at / 20)}/module-${at}`;
  for (let at = 0; at < modules; at++) {
    const imports = ["react", `@/${nameOf(at >> 1)}`, `@/${nameOf(Math.floor(at / 3))}`, `./module-${at - (at % 20)}`];
    const body = Array.from(
      { length: 30 },
      (_, line) => `export const value${line} = (count: number) => count * ${at};`,
    );
    files.set(`${nameOf(at)}.ts`, [...imports.map((it) => `import "${it}";`), ...body].join("\n"));
  }
  for (const route of ROUTES)
    files.set(path.posix.join("app", route, "page.tsx"), `import "@/${nameOf(modules - 1)}";`);
  const cwd = fs.mkdtempSync(path.join(scratch, "repository-"));
  importHistory(cwd, [files, [[`${nameOf(modules - 1)}.ts`, ""]]]);
  return cwd;
}

async function smoke(cwd: string): Promise<Receipt> {
  const args = ["smoke", "--commit", "HEAD", "--preview", server.url.href, "--json"];
  const receipt: Receipt = JSON.parse((await promisify(execFile)(binary, args, { cwd, env })).stdout);
  const passed = receipt.journeys.filter(({ outcome }) => outcome === "passed");
  if (passed.length !== ROUTES.length) throw new Error(receipt.reason);
  return receipt;
}

/** Both sides are timed as whole processes, and both keep a screenshot of each route. */
async function plainScript(): Promise<void> {
  const executablePath = await findChromium({ own: chromium.executablePath(), find: findOnThisMachine });
  const script = `
    const browser = await (await import("playwright")).chromium.launch(${JSON.stringify({ executablePath })});
    const page = await browser.newPage();
    for (const route of ${JSON.stringify(ROUTES)}) {
      await page.goto("${server.url.origin}" + route, { waitUntil: "networkidle" });
      await page.screenshot();
    }
    await browser.close();`;
  await promisify(execFile)("node", ["--input-type=module", "-e", script], { cwd: import.meta.dir });
}

try {
  const small = makeRepository(20);
  await smoke(small);
  const ours = Math.round(await medianMs(() => smoke(small), ROUNDS));
  const plain = Math.round(await medianMs(plainScript, ROUNDS));
  console.log(
    `${ROUTES.length} routes: smoke ${ours} ms, plain script ${plain} ms, ratio ${(ours / plain).toFixed(2)}`,
  );
  await using ways = await waysInto(small, env);
  const options = { commit: "HEAD", preview: server.url.href };
  const operation: Operation = { command: "", library: ["smokePreview", options], tool: ["smoke", options] };
  for (const way of ["library", "mcp"] as const)
    console.log(`  ${way}: ratio ${((await medianMs(() => ways[way](operation), ROUNDS)) / plain).toFixed(2)}`);
  for (const size of [200, 20_000, 200_000]) {
    const repo = makeRepository(size);
    const [cold, warm] = [await smoke(repo), await smoke(repo)].map(
      ({ timings }) => (timings.captureMs ?? 0) + (timings.planMs ?? 0),
    );
    console.log(`Route plan for ${size} files: ${cold} ms with an empty cache, ${warm} ms after`);
  }
} finally {
  await server.stop();
  remove(scratch);
}
