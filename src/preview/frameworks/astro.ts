import { joinPath, relativeTo } from "../../support/paths.ts";
import { type App, capturing, type Framework, matching, routeOf, segmentsOf } from "./framework.ts";

const PAGE = /^src\/pages\/(?!(?:404|500)\.)(.+)\.(?:astro|mdx?|html)$/;

/** A Markdown page names its layout in its front matter. */
async function layoutsOf({ source, folder }: App, file: string): Promise<string[]> {
  if (!/\.mdx?$/.test(file)) return [];
  const page = joinPath(folder, file);
  const specifier = (await source.files.text(page))?.match(/^layout: *["']?([^"'\s]+)/m)?.[1];
  const layout = specifier && source.resolve(specifier, page).file;
  return layout ? [relativeTo(folder, layout)] : [];
}

export const astro: Framework = {
  name: "Astro",
  packages: ["astro"],
  folders: ["src/pages", "src/middleware"],
  settings: /^astro\.config\.\w+$/,
  pagesOf(app) {
    const shared = matching(app.files, /^src\/middleware(\/index)?\.[jt]s$/);
    const pages = capturing(app.files, PAGE).filter(({ stem }) => !/(^|\/)_/.test(stem));
    return Promise.all(
      pages.map(async ({ file, stem }) => ({
        route: routeOf(segmentsOf(stem)),
        file,
        wrappers: [...(await layoutsOf(app, file)), ...shared],
      })),
    );
  },
};
