import type { Change } from "../change/change.ts";
import type { FileTree } from "../change/file-tree.ts";
import { pathsOf } from "../change/snapshot.ts";
import { SourceTree } from "../source/source-tree.ts";
import { remember } from "../support/collections.ts";
import { isWithin, joinPath, relativeTo } from "../support/paths.ts";
import { appsIn, type WebApp } from "./apps.ts";
import type { Page } from "./frameworks/framework.ts";

const BUILD_SETTINGS = /^(vite|tailwind|postcss|uno)\.config\.\w+$/;

/** A change as the route plan needs it. */
export interface ChangedTree {
  /** Head, with the removed files still in it, so that what used them can be found. */
  tree: FileTree;
  changed: string[];
  added: Set<string>;
  removed: Set<string>;
}

export interface AffectedPage {
  /** A parameter is spelt `[id]` or `:id`. */
  route: string;
  file: string;
  /** The folder of the application that serves it. */
  app: string;
  reason: string;
}

export interface Reach {
  apps: WebApp[];
  /** Nearest to the change first. */
  pages: AffectedPage[];
  /** The changed files that lead to no page. */
  unmapped: string[];
}

export async function changedTreeOf(change: Change): Promise<ChangedTree> {
  const { files } = change.snapshot;
  const head = await change.head();
  const removed = new Map(files.flatMap(({ base }) => (base && !head.has(base.path) ? [[base.path, base]] : [])));
  return {
    tree: head.edited(removed),
    changed: pathsOf(files),
    added: new Set(files.filter(({ path, base }) => base?.path !== path).map(({ path }) => path)),
    removed: new Set(removed.keys()),
  };
}

/** How the search came to a file. */
interface Trail {
  origin: string;
  steps: number;
}

export async function reachOf({ tree, changed }: ChangedTree): Promise<Reach> {
  const source = await SourceTree.of(tree);
  const apps = await appsIn(source);

  const users = apps.length === 0 ? new Map() : await usersAbove(changed, source, apps);
  const trails = trailsFrom(changed, users);
  const found = apps.flatMap((app) => {
    const setting = changed.find((file) => isSetting(app, file));
    return app.pages.flatMap((page) => {
      const link = linkTo(app, page, trails) ?? (setting && { reason: `is built with ${setting}`, rank: 2 ** 30 });
      return link ? { route: page.route, file: joinPath(app.folder, page.file), app: app.folder, ...link } : [];
    });
  });
  const used = filesBehindPages(apps, users);

  return {
    apps,
    pages: found.sort((a, b) => a.rank - b.rank).map(({ rank: _rank, ...page }) => page),
    unmapped: changed.filter((file) => !used.has(file) && !apps.some((app) => isSetting(app, file))),
  };
}

function isSetting({ folder, framework }: WebApp, file: string): boolean {
  const name = folder ? file.slice(folder.length + 1) : file;
  return isWithin(folder, file) && (BUILD_SETTINGS.test(name) || framework.settings?.test(name) === true);
}

/** The files that use each file, for the changed ones and all above them. */
async function usersAbove(changed: string[], source: SourceTree, apps: WebApp[]): Promise<Map<string, string[]>> {
  const implicit = apps.flatMap((app) => {
    const usersOf = app.framework.implicitUsersIn?.(app);
    return usersOf ? { folder: app.folder, usersOf } : [];
  });
  const users = new Map(changed.map((file): [string, string[]] => [file, []]));
  for (const [file, found] of users) {
    // One HTML page that names another only links to it.
    const importers = await source.importersOf(file);
    found.push(...(/\.html?$/.test(file) ? importers.filter((user) => !/\.html?$/.test(user)) : importers));
    for (const { folder, usersOf } of implicit.filter(({ folder }) => isWithin(folder, file))) {
      found.push(...(await usersOf(relativeTo(folder, file))).map((user) => joinPath(folder, user)));
    }
    for (const user of found) remember(users, user, () => []);
  }
  return users;
}

function trailsFrom(origins: string[], edges: Map<string, string[]>): Map<string, Trail> {
  const trails = new Map(origins.map((origin) => [origin, { origin, steps: 0 }]));
  for (const [file, { origin, steps }] of trails) {
    for (const next of edges.get(file) ?? []) remember(trails, next, () => ({ origin, steps: steps + 1 }));
  }
  return trails;
}

/** A page's own imports rank before those of its layouts, which many pages share. */
function linkTo({ folder }: WebApp, page: Page, trails: Map<string, Trail>) {
  const files = [page.file, ...page.wrappers].map((file) => joinPath(folder, file));
  const at = files.findIndex((file) => trails.has(file));
  const trail = trails.get(files[at] ?? "");
  if (!trail) return undefined;
  const { origin, steps } = trail;
  if (at === 0) return { reason: steps === 0 ? `${origin} changed` : `imports ${origin}`, rank: steps };
  return { reason: `uses ${files[at]}${steps === 0 ? "" : `, which imports ${origin}`}`, rank: 1000 * at + steps };
}

function filesBehindPages(apps: WebApp[], users: Map<string, string[]>): Map<string, Trail> {
  const imports = new Map<string, string[]>();
  for (const [file, above] of users) for (const user of above) remember(imports, user, () => []).push(file);
  const entries = apps.flatMap(({ folder, pages }) =>
    [...new Set(pages.flatMap(({ file, wrappers }) => [file, ...wrappers]))].map((file) => joinPath(folder, file)),
  );
  return trailsFrom(entries, imports);
}
