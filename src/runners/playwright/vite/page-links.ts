import { parse } from "es-module-lexer/minimal";
import { DomUtils, parseDocument } from "htmlparser2";
import { isDefined } from "../../../support/collections.ts";
import { isBundledPackage } from "../frameworks.ts";

// What a page from Vite, or one of its modules, has the browser load.

const RUNS_AS_SCRIPT = /^(module|text\/javascript)?$/i;
/** What these import lazily is a hot update, or more of the same package. */
const IS_LIBRARY = /\/@vite\/client$|\/@react-refresh$|\/node_modules\//;
/** SvelteKit's entry imports each route lazily, and a page names the ones that it shows. Its error page always loads. */
const SVELTEKIT = {
  entry: /\/generated\/client\/app\.js$/,
  route: /\/nodes\/(\d+)\.js/,
  shown: /\bnode_ids: \[([\d, ]*)\]/,
  errorPage: "1",
};

export interface Link {
  url: URL;
  kind: "script" | "lazy" | "style";
}

/** Undefined where only running the code tells what it loads. */
export type Links = Link[] | undefined;

export const isOwnCode = (url: URL) => !IS_LIBRARY.test(url.pathname) && !isBundledPackage(url);

/** A name that the code computes is undefined. */
type Names = (string | undefined)[];

function importsIn(code: string): { eager: Names; lazy: Names } {
  const [imports] = parse(code);
  return {
    eager: imports.filter(({ d: dynamicAt }) => dynamicAt === -1).map(({ n: name }) => name),
    lazy: imports.filter(({ d: dynamicAt }) => dynamicAt >= 0).map(({ n: name }) => name),
  };
}

function linksFrom(base: URL, names: Partial<Record<Link["kind"], Names>>): Links {
  const links = Object.entries(names).flatMap(([kind, some]) =>
    some.map((name) => (name === undefined ? undefined : { url: new URL(name, base), kind: kind as Link["kind"] })),
  );
  return links.every(isDefined) ? links.filter(({ url }) => url.origin === base.origin) : undefined;
}

export function linksInPage(html: string, url: URL): Links {
  const page = parseDocument(html);
  const all = (tag: string) => DomUtils.getElementsByTagName(tag, page);
  if (all("iframe").length > 0) return undefined;
  const scripts = all("script").filter(({ attribs }) => RUNS_AS_SCRIPT.test(attribs.type ?? ""));
  return linksFrom(url, {
    script: scripts.flatMap((script) => {
      const { eager, lazy } = importsIn(DomUtils.textContent(script));
      return script.attribs.src ?? [...eager, ...lazy];
    }),
    style: all("link").flatMap(({ attribs: { rel, href } }) => (rel === "stylesheet" && href) || []),
  });
}

/** `html` is of the page that loads the module. */
export function linksInModule(code: string, url: URL, html: string): Links {
  // What a bundled package imports is bundled too, and large.
  if (isBundledPackage(url)) return [];
  const { eager, lazy } = importsIn(code);
  if (!isOwnCode(url)) return linksFrom(url, { script: eager });
  if (code.includes("?worker_file")) return undefined;
  const shown = SVELTEKIT.entry.test(url.pathname) && html.match(SVELTEKIT.shown)?.[1]?.split(", ");
  if (!shown) return linksFrom(url, { script: eager, lazy });
  const routes = lazy.filter((name) =>
    [SVELTEKIT.errorPage, ...shown].includes(name?.match(SVELTEKIT.route)?.[1] ?? ""),
  );
  return linksFrom(url, { script: [...eager, ...routes] });
}
