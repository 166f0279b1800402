import { randomUUID } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import envPaths from "env-paths";
import { cannotStart } from "./errors.ts";
import { listFolder, readText, realPathOf, remove, removeUntil, statOf, writeAtomically } from "./files.ts";
import { type LockMode, removeLock, tryLock, waitForLock } from "./lock.ts";

const DEFAULT_LIMIT_MB = 10_240;
const SHELVES = ["sides", "packages", "builds", "tools", "imports", "listings", "temporary"] as const;
export type Shelf = (typeof SHELVES)[number];

export function cacheFolder(): string {
  const folder = path.resolve(process.env.CHANGEFORGE_CACHE_DIR || envPaths("changeforge", { suffix: "" }).cache);
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  return fs.realpathSync.native(folder);
}

/** Static file servers and glob patterns skip anything below a dot folder, so sides cannot live in `~/.cache`. */
function sidesFolder(): string {
  const isVisible = (folder: string) => !/[\\/](\.|node_modules([\\/]|$))/.test(folder);
  const cache = cacheFolder();
  if (isVisible(cache)) return path.join(cache, "sides");
  const shared = ["/var/tmp", os.tmpdir(), "/tmp"].map(realPathOf).find((folder) => folder && isVisible(folder));
  if (!shared || !process.getuid) return path.join(cache, "sides");
  const folder = path.join(shared, `changeforge-${process.getuid()}`);
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const { uid, mode } = fs.lstatSync(folder);
  if (uid === process.getuid() && (mode & 0o077) === 0) return folder;
  const hint = "Remove it, or set CHANGEFORGE_CACHE_DIR to a folder with no dot folder in its path.";
  throw cannotStart("CACHE_UNSAFE", `${folder} is not private to you.`, hint);
}

const shelfFolder = (shelf: Shelf) => (shelf === "sides" ? sidesFolder() : path.join(cacheFolder(), shelf));

/** One folder in the cache. Whoever uses it holds its lock, and nothing locked is ever evicted. */
export class CacheEntry {
  readonly folder: string;
  readonly #lockFolder: string;
  readonly #receipt: string;

  constructor(shelf: Shelf, key: string, home = shelfFolder(shelf)) {
    this.folder = path.join(home, key);
    this.#lockFolder = `${this.folder}.lock`;
    this.#receipt = path.join(this.folder, "bytes");
  }

  tryLock = () => tryLock(this.#lockFolder);

  lock = (mode: LockMode, signal?: AbortSignal) => waitForLock(this.#lockFolder, mode, signal);

  /** False for an entry whose maker was killed. */
  get isComplete(): boolean {
    return statOf(this.#receipt) !== undefined;
  }

  get bytes(): number {
    return Number(readText(this.#receipt)) || 0;
  }

  get lastUsedMs(): number {
    return statOf(this.#receipt)?.mtimeMs ?? 0;
  }

  /** Marks the entry as whole and as just used. */
  complete(bytes = this.bytes): void {
    writeAtomically(this.#receipt, String(bytes));
  }

  /** Marks the entry as just used, for a reader that holds no lock. */
  touch(): void {
    fs.utimes(this.#receipt, new Date(), new Date(), () => {});
  }

  empty(): void {
    remove(this.#receipt);
    remove(this.folder);
  }

  /** Removes the entry unless it is in use. One that the deadline cuts short is left incomplete. */
  evict(deadline: number): boolean {
    const lock = this.tryLock();
    if (!lock) return false;
    try {
      remove(this.#receipt);
      removeUntil(deadline, this.folder);
    } finally {
      lock[Symbol.dispose]();
    }
    removeLock(this.#lockFolder);
    return true;
  }
}

function entriesOn(shelf: Shelf): CacheEntry[] {
  const home = shelfFolder(shelf);
  return listFolder(home).flatMap(({ name }) => (name.endsWith(".lock") ? [] : new CacheEntry(shelf, name, home)));
}

interface Trim {
  limitMb?: number;
  /** Deleting is slow, and a verdict should not wait for it. What this leaves, the next trim finishes. */
  budgetMs?: number;
}

/** Removes what killed runs left, and then the least recently used entries. Returns the bytes freed. */
export function trimCache({
  limitMb = Number(process.env.CHANGEFORGE_CACHE_LIMIT_MB) || DEFAULT_LIMIT_MB,
  budgetMs = Infinity,
}: Trim = {}): number {
  const deadline = performance.now() + budgetMs;
  const entries = SHELVES.flatMap(entriesOn)
    .map((entry) => ({ entry, bytes: entry.bytes, lastUsedMs: entry.lastUsedMs }))
    .sort((a, b) => a.lastUsedMs - b.lastUsedMs);
  const excess = entries.reduce((sum, { bytes }) => sum + bytes, 0) - limitMb * 2 ** 20;
  let freed = 0;
  for (const { entry, bytes, lastUsedMs } of entries) {
    const mustGo = lastUsedMs === 0 || freed < excess || limitMb === 0;
    if (mustGo && performance.now() < deadline && entry.evict(deadline)) freed += bytes;
  }
  return freed;
}

/** A private folder that goes away with its user, or with the next run if that one is killed. */
export async function temporaryFolder(): Promise<{ folder: string } & Disposable> {
  const entry = new CacheEntry("temporary", randomUUID());
  const lock = await entry.lock("exclusive");
  fs.mkdirSync(entry.folder);
  return {
    folder: entry.folder,
    [Symbol.dispose]() {
      entry.empty();
      lock[Symbol.dispose]();
      removeLock(`${entry.folder}.lock`);
    },
  };
}
