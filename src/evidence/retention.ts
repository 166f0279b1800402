import fs from "node:fs";
import path from "node:path";
import { filesBelow, firstLinkOn, listFolder, PARTIAL_SUFFIX, remove, statOf } from "../support/files.ts";
import { blobPathOf, IGNORE_FILE, StoredRun } from "./run.ts";
import { type RunStore, runBusy } from "./run-store.ts";

export interface Cleaning {
  dryRun: boolean;
  deleted: string[];
  /** Runs that keep their manifest and blobs, and lose these leftovers. */
  compacted: { runId: string; files: string[] }[];
  /** Runs that are not counted against the limit. */
  spared: { runId: string; reason: string }[];
}

/** Keeps the newest finished runs and deletes the rest. */
export function keepNewest(store: RunStore, keep: number, dryRun = false): Cleaning {
  const cleaning: Cleaning = { dryRun, deleted: [], compacted: [], spared: [] };
  // A run that is only now being born has not taken its lock yet.
  const isOld = (runId: string) => Date.now() - (statOf(store.folderOf(runId))?.mtimeMs ?? 0) > 60_000;
  for (const runId of dryRun ? [] : store.stillborn().filter(isOld)) tryToDelete(store, runId);
  let kept = 0;
  for (const runId of store.ids()) {
    const run = store.read(runId);
    const inUse = store.isInUse(runId) ? "active" : undefined;
    const reason = run instanceof StoredRun ? (inUse ?? reasonToSpare(run)) : inUse;
    if (reason || !(run instanceof StoredRun)) cleaning.spared.push({ runId, reason: reason ?? "damaged" });
    else if (kept++ < keep) {
      const files = compact(store, run, dryRun);
      if (files.length > 0) cleaning.compacted.push({ runId, files });
    } else if (dryRun || tryToDelete(store, runId)) cleaning.deleted.push(runId);
  }
  return cleaning;
}

export function deleteRun(store: RunStore, runId: string, dryRun = false): Cleaning {
  if (dryRun ? store.isInUse(runId) : !tryToDelete(store, runId)) throw runBusy(runId);
  return { dryRun, deleted: [runId], compacted: [], spared: [] };
}

const reasonToSpare = ({ manifest }: StoredRun) => (manifest.state === "finished" ? manifest.keptFor : "interrupted");

/** Half-written files, and blobs that a later stage replaced. */
function leftoversOf({ folder, manifest }: StoredRun): string[] {
  const needed = new Set(Object.entries(manifest.artifacts).map(([name, { sha256 }]) => blobPathOf(name, sha256)));
  const isOurs = (file: string) => file.includes(PARTIAL_SUFFIX) || /^artifacts\/immutable\/.*\.blob$/.test(file);
  return filesBelow(folder).filter((file) => isOurs(file) && !needed.has(file));
}

function compact(store: RunStore, run: StoredRun, dryRun: boolean): string[] {
  const found = leftoversOf(run);
  if (dryRun || found.length === 0) return found;
  using lock = store.tryLock(run.id);
  // Read again: another process may have added to the run before we had the lock.
  const current = lock && store.read(run.id);
  const files = current instanceof StoredRun ? leftoversOf(current) : [];
  for (const file of files) remove(path.join(run.folder, file));
  return files;
}

/** The folder for people goes first, because only the manifest knows which of its files are ours. */
function tryToDelete(store: RunStore, runId: string): boolean {
  using lock = store.tryLock(runId);
  if (!lock) return false;
  const run = store.read(runId);
  if (run instanceof StoredRun && !firstLinkOn(run.root, run.docsPath)) {
    const docs = path.join(run.root, run.docsPath);
    const published = new Set(run.manifest.published);
    const files = filesBelow(docs).filter((file) => published.has(file) || file.endsWith(PARTIAL_SUFFIX));
    // The ignore file goes last, so that `git status` never shows the others.
    for (const file of files.sort((a, b) => Number(a === IGNORE_FILE) - Number(b === IGNORE_FILE)))
      remove(path.join(docs, file));
    removeEmptyFolders(docs);
  }
  const folder = store.folderOf(runId);
  // One rename makes the run vanish, so a kill cannot leave half of it to be taken for damage.
  const doomed = path.join(store.folder, `.deleting-${runId}`);
  fs.renameSync(folder, doomed);
  for (const { name } of listFolder(store.folder))
    if (name.startsWith(".deleting-")) remove(path.join(store.folder, name));
  return true;
}

function removeEmptyFolders(folder: string): void {
  for (const entry of listFolder(folder)) if (entry.isDirectory()) removeEmptyFolders(path.join(folder, entry.name));
  if (listFolder(folder).length === 0) remove(folder);
}
