import { messageOf, systemCodeOf } from "../support/errors.ts";
import { type Answer, answerAt } from "./request.ts";
import { addressOf, headersFor, type Site } from "./site.ts";

const MAX_REDIRECTS = 10;

/** Why a site cannot be checked. */
export interface Obstacle {
  code: string;
  message: string;
}

/** Asks for a URL without a browser. Redirects are followed one by one, so that a secret stays with its origin. */
export async function knock(site: Site, start: URL, timeoutMs: number, signal: AbortSignal) {
  const deadline = AbortSignal.any([signal, AbortSignal.timeout(timeoutMs)]);
  const cookies = new Map<string, string>();
  const chain: Answer[] = [];
  const stop = (code: string, message: string) => ({ chain, obstacle: { code, message } });
  for (let url = start; chain.length <= MAX_REDIRECTS; ) {
    const isHome = url.origin === start.origin;
    const cookie = isHome && cookies.size > 0 && { cookie: [...cookies.values()].join("; ") };
    const sent = { accept: "text/html,*/*", "cache-control": "no-cache", ...cookie, ...headersFor(site, url) };
    try {
      const answer = await answerAt(url, sent, deadline);
      chain.push(answer);
      // Some sites set a cookie, and redirect until it comes back.
      for (const line of isHome ? answer.headers.getSetCookie() : [])
        cookies.set(line.split("=")[0] ?? "", line.split(";")[0] ?? "");
      const location = answer.status >= 300 && answer.status < 400 && answer.headers.get("location");
      if (!location) return { chain, obstacle: undefined };
      url = new URL(location, url);
    } catch (error) {
      signal.throwIfAborted();
      const why = deadline.aborted ? `nothing came in ${timeoutMs} ms` : (systemCodeOf(error) ?? messageOf(error));
      return stop("no-answer", `${addressOf(url)} does not answer (${why}). Check the URL, and that it is deployed.`);
    }
    if (!/^https?:$/.test(url.protocol) || url.username || url.password) {
      return stop("bad-redirect", `${addressOf(start)} redirects to a URL with credentials, or one that is not HTTP.`);
    }
  }
  return stop("redirect-loop", `${addressOf(start)} is a redirect loop: it redirects over ${MAX_REDIRECTS} times.`);
}
