import { expect, test } from "bun:test";
import { identityIn } from "../../src/preview/identity.ts";
import { redact, secretsOf } from "../../src/preview/site.ts";
import { cli, expectError, limitation } from "../support/cli.ts";
import { answer, deploy, expectReceipt, headOf, siteRepo, smoke } from "../support/previews.ts";
import { write } from "../support/repos.ts";
import { serve } from "../support/servers.ts";

const SHA = "0123456789abcdef0123456789abcdef01234567";

test.each([
  [{ "x-commit-sha": SHA }, "verified"],
  [{ "x-git-commit": "0123456" }, "verified"],
  [{ "x-git-sha": SHA.toUpperCase() }, "verified"],
  [{ "x-vercel-git-commit-sha": `${SHA}, ${SHA}` }, "verified"],
  [{ "x-codevetter-revision": "fffffff" }, "mismatch"],
  [{ "x-changeforge-revision": "ffff" }, "mismatch"],
  [{ "x-commit-sha": SHA, "x-git-sha": "fffffff" }, "mismatch"],
  [{ "x-commit-sha": "0123" }, "claimed"],
  [{ "x-commit-sha": "unknown" }, "claimed"],
  [{ "x-commit-sha": "" }, "claimed"],
])("the headers %j are %s", (headers, identity) => {
  expect(identityIn([new Headers(headers)], [SHA]).identity).toBe(identity);
});

test("a secret that starts with another is hidden whole", () => {
  const headers = { "x-client": "robot-7", "x-secret": "robot-7-sesame" };
  expect(redact("got robot-7-sesame", secretsOf([{ pass: { headers } }]))).toBe("got [redacted]");
});

test("what stands in the way is named, before a browser is needed", async () => {
  const repo = siteRepo({ ".changeforge/config.json": { preview: { timeoutMs: 1500 } } });
  using login = await deploy({}, { "x-commit-sha": "fffffff" });
  const cases = [
    ["other-revision", answer(200, "Home", { "x-git-sha": "fffffff" })],
    ["login-wall", answer(401)],
    ["login-wall", answer(403)],
    ["login-wall", answer(302, "", { location: `${login.url}/?token=private` })],
    ["redirect-loop", answer(302, "", { location: "/" })],
    ["bad-redirect", answer(302, "", { location: "mailto:shop@example.com" })],
    ["no-answer", answer(503)],
    ["no-answer", () => {}],
    ["no-answer", (request) => request.socket.destroy()],
  ];
  for (const [code, handler] of cases) {
    using preview = await serve(handler);
    const result = await smoke(repo, preview, [], { env: { CHANGEFORGE_BROWSER: "no-such-browser" } });
    expectReceipt(result, "no-confidence");
    expect(limitation(result, code)).toContain(code === "login-wall" ? "CHANGEFORGE_PREVIEW_HEADER" : preview.url);
    expect(result.stdout).not.toContain("private");
  }
});

test.each([
  ["localhost", "::1"],
  ["shop.localhost", "127.0.0.1"],
])("%s leads to %s, as in a browser", async (name, address) => {
  using preview = await serve(answer(200, "Home", { "x-git-sha": "fffffff" }), address);
  const { json } = await smoke(siteRepo(), { url: `http://${name}:${preview.port}` });
  expect(json.preview.identity).toBe("mismatch");
});

test("a login wall that answers 200 gives no confidence, also at /login", async () => {
  using preview = await serve(answer(200, '<h1>Protected</h1><input type="password">'));
  const result = await smoke(siteRepo(), preview, ["--route", "/login"]);
  expectReceipt(result, "no-confidence");
  expect(result.json.reason).toContain("CHANGEFORGE_PREVIEW_HEADER");
});

test("a deployment that changes during the run gives no confidence, though a route failed", async () => {
  const repo = siteRepo();
  const headers = { "x-commit-sha": headOf(repo) };
  const replace = (request, response) => {
    headers["x-commit-sha"] = "fffffff";
    answer(500, "Oops")(request, response);
  };
  using preview = await deploy({ "/shop": replace }, headers);
  const result = await smoke(repo, preview);
  expectReceipt(result, "no-confidence");
  expect(result.json.preview.identity).toBe("mismatch");
  expect(limitation(result, "deployment-changed")).toContain("fffffff");
});

test("an alias is followed where it names the commit, but uncommitted work is never verified", async () => {
  const repo = siteRepo({ ".changeforge/config.json": { playwright: { executablePath: "not-for-smoke" } } });
  using real = await deploy({}, { "x-commit-sha": headOf(repo) });
  using alias = await serve(answer(307, "", { location: real.url }));
  write(repo, { "components/price.tsx": "export const price = 3;" });
  const result = await cli(repo, ["smoke", "--working-tree", "--preview", alias.url]);
  expect(result.json).toMatchObject({ reason: "2 of 2 routes passed.", preview: { identity: "claimed" } });
  expect(limitation(result, "identity-claimed")).toContain("uncommitted");
});

test("bad input is refused before any request", async () => {
  const repo = siteRepo();
  using preview = await deploy();
  const { url, port } = preview;
  for (const bad of ["shop", `ftp://127.0.0.1:${port}`, `http://me:private@127.0.0.1:${port}`, `${url}/?key=private`]) {
    const result = await smoke(repo, { url: bad });
    expectError(result, "USAGE");
    expect(result.stdout + result.stderr).not.toContain("private");
  }
  for (const route of ["shop", `//127.0.0.1:${port}`, "/a/../..", "/\\a", url]) {
    expectError(await smoke(repo, preview, ["--route", route]), "USAGE");
  }
  expectError(await smoke(repo, preview, ["--base-preview", `${url}/`]), "USAGE");
  expectError(await smoke(repo, preview, ["--app", "components"]), "USAGE");
  expectError(await smoke(repo, preview, [], { env: { CHANGEFORGE_PREVIEW_HEADER: "private" } }), "USAGE");
  expectError(await cli(repo, ["smoke", "--commit", "HEAD"]), "USAGE");
  expect(preview.requests).toEqual([]);
});
