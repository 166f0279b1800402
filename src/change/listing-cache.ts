import path from "node:path";
import { crc32 } from "node:zlib";
import { CacheEntry } from "../support/cache.ts";
import { keyOf } from "../support/digest.ts";
import { readBytes, writeAtomically } from "../support/files.ts";
import { readSealed, writeSealed } from "../support/sealed.ts";
import { changedFiles, editsToHead } from "./diff.ts";
import { FileTree } from "./file-tree.ts";
import { Listing } from "./listing.ts";
import type { ObjectStore } from "./object-store.ts";

// Git takes longer to list a large repository than a command takes for all else. So one listing of each is kept,
// and a tree near it is that listing with edits on top.

interface Label {
  id: string;
  checksum: number;
}

/** About 3,000 files. Git lists fewer as fast as we could check a copy. */
const LEAST_KEPT_BYTES = 2 ** 18;
/** Each edit makes every search of the tree a little slower. */
const MOST_EDITS = 200;

export async function listTree(store: ObjectStore, id: string): Promise<FileTree> {
  const entry = new CacheEntry("listings", keyOf(store.repository.commonFolder));
  const known = await fromCache(entry, store, id);
  if (known) return known;
  const output = await store.git.bytes(["ls-tree", "-r", "-z", id]);
  using lock = output.length >= LEAST_KEPT_BYTES ? entry.tryLock() : undefined;
  if (lock) {
    writeAtomically(path.join(entry.folder, "files"), output);
    writeSealed(path.join(entry.folder, "label"), { id, checksum: crc32(output) } satisfies Label);
    entry.complete(output.length);
  }
  return new FileTree(store, new Listing(id, output));
}

async function fromCache(entry: CacheEntry, store: ObjectStore, id: string): Promise<FileTree | undefined> {
  const label = readSealed<Label>(path.join(entry.folder, "label"));
  if (!label) return undefined;
  // Git may have collected the listed tree.
  const changed = label.id === id ? [] : await changedFiles(store, label.id, id).catch(() => undefined);
  if (!changed || changed.length > MOST_EDITS) return undefined;
  const output = readBytes(path.join(entry.folder, "files"));
  if (!output || crc32(output) !== label.checksum) return undefined;
  entry.touch();
  return new FileTree(store, new Listing(label.id, output), editsToHead(changed), id);
}
