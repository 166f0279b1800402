import type { BrowserContext, BrowserType } from "@playwright/test";
import type { ColdPage } from "../playwright/settings.ts";

const LOAD_MS = 60_000;
const SETTLE_MS = 5000;
const LULL_MS = 40;

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** A page that is busy with its scripts may be about to ask for more. */
const UNTIL_IDLE = "new Promise((resolve) => requestIdleCallback(() => resolve()))";

/** Gives a function that resolves at the next pause in a context's requests and scripts. */
function watchRequests(context: BrowserContext): () => Promise<void> {
  let [open, lastEndedAt] = [0, 0];
  const onEnd = () => {
    open--;
    lastEndedAt = Date.now();
  };
  context
    .on("request", () => open++)
    .on("requestfinished", onEnd)
    .on("requestfailed", onEnd);
  return async () => {
    const deadline = Date.now() + SETTLE_MS;
    const isLoading = () => open > 0 || Date.now() - lastEndedAt < LULL_MS;
    do {
      while (isLoading() && Date.now() < deadline) await pause(LULL_MS / 2);
      const idle = Promise.allSettled(context.pages().map((page) => page.evaluate(UNTIL_IDLE)));
      await Promise.race([idle, pause(1000)]);
    } while (isLoading() && Date.now() < deadline);
  };
}

/**
 * Opens pages once, so that a development server has compiled them, and done its reloading, before any test looks.
 * It resolves once they seem to have loaded, and `settled` once that is sure.
 */
export async function warmUp(
  chromium: BrowserType,
  executablePath: string,
  pages: ColdPage[],
  write: (file: string, text: string) => void,
) {
  const browser = await chromium.launch({ executablePath });
  const context = await browser.newContext({ ignoreHTTPSErrors: true });
  const nextLull = watchRequests(context);
  const endings: (() => Promise<void>)[] = [];
  for (const { url, logFile } of pages) {
    const paths: string[] = [];
    const page = (await context.newPage()).on("request", (request) => paths.push(new URL(request.url()).pathname));
    const response = await page.goto(url, { timeout: LOAD_MS }).catch(() => {});
    endings.push(async () => {
      await page.waitForLoadState("networkidle", { timeout: SETTLE_MS * pages.length });
      if (logFile && response?.ok()) write(logFile, JSON.stringify(paths));
    });
  }
  const quiet = Promise.allSettled(endings.map((end) => end()));
  await nextLull();
  return { settled: quiet.then(() => browser.close()) };
}
