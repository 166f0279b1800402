import { describe, expect, test } from "bun:test";
import { limitation } from "../support/cli.ts";
import { answer, deploy, expectReceipt, headOf, script, siteRepo, smoke } from "../support/previews.ts";
import { serve } from "../support/servers.ts";

/** A loopback address that is not exempt from proxies. Only Linux has it. */
const REMOTE = "127.0.0.2";
const LOGIN = "robot:p%40ssword";

/** Answers for the remote site itself, and forwards nothing. `tunnels` are those that came with the login. */
async function scriptedProxy(site) {
  const isKnown = ({ headers }) => headers["proxy-authorization"] === `Basic ${btoa(decodeURIComponent(LOGIN))}`;
  const challenge = answer(407, "", { "proxy-authenticate": 'Basic realm="proxy"' });
  const proxy = await serve((request, response) => (isKnown(request) ? site : challenge)(request, response));
  const tunnels = [];
  proxy.server.on("connect", (request, socket) => {
    if (isKnown(request)) tunnels.push(request.url);
    const status = isKnown(request) ? "403 No" : '407 Who\r\nproxy-authenticate: Basic realm="proxy"';
    socket.on("error", () => {}).end(`HTTP/1.1 ${status}\r\ncontent-length: 0\r\n\r\n`);
  });
  const envWith = (login = LOGIN, no_proxy = "") => {
    const address = `http://${login}@127.0.0.1:${proxy.port}`;
    return { env: { http_proxy: address, https_proxy: address, no_proxy, NO_PROXY: "" } };
  };
  return { ...proxy, tunnels, envWith };
}

const WRITES =
  'fetch("/ran"); fetch("/orders", { method: "POST" }); new WebSocket("ws://" + location.host + "/socket")';
const WITH_WORKER = '<h1>Shop</h1><script>new Worker("/w.js"); setTimeout(() => {}, 700)</script>';
const pages =
  (html, headers = {}) =>
  (request, response) => {
    if (request.url.endsWith("/w.js")) return script(WRITES)(request, response);
    return answer(request.url.includes("no-such-page") ? 404 : 200, html, headers)(request, response);
  };

describe.skipIf(process.platform !== "linux")("behind a proxy", () => {
  test("the identity and the pages come through it, and still nothing but reads", async () => {
    const repo = siteRepo();
    using site = await serve(answer(500), REMOTE);
    using other = await serve(answer(500), REMOTE);
    const html = `${WITH_WORKER}<img src="https://${REMOTE}:${other.port}/pixel">`;
    using proxy = await scriptedProxy(pages(html, { "x-commit-sha": headOf(repo) }));
    const result = await smoke(repo, site, [], proxy.envWith());
    expect(result.json).toMatchObject({ reason: "2 of 2 routes passed.", preview: { identity: "verified" } });
    expect(proxy.requests).toContain(`GET ${site.url}/ran`);
    expect([site.requests, proxy.requests.filter((line) => !line.startsWith("GET "))]).toEqual([[], []]);
    expect(proxy.tunnels).toContain(`${REMOTE}:${other.port}`);
    expect(proxy.tunnels).not.toContain(`${REMOTE}:${site.port}`);
    expect(result.stdout + result.stderr).not.toContain("ssword");
  });

  test.each([
    ["this machine", "127.0.0.1", ""],
    ["a host in NO_PROXY", REMOTE, `.example.test, ${REMOTE}`],
    ["every host, with NO_PROXY=*,", REMOTE, "*"],
  ])("%s is reached directly, and gets no socket", async (_, host, exempt) => {
    using site = await serve(pages(WITH_WORKER), host);
    site.server.on("upgrade", (_, socket) => site.requests.push("UPGRADE") && socket.destroy());
    using proxy = await scriptedProxy(answer(500));
    expectReceipt(await smoke(siteRepo(), site, [], proxy.envWith(LOGIN, exempt)), "passed-with-limits");
    expect(site.requests).toContain("GET /ran");
    expect(site.requests.filter((line) => !line.startsWith("GET "))).toEqual([]);
    expect(proxy.requests.filter((line) => line.includes(site.url))).toEqual([]);
  });

  test("a site that asks for a login does not get the proxy's", async () => {
    const logins = [];
    using site = await deploy({
      "/shop": (request, response) => {
        logins.push(request.headers.authorization);
        answer(401, "No", { "www-authenticate": 'Basic realm="shop"' })(request, response);
      },
    });
    using proxy = await scriptedProxy(answer(500));
    expect(limitation(await smoke(siteRepo(), site, [], proxy.envWith()), "not-reached")).toContain("/shop");
    expect(logins).toEqual([undefined]);
  });

  test("its refusal is not taken for the site's login wall", async () => {
    using site = await serve(answer(500), REMOTE);
    using proxy = await scriptedProxy(answer(200));
    const refusalOf = async (url, login) =>
      limitation(await smoke(siteRepo(), { url }, [], proxy.envWith(login)), "no-answer");
    expect(await refusalOf(site.url, "robot:wrong")).toContain("the proxy answers 407");
    expect(await refusalOf(site.url.replace("http", "https"), LOGIN)).toContain("the proxy answers 403");
  });
});
