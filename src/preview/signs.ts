import type { PageState } from "./page-scripts.ts";
import type { Visit } from "./visit.ts";

// How to tell, from a settled page, that it is not the page that was asked for.

/** A page with more text than this is about a sign-in or an error, and not one itself. */
const SHORT_TEXT = 1500;
const ACCOUNT_PATH =
  /(^|\/)(log-?[io]n|sign[-_]?(in|up|on)|sso|o?auth\w*|register|join|[\w-]*password[\w-]*)(\/|\.|$)/i;
const SIGN_IN = /^((please )?(log|sign) ?in\b|authentication required|password protected|protected (site|deployment))/i;
/** "404" or "not found" as the whole of a phrase, and not as in "404 ways to cook an egg". */
const NOT_FOUND =
  /^(error:? )?404(\s*$|\s*[-–—:|.]| (page )?not found)|^(page )?not found\s*($|[-–—:|.!(])|^(this )?page (could not be|was not) found/i;
/** How the error pages of frameworks and servers begin. */
const CRASH =
  /^(Application error\b|Unexpected Application Error|Unhandled (Runtime Error|Thrown Response)|(500\W*)?Internal (Server )?Error\W*$|500$|This page couldn.t load)/i;

const announces = ({ title, heading, text }: PageState, pattern: RegExp) =>
  text.length < SHORT_TEXT && [heading, title, text].some((words) => pattern.test(words));

const pathOf = (url: URL) => url.pathname.replace(/\/$/, "");

export const wasRedirected = ({ requested, finalUrl }: Visit) => pathOf(requested) !== pathOf(finalUrl);

export function showsSignIn(visit: Visit): boolean {
  const { state, requested, finalUrl } = visit;
  if (!state || ACCOUNT_PATH.test(requested.pathname)) return false;
  if (wasRedirected(visit) && ACCOUNT_PATH.test(finalUrl.pathname)) return true;
  return (state.asksForPassword && state.text.length < SHORT_TEXT) || announces(state, SIGN_IN);
}

export const showsNotFound = ({ state, requested }: Visit) =>
  state !== undefined && !/\/404\b/.test(requested.pathname) && (state.isMarkedNotFound || announces(state, NOT_FOUND));

export const showsCrash = (state: PageState) => state.hasOverlay || announces(state, CRASH);

export const looksLike = ({ state }: Visit, other: Visit | undefined) =>
  Boolean(state?.text) && state?.text === other?.state?.text && state?.title === other?.state?.title;
