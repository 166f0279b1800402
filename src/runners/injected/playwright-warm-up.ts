// Opens pages once, so that a development server has compiled them, and done its reloading, before any test looks.

declare const WARM_UP: { from: string; module: string; chromium: string; urls: string[]; loadedMark: string };

const { chromium }: typeof import("playwright") = require("node:module").createRequire(WARM_UP.from)(WARM_UP.module);

void chromium.launch({ executablePath: WARM_UP.chromium }).then(async (browser) => {
  const context = await browser.newContext({ ignoreHTTPSErrors: true });
  for (const url of WARM_UP.urls) await (await context.newPage()).goto(url, { timeout: 60_000 }).catch(() => {});
  require("node:fs").writeFileSync(WARM_UP.loadedMark, "");
  await Promise.allSettled(
    context.pages().map((page) => page.waitForLoadState("networkidle", { timeout: 5000 * WARM_UP.urls.length })),
  );
  await browser.close();
});

export type {};
