import { once } from "../support/collections.ts";
import { foldersUpFrom, nameOf } from "../support/paths.ts";
import { decodeText } from "../support/text.ts";
import type { Listing, TreeEntry } from "./listing.ts";
import type { ObjectStore } from "./object-store.ts";

export type { TreeEntry };

export const FILE_MODE = "100644";
export const SUBMODULE_MODE = "160000";

/** Entries to put into a tree, by path. Undefined deletes. */
export type TreeEdits = ReadonlyMap<string, TreeEntry | undefined>;

const prefixOf = (folder: string) => folder && `${folder}/`;

/**
 * One revision's files, read from Git objects. It never changes, whatever happens to the checkout.
 * It is a listing with edits on top, so that the many trees of one change share the cost of the repository's size.
 */
export class FileTree {
  /** The Git tree id. An edited tree is only written once something needs it. */
  readonly id: () => Promise<string>;

  constructor(
    readonly store: ObjectStore,
    readonly listing: Listing,
    readonly edits: TreeEdits = new Map(),
    id: string | (() => Promise<string>) = listing.id,
  ) {
    this.id = typeof id === "string" ? async () => id : once(id);
  }

  entry(file: string): TreeEntry | undefined {
    return this.edits.has(file) ? this.edits.get(file) : this.listing.get(file);
  }

  has(file: string): boolean {
    return this.entry(file) !== undefined;
  }

  blobId(file: string): string | undefined {
    return this.entry(file)?.id;
  }

  anyStartsWith(prefix: string): boolean {
    for (const file of this.listing.startingWith(prefix)) if (!this.edits.has(file)) return true;
    return this.#withEdits([], (file) => file.startsWith(prefix)).length > 0;
  }

  startingWith(prefix: string): string[] {
    return this.#withEdits(this.listing.startingWith(prefix), (file) => file.startsWith(prefix));
  }

  /** This looks at every path. The narrower searches here are far cheaper. */
  matching(isWanted: (file: string) => boolean): string[] {
    return this.#withEdits(this.listing.startingWith(""), isWanted);
  }

  /** The files in a folder, at any depth. */
  below(folder: string): string[] {
    return this.startingWith(prefixOf(folder));
  }

  /** The files of a folder itself. */
  filesIn(folder: string): string[] {
    const prefix = prefixOf(folder);
    return this.#withEdits(this.listing.directlyAfter(prefix), (file) => file === prefix + nameOf(file));
  }

  /** The files of a folder and of each one above it, nearest first. */
  filesAbove(folder: string): string[] {
    return foldersUpFrom(folder).flatMap((each) => this.filesIn(each));
  }

  /** The paths that hold this text. */
  containing(text: string): string[] {
    const listed = Array.from(this.listing.containing(text), ([file]) => file);
    return this.#withEdits(listed, (file) => file.includes(text));
  }

  /** The files of this name, in any folder. */
  named(name: string): string[] {
    return this.containing(name).filter((file) => nameOf(file) === name);
  }

  submodules(): string[] {
    const listed = Array.from(this.listing.containing(`${SUBMODULE_MODE} commit `), ([file]) => file);
    return this.#withEdits(listed, (file) => this.entry(file)?.mode === SUBMODULE_MODE);
  }

  #withEdits(listed: Iterable<string>, isWanted: (file: string) => boolean): string[] {
    const files: string[] = [];
    for (const file of listed) if (!this.edits.has(file) && isWanted(file)) files.push(file);
    for (const [file, entry] of this.edits) if (entry && isWanted(file)) files.push(file);
    return files.sort();
  }

  async bytes(file: string): Promise<Buffer | undefined> {
    const entry = this.entry(file);
    return entry && entry.mode !== SUBMODULE_MODE ? this.store.read(entry.id) : undefined;
  }

  async text(file: string): Promise<string | undefined> {
    const bytes = await this.bytes(file);
    return bytes && decodeText(bytes);
  }

  /** `id` saves writing the tree, where the caller knows it. */
  edited(edits: TreeEdits, id?: string): FileTree {
    if (edits.size === 0) return this;
    const write = async () => this.store.editTree(await this.id(), edits);
    return new FileTree(this.store, this.listing, new Map([...this.edits, ...edits]), id ?? write);
  }

  /** The entry that gives `file` this content, and keeps its mode. */
  async entryWith(file: string, content: string | Uint8Array): Promise<TreeEntry> {
    return { mode: this.entry(file)?.mode ?? FILE_MODE, id: await this.store.write(content) };
  }

  /** The edits that make these files, in another tree, what they are in this one. */
  pick(files: Iterable<string>): TreeEdits {
    return new Map([...files].map((file) => [file, this.entry(file)]));
  }
}
