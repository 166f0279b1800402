import fs from "node:fs";
import path from "node:path";
import { CacheEntry } from "../support/cache.ts";
import { unique } from "../support/collections.ts";
import { keyOf, sha256 } from "../support/digest.ts";
import { readBytes, remove, statOf, writeFile } from "../support/files.ts";
import { readSealed, writeSealed } from "../support/sealed.ts";
import type { Side } from "./side.ts";

type Output = [file: string, digest: string, mode: number];

const MAX_CACHED_BYTES = 256 * 2 ** 20;
/** These differ between terminals, and no build depends on them. */
const VOLATILE = /^(_|PWD|SHLVL|COLUMNS|LINES|TERM\w*|TMUX\w*|SSH_\w+|WINDOWID|\w*SESSION\w*|VSCODE_\w+)$/;

/** Where files are kept that were built on this side from these inputs. */
export function entryForBuild(side: Side, inputs: unknown): CacheEntry {
  const { executor } = side.workbench;
  const env = Object.entries(executor.env)
    .filter(([name]) => !VOLATILE.test(name))
    .sort();
  // Build output can hold absolute paths, so it is good for one folder only.
  return new CacheEntry("builds", keyOf(side.supplies, side.sandbox.root, executor.identity, env, inputs));
}

/** Runs `build`, or restores the files that it wrote when it last had the very same inputs. */
export async function buildOnce(side: Side, inputs: unknown, build: () => Promise<void>): Promise<void> {
  const { activity, installDeps } = side.workbench;
  const entry = entryForBuild(side, [await side.tree.id(), inputs]);
  using _lock = await entry.lock("exclusive", activity.signal);
  if (!installDeps && restoreBuild(entry, side.files.root)) return;
  const writtenAt = (file: string) => statOf(path.join(side.files.root, file))?.ctimeMs;
  const before = new Map((await side.files.drift()).added.map((file) => [file, writtenAt(file)]));
  await build();
  if (await side.sandbox.packagesChanged()) return;
  const { added, modified } = await side.files.drift();
  const written = [...added, ...before.keys()].filter((file) => writtenAt(file) !== before.get(file));
  storeBuild(entry, side.files.root, unique([...written, ...modified]));
}

export function restoreBuild(entry: CacheEntry, root: string): boolean {
  const outputs = entry.isComplete ? readSealed<Output[]>(path.join(entry.folder, "outputs")) : undefined;
  const contentOf = (digest: string) => readBytes(path.join(entry.folder, digest)) ?? "damaged";
  if (!outputs?.every(([, digest]) => sha256(contentOf(digest)) === digest)) return false;
  for (const [file, digest, mode] of outputs) {
    remove(path.join(root, file));
    writeFile(path.join(root, file), contentOf(digest), mode);
  }
  entry.complete();
  return true;
}

export function storeBuild(entry: CacheEntry, root: string, files: string[]): void {
  const stats = files.map((file) => statOf(path.join(root, file)));
  const bytes = stats.reduce((sum, each) => sum + (each?.size ?? 0), 0);
  // A link or a deletion could not be restored.
  if (bytes > MAX_CACHED_BYTES || !stats.every((each) => each?.isFile())) return;
  entry.empty();
  const outputs = files.map((file, index): Output => {
    const content = fs.readFileSync(path.join(root, file));
    const digest = sha256(content);
    writeFile(path.join(entry.folder, digest), content);
    return [file, digest, stats[index]?.mode ?? 0o644];
  });
  writeSealed(path.join(entry.folder, "outputs"), outputs);
  entry.complete(bytes);
}
