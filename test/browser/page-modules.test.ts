import { expect, test } from "bun:test";
import { hostLoopback } from "../../src/executor/host/loopback.ts";
import { requestModulesOf } from "../../src/runners/playwright/vite/page-modules.ts";
import { serve } from "../support/servers.ts";

const PAGE = '<script type="module" src="/main.js"></script>';
const PACKAGE = "/node_modules/.vite/deps/react.js?v=1";
const lazily = (names) => names.map((name) => `() => import("${name}");`).join("\n");

/** A list gives one answer for each request. */
async function crawl(files, recall = () => undefined) {
  using site = await serve(({ url }, response) => {
    const text = Array.isArray(files[url]) ? files[url].shift() : files[url];
    response.writeHead(text === undefined ? 404 : 200, { "content-type": "text/javascript" }).end(text);
  });
  const page = new URL(site.url);
  const connection = await hostLoopback.connect(page, 10_000);
  const isWarm = await requestModulesOf(page, connection, recall).finally(() => connection.close());
  return { isWarm, asked: site.requests.map((line) => line.slice("GET ".length)).sort() };
}

test("each script, style sheet and import of a page is asked for once, and nothing from another origin", async () => {
  using other = await serve((_, response) => response.end());
  const files = {
    "/": `${PAGE}<link rel="stylesheet" href="a.css"><script type="module">import "/inline.js"</script>
      <script src="${other.url}/cdn.js"></script><script type="application/json">{"import": "/no.js"}</script>`,
    "/a.css": "",
    "/inline.js": 'import "/main.js"; // import "/no.js"',
    "/main.js": `export * from "./src/a.js"; import "${other.url}/b.js"; ${lazily(["/lazy.js"])}`,
    "/src/a.js": 'import "../main.js"; import "/node_modules/kit/index.js"; import.meta.hot;',
    "/lazy.js": lazily(["/deeper.js"]),
    "/deeper.js": "",
    "/node_modules/kit/index.js": "import(anything);",
  };
  expect(await crawl(files)).toEqual({ isWarm: true, asked: Object.keys(files).sort() });
  expect(other.requests).toEqual([]);
});

test("one bundled package of each version is waited for, and the first is asked for again", async () => {
  const [same, late] = [PACKAGE.replace("react", "zod"), PACKAGE.replace("react.js?v=1", "late.js?v=2")];
  const main = [PACKAGE, same, late].map((name) => `import "${name}";`).join("");
  const { isWarm, asked } = await crawl({ "/": PAGE, "/main.js": main, [PACKAGE]: "", [same]: "", [late]: "" });
  expect([isWarm, asked]).toEqual([true, ["/", "/main.js", late, PACKAGE, PACKAGE]]);
});

test("of SvelteKit's routes, only the shown ones and the error page are asked for", async () => {
  const nodes = Array.from({ length: 20 }, (_, id) => `/nodes/${id}.js`);
  const { isWarm, asked } = await crawl({
    "/": '<script>import("/generated/client/app.js").then(() => start({ node_ids: [0, 17] }))</script>',
    "/generated/client/app.js": lazily(nodes),
    ...Object.fromEntries(nodes.map((node) => [node, ""])),
  });
  expect([isWarm, asked.filter((each) => nodes.includes(each))]).toEqual([true, [nodes[0], nodes[1], nodes[17]]]);
});

const MANY = Array.from({ length: 13 }, (_, id) => `/${id}.js`);

test("of many lazy imports, those are asked for that a browser took when the code was the same", async () => {
  const digests = [];
  const crawlWith = (main) =>
    crawl(
      { "/": PAGE, "/main.js": `${lazily(MANY)}${main}`, "/3.js": lazily(["/new.js"]), "/new.js": "" },
      (digest) => {
        digests.push(digest);
        return ["/", "/main.js", "/3.js"];
      },
    );
  expect(await crawlWith("// a.js?v=1")).toEqual({ isWarm: true, asked: ["/", "/3.js", "/main.js", "/new.js"] });
  await crawlWith("// a.js?v=2");
  await crawlWith("redirect();");
  expect(digests.map((digest) => digests.indexOf(digest))).toEqual([0, 0, 2]);
});

test.each([
  ["a computed import", { "/main.js": 'import("/" + name);' }],
  ["many lazy imports", { "/main.js": lazily(MANY), ...Object.fromEntries(MANY.map((name) => [name, ""])) }],
  ["a worker", { "/main.js": 'new Worker("/a.js?worker_file&type=module");' }],
  ["a frame", { "/": '<iframe src="/a.html"></iframe>' }],
  ["a module that is missing", {}],
  ["a module that does not parse", { "/main.js": "import {" }],
  ["a package that was bundled anew", { "/main.js": `import "${PACKAGE}";`, [PACKAGE]: [""] }],
])("a page with %s is left to a browser", async (_, files) => {
  expect((await crawl({ "/": PAGE, ...files })).isWarm).toBe(false);
});

test.each([
  ["never answers", () => {}],
  ["stops in mid-answer", (_, response) => response.writeHead(200, { "content-type": "text/html" }).write("<p>")],
])("a server that %s is given up on in time", async (_, handler) => {
  using site = await serve(handler);
  const page = new URL(site.url);
  expect(await requestModulesOf(page, await hostLoopback.connect(page, 200))).toBe(false);
});
