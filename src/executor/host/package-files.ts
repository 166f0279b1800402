import fs from "node:fs";
import path from "node:path";
import { allFinished } from "../../support/collections.ts";
import { listFolder, statOf } from "../../support/files.ts";
import { folderOf, pathInside, relativeTo, withSlashes } from "../../support/paths.ts";

/** The dot entries of `node_modules` that package managers write. The rest are caches and generated code. */
const MANAGERS_OWN =
  /^\.(bin|pnpm|bun|store|ignored|modules\.yaml|package-lock\.json|package-map\.json|yarn-integrity|yarn-state\.yml)$/;

const COPIES_AT_ONCE = 16;

export const isStray = (name: string) => name.startsWith(".") && !MANAGERS_OWN.test(name);

/** Calls `visit` for each installed file, link and folder, parents first, with its path from `root`. */
function walkPackages(
  root: string,
  folders: string[],
  visit: (file: string, entry: fs.Dirent | fs.Stats) => void,
): void {
  const descend = (folder: string, isTop: boolean) => {
    for (const entry of listFolder(`${root}/${folder}`)) {
      if (isTop && isStray(entry.name)) continue;
      visit(`${folder}/${entry.name}`, entry);
      if (entry.isDirectory()) descend(`${folder}/${entry.name}`, false);
    }
  };
  for (const folder of folders) {
    const stats = statOf(path.join(root, folder));
    if (stats) visit(folder, stats);
    if (stats?.isDirectory()) descend(folder, true);
  }
}

/** Everything inside these folders. */
export function installedPaths(root: string, folders: string[]): string[] {
  const [tops, paths] = [new Set(folders), [] as string[]];
  walkPackages(root, folders, (file) => tops.has(file) || paths.push(file));
  return paths;
}

/** What each of these folders is, and the names in it. */
export const topsOf = (root: string, folders: string[]) =>
  folders.map((folder) => [
    statOf(path.join(root, folder))?.mode,
    listFolder(path.join(root, folder)).flatMap(({ name }) => (isStray(name) ? [] : name)),
  ]);

export interface PackageSource {
  /** Where the folders are now. */
  root: string;
  /** Where they were installed. Absolute paths in links and launchers start with this. */
  installedAt: string;
  /** The user's checkout, which no link may lead back to. */
  checkout: string;
}

/**
 * Makes real files, never hard links, so that no write can reach the source. Whatever led into it now leads into `to`.
 * Returns the paths that it made inside the folders.
 */
export async function copyPackages(
  from: PackageSource,
  to: string,
  folders: string[],
  signal: AbortSignal,
  livesAt = to,
): Promise<string[]> {
  const [tops, made] = [new Set(folders), [] as string[]];
  const files: string[] = [];
  const links: string[] = [];
  walkPackages(from.root, folders, (file, entry) => {
    // Prisma's generated client belongs to the schema that it was made from.
    if (file.includes("/.prisma")) return;
    if (!tops.has(file)) made.push(file);
    if (entry.isDirectory()) fs.mkdirSync(`${to}/${file}`, { recursive: true });
    else if (entry.isSymbolicLink()) links.push(file);
    else if (entry.isFile()) files.push(file);
  });
  const waiting = files.values();
  const copyInTurn = async () => {
    for (const file of waiting) {
      signal.throwIfAborted();
      await fs.promises.copyFile(`${from.root}/${file}`, `${to}/${file}`, fs.constants.COPYFILE_FICLONE);
      if (/\/\.bin\/[^/]+$|\/\.modules\.yaml$/.test(file)) relocateText(`${to}/${file}`, from.installedAt, livesAt);
    }
  };
  await allFinished(Array.from({ length: COPIES_AT_ONCE }, copyInTurn));

  for (const link of links) {
    const place = path.join(from.installedAt, link);
    const target = path.resolve(path.dirname(place), fs.readlinkSync(`${from.root}/${link}`));
    const inside = pathInside(from.installedAt, target) ?? pathInside(from.checkout, target);
    // Junctions need no privilege on Windows, and are always absolute.
    const moved =
      process.platform === "win32" ? path.join(livesAt, inside ?? "") : relativeTo(folderOf(link), inside ?? "");
    // A package such as `file:../sibling` is meant from the checkout.
    const outside = statOf(target) ? target : path.resolve(from.checkout, path.relative(from.installedAt, target));
    fs.symlinkSync(inside === undefined ? outside : moved || ".", `${to}/${link}`, "junction");
  }
  return made;
}

/** pnpm writes the install's absolute path into each launcher. */
function relocateText(file: string, from: string, to: string): void {
  const text = fs.readFileSync(file, "utf8");
  if (text.includes("\0")) return;
  const spellings = (folder: string) => [folder + path.sep, `${withSlashes(folder)}/`];
  const [before, after] = [spellings(from), spellings(to)];
  const index = before.findIndex((spelling) => text.includes(spelling));
  if (index >= 0) fs.writeFileSync(file, text.split(before[index] ?? "").join(after[index]));
}
