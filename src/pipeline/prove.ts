import { repositoryPathOf } from "../change/change.ts";
import type { ChangeOptions } from "../change/input.ts";
import { Sides } from "../checkout/sides.ts";
import { Repeat } from "../config/schema.ts";
import type { Summary } from "../evidence/summary.ts";
import { parseShard, type Shard } from "../proof/shard.ts";
import { SourceTree } from "../source/source-tree.ts";
import { usageError } from "../support/errors.ts";
import { checkExecutionOptions, checked, type ExecutionOptions, type RepoOptions } from "./options.ts";
import type { Plan } from "./plan.ts";
import { beginRun } from "./recording.ts";
import { type Session, withChange } from "./session.ts";
import { runStages } from "./stages.ts";
import { openWorkbench } from "./workbench.ts";

export interface ProveOptions extends RepoOptions, ChangeOptions, ExecutionOptions {
  /** Test files that replace the selection. */
  test?: string | string[] | undefined;
  repeat?: number | undefined;
  /** False skips the untouched tests that import the changed code. */
  related?: boolean | undefined;
  /** The same as `related: false`. */
  noRelated?: boolean | undefined;
  hunks?: boolean | undefined;
  /** "I/N" runs the I-th of N parts of the test files. `mergeShards` joins them. */
  shard?: string | undefined;
}

/** Runs a change's own tests on base and head. Failed tests resolve with `status: "failed"`. */
export async function proveChange(options: ProveOptions = {}): Promise<Summary> {
  checkExecutionOptions(options);
  const repeat = checked("repeat", Repeat, options.repeat);
  const shard = shardOf(options);
  return withChange(options, async (captured) => {
    const config = { ...captured.config, setupCommand: options.setupCommand ?? captured.config.setupCommand };
    const session = { ...captured, config };
    const plan: Plan = {
      proof: {
        tests: await chosenTests(session, [options.test ?? []].flat()),
        repeat: repeat ?? config.proof.repeat,
        related: !options.noRelated && (options.related ?? config.proof.related),
        hunks: options.hunks ?? false,
        shard,
      },
    };
    await using workbench = await openWorkbench(session, options);
    // Opened first, so that their packages are checked while all else gets ready.
    await using sides = new Sides(workbench);
    // The selection starts with these, and sees any error.
    void Promise.allSettled([session.change.head().then(SourceTree.of), session.change.base().then(SourceTree.of)]);
    using run = await beginRun(session, "prove", plan);
    return await runStages({ session, run, plan, workbench, sides, options });
  });
}

function shardOf({ shard, hunks, failOnPartial }: ProveOptions): Shard | null {
  if (shard === undefined) return null;
  if (hunks) throw usageError("--hunks needs every test, so it cannot be sharded.", "Run it without --shard.");
  if (failOnPartial) throw usageError("One shard is always partial.", "Give --fail-on-partial to `changeforge merge`.");
  return parseShard(shard);
}

/** Each path may start at the working folder or at the repository's root. */
async function chosenTests({ change }: Session, given: string[]): Promise<string[] | null> {
  if (given.length === 0) return null;
  const head = await change.head();
  const files = given.map((file) => {
    const found = [repositoryPathOf(change.store.repository, file), file].find((candidate) => head.has(candidate));
    if (!found)
      throw usageError(`--test ${file} is not a file on head.`, "Name a test file that the chosen change can see.");
    return found;
  });
  return [...new Set(files)];
}
