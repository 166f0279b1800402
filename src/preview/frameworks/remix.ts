import { chainOf, isCall, type Node, stringOf, unwrap, walk } from "../../source/syntax.ts";
import { filterAsync, isDefined } from "../../support/collections.ts";
import { joinPath } from "../../support/paths.ts";
import { type App, capturing, type Framework, matching, type Page, routeOf } from "./framework.ts";

const ROUTE_CONFIG = /^app\/routes\.[jt]s$/;
const EVERY_PAGE = /^app\/(root|entry\.client|entry\.server)\.[jt]sx?$/;
/** `a.b.tsx` and `a.b/route.tsx`, also inside the `folder+/` of remix-flat-routes. */
const FLAT_ROUTE = /^app\/routes\/((?:[^/]+\+\/)*[^/]+?)(?:\/(?:route|index))?\.(?:[jt]sx?|mdx?)$/;
/** react-router-auto-routes reads every folder as a segment, unless it starts with `+`. */
const NESTED_ROUTE = /^app\/routes\/(?!(?:.*\/)?\+)(.+)\.(?:[jt]sx?|mdx?)$/;

/** `$id` is a parameter, `($id)` an optional one, `_name` a layout without a path, and `[.]` an escape. */
function segmentOf(name: string): string {
  if (name.startsWith("_") || name === "index") return "";
  return name
    .replace(/_$/, "")
    .replace(/^\$$/, "*")
    .replace(/^\((.*)\)$/, "$1?")
    .replace(/^\$/, ":")
    .replace(/[[\]]/g, "");
}

function flatRoutes({ files }: App, convention = FLAT_ROUTE): Page[] {
  const modules = capturing(files, convention)
    .filter(({ stem }) => !/\.(server|client|test|spec)$|(^|\/)__/.test(stem))
    .map(({ file, stem }) => ({ file, id: stem.replace(/\+?\//g, ".").replace(/\._layout$/, "") }));
  const byId = new Map(modules.map(({ file, id }) => [id, file]));
  return modules.flatMap(({ file, id }) => {
    const names = id.split(/\.(?![^[]*\])/);
    const isLayout = /^_(?!index$)/.test(names.at(-1) ?? "");
    const wrappers = names.map((_, length) => byId.get(names.slice(0, length).join("."))).filter(isDefined);
    return isLayout ? [] : { route: routeOf(names.map(segmentOf)), file, wrappers };
  });
}

/** Reads the `route`, `index`, `layout` and `prefix` calls of `app/routes.ts`. */
function configuredRoutes(app: App, root: Node, above: string[], wrappers: string[]): Page[] {
  const pages: Page[] = [];
  walk(root, (node) => {
    if (!isCall(node)) return true;
    const helper = chainOf(node.callee).join(".");
    if (helper === "flatRoutes") pages.push(...flatRoutes(app));
    if (helper === "autoRoutes") pages.push(...flatRoutes(app, NESTED_ROUTE));
    if (!/^(route|index|layout|prefix)$/.test(helper)) return true;
    const strings = node.arguments.map(stringOf);
    const path = helper === "route" || helper === "prefix" ? strings.shift() : "";
    if (path === undefined) return false;
    const segments = [...above, ...path.split("/")];
    const file = strings[0] && joinPath("app", strings[0]);
    if (file && helper !== "layout") pages.push({ route: routeOf(segments), file, wrappers });
    const children = node.arguments.map(unwrap).find(({ type }) => type === "ArrayExpression");
    if (children) pages.push(...configuredRoutes(app, children, segments, file ? [file, ...wrappers] : wrappers));
    return false;
  });
  return pages;
}

/** React Router in its framework mode is Remix under a new name. */
export const remix: Framework = {
  name: "Remix",
  packages: ["@remix-run/dev", "@remix-run/react", "@react-router/dev"],
  folders: ["app"],
  settings: /^((remix|react-router)\.config\.\w+|app\/routes\.[jt]s)$/,
  async pagesOf(app) {
    const { source, folder, files } = app;
    const [config] = matching(files, ROUTE_CONFIG);
    const script = config && (await source.script(joinPath(folder, config)));
    const configured = script ? configuredRoutes(app, script.program, [], []) : [];
    // A module without a component is a resource route, which is no page.
    const pages = await filterAsync(
      configured.length > 0 ? configured : flatRoutes(app),
      async ({ file }) => (await source.hasExport(joinPath(folder, file), "default")) !== false,
    );
    const shared = matching(files, EVERY_PAGE);
    return pages.map((page) => ({ ...page, wrappers: [...page.wrappers, ...shared] }));
  },
};
