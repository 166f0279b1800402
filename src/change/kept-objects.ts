import fs from "node:fs";
import path from "node:path";
import { temporaryFolder } from "../support/cache.ts";
import { groupBy, unique } from "../support/collections.ts";
import { cannotStart, messageOf } from "../support/errors.ts";
import { writeFile } from "../support/files.ts";
import { folderOf, joinPath } from "../support/paths.ts";
import { Change } from "./change.ts";
import { changedFiles } from "./diff.ts";
import { SUBMODULE_MODE } from "./file-tree.ts";
import type { ObjectStore } from "./object-store.ts";
import type { Snapshot } from "./snapshot.ts";

/** A Git pack of both commits, both versions of each changed file, and the folders between them. */
export async function packChange({ store, snapshot }: Change): Promise<Buffer> {
  const { baseTree, headTree, resolved } = snapshot;
  const versions = (await changedFiles(store, baseTree, headTree, "-t")).flatMap(({ base, head }) => [base, head]);
  const ids = versions.flatMap((version) => (version && version.mode !== SUBMODULE_MODE ? [version.id] : []));
  const wanted = unique([resolved.baseSha, resolved.headSha, baseTree, headTree, ...ids]);
  const input = wanted.filter((id) => id !== store.emptyTree).map((id) => `${id}\n`);
  return store.git.bytes(["pack-objects", "--stdout", "--quiet", "--window=0"], { input: input.join("") });
}

/** Brings back a stored change. The files that it did not touch must still be in the user's repository. */
export async function restoreChange(store: ObjectStore, snapshot: Snapshot, pack: Buffer): Promise<Change> {
  await store.git.bytes(["index-pack", "--stdin"], { input: pack });
  // A cached listing would outlive the folders that it names.
  await store.git.bytes(["ls-tree", "-r", "-d", snapshot.baseTree]).catch(() => {
    const { baseSha } = snapshot.resolved;
    throw cannotStart(
      "GIT_REF_INVALID",
      `The base, ${baseSha}, is no longer in this repository.`,
      `Run: git fetch origin ${baseSha}`,
    );
  });
  return new Change(store, snapshot);
}

/**
 * Follows the hashes from each commit id to each changed file, with no help from the user's repository.
 * Returns what does not hold. isomorphic-git cannot read SHA-256 packs, which rest on their digest alone.
 */
export async function verifyKeptObjects(snapshot: Snapshot, pack: Buffer): Promise<string[]> {
  if (snapshot.headTree.length !== 40) return [];
  const { indexPack, readCommit, readTree } = await import("isomorphic-git");
  using temporary = await temporaryFolder();
  const shared = { fs, gitdir: temporary.folder, cache: {} };
  const filepath = "objects/pack/kept.pack";
  const problems: string[] = [];
  try {
    writeFile(path.join(temporary.folder, filepath), pack);
    const kept = new Set((await indexPack({ ...shared, dir: temporary.folder, filepath })).oids);
    for (const end of ["base", "head"] as const) {
      const [sha, tree] = [snapshot.resolved[`${end}Sha`], snapshot[`${end}Tree`]];
      const isCommitted = sha !== tree && !(end === "head" && snapshot.resolved.dirty);
      if (isCommitted && (await readCommit({ ...shared, oid: sha })).commit.tree !== tree) {
        problems.push(`Commit ${sha} does not hold the recorded ${end} tree.`);
      }
      const versions = snapshot.files.flatMap(({ [end]: version }) =>
        version && version.mode !== SUBMODULE_MODE ? version : [],
      );
      for (const [folder, files] of groupBy(versions, (version) => folderOf(version.path))) {
        const entries = (await readTree({ ...shared, oid: tree, filepath: folder })).tree;
        const ids = new Map(entries.map((entry) => [joinPath(folder, entry.path), entry.oid]));
        const forged = files.filter((version) => ids.get(version.path) !== version.id || !kept.has(version.id));
        problems.push(...forged.map((version) => `${version.path} on ${end} is not the recorded file.`));
      }
    }
  } catch (error) {
    problems.push(`The kept Git objects cannot be read: ${messageOf(error)}`);
  }
  return problems;
}
