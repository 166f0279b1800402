import { randomBytes } from "node:crypto";
import path from "node:path";
import { STATE_FOLDER } from "../config/load.ts";
import { cannotStart } from "../support/errors.ts";
import { listFolder, readText, statOf, writeFile } from "../support/files.ts";
import { isLocked, tryLock } from "../support/lock.ts";
import { VERSION } from "../support/version.ts";
import {
  type Damage,
  damagedEvidence,
  isDamaged,
  MANIFEST_FILE,
  type Manifest,
  parseManifest,
  RUN_ID,
} from "./manifest.ts";
import { OpenRun, StoredRun } from "./run.ts";

const LOCK_FOLDER = "lock";

export const runBusy = (id: string) =>
  cannotStart("RUN_BUSY", `Run ${id} is in use by another process.`, "Wait for that one to end.");

/** Ids sort by time. */
function newRunId(now: Date): string {
  const digits = now.toISOString().replace(/\D/g, "");
  return `${digits.slice(0, 8)}-${digits.slice(8, 14)}-${digits.slice(14)}${randomBytes(2).toString("hex")}`;
}

/** The runs kept in one checkout. */
export class RunStore {
  readonly folder: string;

  constructor(readonly root: string) {
    this.folder = path.join(root, STATE_FOLDER, "runs");
  }

  /** Newest first. */
  ids(): string[] {
    return this.#folderNames().filter((id) => this.#hasBegun(id));
  }

  /** The folders of runs that were killed before they had written anything. */
  stillborn(): string[] {
    return this.#folderNames().filter((id) => !this.#hasBegun(id));
  }

  #hasBegun(id: string): boolean {
    return [MANIFEST_FILE, "artifacts"].some((name) => statOf(path.join(this.folderOf(id), name)));
  }

  #folderNames(): string[] {
    const folders = listFolder(this.folder).filter((entry) => entry.isDirectory() && RUN_ID.test(entry.name));
    return folders
      .map(({ name }) => name)
      .sort()
      .reverse();
  }

  folderOf(id: string): string {
    return path.join(this.folder, id);
  }

  read(id: string): StoredRun | Damage {
    const manifest = parseManifest(readText(path.join(this.folderOf(id), MANIFEST_FILE)), id);
    return isDamaged(manifest) ? manifest : new StoredRun(this.root, this.folderOf(id), manifest);
  }

  require(id: string): StoredRun {
    const run = this.read(id);
    if (run instanceof StoredRun) return run;
    throw damagedEvidence(id, run.damage);
  }

  /** The id that `--run` names, or else that of the newest run which `suits`. A damaged run is never passed over. */
  choose(wanted: string | undefined, suits = (_run: StoredRun) => true, kind = "run"): string {
    const id = this.#folderNames().find((candidate) => {
      if (wanted !== undefined) return candidate === wanted && this.#hasBegun(candidate);
      if (!this.#hasBegun(candidate)) return false;
      const run = this.read(candidate);
      return run instanceof StoredRun ? suits(run) : !this.isInUse(candidate);
    });
    if (id) return id;
    const message = wanted === undefined ? `This checkout has no stored ${kind}.` : `There is no run "${wanted}".`;
    throw cannotStart("RUN_NOT_FOUND", message, "`changeforge runs` lists the stored runs.");
  }

  isInUse(id: string): boolean {
    return isLocked(path.join(this.folderOf(id), LOCK_FOLDER));
  }

  tryLock(id: string): Disposable | undefined {
    return tryLock(path.join(this.folderOf(id), LOCK_FOLDER));
  }

  /** Takes a run's lock, to add to it. */
  reopen(id: string): OpenRun {
    const lock = this.#requireLock(id);
    try {
      return new OpenRun(this.require(id), lock);
    } catch (error) {
      lock[Symbol.dispose]();
      throw error;
    }
  }

  create(fields: Pick<Manifest, "command" | "change" | "docsDir">): OpenRun {
    const ignoreFile = path.join(this.folder, ".gitignore");
    if (!statOf(ignoreFile)?.size) writeFile(ignoreFile, "*\n");
    const now = new Date();
    const runId = newRunId(now);
    const manifest: Manifest = {
      schemaVersion: 1,
      runId,
      ...fields,
      state: "active",
      toolVersion: VERSION,
      startedAt: now.toISOString(),
      status: null,
      keptFor: null,
      artifacts: {},
      published: [],
    };
    const run = new OpenRun(new StoredRun(this.root, this.folderOf(runId), manifest), this.#requireLock(runId));
    run.save();
    return run;
  }

  #requireLock(id: string): Disposable {
    const lock = this.tryLock(id);
    if (!lock) throw runBusy(id);
    return lock;
  }
}
