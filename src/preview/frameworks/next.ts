import { groupBy } from "../../support/collections.ts";
import { folderOf, foldersUpFrom } from "../../support/paths.ts";
import { capturing, type Framework, isGroup, matching, type Page, routeOf, segmentsOf } from "./framework.ts";

const APP_PAGE = /^(?:src\/)?app\/((?:[^/]+\/)*)page\.(?:[jt]sx?|mdx?)$/;
const APP_WRAPPER = /^(src\/)?app\/(.+\/)?(layout|template|loading|error|global-error|not-found|default)\.[jt]sx?$/;
const PAGES_PAGE = /^(?:src\/)?pages\/(?!api\/|_(?:app|document|error)\.|(?:404|500)\.)(.+)\.(?:[jt]sx?|mdx?)$/;
const PAGES_WRAPPER = /^(src\/)?pages\/_(app|document)\.[jt]sx?$/;
const EVERY_REQUEST = /^(src\/)?(middleware|proxy|instrumentation-client|mdx-components)\.[jt]sx?$/;

const isSlot = (segment: string) => segment.startsWith("@");
/** A private folder, or one that intercepts another route. */
const hasNoAddress = (segment: string) => /^(_|\(\.{1,3}\))/.test(segment);

function appRouterPages(files: string[]): Page[] {
  // A slot's files are rendered by the layout beside the slot.
  const wrappers = groupBy(matching(files, APP_WRAPPER), (file) => folderOf(file).replace(/\/@[^/]+$/, ""));
  return capturing(files, APP_PAGE)
    .filter(({ stem }) => !stem.split("/").some(hasNoAddress))
    .map(({ file, stem }) => ({
      route: routeOf(stem.split("/").filter((part) => !isGroup(part) && !isSlot(part))).replace(/%5F/gi, "_"),
      file,
      wrappers: foldersUpFrom(folderOf(file)).flatMap((folder) => wrappers.get(folder) ?? []),
    }));
}

function pagesRouterPages(files: string[]): Page[] {
  const wrappers = matching(files, PAGES_WRAPPER);
  return capturing(files, PAGES_PAGE)
    .filter(({ stem }) => !/\.(d|test|spec)$/.test(stem))
    .map(({ file, stem }) => ({ route: routeOf(segmentsOf(stem)), file, wrappers }));
}

export const next: Framework = {
  name: "Next.js",
  packages: ["next"],
  folders: ["app", "pages", "src/app", "src/pages"],
  settings: /^next\.config\.\w+$/,
  pagesOf({ files }) {
    // Next.js ignores `src/pages` and `src/app` where either folder is at the root.
    const isAtRoot = files.some((file) => /^(app|pages)\//.test(file));
    const used = isAtRoot ? files.filter((file) => !file.startsWith("src/")) : files;
    const shared = matching(used, EVERY_REQUEST);
    return [...appRouterPages(used), ...pagesRouterPages(used)].map((page) => ({
      ...page,
      wrappers: [...page.wrappers, ...shared],
    }));
  },
};
