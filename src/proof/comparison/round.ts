import type { SideName } from "../../checkout/workbench.ts";
import type { Narrowing, SuiteRunOptions } from "../../runners/suite.ts";
import { allFinished } from "../../support/collections.ts";
import type { Job } from "../jobs.ts";
import type { Bench, Sightings, Trees } from "./bench.ts";

export interface Comparison {
  bench: Bench;
  job: Job;
  trees: Trees;
  repeat: number;
  purpose?: string;
  only?: Narrowing | undefined;
  /**
   * - `in-turn`: head and then base, so that a failure is seen while the other side is idle.
   * - `head-first`: the same, but base runs only the files that fail on head.
   * - `together`: both at once, for tests that are expected to pass. Any failure is then run again in turn.
   */
  order: "in-turn" | "head-first" | "together";
}

export type Round = Record<SideName, Sightings>;

export const isIsolated = ({ bench }: Comparison) => bench.sides.workbench.executor.isolatesSides;
export const mayOverlap = (comparison: Comparison) =>
  isIsolated(comparison) || !(comparison.job.suite.takesTurns || comparison.job.sharedDatabase);

/** Both runners start at once. Head's tests begin when base is idle, and base's when head's runner has ended. */
export async function runStaggered({ bench, job, trees }: Comparison, options: SuiteRunOptions): Promise<Round> {
  let onBaseIdle = () => {};
  const baseIsIdle = new Promise<void>((resolve) => {
    onBaseIdle = resolve;
  });
  // Each side's limit includes its wait for the other.
  const timeoutMs = 2 * bench.sides.workbench.config.commandTimeoutMs;
  const onHead = bench.run(job, "head", trees.head, job.files, { ...options, hold: () => baseIsIdle, timeoutMs });
  const hold = () => {
    onBaseIdle();
    return Promise.allSettled([onHead]);
  };
  const onBase = bench.run(job, "base", trees.base, job.files, { ...options, hold, timeoutMs }).finally(onBaseIdle);
  const [head, base] = await allFinished([onHead, onBase]);
  return { head, base };
}

export async function runRound(
  { bench, job, trees }: Comparison,
  files: string[],
  options: SuiteRunOptions,
  together: boolean,
): Promise<Round> {
  const run = (side: SideName) => bench.run(job, side, trees[side], files, options);
  const [head, base] = together
    ? await allFinished([run("head"), run("base")])
    : [await run("head"), await run("base")];
  return { head, base };
}
