import { CHANNELS, findChromium, findFirst, noBrowser } from "../../browser/find-browser.ts";
import type { Side } from "../../checkout/side.ts";
import { cannotStart } from "../../support/errors.ts";
import { aboutEach, caveat } from "../../support/limitation.ts";
import type { Survey } from "./survey.ts";

export type Browsers = Awaited<ReturnType<typeof chooseBrowsers>>;

/** Finds a browser for each of the config's projects, and leaves out those that have none. */
export async function chooseBrowsers({ sandbox, workbench }: Side, { projects, browsers }: Survey, isBundled: boolean) {
  const find = (program: string) => sandbox.find(program);
  const isContained = workbench.executor.description.kind === "docker";
  const chromium = await findChromium({
    setting: workbench.config.playwright.executablePath,
    ignoresSettings: isContained,
    own: browsers.chromium ?? "",
    find,
  });
  const found = await Promise.all(
    projects.map(({ browser, channel, executablePath }) => {
      if (executablePath || channel)
        return findFirst(executablePath ? [executablePath] : (CHANNELS[channel ?? ""] ?? []), find);
      return browser === "chromium" ? chromium : find(browsers[browser] ?? browser);
    }),
  );
  const leftOut = projects.flatMap((_, index) => (found[index] ? [] : index));
  if (leftOut.length === projects.length && isContained) {
    throw cannotStart(
      "BROWSER_MISSING",
      "The image has no browser for Playwright.",
      "Use an image with Chromium on its PATH, or leave out --image.",
    );
  }
  if (leftOut.length === projects.length)
    throw noBrowser(
      isBundled ? undefined : `npx playwright install --with-deps ${projects[0]?.channel ?? projects[0]?.browser}`,
    );
  const names = projects
    .filter((_, index) => !found[index])
    .map(({ name, channel, browser }) => `${name ?? browser} (${channel ?? browser})`);
  const limitations = aboutEach(names, (list) =>
    caveat(
      "browser-missing",
      `These Playwright projects were left out, since their browser is not installed: ${list}.`,
    ),
  );
  return { chromium, leftOut, limitations };
}
