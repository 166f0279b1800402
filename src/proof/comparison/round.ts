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

/** How the two sides of a round share the machine. */
export interface Pace {
  overlaps: boolean;
  /** The side that goes first. Where sides overlap, it gets a head start, and by default neither does. */
  leader?: SideName | undefined;
}

type Run = (hold?: SuiteRunOptions["hold"]) => Promise<Sightings>;

export const isIsolated = ({ bench }: Comparison) => bench.sides.workbench.executor.isolatesSides;
export const mayOverlap = (comparison: Comparison) =>
  isIsolated(comparison) || !(comparison.job.suite.takesTurns || comparison.job.sharedDatabase);
export const mayHold = (comparison: Comparison) =>
  comparison.job.suite.canHold === true && !comparison.job.sharedDatabase && !isIsolated(comparison);

/** Starts a run. `ready` resolves when its tests could begin, or it has ended. They begin once `turn` has settled. */
function startHeld(run: Run, turn?: () => Promise<unknown>) {
  let onReady = () => {};
  const ready = new Promise<void>((resolve) => {
    onReady = resolve;
  });
  const hold = () => {
    onReady();
    return Promise.allSettled([turn?.()]);
  };
  return { ready, done: run(hold).finally(onReady) };
}

/** Both runners start at once. The first's tests begin when the second is idle, and the second's when the first has ended. */
function staggered(first: Run, second: Run) {
  const ofFirst = first(() => ready);
  const { ready, done } = startHeld(second, () => ofFirst);
  return allFinished([ofFirst, done]);
}

function withHeadStart(first: Run, second: Run) {
  const { ready, done } = startHeld(first);
  return allFinished([done, ready.then(() => second())]);
}

async function runBoth(first: Run, second: Run, { overlaps, leader }: Pace, canHold: boolean) {
  if (!overlaps) return canHold ? staggered(first, second) : ([await first(), await second()] as const);
  return canHold && leader ? withHeadStart(first, second) : allFinished([first(), second()]);
}

export async function runRound(
  comparison: Comparison,
  files: string[],
  options: SuiteRunOptions,
  pace: Pace,
): Promise<Round> {
  const { bench, job, trees } = comparison;
  const on = (side: SideName): Run => {
    return (hold) => bench.run(job, side, trees[side], files, { ...options, hold });
  };
  if (pace.leader === "base") {
    const [base, head] = await runBoth(on("base"), on("head"), pace, mayHold(comparison));
    return { head, base };
  }
  const [head, base] = await runBoth(on("head"), on("base"), pace, mayHold(comparison));
  return { head, base };
}
