import { SideFailure } from "../../checkout/side-failure.ts";
import { portOf } from "../../support/urls.ts";
import type { Survey } from "./survey.ts";

export const isLoopback = ({ hostname }: URL) =>
  /^(localhost|.*\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/.test(hostname);

export function loopbackUrl(address: string): URL {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url && isLoopback(url)) return url;
  throw new SideFailure(
    `the tests would visit ${address}, which is not this side's own server`,
    "",
    'Set "webServer" to a command and a localhost address.',
  );
}

/** No test may be sent to a deployed site, or to whatever else listens on this machine. */
export function baseURLsFor(
  { projects, hasGlobalSetup }: Survey,
  served: URL[],
  moved: Map<number, number>,
  isOurs: boolean,
): Record<string, string> {
  const [first] = served;
  const entries = projects.flatMap(({ baseURL = "" }) => {
    const url = URL.canParse(baseURL) ? new URL(baseURL) : undefined;
    if (!url) return first ? [[baseURL, isOurs ? first.href : first.origin]] : [];
    url.port = String(moved.get(portOf(url)) ?? url.port);
    const isServed = isLoopback(url) && served.some((each) => portOf(each) === portOf(url));
    if (!isServed && first) return [[baseURL, new URL(url.pathname, first).href]];
    if (isServed || (hasGlobalSetup && isLoopback(url)))
      return [[baseURL, baseURL.endsWith("/") ? url.href : url.href.replace(/\/$/, "")]];
    throw new SideFailure(
      `the tests would visit ${baseURL}, and nothing says how to serve this side there`,
      "",
      'Set "webServer" to a command and a localhost address.',
    );
  });
  return Object.fromEntries(entries);
}
