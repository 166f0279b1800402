import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, Page } from "playwright";
import * as v from "valibot";
import { messageOf } from "../support/errors.ts";
import { firstLine } from "../support/text.ts";
import { PageLog } from "./page-log.ts";
import { BEFORE_PAGE, type PageState, PageStateSchema, READ_PAGE } from "./page-scripts.ts";
import { type Site, urlOf } from "./site.ts";

const VIEWPORT = { width: 1280, height: 720 };
/** A page has settled once neither it nor the network has stirred for this long. */
const QUIET_MS = 200;
/** How long a loaded page is given to settle. */
const PATIENCE_MS = 3000;
const SLOW_MS = 1000;
const POLL_MS = 50;

/** What a browser saw at one route. It holds no judgement. */
export interface Visit {
  site: Site;
  requested: URL;
  finalUrl: URL;
  log: PageLog;
  /** Undefined where there was no page to read, and `trouble` says why. */
  state: PageState | undefined;
  trouble: string | undefined;
  isSettled: boolean;
  screenshot: Buffer | undefined;
  durationMs: number;
}

interface VisitOptions {
  timeoutMs: number;
  secrets: RegExp;
}

/** Each visit has a context of its own, so no page sees another's cookies or waits for its connections. */
export async function visit(
  browser: Browser,
  site: Site,
  route: string,
  { timeoutMs, secrets }: VisitOptions,
): Promise<Visit> {
  const startedAt = performance.now();
  await using context = await browser.newContext({
    viewport: VIEWPORT,
    serviceWorkers: "block",
    acceptDownloads: false,
  });
  await context.addInitScript(BEFORE_PAGE);
  // With no server behind it, a page's socket opens and stays silent.
  await context.routeWebSocket(/./, () => {});
  const page = await context.newPage();
  const log = new PageLog(page, site);
  const requested = urlOf(site, route);
  const seen = await page.goto(requested.href, { waitUntil: "commit", timeout: timeoutMs }).then(
    () => settle(page, log, timeoutMs),
    (error) => {
      const said = firstLine(messageOf(error)).replace(/^(page\.)?goto: | at http.*/g, "");
      return { state: undefined, isSettled: false, trouble: `The page did not load: ${said}` };
    },
  );
  const mask = seen.state && secrets.test(seen.state.text) ? [page.getByText(secrets)] : [];
  const screenshot =
    seen.state && (await page.screenshot({ mask, caret: "initial", timeout: timeoutMs }).catch(() => undefined));
  const finalUrl = /^https?:/.test(page.url()) ? new URL(page.url()) : requested;
  // What a page reports while it is closed is not evidence.
  page.removeAllListeners();
  context.removeAllListeners("weberror");
  return { site, requested, finalUrl, log, ...seen, screenshot, durationMs: Math.round(performance.now() - startedAt) };
}

async function settle(
  page: Page,
  log: PageLog,
  timeoutMs: number,
): Promise<Pick<Visit, "state" | "isSettled" | "trouble">> {
  const deadline = performance.now() + timeoutMs;
  let patientUntil = performance.now() + PATIENCE_MS;
  while (performance.now() < deadline && !page.isClosed()) {
    await sleep(POLL_MS);
    if (log.isLoading) patientUntil = performance.now() + PATIENCE_MS;
    const isPatient = performance.now() < patientUntil;
    if (isPatient && log.quietMs < QUIET_MS) continue;
    const state = await read(page, deadline - performance.now());
    if (!state) continue;
    const isSettled = Math.min(state.quietMs, log.quietMs) >= QUIET_MS;
    // A blank page may be waiting for slow data.
    if (state.isBlank && log.isWaitingFor(SLOW_MS)) patientUntil = performance.now() + PATIENCE_MS;
    else if (!isPatient || (isSettled && !state.isBlank)) return { state, isSettled, trouble: undefined };
  }
  const state = await read(page, PATIENCE_MS);
  const isUsable = state && !state.isBlank && !log.isLoading;
  const trouble = state ? `The page was still loading after ${timeoutMs} ms.` : "The page stopped responding.";
  return { state, isSettled: false, trouble: isUsable ? undefined : trouble };
}

/** Undefined while the page is between two documents, or too busy to answer. */
async function read(page: Page, timeoutMs: number): Promise<PageState | undefined> {
  const timer = new AbortController();
  const timeout = sleep(Math.max(1, timeoutMs), undefined, { signal: timer.signal });
  const answer = await Promise.race([page.evaluate(READ_PAGE), timeout]).catch(() => undefined);
  timer.abort();
  return v.is(PageStateSchema, answer) ? answer : undefined;
}
