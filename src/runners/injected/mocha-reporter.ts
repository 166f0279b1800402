import type { Failure, Report, TestResult } from "../results.ts";

// This runs inside the project's Mocha. Its JSON reporter does not tell a hook from a test.

declare const REPORT_FILE: string;

interface Runnable {
  type: string;
  title: string;
  file?: string;
  parent?: Runnable;
  titlePath(): string[];
  currentRetry(): number;
}

interface MochaError extends Partial<Failure> {
  uncaught?: boolean;
}

interface Runner {
  on(event: string, listener: (runnable: Runnable, error: MochaError) => void): void;
}

const fileOf = (runnable: Runnable | undefined): string | undefined =>
  runnable && (runnable.file ?? fileOf(runnable.parent));

module.exports = function Reporter(runner: Runner) {
  const tests = new Map<Runnable, TestResult>();
  const problems: Report["problems"] = [];
  const record = (test: Runnable, outcome: TestResult["outcome"], failure?: Failure) =>
    tests.set(test, { file: fileOf(test), titles: test.titlePath(), outcome, failure });

  runner.on("pass", (test) => record(test, test.currentRetry() > 0 ? "flaky" : "passed"));
  runner.on("pending", (test) => record(test, "skipped"));
  runner.on("fail", (runnable, error) => {
    const failure = { name: error.name, message: String(error.message), stack: error.stack && String(error.stack) };
    if (runnable.type !== "test") {
      const ifHook = runnable.title.startsWith('"before') ? "setup" : "stray";
      const kind = runnable.type === "hook" ? ifHook : "crash";
      problems.push({ file: fileOf(runnable), kind, failure });
    } else if (tests.get(runnable)?.outcome === "passed" && error.uncaught) {
      // Mocha gives up on the whole run after this.
      problems.push({ file: fileOf(runnable), kind: "crash", failure });
    } else if (tests.get(runnable)?.outcome !== "failed") {
      record(runnable, /timeout of \d+ms exceeded/i.test(failure.message) ? "timed-out" : "failed", failure);
    }
  });
  runner.on("end", () =>
    require("node:fs").writeFileSync(REPORT_FILE, JSON.stringify({ tests: [...tests.values()], problems })),
  );
};
