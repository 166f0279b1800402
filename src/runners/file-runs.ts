import { stripVTControlCharacters } from "node:util";
import type { Side } from "../checkout/side.ts";
import type { CommandResult } from "../executor/executor.ts";
import { howItEnded } from "../executor/results.ts";
import { groupBy } from "../support/collections.ts";
import { pathOfUrl } from "../support/paths.ts";
import { clip, lastLines } from "../support/text.ts";
import { type Failure, type FileRun, type FileRuns, hasFailures, type Problem, type Report } from "./results.ts";
import type { Invocation } from "./runner.ts";

const MAX_FAILURE_LENGTH = 4000;

/** Checks a report against the exit code, and divides it by file. `isUnclear` says that some of it fits no one file. */
export function fileRunsOf(
  report: Report | undefined,
  result: CommandResult,
  { runner, cwd }: Invocation,
  side: Side,
  files: string[],
) {
  const tidy = (text: string) => side.scrub(stripVTControlCharacters(text));
  const tidyFailure = ({ name, message, stack }: Failure): Failure => ({
    name,
    message: clip(tidy(message), MAX_FAILURE_LENGTH),
    stack: stack && clip(tidy(stack).replace(tidy(message), ""), MAX_FAILURE_LENGTH),
  });
  const broken = (kind: Problem["kind"], cause: string): FileRun => ({
    state: kind === "timeout" ? "timed-out" : "broken",
    problem: { kind, failure: { message: `${runner.name} ${cause}\n${lastLines(tidy(result.output), 40)}` } },
  });
  const everyFile = (run: FileRun, isUnclear = false) => ({
    runs: new Map(files.map((file) => [file, run])) as FileRuns,
    isUnclear,
  });
  if (result.end === "timed-out") return everyFile(broken("timeout", howItEnded(result)));
  if (!report)
    return everyFile(broken(result.end === "killed" ? "crash" : "report", `${howItEnded(result)} and left no report`));
  if (report.collected?.length === 0 && report.problems.length + report.tests.length === 0)
    return everyFile({ state: "not-collected" });
  if (hasFailures(report) === (result.exitCode === 0)) {
    return everyFile(
      broken("report", `${howItEnded(result)}, though its report shows ${result.exitCode === 0 ? "a" : "no"} failure`),
    );
  }

  const pathOf = (reported: string) =>
    side.relative(reported.startsWith("file:") ? pathOfUrl(reported) : reported, cwd);
  const collected = report.collected && new Set(report.collected.map(pathOf));
  const onlyFile = files.length === 1 ? files[0] : undefined;
  // A test that a helper declares may be reported under the helper's name.
  const fileOf = ({ file }: { file?: string | undefined }) => {
    const named = file === undefined ? undefined : pathOf(file);
    const isKnown = named !== undefined && (files.includes(named) || collected?.has(named) || runner.runsOtherFiles);
    return isKnown ? named : onlyFile;
  };
  const [tests, problems] = [groupBy(report.tests, fileOf), groupBy(report.problems, fileOf)];
  const runOf = (file: string): FileRun => {
    const own = [...(problems.get(file) ?? []), ...(problems.get(undefined) ?? [])];
    if (collected && !collected.has(file) && own.length === 0) return { state: "not-collected" };
    const worst =
      own.find(({ kind }) => kind !== "stray" && kind !== "setup") ??
      own.find(({ kind }) => kind === "setup") ??
      own[0];
    const problem = worst && { kind: worst.kind, failure: tidyFailure(worst.failure) };
    if (problem && problem.kind !== "stray" && problem.kind !== "setup")
      return { state: problem.kind === "timeout" ? "timed-out" : "broken", problem };
    const results = (tests.get(file) ?? []).map((test) => ({
      ...test,
      titles: test.titles.map(tidy),
      failure: test.failure && tidyFailure(test.failure),
    }));
    return { state: "complete", tests: results, problem };
  };
  const wasCutShort = runner.batching === "entangled" && report.problems.length > 0;
  return {
    runs: new Map(files.map((file) => [file, runOf(file)])) as FileRuns,
    isUnclear: tests.has(undefined) || problems.has(undefined) || wasCutShort,
  };
}
