import { unescape as unescapeUrl } from "node:querystring";
import type { Browser, CDPSession } from "playwright";
import { INSTALL_BROWSER, loadPlaywright } from "../browser/bundled-playwright.ts";
import { findChromium, findOnThisMachine, noBrowser } from "../browser/find-browser.ts";
import { cannotStart, messageOf } from "../support/errors.ts";
import { firstLine } from "../support/text.ts";
import { directHosts, proxyOf } from "./proxy.ts";
import { headersFor, type Site } from "./site.ts";

const SCHEMES = ["http", "https"] as const;

export const isRead = (method: string) => method === "GET" || method === "HEAD";

/**
 * Request interception does not see sockets. Chromium sends a WebSocket, from a page or a worker, to the SOCKS proxy
 * where there is one, so we name one that cannot exist. WebRTC is held to the same proxy.
 */
function networkFlags(): string[] {
  const proxies = SCHEMES.map((scheme) => `${scheme}=${proxyOf(scheme)?.origin ?? "direct://"}`);
  // Each exemption names its scheme, or it would let that host's sockets through too.
  const exempt = SCHEMES.filter(proxyOf).flatMap((scheme) =>
    directHosts().flatMap((host) => [`${scheme}://${host}`, `${scheme}://*.${host}`]),
  );
  return [
    `--proxy-server=${proxies.join(";")};socks=socks5://read-only.invalid:1080`,
    `--proxy-bypass-list=${["<-loopback>", ...exempt].join(";")}`,
    "--host-resolver-rules=MAP read-only.invalid ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  ];
}

/** A Chromium that can send only GET and HEAD, and that gives each site's headers to its origin alone. */
export async function launchReadOnlyBrowser(sites: Site[], signal: AbortSignal): Promise<Browser> {
  const { chromium } = await loadPlaywright(signal);
  // The config's browser is not used, since the config may come from the change.
  const executablePath = await findChromium({ own: chromium.executablePath(), find: findOnThisMachine });
  if (!executablePath) throw noBrowser();
  const browser = await chromium
    .launch({ executablePath, args: networkFlags(), handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false })
    .catch((error) => {
      const message = `${executablePath} did not start: ${firstLine(messageOf(error))}`;
      throw cannotStart("BROWSER_MISSING", message, `Install a browser with: ${INSTALL_BROWSER}`);
    });
  try {
    await guardRequests(browser, sites);
    return browser;
  } catch (error) {
    await browser.close();
    throw error;
  }
}

const asEntries = (headers: Record<string, string>) =>
  Object.entries(headers).map(([name, value]) => ({ name, value }));

/** Playwright's own routing misses shared workers, and carries added headers across redirects. The browser's does not. */
async function guardRequests(browser: Browser, sites: Site[]): Promise<void> {
  const session = await browser.newBrowserCDPSession();
  session.on("Fetch.requestPaused", (paused) => {
    const answered = isRead(paused.request.method) ? passOn(session, paused, sites) : holdBack(session, paused);
    // The page may be gone by now.
    answered.catch(() => {});
  });
  const handleAuthRequests = SCHEMES.some((scheme) => proxyOf(scheme)?.username);
  if (handleAuthRequests) logInToProxies(session);
  await session.send("Fetch.enable", { handleAuthRequests });
}

interface PausedRequest {
  requestId: string;
  resourceType: string;
  request: { url: string; method: string; headers: Record<string, string> };
}

const headersOf = ({ headers }: PausedRequest["request"]) =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));

function passOn(session: CDPSession, { requestId, request }: PausedRequest, sites: Site[]) {
  const url = new URL(request.url);
  const site =
    sites.find((each) => request.url.startsWith(each.url.href)) ?? sites.find(({ pass }) => pass.origin === url.origin);
  const added = site ? headersFor(site, url) : {};
  const headers = Object.keys(added).length > 0 && { headers: asEntries({ ...headersOf(request), ...added }) };
  return session.send("Fetch.continueRequest", { requestId, ...headers });
}

function holdBack(session: CDPSession, { requestId, request, resourceType }: PausedRequest) {
  const sent = headersOf(request);
  const isPreflight = request.method === "OPTIONS" && "access-control-request-method" in sent;
  if (resourceType !== "Document" && !isPreflight)
    return session.send("Fetch.failRequest", { requestId, errorReason: "BlockedByClient" });
  // An empty answer leaves a page that posts a form where it is, and lets a read past its preflight.
  const responseHeaders = asEntries({
    "access-control-allow-origin": sent.origin ?? "*",
    "access-control-allow-headers": sent["access-control-request-headers"] ?? "*",
    "access-control-allow-credentials": "true",
  });
  return session.send("Fetch.fulfillRequest", { requestId, responseCode: 204, responseHeaders });
}

/** Chromium takes no credentials in a proxy's address. A site that asks for some gets none. */
function logInToProxies(session: CDPSession): void {
  const tried = new Set<string>();
  session.on("Fetch.authRequired", ({ requestId, request, authChallenge }) => {
    const proxy = proxyOf(request.url.startsWith("https:") ? "https" : "http");
    const login = proxy && { username: unescapeUrl(proxy.username), password: unescapeUrl(proxy.password) };
    const mayAnswer = login && authChallenge.source === "Proxy" && !tried.has(requestId);
    tried.add(requestId);
    session
      .send("Fetch.continueWithAuth", {
        requestId,
        authChallengeResponse: mayAnswer ? { response: "ProvideCredentials", ...login } : { response: "CancelAuth" },
      })
      .catch(() => {});
  });
}
