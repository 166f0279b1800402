import { groupBy } from "../support/collections.ts";
import { usageError } from "../support/errors.ts";
import { aboutEach, caveat, gap, type Limitation } from "../support/limitation.ts";
import { joinPath } from "../support/paths.ts";
import { escapeRegExp, nameSome } from "../support/text.ts";
import { type ChangedTree, type Reach, reachOf } from "./affected-pages.ts";

export interface PlannedRoute {
  route: string;
  reason: string;
  /** The change adds the page, so base cannot excuse its absence. */
  isNew: boolean;
  /** The preview need not have the page, so its absence is no failure. */
  mayBeAbsent: boolean;
}

export interface RoutePlan {
  routes: PlannedRoute[];
  limitations: Limitation[];
}

export interface RouteChoices {
  /** Visited whatever the change is. */
  given: string[];
  /** The folder of the application that the preview serves. */
  app?: string | undefined;
  maxRoutes: number;
}

const PARAMETER = /\[|(^|\/):|[*?]$|\?\//;

/** Whether a path fills in a route's parameters. */
export function fits(route: string, given: string): boolean {
  const parts = route.split("/").filter(Boolean);
  const patterns = parts.map((part) => {
    if (/^\[\[\.\.\.|^\*$/.test(part)) return "(/.+)?";
    if (part.startsWith("[...")) return "/.+";
    if (/^\[\[|\?$/.test(part)) return "(/[^/]+)?";
    return PARAMETER.test(part) ? "/[^/]+" : `/${escapeRegExp(part)}`;
  });
  return new RegExp(`^${patterns.join("")}/?$`).test(given.replace(/[?#].*/, ""));
}

/** A stray `index.html`, which is in no package of its own and which the change leaves alone, is no rival to the rest. */
function likelyApps({ apps, pages }: Reach): Reach["apps"] {
  const likely = apps.filter(
    ({ source, folder }) => source.packages.at(folder) || pages.some(({ app }) => app === folder),
  );
  return likely.length > 0 ? likely : apps;
}

/** The root, the given routes, and the pages that the change affects. */
export async function planRoutes(change: ChangedTree, { given, app, maxRoutes }: RouteChoices): Promise<RoutePlan> {
  const reach = await reachOf(change);
  const apps = app === undefined ? likelyApps(reach) : reach.apps.filter(({ folder }) => folder === app);
  if (app !== undefined && apps.length === 0) {
    const known = nameSome(reach.apps.map(({ folder }) => folder || "."));
    throw usageError(`No application was found in ${app || "."}.`, known ? `Choose one of ${known}.` : "Use --route.");
  }
  const served = apps.flatMap(({ folder, pages }) =>
    pages
      .map(({ route, file }) => ({ route, file: joinPath(folder, file), app: folder }))
      .filter(({ file }) => !change.removed.has(file)),
  );
  const pagesAt = groupBy(served, ({ route }) => route);
  const affected = reach.pages.filter((page) => app === undefined || page.app === app);
  const present = affected.filter(({ route }) => pagesAt.has(route));
  const dynamic = present.filter(({ route }) => PARAMETER.test(route));
  const folders = new Set(served.map((page) => page.app));

  const reasons = new Map([["/", "the root is always checked"]]);
  for (const route of given) {
    const filled = dynamic.find((page) => fits(page.route, route));
    reasons.set(route, filled ? `given for ${filled.route}: ${filled.reason}` : "given");
  }
  const asked = new Set(reasons.keys());
  const cut: string[] = [];
  for (const [route, [nearest]] of groupBy(present, ({ route }) => route)) {
    if (!nearest || PARAMETER.test(route)) continue;
    if (asked.has(route) || reasons.size < maxRoutes) reasons.set(route, nearest.reason);
    else cut.push(route);
  }

  const routes = [...reasons].map(([route, reason]) => {
    const pages = pagesAt.get(route) ?? served.filter((page) => PARAMETER.test(page.route) && fits(page.route, route));
    const isInEveryApp = new Set(pages.map((page) => page.app)).size === folders.size;
    const isNew = pages.some(({ file }) => change.added.has(file));
    return { route, reason, isNew, mayBeAbsent: !given.includes(route) && !isInEveryApp };
  });
  const unfilled = dynamic.filter((page) => !given.some((route) => !pagesAt.has(route) && fits(page.route, route)));
  const removed = affected.filter(({ route }) => !pagesAt.has(route)).map(({ route }) => route);
  const limitations = [
    ...[...groupBy(unfilled, ({ route }) => route)].map(([route, [page]]) =>
      gap(
        "dynamic-route",
        `${route} (${page?.file}) has parameters, so it was not visited. Fill them in with --route.`,
      ),
    ),
    ...aboutEach(cut, () =>
      gap("routes-cut", `Past the limit of ${maxRoutes} routes, and not visited: ${cut.join(", ")}`),
    ),
    ...aboutEach(removed, (names) => caveat("route-removed", `Removed by the change, and not visited: ${names}`)),
    ...aboutEach(reach.unmapped, (names) => caveat("unmapped-files", `No page was found that uses ${names}.`)),
    ...aboutEach(folders.size > 1 ? [...folders].map((folder) => folder || ".") : [], (names) =>
      caveat("several-apps", `The preview may be any of ${names}, so a missing page is no failure. Choose with --app.`),
    ),
  ];
  return { routes, limitations };
}
