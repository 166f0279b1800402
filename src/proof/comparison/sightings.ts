import { type Block, blockOf, hooksOf, outlineOf } from "../../runners/outline.ts";
import type { Failure, FileRun, TestResult } from "../../runners/results.ts";
import type { Runner } from "../../runners/runner.ts";
import type { Script } from "../../source/source-tree.ts";
import { holdsLine } from "../../source/syntax.ts";
import { nameOf } from "../../support/paths.ts";
import { escapeRegExp } from "../../support/text.ts";
import type { Outcome, ProblemKind } from "../differential.ts";

/** What one run showed of one test. */
export interface Sighting {
  outcome: Outcome;
  problem?: ProblemKind | undefined;
  failure?: Failure | undefined;
  result?: TestResult | undefined;
}

/** What one run showed of one file. */
export interface FileSighting {
  /** By identity: project, titles, and position among tests with the same of both. */
  tests: Map<string, Sighting & { result: TestResult; block: Block | undefined }>;
  /** The file as a whole. */
  whole: Sighting;
}

/** The identity of the row that stands for a file, where trouble belongs to no test. */
export const WHOLE_FILE = "";

export const troubleWith = (problem: ProblemKind, failure: Failure): FileSighting => ({
  tests: new Map(),
  whole: { outcome: problem === "timeout" ? "timed-out" : "not-run", problem, failure },
});

export function sightFile(
  file: string,
  run: Exclude<FileRun, { state: "not-collected" }>,
  script: Script | undefined,
  runner: Runner,
): FileSighting {
  const { problem } = run;
  const sighting = problem
    ? troubleWith(problem.kind, problem.failure)
    : { tests: new Map(), whole: { outcome: "passed" as const } };
  const blocks = script ? outlineOf(script) : [];
  const occurrences = new Map<string, number>();
  for (const result of run.state === "complete" ? run.tests : []) {
    const name = JSON.stringify([result.project, result.titles]);
    const occurrence = occurrences.get(name) ?? 0;
    occurrences.set(name, occurrence + 1);
    const { outcome, failure } = result;
    const block = blockOf(blocks, result.titles, occurrence);
    const inSetup =
      outcome === "setup-failed" ||
      (outcome === "failed" && !runner.tellsHooksApart && failedInSetup(file, failure, block, blocks));
    const seen = inSetup ? { outcome: "not-run" as const, problem: "setup" as const } : { outcome };
    sighting.tests.set(`${name}#${occurrence}`, { ...seen, failure, result, block });
  }
  return sighting;
}

/** Some runners report a hook's error as the test's own. Its stack tells where it was thrown. */
function failedInSetup(file: string, failure: Failure | undefined, test: Block | undefined, blocks: Block[]): boolean {
  const stack = failure?.stack ?? "";
  const lines = [...stack.matchAll(new RegExp(`${escapeRegExp(nameOf(file))}:(\\d+)`, "g"))].map((match) =>
    Number(match[1]),
  );
  const isHit = ({ node }: Block) => lines.some((line) => holdsLine(node, line));
  if (test && isHit(test)) return false;
  const setups = test ? hooksOf(blocks, test, "setup") : blocks.filter(({ kind }) => kind === "setup");
  if (setups.some(isHit)) return true;
  // Jest's own frames name a hook that lies in another file.
  return /_callCircusHook/.test(stack) && !blocks.some((block) => block.kind === "teardown" && isHit(block));
}

/** One test in one run, whether or not the report lists it. */
export function sightingOf({ tests, whole }: FileSighting, identity: string): Sighting {
  if (identity === WHOLE_FILE) return whole;
  const own = tests.get(identity);
  const wasKeptFromRunning = whole.problem && whole.problem !== "stray" && (!own || own.outcome === "skipped");
  return wasKeptFromRunning ? whole : (own ?? { outcome: "not-run" });
}

export const isBad = ({ outcome, problem }: Sighting) =>
  problem !== undefined || outcome === "failed" || outcome === "timed-out";

export const isSame = (a: Sighting, b: Sighting) => a.outcome === b.outcome && a.problem === b.problem;
