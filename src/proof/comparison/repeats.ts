import type { SideName } from "../../checkout/workbench.ts";
import type { SuiteRunOptions } from "../../runners/suite.ts";
import { groupBy, unique } from "../../support/collections.ts";
import type { Job } from "../jobs.ts";
import type { Pair } from "./pairs.ts";
import { type Comparison, isIsolated, mayHold, mayOverlap, type Pace, type Round, runRound } from "./round.ts";
import { isBad, isSame, type Sighting, sightingOf } from "./sightings.ts";

const SIDES = ["head", "base"] as const;
const CLASH = /EADDRINUSE|EEXIST|EBUSY|SQLITE_BUSY|is locked|deadlock|already (in use|exists|running)/i;

/** A hang, a crash on base or a side that cannot be made ready is never proof, so it is not worth repeating. */
export function differs({ base, head }: Pair): boolean {
  const isSettled = ({ outcome, problem }: Sighting) =>
    outcome === "timed-out" || problem === "side" || problem === "tampering";
  return (
    (base.outcome === "passed" && isBad(head) && !isSettled(head)) ||
    (head.outcome === "passed" && isBad(base) && !isSettled(base) && base.problem !== "crash")
  );
}

/** Runs just these tests where the suite can, and else their files. */
function rerun(comparison: Comparison, pairs: Pair[], options: SuiteRunOptions, pace: Pace): Promise<Round> {
  const byFile = groupBy(pairs, ({ file }) => file);
  const only = new Map<string, number[]>();
  for (const [file, tests] of byFile) {
    const lines = tests.flatMap(({ head, base }) => (head.result ?? base.result)?.line ?? []);
    if (comparison.job.suite.canNarrow?.(file) && lines.length === tests.length) only.set(file, unique(lines));
  }
  return runRound(comparison, [...byFile.keys()], { ...options, only }, pace);
}

function seenIn(round: Round, side: SideName, { file, identity }: Pair): Sighting {
  const sighting = round[side].get(file);
  return sighting ? sightingOf(sighting, identity) : { outcome: "not-run" };
}

export async function seeAgainInTurn(comparison: Comparison, pairs: Pair[]): Promise<void> {
  const round = await rerun(comparison, pairs, { purpose: "again, in turn" }, { overlaps: false });
  for (const pair of pairs) for (const side of SIDES) pair[side] = seenIn(round, side, pair);
}

/** The runs that bring a test to `repeat`. A fresh server is good for only one. */
function repeatsAfterFirst(repeat: number, { isFresh }: SuiteRunOptions, { suite }: Job): SuiteRunOptions[] {
  if (repeat > 2 && suite.repeatsInOneRun && !isFresh)
    return [{ times: repeat - 1, purpose: `${repeat - 1} more times` }];
  return Array.from({ length: repeat - 1 }, (_, at) => ({ purpose: `run ${at + 2} of ${repeat}` }));
}

/**
 * Repeats run side by side, since each failure has been seen with the other side idle. A test that then changes its
 * outcome is flaky, unless the other side or a used server explains it. Such a test is repeated in turn, from the start.
 */
export async function repeatDifferences(comparison: Comparison, pairs: Pair[]): Promise<void> {
  const { job, repeat } = comparison;
  const together = mayOverlap(comparison);
  const repeatOnce = async (tests: Pair[], options: SuiteRunOptions, pace: Pace) => {
    const rounds: Round[] = [];
    for (const run of tests.length > 0 ? repeatsAfterFirst(repeat, options, job) : [])
      rounds.push(await rerun(comparison, tests, { ...options, ...run, isQuiet: true }, pace));
    return (pair: Pair, side: SideName) =>
      rounds.map((round) => seenIn(round, side, pair)).filter((seen) => !isSame(seen, pair[side]));
  };

  // In a browser, a failure is mostly a wait, which head's start can fill. With a fixed port, base's server is still up.
  const leader = mayHold(comparison) && pairs.some(({ base }) => isBad(base)) ? "base" : undefined;
  const deviationsOf = await repeatOnce(pairs, {}, { overlaps: together, leader });
  const isExcused = (pair: Pair, side: SideName) => {
    const deviations = deviationsOf(pair, side);
    if (deviations.length === 0 || job.suite.invocation.runner.isBrowser) return true;
    // A neighbour can break a test, but never mend one.
    if (!together || isIsolated(comparison) || !deviations.every(isBad)) return false;
    const isTypical = ({ outcome, failure }: Sighting) => outcome === "timed-out" || CLASH.test(failure?.message ?? "");
    return deviations.every(isTypical) || deviations.length === repeat - 1;
  };
  const suspects = pairs.filter(
    (pair) => SIDES.some((side) => deviationsOf(pair, side).length > 0) && SIDES.every((side) => isExcused(pair, side)),
  );
  const deviationsInTurn = await repeatOnce(suspects, { isFresh: true }, { overlaps: false });

  for (const pair of pairs) {
    const [head, base] = SIDES.map(
      (side) => (suspects.includes(pair) ? deviationsInTurn : deviationsOf)(pair, side)[0],
    );
    if (head) pair.head = { outcome: "flaky", failure: pair.head.failure ?? head.failure };
    if (base) pair.base = { outcome: "flaky", failure: pair.base.failure ?? base.failure };
    if (!head && !base) pair.runs = repeat;
  }
}
