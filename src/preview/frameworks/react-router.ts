import { loadedBy } from "../../source/bindings.ts";
import type { Script } from "../../source/source-tree.ts";
import { keyName, type Node, stringOf, walk } from "../../source/syntax.ts";
import { isDefined, unique } from "../../support/collections.ts";
import { isWithin, relativeTo } from "../../support/paths.ts";
import { type App, type Framework, matching, type Page, routeOf } from "./framework.ts";

const PACKAGES = ["react-router", "react-router-dom"];
const CONTENT = ["element", "Component", "component", "lazy"];
/** With these, a path in the source is not the path in the address. */
const MOVES_PATHS = /HashRouter\b|\bbasename\b/;

/** The attributes of a `<Route>`, or the properties of an object. */
function fieldsOf(node: Node): Map<string | undefined, Node | null | undefined> | undefined {
  if (node.type === "ObjectExpression") {
    const properties = node.properties.filter((it) => it.type !== "SpreadElement");
    return new Map(properties.map((it) => [keyName(it.key, it.computed), "value" in it ? it.value : it]));
  }
  if (node.type !== "JSXElement") return undefined;
  const { name, attributes } = node.openingElement;
  if (name.type !== "JSXIdentifier" || name.name !== "Route") return undefined;
  const named = attributes.filter((it) => it.type === "JSXAttribute");
  return new Map(
    named.map(({ name, value }) => [
      String(name.name),
      value?.type === "JSXExpressionContainer" ? value.expression : value,
    ]),
  );
}

/** The specifiers of the modules that an element's components come from, `lazy` ones too. */
function specifiersIn(root: Node, script: Script): string[] {
  const names = new Set<string>();
  const found: (string | undefined)[] = [];
  walk(root, (node) => {
    if (node.type === "JSXIdentifier" || node.type === "Identifier") names.add(node.name);
    found.push(loadedBy(node));
  });
  walk(script.program, (node) => {
    if (node.type !== "VariableDeclarator" || !names.has(keyName(node.id) ?? "")) return;
    walk(node, (inner) => void found.push(loadedBy(inner)));
  });
  const imported = script.bindings().filter(({ local }) => local && names.has(local));
  return [...imported.map(({ specifier }) => specifier), ...found.filter(isDefined)];
}

function routesIn({ source, folder }: App, file: string, script: Script): Page[] {
  const pages: Page[] = [];
  const collect = (root: Node, above: string[] | undefined, wrappers: string[]) =>
    walk(root, (node) => {
      const fields = fieldsOf(node);
      const content = CONTENT.map((name) => fields?.get(name)).filter(isDefined);
      const children = node.type === "JSXElement" ? node.children : [fields?.get("children")].filter(isDefined);
      if (!fields || content.length + children.length === 0) return true;
      const path = fields.has("path") ? stringOf(fields.get("path")) : "";
      // A relative path at the top may be mounted anywhere.
      if (path === undefined || (path && !above && !path.startsWith("/"))) return false;
      const segments = path.startsWith("/") ? path.split("/") : above && [...above, ...path.split("/")];
      const modules = content.flatMap((it) => specifiersIn(it, script)).map((it) => source.resolve(it, file).file);
      const own = unique(modules.filter(isDefined)).map((module) => relativeTo(folder, module));
      if (segments && (path || fields.has("index"))) {
        pages.push(...own.map((module) => ({ route: routeOf(segments), file: module, wrappers })));
      }
      for (const child of children) collect(child, segments, [...own, ...wrappers]);
      return false;
    });
  collect(script.program, undefined, []);
  return pages;
}

/** A single-page application that declares its routes in code. */
export const reactRouter: Framework = {
  name: "React Router",
  packages: PACKAGES,
  folders: ["public"],
  async pagesOf(app) {
    const [shell] = matching(app.files, /^(public\/)?index\.html$/);
    if (!shell) return [];
    const users = (await app.source.filesNaming(PACKAGES))
      .filter((file) => isWithin(app.folder, file))
      .filter((file) => !/\.(test|spec|stories)\.|(^|\/)(__)?tests?(__)?\//.test(file));
    const texts = await Promise.all(users.map(async (file) => (await app.source.files.text(file)) ?? ""));
    const routers = users.filter((_, at) => /<Route\b|\bpath:/.test(texts[at] ?? ""));
    const byRouter = await Promise.all(
      routers.map(async (file) => {
        const script = await app.source.script(file);
        return script ? routesIn(app, file, script) : [];
      }),
    );
    // Below `/shop/*`, another file's routes may have a prefix that their own source does not show.
    const hasMounts = routers.length > 1 && texts.some((text) => /\w\/\*["'`]/.test(text));
    const isUnsure = hasMounts || texts.some((text) => MOVES_PATHS.test(text));
    return [{ route: "/", file: shell, wrappers: [] }, ...(isUnsure ? [] : byRouter.flat())];
  },
};
