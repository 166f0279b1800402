import fs from "node:fs";
import path from "node:path";
import { cannotStart, unlessItThrows } from "../support/errors.ts";
import { statOf } from "../support/files.ts";
import { fromBytes } from "./listing.ts";
import type { ObjectStore } from "./object-store.ts";

/** Folders that people forget to ignore, and that are never part of a change. */
const INSTALLED = /(^|\/)node_modules\//;

/** Git would compress for most of a minute before the change's own limit could refuse them. */
const MAX_UNCOMMITTED_BYTES = 2 ** 31;

/** `files` are named in Latin-1, which keeps every byte. */
function refuseIfTooLarge(root: string, files: string[]): void {
  const sizeOf = (file: string) =>
    unlessItThrows(() => fs.lstatSync(Buffer.concat([Buffer.from(`${root}/`), Buffer.from(file, "latin1")])).size) ?? 0;
  const sizes = files.map((file) => ({ file, size: sizeOf(file) }));
  if (sizes.reduce((sum, { size }) => sum + size, 0) <= MAX_UNCOMMITTED_BYTES) return;
  const largest = sizes.reduce((a, b) => (b.size > a.size ? b : a));
  throw cannotStart(
    "CHANGE_TOO_LARGE",
    `The uncommitted files are over 2 GiB. The largest is ${fromBytes(largest.file)}.`,
    "Have Git ignore the large files, or choose a committed change with --commit or --range.",
  );
}

/**
 * Writes the working tree into the store, as `git add --all` would see it, and returns the tree's id.
 * With `isInChange`, only those files are read, and there is a limit to their size.
 */
export async function captureWorkingTree(store: ObjectStore, isInChange?: (file: string) => boolean): Promise<string> {
  const { repository } = store;
  const [theirs, ours] = [path.join(repository.gitFolder, "index"), path.join(store.folder, "working-index")];
  const stats = statOf(theirs);
  if (stats) {
    fs.copyFileSync(theirs, ours);
    // Git trusts an entry's timestamps only if they are older than the index itself.
    fs.utimesSync(ours, stats.atime, stats.mtime);
  }
  // The user's settings apply here, since they decide what is ignored and how line endings are stored.
  const git = repository.git.with(
    { GIT_INDEX_FILE: ours, GIT_OBJECT_DIRECTORY: path.join(store.folder, "objects") },
    {
      settings: [
        "core.splitIndex=false",
        "core.safecrlf=false",
        `core.hooksPath=${path.join(store.folder, "none")}`,
        `lfs.storage=${path.join(store.folder, "lfs")}`,
      ],
    },
  );
  const [differences, untracked] = await Promise.all([
    git.fields(["diff-files", "--name-status", "--no-renames", "-z"], { encoding: "latin1" }),
    git.fields(["ls-files", "--others", "--exclude-standard", "-z"], { encoding: "latin1" }),
  ]);
  const withStatus = (isWanted: (letter?: string) => boolean) =>
    differences.filter((_, at) => at % 2 === 1 && isWanted(differences[at - 1]));
  const edited = withStatus((letter) => letter !== "D");
  // A name that ends in a slash is another repository.
  const files = [...edited, ...untracked.filter((file) => !file.endsWith("/") && !INSTALLED.test(file))].filter(
    (file) => isInChange?.(fromBytes(file)) ?? true,
  );
  if (isInChange) refuseIfTooLarge(repository.root, files);
  const update = async (paths: string[], ...flags: string[]) =>
    paths.length > 0 &&
    git.text(["update-index", ...flags, "-z", "--stdin"], { input: Buffer.from(`${paths.join("\0")}\0`, "latin1") });
  // Without force, Git refuses a path whose folder has become a link.
  await update(
    withStatus((letter) => letter === "D"),
    "--force-remove",
  );
  await update(files, "--add", "--remove", "--replace");
  return git.text(["write-tree", "--missing-ok"]);
}
