import type { SourceTree } from "../../source/source-tree.ts";
import { isDefined } from "../../support/collections.ts";

/** One package that a framework serves. */
export interface App {
  source: SourceTree;
  folder: string;
  /** Its files, as paths from its folder. All paths in an adapter start there. */
  files: string[];
}

export interface Page {
  /** A parameter is spelt `[id]` or `:id`. */
  route: string;
  file: string;
  /** What the framework loads for the page without an import, such as layouts. These need not exist. */
  wrappers: string[];
}

export interface Framework {
  name: string;
  /** Any of these among a package's dependencies selects the framework. */
  packages: string[];
  /** Where its pages may lie. With this, `files` has only these folders, and what is directly at the top or in `src`. */
  folders?: string[];
  /** Files whose own change affects every page. What they mention does not. */
  settings?: RegExp;
  pagesOf(app: App): Page[] | Promise<Page[]>;
  /** Makes a look-up of the files that use a file without importing it. */
  implicitUsersIn?(app: App): (file: string) => Promise<string[]>;
}

export const routeOf = (segments: string[]) => `/${segments.filter(Boolean).join("/")}`;

/** A folder such as `(shop)`, which is no part of the address. */
export const isGroup = (segment: string) => /^\(.*\)$/.test(segment);

/** The segments of `blog/index` or `blog`. */
export const segmentsOf = (stem: string) => stem.replace(/(^|\/)index$/, "").split("/");

export const matching = (files: string[], pattern: RegExp) => files.filter((file) => pattern.test(file));

/** Each file that matches, with what the pattern's first group holds. */
export const capturing = (files: string[], pattern: RegExp) =>
  files
    .map((file) => pattern.exec(file))
    .filter(isDefined)
    .map((match) => ({ file: match.input, stem: match[1] ?? "" }));
