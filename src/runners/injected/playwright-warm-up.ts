import type { BrowserContext, BrowserType } from "@playwright/test";

const LOAD_MS = 60_000;
const SETTLE_MS = 5000;
const LULL_MS = 40;

/** Gives a function that resolves at the next pause in a context's requests. */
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
    while ((open > 0 || Date.now() - lastEndedAt < LULL_MS) && Date.now() < deadline)
      await new Promise((resolve) => setTimeout(resolve, LULL_MS / 2));
  };
}

/**
 * Opens pages once, so that a development server has compiled them, and done its reloading, before any test looks.
 * It resolves once they seem to have loaded, and `settled` once that is sure.
 */
export async function warmUp(chromium: BrowserType, executablePath: string, urls: string[]) {
  const browser = await chromium.launch({ executablePath });
  const context = await browser.newContext({ ignoreHTTPSErrors: true });
  const nextLull = watchRequests(context);
  for (const url of urls) await (await context.newPage()).goto(url, { timeout: LOAD_MS }).catch(() => {});
  const timeout = SETTLE_MS * urls.length;
  const quiet = Promise.allSettled(context.pages().map((page) => page.waitForLoadState("networkidle", { timeout })));
  await nextLull();
  return { settled: quiet.then(() => browser.close()) };
}
