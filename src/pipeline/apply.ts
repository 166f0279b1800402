import fs from "node:fs";
import path from "node:path";
import { changedFiles } from "../change/diff.ts";
import { ObjectStore } from "../change/object-store.ts";
import { openRepository, type Repository } from "../change/repository.ts";
import { pathsOf } from "../change/snapshot.ts";
import { captureWorkingTree } from "../change/uncommitted.ts";
import { ARTIFACTS } from "../evidence/artifacts.ts";
import type { StoredRun } from "../evidence/run.ts";
import { RunStore } from "../evidence/run-store.ts";
import { SummarySchema } from "../evidence/summary.ts";
import { latestOf } from "../generate/generated-test.ts";
import { generatedTestsOf, rejectionOf } from "../generate/stored-tests.ts";
import { stageFailed } from "../support/errors.ts";
import { firstLinkOn, PARTIAL_SUFFIX, readBytes, remove, statOf } from "../support/files.ts";
import { folderOf, foldersUpFrom } from "../support/paths.ts";
import { nameSome, shortId } from "../support/text.ts";
import { reasonToKeep } from "./keeping.ts";
import type { StoredRunOptions } from "./options.ts";
import { guarded } from "./session.ts";
import { changeOf, requireIntact } from "./stored-plan.ts";

export interface ApplyOptions extends StoredRunOptions {
  /** The id of a finding, whose test is applied in place of the change's own. */
  finding?: string | undefined;
}

export interface Applied {
  runId: string;
  /** From the repository's root. */
  path: string;
  /** False where the same file was there already. */
  written: boolean;
}

/** Writes one generated test into the checkout, unstaged. It never replaces a file. */
export const applyRun = (options: ApplyOptions = {}): Promise<Applied> =>
  guarded(options, async () => {
    const finding = options.finding?.toUpperCase() ?? null;
    const repository = await openRepository(options.repo);
    const runs = new RunStore(repository.root);
    const testIn = (run: StoredRun) => latestOf(generatedTestsOf(run), finding);
    const kind = finding ? `test for finding ${finding}` : "generated test";
    using run = runs.reopen(runs.choose(options.runId, (each) => testIn(each) !== undefined, kind));
    await requireIntact(run);
    const test = testIn(run);
    if (!test) {
      const flags = finding ? "--generate --execute --reproduce" : "--generate";
      throw stageFailed("NOTHING_TO_APPLY", `Run ${run.id} has no ${kind}.`, `Make one with: changeforge run ${flags}`);
    }
    const rejection = rejectionOf(run, test);
    if (rejection) throw rejection;
    await requireSameSource(run, repository);

    const written = writeNew(run, test.path, run.bytes(test.artifact));
    if (run.has(ARTIFACTS.summary))
      run.save({ keptFor: reasonToKeep(run.root, run.json(ARTIFACTS.summary, SummarySchema)) });
    return { runId: run.id, path: test.path, written };
  });

/** The checkout must hold the change that the test was written for. Other uncommitted work does not matter. */
async function requireSameSource(run: StoredRun, repository: Repository): Promise<void> {
  await using store = await ObjectStore.open(repository);
  const { headTree, resolved, files } = (await changeOf(run, store)).snapshot;
  const ours = new Set(generatedTestsOf(run).map((test) => test.path));
  const differing = pathsOf(await changedFiles(store, headTree, await captureWorkingTree(store))).filter(
    (file) => !ours.has(file),
  );
  // The work that was uncommitted may have been committed since.
  if (resolved.dirty && differing.length === 0) return;
  const moved = (problem: string, remedy: string) =>
    stageFailed(
      "SOURCE_CHANGED",
      `The test was written for other source: ${problem}.`,
      `${remedy}, or make a new run.`,
    );
  const head = (await repository.git.ask(["rev-parse", "--verify", "HEAD"])) ?? store.emptyTree;
  if (head !== resolved.headSha)
    throw moved(`HEAD is ${shortId(head)}, and was ${shortId(resolved.headSha)}`, `Check out ${resolved.headSha}`);
  const changed = new Set(pathsOf(files));
  const edited = differing.filter((file) => changed.has(file));
  if (edited.length > 0) throw moved(`${nameSome(edited)} changed after the run`, "Undo that");
}

function writeNew({ root, folder: runFolder }: StoredRun, file: string, content: Buffer): boolean {
  const target = path.join(root, file);
  const isFile = (folder: string) => statOf(path.join(root, folder))?.isDirectory() === false;
  const obstacle = firstLinkOn(root, file) ?? foldersUpFrom(folderOf(file)).find(isFile);
  if (!obstacle && readBytes(target)?.equals(content)) return false;
  if (obstacle || statOf(target)) {
    const message = `${obstacle ?? file} is in the way, and ChangeForge never replaces a file or writes through a link.`;
    throw stageFailed("FILE_IN_THE_WAY", message, "Move it elsewhere, and run the command again.");
  }
  fs.mkdirSync(path.dirname(target), { recursive: true });
  // A link appears whole or not at all, whenever we are killed, and it never replaces a file.
  const draft = path.join(runFolder, `applied${PARTIAL_SUFFIX}`);
  remove(draft);
  fs.writeFileSync(draft, content);
  try {
    fs.linkSync(draft, target);
  } catch {
    // Some file systems have no hard links.
    fs.writeFileSync(target, content, { flag: "wx" });
  } finally {
    remove(draft);
  }
  return true;
}
