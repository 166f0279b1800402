import { expect, test } from "bun:test";
import { expectError, expectVerdict, limitation, prove } from "../support/cli.ts";
import { makeRepo } from "../support/repos.ts";
import { freePort, isListening, serve, waitUntil } from "../support/servers.ts";
import {
  configWith,
  FIXED,
  PAGE,
  SHOP,
  SHOWS_TOTAL,
  specFile,
  staticServer,
  WEB_FIX,
  webShop,
} from "../support/shop.ts";

const ownConfig = (config, more = {}) => ({
  ...SHOP,
  "index.html": PAGE,
  "server.js": staticServer(),
  "playwright.config.ts": `export default ${config};`,
  ...more,
});
const ANY_PORT = '{ command: "node server.js", url: "http://localhost:" + process.env.PORT }';
const reasonOf = ({ json }) => `${json.differential.reason} ${json.differential.tests[0].baseError?.message}`;

test.each(["127.0.0.1", "::1"])(
  "a stranger on the port at %s is neither tested nor ended, whatever reuseExistingServer says",
  async (host) => {
    using stranger = await serve((_, response) => response.end("Total: 6"), host);
    const config = `{ webServer: { command: "node server.js", port: ${stranger.port}, reuseExistingServer: true } }`;
    const result = await prove(makeRepo(ownConfig(config), WEB_FIX));
    expectVerdict(result, "invalid");
    expect(result.json.differential.reason).toContain(`port ${stranger.port}`);
    expect([stranger.requests, stranger.server.listening]).toEqual([[], true]);
  },
);

test("with a fixed port the sides take turns, a proxy is passed over, and a server in a group of its own is ended", async () => {
  using proxy = await serve((_, response) => response.end("the proxy"));
  const port = await freePort();
  const launcher =
    'import { spawn } from "node:child_process";\nspawn("node", ["inner.js"], { detached: true, stdio: "ignore" });\nsetInterval(() => {}, 1000);';
  const repo = makeRepo(
    {
      ...webShop(port),
      "server.js": launcher,
      "inner.js": `await new Promise((go) => setTimeout(go, 300));\n${staticServer(port)}`,
    },
    WEB_FIX,
  );
  expectVerdict(await prove(repo, [], { env: { HTTP_PROXY: proxy.url, http_proxy: proxy.url } }), "regression-proof");
  expect([await isListening(port), proxy.requests.filter((line) => line.includes("localhost"))]).toEqual([false, []]);
});

test.each([
  ["exits", 'console.error("no licence"); process.exit(3);', /exited with code 3 before it answered.*no licence/s],
  ["never listens", 'console.log("thinking"); setInterval(() => {}, 1000);', /did not answer.*within 5 s.*thinking/s],
  ["ignores PORT", `${staticServer("0")}console.log("Listening on http://localhost:4321");`, /listens on port 4321/],
  [
    "dies during a test",
    staticServer().replace("const file =", 'if (url.endsWith(".js")) process.exit(4);\n  const file ='),
    /code 4 during the tests/,
  ],
])("a server that %s on base is no proof", async (_, server, words) => {
  const config = configWith({
    webServer: { command: "node server.js", url: "http://localhost:{port}", timeoutMs: 5000 },
  });
  const result = await prove(
    makeRepo({ ...webShop(), ...config, "server.js": server }, { ...WEB_FIX, "server.js": staticServer() }),
  );
  expectVerdict(result, "invalid");
  expect(reasonOf(result)).toMatch(words);
});

test("a deployed baseURL is replaced by the side's server, or else named", async () => {
  const deployed = 'use: { baseURL: "https://shop.invalid" }';
  expectVerdict(
    await prove(makeRepo(ownConfig(`{ ${deployed}, webServer: ${ANY_PORT} }`), WEB_FIX)),
    "regression-proof",
  );
  const result = await prove(makeRepo(ownConfig(`{ ${deployed} }`), WEB_FIX));
  expectVerdict(result, "invalid");
  expect(result.json.differential.reason).toContain("https://shop.invalid");
});

test("a login project and globalSetup run on each side, a missing browser is left out, and a failed login is no proof", async () => {
  const config = `{ retries: 3, globalSetup: "./global.ts", webServer: ${ANY_PORT}, projects: [
  { name: "setup", testMatch: /login.ts/ },
  { name: "main", dependencies: ["setup"], use: { storageState: "dist/state.json" } },
  { name: "other", use: { channel: "absent" } },
] }`;
  const login = (check) =>
    specFile(`test("log in", async ({ page }) => {
  await page.goto("/"); ${check}
  await page.evaluate((user) => localStorage.setItem("user", user), process.env.SHOP_USER);
  await page.context().storageState({ path: "dist/state.json" });
});`);
  const spec = specFile(
    SHOWS_TOTAL.replace(
      "await expect",
      'expect(await page.evaluate(() => localStorage.user)).toBe("shopper");\n  await expect',
    ),
  );
  const repoWith = (check) =>
    makeRepo(
      ownConfig(config, {
        "global.ts": 'export default () => { process.env.SHOP_USER = "shopper"; };',
        "e2e/login.ts": login(check),
      }),
      { "src/total.js": FIXED, "e2e/a.spec.ts": spec },
    );
  const result = await prove(repoWith(""));
  expectVerdict(result, "regression-proof");
  expect([result.json.differential.tests.length, limitation(result, "browser-missing")]).toEqual([
    1,
    expect.stringContaining("other"),
  ]);
  expectVerdict(await prove(repoWith('expect(await page.textContent("p")).toContain("6");')), "invalid");
});

test.if(process.platform !== "win32")("Ctrl-C leaves no server behind", async () => {
  const port = await freePort();
  const repo = makeRepo(webShop(port), {
    ...WEB_FIX,
    "e2e/total.spec.ts": specFile('test("waits", ({ page }) => page.waitForTimeout(25_000));'),
  });
  const onSpawn = (child, output) =>
    waitUntil(async () => /total\.spec\.ts\n/.test(output.stderr) && isListening(port)).then(() =>
      child.kill("SIGINT"),
    );
  expectError(await prove(repo, [], { onSpawn }), "INTERRUPTED", 130);
  expect(await isListening(port)).toBe(false);
});

test("what the config makes of PORT is each side's own, for its server too", async () => {
  const config = `(process.env.SHOP_PORT ??= process.env.PORT, { webServer: ${ANY_PORT} })`;
  const repo = makeRepo(ownConfig(config, { "server.js": staticServer("process.env.SHOP_PORT") }), WEB_FIX);
  expectVerdict(await prove(repo), "regression-proof");
});

test("a spec that the config leaves out is not blamed for a server that cannot start, nor does it wait for a build", async () => {
  for (const command of ["node absent.js", "node build.js && node server.js"]) {
    const config = `{ testIgnore: "**/total.spec.ts", webServer: { ...${ANY_PORT}, command: "${command}" } }`;
    const result = await prove(makeRepo(ownConfig(config), WEB_FIX));
    expect(limitation(result, "not-collected")).toContain("total.spec.ts");
    expect(result.json.commands.filter((each) => each.command.includes("build.js"))).toEqual([]);
  }
});
