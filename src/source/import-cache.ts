import path from "node:path";
import { changedFiles } from "../change/diff.ts";
import { FileTree } from "../change/file-tree.ts";
import type { Listing } from "../change/listing.ts";
import { CacheEntry } from "../support/cache.ts";
import { remember } from "../support/collections.ts";
import { keyOf } from "../support/digest.ts";
import { readSealed, writeSealed } from "../support/sealed.ts";
import { VERSION } from "../support/version.ts";
import { canImport, type Mention, scan } from "./mentions.ts";

/** A commit's mentions are cached in drawers, by lead, so that a question opens only a few. */
interface Contents {
  /** The commit's tree. */
  anchor: string;
  drawers: number;
  /** Files that a partial clone lacked, and may have by now. */
  unread: string[];
}

/** Each of its lines is a mention, as JSON. */
type Drawer = [anchor: string, lines: string];

const FILES_PER_DRAWER = 100;
const MOST_DRAWERS = 1024;
/** The cache moves to a newer commit once scanning the difference costs about as much as rewriting it. */
const STALE_FILES_PER_DRAWER = 4;

export const drawerOf = (lead: string, drawers: number) =>
  lead.split("").reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) >>> 0, 0) % drawers;

export const mentionsOn = (lines: string): Mention[] => JSON.parse(`[${lines.slice(0, -1).replaceAll("\n", ",")}]`);

/** Parses only the lines of one lead. */
export function mentionsLedBy(lead: string, lines: string): Mention[] {
  const start = `[${JSON.stringify(lead)},`;
  const found: Mention[] = [];
  for (let at = lines.indexOf(start); at >= 0; at = lines.indexOf(start, at + 1))
    if (at === 0 || lines[at - 1] === "\n") found.push(JSON.parse(lines.slice(at, lines.indexOf("\n", at))));
  return found;
}

/** The mentions of some tree, and the files in which a listing differs from that tree. */
export interface Cabinet {
  drawers: number;
  stale: string[];
  /** Undefined where the drawer is damaged, or another run has replaced it. */
  open(drawer: number): string | undefined;
}

const entryFor = ({ store }: FileTree) => new CacheEntry("imports", keyOf(store.repository.commonFolder, VERSION));

async function cachedCabinet(tree: FileTree): Promise<Cabinet | undefined> {
  const entry = entryFor(tree);
  const contents = readSealed<Contents>(path.join(entry.folder, "contents"));
  if (!contents) return undefined;
  const { anchor, drawers, unread } = contents;
  const { store, listing } = tree;
  // Git may have collected the anchor.
  const changed = anchor === listing.id ? [] : await changedFiles(store, anchor, listing.id).catch(() => undefined);
  const open = (drawer: number) => {
    const [owner, lines] = readSealed<Drawer>(path.join(entry.folder, `${drawer}-of-${drawers}`)) ?? [];
    return owner === anchor ? lines : undefined;
  };
  return changed && { drawers, stale: [...unread, ...changed.map((file) => file.path).filter(canImport)], open };
}

/** Kept as bytes, since a string of many small pieces takes several times the memory. */
class PackedLines {
  #bytes = Buffer.alloc(0);
  #length = 0;

  add(line: string): void {
    const needed = this.#length + Buffer.byteLength(line) + 1;
    if (needed > this.#bytes.length) this.#bytes = Buffer.concat([this.#bytes], Math.max(2 * needed, 2 ** 14));
    this.#length += this.#bytes.write(`${line}\n`, this.#length);
  }

  toString(): string {
    return this.#bytes.toString("utf8", 0, this.#length);
  }
}

/** Scans the listing, or only what an earlier cabinet lacks, and caches the result. */
export async function newCabinet({ store, listing }: FileTree, earlier?: Cabinet): Promise<Cabinet> {
  const tree = new FileTree(store, listing);
  const drawers = Math.min(MOST_DRAWERS, Math.floor(listing.roughCount / FILES_PER_DRAWER) + 1);
  const packed = Array.from({ length: drawers }, () => new PackedLines());
  const add = (mention: Mention) => packed[drawerOf(mention[0], drawers)]?.add(JSON.stringify(mention));
  const stale = new Set(earlier?.stale);
  for (let drawer = 0; earlier && drawer < earlier.drawers; drawer++) {
    const lines = earlier.open(drawer);
    if (lines === undefined) return newCabinet(tree);
    for (const mention of mentionsOn(lines)) if (!stale.has(mention[2])) add(mention);
  }
  const unread = await scan(tree, earlier ? stale : listing.startingWith(""), add);
  const open = (drawer: number) => packed[drawer]?.toString() ?? "";

  const entry = entryFor(tree);
  using lock = drawers > 1 ? entry.tryLock() : undefined;
  if (lock) {
    entry.empty();
    const save = (name: string, value: Contents | Drawer) => writeSealed(path.join(entry.folder, name), value);
    const bytes = packed.reduce((sum, _, at) => sum + save(`${at}-of-${drawers}`, [listing.id, open(at)]), 0);
    entry.complete(bytes + save("contents", { anchor: listing.id, drawers, unread }));
  }
  return { drawers, stale: [], open };
}

const cabinets = new WeakMap<Listing, Promise<Cabinet>>();

/** All the trees of a change share one listing, and so one cabinet. */
export const cabinetFor = (tree: FileTree) => remember(cabinets, tree.listing, () => currentCabinet(tree));

async function currentCabinet(tree: FileTree): Promise<Cabinet> {
  const cached = await cachedCabinet(tree);
  if (!cached || cached.stale.length > STALE_FILES_PER_DRAWER * cached.drawers) return newCabinet(tree, cached);
  entryFor(tree).touch();
  return cached;
}
