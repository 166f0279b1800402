import type { TestResult as Attempt, FullConfig, Suite, TestCase, TestError } from "@playwright/test/reporter";
import type { Failure, Report, TestResult } from "../results.ts";

// This runs inside the project's Playwright, of any version. Its JSON reporter does not tell a hook from a test.

declare const REPORT_FILE: string;

const BROWSER_OR_SERVER_DIED =
  /browserType\.launch|(Page|Target) crashed|Browser closed|browser has (been closed|disconnected)|worker process exited unexpectedly|ERR_CONNECTION_(REFUSED|RESET)|ERR_EMPTY_RESPONSE|ECONNREFUSED/;

const failureOf = ({ message, value, stack }: TestError = {}): Failure => ({
  message: message ?? value ?? "The test failed",
  stack,
});

function outcomeOf(test: TestCase, attempt: Attempt | undefined): TestResult["outcome"] {
  if (!attempt || attempt.status === "skipped" || attempt.status === "interrupted") return "skipped";
  if (test.outcome() !== "unexpected") return test.outcome() === "flaky" ? "flaky" : "passed";
  if (attempt.status === "timedOut" || /page\.goto: Timeout/.test(attempt.error?.message ?? "")) return "timed-out";
  return attempt.steps.some(({ title, error }) => title === "Before Hooks" && error) ? "setup-failed" : "failed";
}

function resultOf(test: TestCase, project: string, file: string): TestResult {
  const attempt = test.results.at(-1);
  const outcome = outcomeOf(test, attempt);
  const hasFailed = outcome !== "passed" && outcome !== "skipped";
  return {
    file,
    titles: test.titlePath().slice(3),
    project: project || undefined,
    line: test.location.file === file ? test.location.line : undefined,
    outcome,
    failure: hasFailed ? failureOf(test.results.find(({ error }) => error)?.error) : undefined,
    attachments: attempt?.attachments.flatMap(({ name, path }) =>
      path && (name === "screenshot" || name === "trace") ? { kind: name, path } : [],
    ),
  };
}

module.exports = class Reporter {
  readonly #report: Report = { tests: [], problems: [] };
  #suite: Suite | undefined;
  #supporting = new Set<string | undefined>();

  onBegin({ projects }: FullConfig, suite: Suite) {
    this.#suite = suite;
    this.#supporting = new Set(
      projects.flatMap(({ dependencies = [], teardown }) => [...dependencies, ...(teardown ? [teardown] : [])]),
    );
  }

  onError(error: TestError) {
    if (/No tests found/.test(error.message ?? "")) return;
    this.#report.problems.push({
      kind: /Timed out waiting/.test(error.message ?? "") ? "timeout" : "load",
      failure: failureOf(error),
    });
  }

  onEnd() {
    const report = this.#report;
    const projects = this.#suite?.suites ?? [];
    const files = projects.flatMap((project) => project.suites.map((file) => ({ project: project.title, file })));
    const asked: string[] = JSON.parse(process.env.CHANGEFORGE_PLAYWRIGHT ?? "{}").files ?? [];
    report.collected = [];
    for (const { project, file } of files) {
      const path = file.location?.file ?? "";
      // A login project, say, runs for the sake of the others, so its failure is never a test's.
      const isSupport =
        this.#supporting.has(project) &&
        (!asked.includes(path.replaceAll("\\", "/")) || /setup|teardown|auth|login/i.test(project));
      if (!isSupport) report.collected.push(path);
      for (const test of file.allTests()) this.#add(resultOf(test, project, path), isSupport);
    }
    require("node:fs").writeFileSync(REPORT_FILE, JSON.stringify(report));
  }

  #add(result: TestResult, isSupport: boolean) {
    const { file, outcome, failure } = result;
    if (isSupport) {
      if (failure && outcome !== "flaky") this.#report.problems.push({ kind: "setup", failure });
      return;
    }
    if (failure && outcome !== "timed-out" && BROWSER_OR_SERVER_DIED.test(failure.message.split("\n")[0] ?? ""))
      this.#report.problems.push({ file, kind: "crash", failure });
    this.#report.tests.push(result);
  }

  printsToStdio() {
    return false;
  }
};
