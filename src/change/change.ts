import path from "node:path";
import { once } from "../support/collections.ts";
import { cannotStart, usageError } from "../support/errors.ts";
import { isWithin, pathInside } from "../support/paths.ts";
import { nameSome } from "../support/text.ts";
import { changedFiles, editsToHead } from "./diff.ts";
import { SUBMODULE_MODE } from "./file-tree.ts";
import { changeTooLarge, MAX_OUTPUT_BYTES } from "./git.ts";
import type { ChangeInput } from "./input.ts";
import type { ObjectStore } from "./object-store.ts";
import { mainRemoteOf, type Repository } from "./repository.ts";
import { type Revisions, resolveRevisions } from "./revisions.ts";
import type { ChangedFile, Snapshot } from "./snapshot.ts";
import { captureWorkingTree } from "./uncommitted.ts";

const MAX_COMMITS_LISTED = 250;

/** A snapshot, with the means to read its two trees. Every stage after the capture reads only this. */
export class Change {
  /** Base is the one that is listed, because it is always committed, and so what is cached about it stays true. */
  readonly base = once(() => this.store.tree(this.snapshot.baseTree));
  readonly head = once(async () =>
    (await this.base()).edited(editsToHead(this.snapshot.files), this.snapshot.headTree),
  );

  constructor(
    readonly store: ObjectStore,
    readonly snapshot: Snapshot,
  ) {}
}

export async function captureChange(
  store: ObjectStore,
  input: ChangeInput,
  { allowEmpty = false, signal }: { allowEmpty?: boolean; signal?: AbortSignal } = {},
): Promise<Change> {
  return pinChange(store, input, await resolveRevisions(store.repository, input, signal), allowEmpty);
}

export async function pinChange(
  store: ObjectStore,
  input: ChangeInput,
  revisions: Revisions,
  allowEmpty = false,
): Promise<Change> {
  const { pullRequest } = revisions;
  const [baseSha, headSha] = [revisions.base ?? store.emptyTree, revisions.head ?? store.emptyTree];
  const [baseTree, committedTree, commits] = await Promise.all([
    treeOf(store, baseSha),
    treeOf(store, headSha),
    revisions.head && baseSha !== headSha ? commitsBetween(store, revisions.base, headSha) : [],
  ]);
  const chosen = input.kind === "file" ? repositoryPathOf(store.repository, input.value ?? "") : "";
  const isChosen = (file: string) => isWithin(chosen, file);
  let headTree = revisions.includesUncommitted ? await captureWorkingTree(store, isChosen) : committedTree;
  if (input.kind === "file") {
    const files = (await changedFiles(store, baseTree, headTree)).filter((file) => isChosen(file.path));
    headTree = await store.editTree(baseTree, editsToHead(files));
  }
  if (baseTree === headTree && !allowEmpty) throw emptyChange(revisions.description);
  return new Change(store, {
    input,
    description: revisions.description,
    resolved: { baseSha, headSha, dirty: headTree !== committedTree },
    baseTree,
    headTree,
    ...(pullRequest && { pullRequest: { url: pullRequest.url, isFromFork: pullRequest.isFromFork } }),
    files: await filesBetween(store, baseTree, headTree),
    commits,
  });
}

export function emptyChange(description: string) {
  const hint = "Choose a change with --commit, --range or --working-tree. The last commit is --commit HEAD.";
  return cannotStart("GIT_EMPTY_CHANGE", `Nothing differs in ${description}.`, hint);
}

/** Where a path given on the command line lies in the repository. */
export function repositoryPathOf({ root, cwd }: Repository, given: string): string {
  const inside = pathInside(root, path.resolve(cwd, given));
  if (inside === undefined) throw usageError(`${given} is outside the repository.`, `Give a path below ${root}.`);
  return inside;
}

async function treeOf(store: ObjectStore, commit: string): Promise<string> {
  return (await store.read(commit))?.toString("latin1").match(/^tree (\w+)/)?.[1] ?? store.emptyTree;
}

async function commitsBetween({ git }: ObjectStore, base: string | undefined, head: string) {
  const range = base ? [head, `^${base}`] : [head];
  const records = await git.fields([
    "log",
    "-z",
    "--format=%H %B",
    `--max-count=${MAX_COMMITS_LISTED}`,
    ...range,
    "--",
  ]);
  return records.map((record) => ({ sha: record.slice(0, head.length), message: record.slice(head.length).trim() }));
}

async function filesBetween(store: ObjectStore, baseTree: string, headTree: string): Promise<ChangedFile[]> {
  const files = await changedFiles(store, baseTree, headTree).catch(async (error) => {
    if (!/unable to read tree|bad object/.test(error.message)) throw error;
    throw await incompleteClone(store, "the change's folders", [baseTree, headTree]);
  });
  const versions = files.flatMap(({ base, head }) => [base, head]).filter((version) => version !== null);
  const { missing, bytes } = await store.weigh(
    versions.filter(({ mode }) => mode !== SUBMODULE_MODE).map(({ id }) => id),
  );
  if (bytes > MAX_OUTPUT_BYTES) throw changeTooLarge();
  if (missing.size > 0) {
    const names = nameSome(versions.filter(({ id }) => missing.has(id)).map((version) => version.path));
    throw await incompleteClone(store, names, [...missing]);
  }
  const mayHaveRenames = files.some(({ base }) => !base) && files.some(({ head }) => !head);
  return mayHaveRenames ? changedFiles(store, baseTree, headTree, "-M") : files;
}

async function incompleteClone({ repository }: ObjectStore, what: string, ids: string[]) {
  const remote = await mainRemoteOf(repository);
  const fetch = ids.length > 20 ? `--refetch --no-filter ${remote}` : `--no-filter ${remote} ${ids.join(" ")}`;
  return cannotStart("GIT_HISTORY_SHALLOW", `This partial clone lacks ${what}.`, `Run: git fetch ${fetch}`);
}
