import { looksLike, showsCrash, showsNotFound, showsSignIn, wasRedirected } from "./signs.ts";
import { addressOf, howToPass } from "./site.ts";
import type { Visit } from "./visit.ts";

/** The other pages of the same site that a visit is held against. */
interface Landmarks {
  root: Visit | undefined;
  /** What a path that cannot exist shows, on a site that answers every path. */
  unknown: Visit | undefined;
}

export interface Findings {
  /** Why the route does not count as reached. */
  obstacle?: string;
  problems: string[];
  /** The problem, if any, that the page is absent. */
  absence?: string;
}

const unreached = (obstacle: string): Findings => ({ obstacle, problems: [] });
const absent = (absence: string): Findings => ({ absence, problems: [absence] });

/** What is wrong with one visit, before base has its say. */
export const findingsOf = (visit: Visit, landmarks: Landmarks) =>
  decidedByAnswer(visit) ?? decidedByPage(visit, landmarks);

function decidedByAnswer({ site, log, finalUrl, trouble }: Visit): Findings | undefined {
  const status = log.document?.status();
  if (finalUrl.origin !== site.url.origin)
    return unreached(`It leads to ${addressOf(finalUrl)}, a login wall or another site. ${howToPass(site)}`);
  if (status === 401 || status === 403)
    return unreached(`It answers ${status}, so it is behind a login wall. ${howToPass(site)}`);
  if (status === 429) return unreached("It answers 429, so the preview is limiting requests.");
  if (status === 404 || status === 410) return absent(`The page answers ${status}.`);
  return trouble?.includes("ERR_TOO_MANY_REDIRECTS") ? { problems: ["The page is a redirect loop."] } : undefined;
}

function loggedProblems({ log }: Visit): string[] {
  const status = log.document?.status() ?? 0;
  return [
    ...(status >= 400 ? [`The page answers ${status}.`] : []),
    ...[...log.exceptions].map((message) => `Uncaught ${message}`),
    ...[...log.failedRequests].map((request) => `A request failed: ${request}`),
    ...[...log.consoleErrors].map((message) => `Console error: ${message}`),
  ];
}

function decidedByPage(visit: Visit, landmarks: Landmarks): Findings {
  const { root } = landmarks;
  const { site, state, log, trouble } = visit;
  const status = log.document?.status() ?? 0;
  const problems = loggedProblems(visit);
  if (trouble || !state) return problems.length > 0 ? { problems } : unreached(trouble ?? "The page did not load.");

  const isSiteWall = root !== undefined && showsSignIn(root) && !wasRedirected(root) && looksLike(visit, root);
  // A page of the site's own that has a password field still answers for its errors.
  const isWall = showsSignIn(visit) && (wasRedirected(visit) || problems.length === 0);
  if (status < 400 && (isSiteWall || isWall)) return unreached(`It shows a login wall. ${howToPass(site)}`);
  if (showsNotFound(visit)) return absent("The page says that it was not found.");
  if (showsCrash(state)) problems.push(`The page shows an error: ${state.heading || state.text}`);
  if (state.isBlank && problems.length === 0 && log.lacksAnswer) {
    return unreached("The page stayed blank, perhaps for want of a request that was blocked.");
  }
  if (state.isBlank) problems.push("The page is blank.");
  return problems.length > 0 || visit === root ? { problems } : decidedByLandmarks(visit, landmarks);
}

/** A page that looks healthy may still not be the one that was asked for. */
function decidedByLandmarks(visit: Visit, { root, unknown }: Landmarks): Findings {
  const { log, finalUrl } = visit;
  if (wasRedirected(visit) && finalUrl.pathname === root?.finalUrl.pathname)
    return unreached("It redirects to the root, so its own page was not seen.");
  if (!looksLike(visit, unknown)) return { problems: [] };
  const same = "It shows the same as a path that does not exist.";
  return looksLike(visit, root) || log.lacksAnswer || !visit.isSettled ? unreached(same) : absent(same);
}
