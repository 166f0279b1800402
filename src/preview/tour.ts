import pLimit from "p-limit";
import type { PreviewConfig } from "../config/preview.ts";
import type { Activity } from "../support/activity.ts";
import { allFinished } from "../support/collections.ts";
import { findingsOf } from "./findings.ts";
import type { Side } from "./judge.ts";
import { knock } from "./knock.ts";
import { launchReadOnlyBrowser } from "./read-only-browser.ts";
import { type Site, secretsOf, urlOf } from "./site.ts";
import { visit } from "./visit.ts";

const NO_SUCH_ROUTE = "/changeforge-no-such-page";

interface Tour {
  /** For each site, what was found at each route. */
  sides: Side[][];
  browser: string;
}

/** Visits the routes, of which the first is the root, on every site, several pages at once. */
export async function tour(sites: Site[], routes: string[], config: PreviewConfig, activity: Activity): Promise<Tour> {
  const { signal } = activity;
  await using browser = await activity.time("launch", () => launchReadOnlyBrowser(sites, signal));
  const limit = pLimit(config.concurrency);
  const options = { timeoutMs: config.timeoutMs, secrets: secretsOf(sites) };
  const open = (site: Site, route: string) =>
    limit(() =>
      activity.step("journeys", site.url.host + route, "visiting", () => visit(browser, site, route, options)),
    );

  const openUnknown = async (site: Site) => {
    if (routes.length === 1) return undefined;
    const { chain } = await knock(site, urlOf(site, NO_SUCH_ROUTE), config.timeoutMs, signal);
    return chain.length === 1 && chain[0]?.status === 200 ? open(site, NO_SUCH_ROUTE) : undefined;
  };
  const tourOf = async (site: Site) => {
    const [unknown, ...visits] = await allFinished([openUnknown(site), ...routes.map((route) => open(site, route))]);
    return visits.map((each) => ({ visit: each, findings: findingsOf(each, { root: visits[0], unknown }) }));
  };

  const close = () => void browser.close().catch(() => {});
  signal.addEventListener("abort", close);
  try {
    const sides = await allFinished(sites.map(tourOf));
    signal.throwIfAborted();
    return { sides, browser: `Chromium ${browser.version()}` };
  } finally {
    signal.removeEventListener("abort", close);
  }
}
