import path from "node:path";
import type { FileTree } from "../change/file-tree.ts";
import { SourceTree } from "../source/source-tree.ts";
import { trimCache } from "../support/cache.ts";
import { allFinished, once, unique } from "../support/collections.ts";
import { sha256 } from "../support/digest.ts";
import { firstLinkOn, remove, writeFile } from "../support/files.ts";
import { aboutEach, caveat, type Limitation } from "../support/limitation.ts";
import { buildOnce } from "./build-cache.ts";
import { readCopiedFiles } from "./copied-files.ts";
import { fillTree, withoutMissingBlobs } from "./full-tree.ts";
import { anyPackagesIn, foldersFilledBy, needsOf, type PackageNeeds, providePackages } from "./packages/provide.ts";
import { Side } from "./side.ts";
import { SideFailure } from "./side-failure.ts";
import { SideFiles } from "./side-files.ts";
import { claimSlot } from "./slot.ts";
import { runStep, type Step } from "./steps.ts";
import type { SideName, Workbench } from "./workbench.ts";

/** A guess at a checked-out file's size, for the cache's limit. Measuring would cost as much as the checkout. */
const BYTES_PER_FILE = 16_384;

const LEAST_TRIM_MS = 30;

/** The sides of one run, outside the user's checkout, with their packages. */
export class Sides implements AsyncDisposable {
  /** Tracked files that tools rewrote. */
  readonly regenerated = new Set<string>();
  readonly copiedFiles;
  /** Each side is of its own revision at first, and nothing is checked out yet. */
  readonly both: Promise<Record<SideName, Side>>;
  readonly #slot;
  /** What there is to close, also where one side failed to open. */
  readonly #open: Side[] = [];
  readonly #unfilled = new Set<string>();
  readonly #limitations: Limitation[];
  readonly #needs: PackageNeeds[] = [];
  /** By the folder of each install that was tried: why it failed, if it did. */
  readonly #installs = new Map<string, SideFailure | undefined>();
  #isCheckedOut = false;

  constructor(readonly workbench: Workbench) {
    const { copied, limitations } = readCopiedFiles(workbench.change.store.repository.root, workbench.config.copyFiles);
    this.copiedFiles = copied;
    this.#limitations = limitations;
    this.#slot = claimSlot(workbench);
    this.both = this.#openBoth();
    // A failure is for whoever needs the sides to report.
    this.both.catch(() => {});
  }

  get limitations(): Limitation[] {
    return [
      ...this.#limitations,
      ...aboutEach(this.#unfilled, (names) =>
        caveat("missing-content", `This clone lacks the content of ${names}, so both sides went without.`),
      ),
      ...aboutEach(this.regenerated, (names) => caveat("regenerated-files", `Tools rewrote ${names} in the sides.`)),
    ];
  }

  async #openBoth(): Promise<Record<SideName, Side>> {
    const { change, executor } = this.workbench;
    const openOne = async (name: SideName) => {
      const files = new SideFiles(path.join(this.#slot.entry.folder, name), change.store);
      const [tree, sandbox] = await allFinished([change[name](), executor.open(files)]);
      const side = new Side(name, tree, files, sandbox, this.workbench);
      this.#open.push(side);
      return side;
    };
    return { head: await openOne("head"), base: await openOne("base") };
  }

  /**
   * Installs the packages of the projects in these folders, and checks out every side.
   * Returns false, having done nothing, where all of that is done already.
   */
  async install(projectFolders: string[]): Promise<boolean> {
    const { activity, config, executor, installDeps, change } = this.workbench;
    const [onHead, onBase] = await Promise.all([change.head().then(SourceTree.of), change.base().then(SourceTree.of)]);
    const roots = unique(
      projectFolders.flatMap((folder) => onHead.packages.at(folder) ?? []).map((item) => onHead.packages.rootOf(item)),
    );
    const failure = roots.map(({ folder }) => this.#installs.get(folder)).find(Boolean);
    if (failure) throw failure;
    const newRoots = roots.filter(({ folder }) => !this.#installs.has(folder));
    const found = await Promise.all(newRoots.map((root) => needsOf(root, onHead, onBase)));
    const added = found.filter(anyPackagesIn);
    if (this.#isCheckedOut && added.length === 0) return false;
    this.#needs.push(...added);
    await this.both;
    const checkOutAll = () => allFinished(this.#open.map((side) => this.checkOut(side, side.tree)));
    await checkOutAll();
    this.#isCheckedOut = true;

    let hasInstalled = false;
    const onInstall = () => {
      hasInstalled = true;
    };
    const options = { fresh: installDeps, timeoutMs: config.commandTimeoutMs, signal: activity.signal, onInstall };
    for (const needs of added) {
      try {
        const provide = async () => providePackages(executor, needs, await this.both, options);
        this.#limitations.push(
          ...(await activity.step("packages", "both", `preparing packages (${needs.head.manager.program})`, provide)),
        );
        this.#installs.set(needs.head.root.folder, undefined);
      } catch (error) {
        if (error instanceof SideFailure) this.#installs.set(needs.head.root.folder, error);
        throw error;
      }
    }
    // An install leaves lockfiles and edited manifests behind.
    if (hasInstalled) await checkOutAll();
    return true;
  }

  readonly #tags = once(async () => {
    const format = "--format=%(objectname) %(refname)";
    const tags = await this.workbench.change.store.repository.git.ask(["for-each-ref", format, "refs/tags"]);
    return tags ? `${tags}\n` : "";
  });

  /** Makes a side a new checkout of `tree`. Only its packages stay, and with `keepsOutput` whatever is untracked. */
  checkOut(side: Side, tree: FileTree, { keepsOutput = false } = {}): Promise<void> {
    const { activity, change } = this.workbench;
    return activity.step("checkout", side.name, "checking out", async () => {
      const kept = keepsOutput ? "everything" : this.#needs.flatMap(foldersFilledBy);
      const tags = this.#tags();
      const filled = await fillTree(tree);
      await side.files.reset(filled.tree, kept, async () => {
        const present = await withoutMissingBlobs(filled.tree);
        filled.unfilled.push(...present.unfilled);
        return present.tree;
      });
      for (const file of filled.unfilled) this.#unfilled.add(file);
      side.tree = tree;
      side.supplies = [
        this.#needs.map(({ head, base }) => [head.key, base?.key]),
        this.copiedFiles.map(({ file, content }) => [file, sha256(content)]),
      ];
      const commit = change.snapshot.resolved[`${side.name}Sha`];
      side.files.addRepository(commit === change.store.emptyTree ? undefined : commit, await tags);
      for (const { file, content, mode } of this.copiedFiles) {
        if (tree.has(file) || firstLinkOn(side.files.root, file)) continue;
        remove(path.join(side.files.root, file));
        writeFile(path.join(side.files.root, file), content, mode);
      }
    });
  }

  /** Runs a step after the `earlier` ones. What it writes to tracked files is accepted. */
  async runStep(side: Side, step: Step, earlier: Step[]): Promise<void> {
    const inputs = [[...earlier, step], this.workbench.change.snapshot.resolved[`${side.name}Sha`]];
    const run = () => runStep(side, step);
    try {
      await ([...earlier, step].every(({ kind }) => kind === "build") ? buildOnce(side, inputs, run) : run());
    } finally {
      const { modified } = await side.files.drift();
      await side.files.accept(modified);
      for (const file of modified) this.regenerated.add(file);
    }
  }

  /** A side outlives the run, and what may hold secrets should not. */
  #leave({ files, name }: Side): void {
    if (this.workbench.keepSandbox) {
      this.workbench.activity.note(`Kept ${name} in ${files.root}`);
      return;
    }
    remove(files.scratch);
    for (const { file } of this.copiedFiles) if (!firstLinkOn(files.root, file)) remove(path.join(files.root, file));
  }

  async [Symbol.asyncDispose]() {
    const { entry, lock } = this.#slot;
    try {
      await Promise.allSettled([this.both]);
      const bytes = this.#open.reduce(
        (sum, { tree, sandbox }) => sum + tree.listing.roughCount * BYTES_PER_FILE + sandbox.packageBytes,
        0,
      );
      await allFinished(this.#open.map(({ sandbox }) => sandbox[Symbol.asyncDispose]()));
      for (const side of this.#open) this.#leave(side);
      entry.complete(bytes);
      const { activity } = this.workbench;
      // A run may spend as long on making room as it spent on taking it up.
      const budgetMs = LEAST_TRIM_MS + (activity.timings().packagesMs ?? 0);
      if (!activity.signal.aborted) await activity.time("cache", async () => trimCache({ budgetMs }));
    } finally {
      lock[Symbol.dispose]();
    }
  }
}
