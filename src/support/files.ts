import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { systemCodeOf, unlessItThrows } from "./errors.ts";
import { decodeText } from "./text.ts";

function unlessAbsent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EISDIR"].includes(systemCodeOf(error) ?? "")) return undefined;
    throw error;
  }
}

export const readBytes = (file: string) => unlessAbsent(() => fs.readFileSync(file));

export const readText = (file: string) => unlessAbsent(() => decodeText(fs.readFileSync(file)));

export const listFolder = (folder: string) => unlessAbsent(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];

/** Describes the entry itself, never what a link points to. */
export const statOf = (file: string) => unlessAbsent(() => fs.lstatSync(file));

export const realPathOf = (file: string) => unlessAbsent(() => fs.realpathSync.native(file));

/** For another program's settings, which that program too ignores when they are damaged. */
export const readJsonIfSound = <T>(file: string) => unlessItThrows(() => JSON.parse(readText(file) ?? "") as T);

export function writeFile(file: string, content: string | Uint8Array, mode?: number): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content, { mode });
}

export const PARTIAL_SUFFIX = ".changeforge-partial";

/** A reader sees the old content or the new, whenever the writer is killed. */
export function writeAtomically(file: string, content: string | Uint8Array, mode?: number): void {
  const partial = `${file}.${randomUUID()}${PARTIAL_SUFFIX}`;
  try {
    writeFile(partial, content, mode);
    fs.renameSync(partial, file);
  } finally {
    fs.rmSync(partial, { force: true });
  }
}

/** Removes a file or a whole folder. Links are removed, never followed. */
export function remove(target: string): void {
  const options = { recursive: true, force: true, maxRetries: 3 };
  try {
    fs.rmSync(target, options);
  } catch {
    // Tests leave read-only folders behind.
    makeFoldersWritable(target);
    fs.rmSync(target, options);
  }
}

/** Removes as much of a folder as there is time for. `deadline` is on the clock of `performance.now`. */
export function removeUntil(deadline: number, target: string, depth = 7): void {
  const entries = depth > 0 && statOf(target)?.isDirectory() ? listFolder(target) : [];
  for (const entry of entries.filter((each) => each.isDirectory())) {
    if (performance.now() < deadline) removeUntil(deadline, path.join(target, entry.name), depth - 1);
  }
  if (performance.now() < deadline) remove(target);
}

function makeFoldersWritable(folder: string): void {
  if (!statOf(folder)?.isDirectory()) return;
  fs.chmodSync(folder, 0o700);
  for (const entry of listFolder(folder)) makeFoldersWritable(path.join(folder, entry.name));
}

/** The regular files below `folder`, as paths from it. */
export function filesBelow(folder: string, prefix = ""): string[] {
  return listFolder(folder).flatMap((entry) => {
    if (entry.isDirectory()) return filesBelow(path.join(folder, entry.name), `${prefix}${entry.name}/`);
    return entry.isFile() ? [prefix + entry.name] : [];
  });
}

/** The first part of `relative` that is a link, so that a write there could leave `root`. */
export function firstLinkOn(root: string, relative: string): string | undefined {
  const parts = relative.split("/");
  const prefixes = parts.map((_, index) => parts.slice(0, index + 1).join("/"));
  return prefixes.find((prefix) => statOf(path.join(root, prefix))?.isSymbolicLink());
}
