import fs from "node:fs";
import path from "node:path";
import type { FileTree } from "../change/file-tree.ts";
import type { Git } from "../change/git.ts";
import type { ObjectStore } from "../change/object-store.ts";
import type { SideFolders } from "../executor/executor.ts";
import { allFinished } from "../support/collections.ts";
import { keyOf } from "../support/digest.ts";
import { readText, remove, statOf, writeFile } from "../support/files.ts";
import { SideFailure } from "./side-failure.ts";

type Kept = string[] | "everything";

export interface Drift {
  /** Tracked files that were edited or deleted. */
  modified: string[];
  added: string[];
}

/**
 * One side's folder. It is kept between runs, because Git moves a tree far faster than it writes a new one.
 * The index that we trust lies outside the project, and the `.git` that project code sees is made anew each time.
 */
export class SideFiles implements SideFolders {
  readonly root: string;
  readonly scratch: string;
  readonly #index: string;
  readonly #git: Git;
  #wasReset = false;

  constructor(
    folder: string,
    private readonly store: ObjectStore,
  ) {
    this.root = path.join(folder, path.basename(store.repository.root) || "project");
    this.scratch = path.join(folder, "changeforge-scratch");
    this.#index = path.join(folder, "changeforge-index");
    this.#git = store.git.with({ GIT_WORK_TREE: this.root, GIT_INDEX_FILE: this.#index }, { cwd: this.root });
    // The second is where a browser proof links in our own Playwright.
    for (const leftover of [this.scratch, path.join(folder, "node_modules")]) remove(leftover);
    fs.mkdirSync(this.scratch, { recursive: true });
  }

  /**
   * Makes the folder what a new checkout of `tree` would be, apart from the `kept` untracked folders.
   * If that fails, it tries the tree that `repair` gives, and last an empty folder.
   */
  async reset(tree: FileTree, kept: Kept, repair: () => Promise<FileTree>): Promise<void> {
    // Git would not rewrite a file whose line endings changed only through an attribute.
    const attributes = keyOf(tree.named(".gitattributes").map((file) => [file, tree.blobId(file)]));
    const attributesFile = `${this.#index}.attributes`;
    if (readText(attributesFile) !== attributes) remove(this.#index);
    try {
      await this.#move(tree, kept);
    } catch {
      const repaired = await repair();
      await this.#move(repaired, kept).catch(() => {
        // The packages go too, so a side that already has them cannot carry on.
        for (const damaged of [this.root, this.#index]) remove(damaged);
        if (this.#wasReset) throw new SideFailure("its folder could not be reset", "", "Run the command again.");
        return this.#move(repaired, kept);
      });
    }
    writeFile(attributesFile, attributes);
    this.#wasReset = true;
  }

  async #move(tree: FileTree, kept: Kept): Promise<void> {
    if (!statOf(this.root)?.isDirectory()) remove(this.root);
    fs.mkdirSync(this.root, { recursive: true });
    remove(`${this.#index}.lock`);
    const id = await tree.id();
    const [folders] = await allFinished([
      this.store.git.fields(["ls-tree", "-r", "-d", "-z", "--name-only", id]),
      this.#git.text(["read-tree", "--reset", "-u", id]),
    ]);
    // `git clean` passes over a `.git` that a test made inside a tracked folder.
    for (const folder of ["", ...folders]) {
      const nested = path.join(this.root, folder, ".git");
      if (fs.existsSync(nested)) remove(nested);
    }
    if (kept === "everything") return;
    await this.#git.text([
      "clean",
      "-ffdxq",
      ...kept.map((folder) => `--exclude=/${folder.replace(/[\\*?[]/g, "\\$&")}/`),
    ]);
  }

  /** Lets configs and tests ask Git about the commit and its tags. */
  addRepository(commit: string | undefined, packedRefs: string): void {
    const gitFolder = path.join(this.root, ".git");
    this.store.layOutRepository(gitFolder, commit);
    writeFile(path.join(gitFolder, "packed-refs"), packedRefs);
    fs.copyFileSync(this.#index, path.join(gitFolder, "index"));
  }

  /** How the folder differs from the tree, installed packages aside. */
  async drift(): Promise<Drift> {
    if (!statOf(this.root)?.isDirectory()) return { modified: ["the project's folder"], added: [] };
    const entries = await this.#git.fields([
      "ls-files",
      "-z",
      "-t",
      "--modified",
      "--others",
      "--exclude=node_modules",
    ]);
    const tagged = (tag: string) => entries.filter((entry) => entry.startsWith(tag)).map((entry) => entry.slice(2));
    return { modified: tagged("C"), added: tagged("?") };
  }

  /** Accepts the present content of these tracked files, so that only later writes count as drift. */
  async accept(files: string[]): Promise<void> {
    if (files.length > 0)
      await this.#git.text(["update-index", "--remove", "-z", "--stdin"], { input: `${files.join("\0")}\0` });
  }
}
