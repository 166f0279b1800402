import { dependenciesOf, type Package } from "../source/packages.ts";
import type { SourceTree } from "../source/source-tree.ts";
import { isDefined, unique } from "../support/collections.ts";
import { folderOf, isWithin, joinPath } from "../support/paths.ts";
import { astro } from "./frameworks/astro.ts";
import type { App, Framework, Page } from "./frameworks/framework.ts";
import { html } from "./frameworks/html.ts";
import { next } from "./frameworks/next.ts";
import { nuxt } from "./frameworks/nuxt.ts";
import { reactRouter } from "./frameworks/react-router.ts";
import { remix } from "./frameworks/remix.ts";
import { sveltekit } from "./frameworks/sveltekit.ts";

const FRAMEWORKS = [next, sveltekit, nuxt, astro, remix, reactRouter];
const NOT_DEPLOYED = /(^|\/)(node_modules|tests?|__tests__|e2e|(__)?fixtures(__)?|coverage)(\/|$)/;
const TEMPLATES = /(^|\/)(templates|views|_layouts)\//;

export interface WebApp extends App {
  framework: Framework;
  pages: Page[];
}

async function appAt(source: SourceTree, folder: string, framework: Framework): Promise<WebApp> {
  const prefix = folder && `${folder}/`;
  const { files } = source;
  const inside = framework.folders
    ? [
        ...["", "src"].flatMap((each) => files.filesIn(joinPath(folder, each))),
        ...framework.folders.flatMap((each) => files.below(joinPath(folder, each))),
      ]
    : files.below(folder);
  const app = { source, folder, files: inside.map((file) => file.slice(prefix.length)) };
  return { ...app, framework, pages: await framework.pagesOf(app) };
}

async function appOf(source: SourceTree, item: Package): Promise<WebApp | undefined> {
  // In a workspace, the framework may be a dependency of the root alone.
  for (const owner of unique([item, source.packages.rootOf(item)])) {
    const dependencies = dependenciesOf(owner);
    for (const framework of FRAMEWORKS.filter(({ packages }) => packages.some((name) => name in dependencies))) {
      const app = await appAt(source, item.folder, framework);
      if (app.pages.length > 0) return app;
    }
  }
  return undefined;
}

/** The packages that have pages, and the outermost folders elsewhere that hold an `index.html`. */
export async function appsIn(source: SourceTree): Promise<WebApp[]> {
  const deployable = source.packages.all.filter(({ folder }) => !NOT_DEPLOYED.test(folder));
  const apps = (await Promise.all(deployable.map((item) => appOf(source, item)))).filter(isDefined);
  const indexes = source.files.named("index.html").filter((file) => !NOT_DEPLOYED.test(file) && !TEMPLATES.test(file));
  for (const folder of indexes.map(folderOf).sort((a, b) => a.length - b.length)) {
    if (!apps.some((app) => isWithin(app.folder, folder))) apps.push(await appAt(source, folder, html));
  }
  return apps;
}
