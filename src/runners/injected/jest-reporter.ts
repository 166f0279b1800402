import type { Report, TestResult } from "../results.ts";

// This runs inside the project's Jest. Its `--json` output does not say which project ran a test.

declare const REPORT_FILE: string;

interface Assertion {
  ancestorTitles: string[];
  title: string;
  status: string;
  invocations?: number;
  failureMessages: string[];
}

interface FileResult {
  testFilePath: string;
  displayName?: { name: string };
  testResults: Assertion[];
  testExecError?: { message?: string; stack?: string };
  failureMessage?: string;
}

function outcomeOf({ status, invocations = 1, failureMessages: [message = ""] }: Assertion): TestResult["outcome"] {
  if (status === "passed") return invocations > 1 ? "flaky" : "passed";
  if (status !== "failed") return "skipped";
  if (/Exceeded timeout of .* for a hook/.test(message)) return "setup-failed";
  return /Exceeded timeout of|Async callback was not invoked/.test(message) ? "timed-out" : "failed";
}

module.exports = class Reporter {
  onRunComplete(_contexts: unknown, { testResults }: { testResults: FileResult[] }) {
    const report: Report = { collected: testResults.map(({ testFilePath }) => testFilePath), tests: [], problems: [] };
    for (const {
      testFilePath: file,
      displayName,
      testExecError,
      failureMessage,
      testResults: assertions,
    } of testResults) {
      for (const assertion of assertions) {
        const [stack] = assertion.failureMessages;
        report.tests.push({
          file,
          titles: [...assertion.ancestorTitles, assertion.title],
          project: displayName?.name,
          outcome: outcomeOf(assertion),
          failure: stack === undefined ? undefined : { message: stack.split(/\n\s+at /)[0] ?? "", stack },
        });
      }
      if (!testExecError) continue;
      const message = testExecError.message || failureMessage || "The file failed to run";
      const ifThrown = assertions.length > 0 ? "stray" : "load";
      const kind = /Jest worker|jest worker process/.test(message) ? "crash" : ifThrown;
      report.problems.push({ file, kind, failure: { message, stack: testExecError.stack ?? undefined } });
    }
    require("node:fs").writeFileSync(REPORT_FILE, JSON.stringify(report));
  }
};
