import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { temporaryFolder } from "../support/cache.ts";
import { remember, unique } from "../support/collections.ts";
import { readBytes, writeFile } from "../support/files.ts";
import { withSlashes } from "../support/paths.ts";
import { BlobReader } from "./blob-reader.ts";
import type { FileTree, TreeEdits } from "./file-tree.ts";
import { Git } from "./git.ts";
import { listTree } from "./listing-cache.ts";
import type { Repository } from "./repository.ts";

/**
 * A private Git repository that borrows the user's objects and none of their settings.
 * New objects go here, so the user's repository is never written to.
 */
export class ObjectStore implements AsyncDisposable {
  readonly git: Git;
  readonly folder: string;
  readonly emptyTree: string;
  readonly #lenders: string[];
  readonly #trees = new Map<string, Promise<FileTree>>();
  #reader: BlobReader | undefined;
  #isClosed = false;

  static async open(repository: Repository): Promise<ObjectStore> {
    return new ObjectStore(repository, await temporaryFolder());
  }

  private constructor(
    readonly repository: Repository,
    private readonly temporary: { folder: string } & Disposable,
  ) {
    this.folder = temporary.folder;
    this.emptyTree = createHash(repository.objectFormat).update("tree 0\0").digest("hex");
    this.#lenders = [path.join(repository.commonFolder, "objects")];
    this.layOutRepository(this.folder);
    const none = path.join(this.folder, "none");
    const noSettings = {
      GIT_CONFIG_GLOBAL: none,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_CONFIG_PARAMETERS: "",
      GIT_CONFIG_COUNT: "0",
    };
    const settings = [
      `core.attributesFile=${none}`,
      `core.excludesFile=${none}`,
      "core.compression=1",
      "core.fsync=none",
      "fastimport.unpackLimit=0",
    ];
    this.git = new Git(this.folder, { ...noSettings, GIT_ATTR_NOSYSTEM: "1", GIT_DIR: this.folder }, settings);
  }

  /** Writes the smallest `.git` folder that can read this store's objects. */
  layOutRepository(gitFolder: string, head = "ref: refs/heads/main"): void {
    const { objectFormat, commonFolder } = this.repository;
    const format =
      objectFormat === "sha1" ? "" : `repositoryformatversion = 1\n[extensions]\nobjectformat = ${objectFormat}\n`;
    const windows = process.platform === "win32" ? "filemode = false\nsymlinks = false\nlongpaths = true\n" : "";
    // The user's objects are named too, so that a side which is kept outlives this store.
    const lenders = [...(gitFolder === this.folder ? [] : [path.join(this.folder, "objects")]), ...this.#lenders];
    writeFile(path.join(gitFolder, "HEAD"), `${head}\n`);
    // `git init` finds these out too. Without them, Git takes a tracked file in another spelling for a stray one.
    const letterCase = fs.existsSync(path.join(gitFolder, "hEaD")) ? "ignorecase = true\n" : "";
    const accents = process.platform === "darwin" ? "precomposeunicode = true\n" : "";
    writeFile(path.join(gitFolder, "config"), `[core]\n${windows}${letterCase}${accents}${format}`);
    writeFile(
      path.join(gitFolder, "objects/info/alternates"),
      lenders.map((folder) => `${withSlashes(folder)}\n`).join(""),
    );
    fs.mkdirSync(path.join(gitFolder, "refs"), { recursive: true });
    const shallow = readBytes(path.join(commonFolder, "shallow"));
    if (shallow) writeFile(path.join(gitFolder, "shallow"), shallow);
  }

  /** Makes another object folder readable, such as a submodule's. */
  async borrow(objectFolder: string): Promise<void> {
    if (this.#lenders.includes(objectFolder)) return;
    this.#lenders.push(objectFolder);
    this.layOutRepository(this.folder);
    await this.#closeReader();
  }

  read(id: string): Promise<Buffer | undefined> {
    if (this.#isClosed) return Promise.reject(new Error("The object store is closed."));
    this.#reader ??= new BlobReader(this.git);
    return this.#reader.read(id);
  }

  write(content: string | Uint8Array): Promise<string> {
    return this.git.text(["hash-object", "-w", "--no-filters", "--stdin"], { input: content });
  }

  /** Which of these objects the repository lacks, and the space that the others take as Git stores them. */
  async weigh(ids: string[]): Promise<{ missing: Set<string>; bytes: number }> {
    const input = unique(ids)
      .map((id) => `${id}\n`)
      .join("");
    const answer = await this.git.text(["cat-file", "--batch-check=%(objectsize:disk)", "--buffer"], { input });
    const bytes = [...(answer.match(/^\d+$/gm) ?? [])].reduce((sum, size) => sum + Number(size), 0);
    return { missing: new Set(answer.match(/^\w+(?= missing$)/gm)), bytes };
  }

  tree(id: string): Promise<FileTree> {
    return remember(this.#trees, id, () => listTree(this, id));
  }

  /** The id of the tree that these edits make of another. `fast-import` reads only the folders that they touch. */
  async editTree(treeId: string, edits: TreeEdits): Promise<string> {
    if (edits.size === 0) return treeId;
    const quote = (file: string) => `"${file.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
    const script = [
      "commit refs/heads/edited\ncommitter <> 0 +0000\ndata 0",
      ...(treeId === this.emptyTree ? [] : [`M 040000 ${treeId} ""`]),
      // Deletions come first, since a file may give way to a folder of its name.
      ...[...edits].flatMap(([file, entry]) => (entry ? [] : `D ${quote(file)}`)),
      ...[...edits].flatMap(([file, entry]) => (entry ? `M ${entry.mode} ${entry.id} ${quote(file)}` : [])),
      'ls ""\n\nreset refs/heads/edited\n',
    ];
    const answer = await this.git.text(["fast-import", "--quiet"], { input: script.join("\n") });
    return answer.match(/ tree (\w+)/)?.[1] ?? this.emptyTree;
  }

  async #closeReader(): Promise<void> {
    const reader = this.#reader;
    this.#reader = undefined;
    await reader?.[Symbol.asyncDispose]();
  }

  async [Symbol.asyncDispose]() {
    this.#isClosed = true;
    await this.#closeReader();
    this.temporary[Symbol.dispose]();
  }
}
