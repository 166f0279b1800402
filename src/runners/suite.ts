import path from "node:path";
import type { Side } from "../checkout/side.ts";
import { statOf } from "../support/files.ts";
import type { Limitation } from "../support/limitation.ts";
import { compiledPathsOf } from "./compiled.ts";
import { type RunOptions, runFiles } from "./invoke.ts";
import type { FileRuns, TestResult } from "./results.ts";
import type { Invocation } from "./runner.ts";

/** The lines of the tests to run, by file. A file that is absent runs whole. */
export type Narrowing = ReadonlyMap<string, number[]>;

export interface SuiteRunOptions extends RunOptions {
  only?: Narrowing | undefined;
  /** Start the application anew first. */
  isFresh?: boolean | undefined;
  /** Only outcomes are wanted: no screenshots, traces or reports. */
  isQuiet?: boolean | undefined;
  /** With `repeatsInOneRun`: run each test so often, each in a new worker. Outcomes that differ come back as `flaky`. */
  times?: number | undefined;
  /** With `canHold`: called once the side is ready and idle. Its first test waits for the result. */
  hold?: (() => Promise<unknown>) | undefined;
}

/** An invocation that is ready to run, any number of times, on either side. */
export interface Suite {
  invocation: Invocation;
  /** Whether the sides need the same port, or the like. */
  takesTurns: boolean;
  repeatsInOneRun?: boolean;
  /** Whether, on the host, the runner can start up without running any of the tests or their set-up. */
  canHold?: boolean;
  limitations: Limitation[];
  /** The runner's own reports, by their paths in the run's docs folder. */
  reports?: Record<string, Buffer>;
  run(side: Side, files: string[], options: SuiteRunOptions): Promise<FileRuns>;
  /** Whether each of a file's tests can run by itself, through `only`. */
  canNarrow?(file: string): boolean;
  /** The lines of all a file's tests, as the runner lists them. Undefined where some lie in other files. */
  linesOf?(side: Side, file: string): Promise<number[] | undefined>;
  /** What a failed test on base asked for that only head has, where only running shows it. */
  missingFor?(test: TestResult, sides: { base: Side; head: Side }, sourceFiles: string[]): Promise<string | undefined>;
  /** Ends what it keeps running on a side. */
  release?(side: Side): Promise<void>;
}

export function unitSuite(invocation: Invocation): Suite {
  const { outDir } = invocation;
  return {
    invocation,
    takesTurns: false,
    limitations: [],
    async run(side, files, options) {
      const isThere = (file: string) => statOf(path.join(side.files.root, file));
      const toRun = files.map((file) =>
        outDir === undefined ? file : (compiledPathsOf(file, outDir).find(isThere) ?? file),
      );
      const runs = await runFiles(invocation, side, toRun, options);
      return new Map(files.map((file, index) => [file, runs.get(toRun[index] ?? file) ?? { state: "not-collected" }]));
    },
  };
}
