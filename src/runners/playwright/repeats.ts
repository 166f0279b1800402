import { groupBy } from "../../support/collections.ts";
import type { FileRun, FileRuns, TestResult } from "../results.ts";

/** Makes one result of each test's repeats. It is `flaky` unless all of them ran, to the same outcome. */
export function foldRepeats(runs: FileRuns, times: number): FileRuns {
  const fold = (repeats: TestResult[]): TestResult[] => {
    const isSteady = repeats.length === times && repeats.every(({ outcome }) => outcome === repeats[0]?.outcome);
    return repeats.slice(0, 1).map((first) => (isSteady ? first : { ...first, outcome: "flaky" }));
  };
  const foldFile = (run: FileRun): FileRun => {
    if (run.state !== "complete") return run;
    const byTest = groupBy(run.tests, ({ project, titles, line }) => JSON.stringify([project, titles, line]));
    return { ...run, tests: [...byTest.values()].flatMap(fold) };
  };
  return new Map([...runs].map(([file, run]) => [file, foldFile(run)]));
}
