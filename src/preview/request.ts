import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import type { LookupFunction } from "node:net";
import { VERSION } from "../support/version.ts";
import { proxyFor } from "./proxy.ts";

export interface Answer {
  url: URL;
  status: number;
  headers: Headers;
}

/** As much as Chromium takes. */
const MAX_HEADER_BYTES = 256 * 1024;

/** To a browser, `localhost` and the names below it are both loopbacks, whatever the system's resolver says. */
const bothLoopbacks: LookupFunction = (_name, _options, found) =>
  process.nextTick(found, null, [
    { address: "127.0.0.1", family: 4 },
    { address: "::1", family: 6 },
  ]);

async function agentFor(url: URL, signal: AbortSignal): Promise<http.Agent | false> {
  const proxy = proxyFor(url);
  if (!proxy) return false;
  if (url.protocol === "https:") return new (await import("https-proxy-agent")).HttpsProxyAgent(proxy, { signal });
  return new (await import("http-proxy-agent")).HttpProxyAgent(proxy, { signal });
}

/** One GET, whose body is not read. `fetch` would not do: it uses a proxy on Bun, and none on Node. */
export async function answerAt(url: URL, headers: Record<string, string>, signal: AbortSignal): Promise<Answer> {
  const agent = await agentFor(url, signal);
  const request = (url.protocol === "https:" ? https : http).get(url, {
    agent,
    headers: { "user-agent": `changeforge/${VERSION}`, ...headers },
    maxHeaderSize: MAX_HEADER_BYTES,
    ...(`.${url.hostname}`.endsWith(".localhost") && { lookup: bothLoopbacks, autoSelectFamily: true }),
  });
  // The agent passes a refused tunnel on as if the site had answered.
  let isRefused = false;
  request.on("proxyConnect", ({ statusCode = 200 }) => {
    isRefused = statusCode !== 200;
  });
  try {
    const [response] = (await once(request, "response", { signal })) as [http.IncomingMessage];
    const status = response.statusCode ?? 0;
    if (isRefused || (agent && status === 407)) throw new Error(`the proxy answers ${status}`);
    const lines = Object.entries(response.headers).flatMap(([name, values = []]) =>
      [values].flat().map((value): [string, string] => [name, value]),
    );
    return { url, status, headers: new Headers(lines) };
  } finally {
    request.on("error", () => {}).destroy();
  }
}
