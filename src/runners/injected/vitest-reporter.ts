import fs from "node:fs";
import type { Failure, Report, TestResult } from "../results.ts";

// This runs inside the project's Vitest, of any version, so it uses only the task tree that all of them share.

declare const REPORT_FILE: string;

interface TaskError extends Partial<Failure> {
  stackStr?: string;
  diff?: string;
  VITEST_TEST_PATH?: string;
}

interface Task {
  name: string;
  mode: string;
  filepath?: string;
  projectName?: string;
  tasks?: Task[];
  result?: { state: string; errors?: TaskError[]; retryCount?: number; hooks?: Record<string, string> };
}

interface Project {
  config: {
    snapshotOptions?: { updateSnapshot: string };
    typecheck?: { enabled: boolean };
    bail?: number;
    retry?: unknown;
    dangerouslyIgnoreUnhandledErrors?: boolean;
  };
}

const failureOf = (error: TaskError = {}): Failure => ({
  name: error.name,
  message: [String(error.message ?? error), error.diff].filter(Boolean).join("\n"),
  stack: error.stack ?? error.stackStr,
});

function outcomeOf({ result }: Task): TestResult["outcome"] {
  if (result?.state === "pass") return result.retryCount ? "flaky" : "passed";
  if (result?.state !== "fail") return "skipped";
  if (result.hooks?.beforeEach === "run") return "setup-failed";
  return /^Test timed out in/.test(result.errors?.[0]?.message ?? "") ? "timed-out" : "failed";
}

const hasResults = (task: Task): boolean => task.tasks?.some(hasResults) ?? outcomeOf(task) !== "skipped";

function collect(report: Report, task: Task, titles: string[], file: Task): void {
  const [error] = task.result?.errors ?? [];
  if (!task.tasks) {
    if (task.result?.state === "run")
      report.problems.push({
        file: file.filepath,
        kind: "crash",
        failure: { message: `"${task.name}" never finished` },
      });
    const project = file.projectName || undefined;
    report.tests.push({
      file: file.filepath,
      titles,
      project,
      outcome: outcomeOf(task),
      failure: error && failureOf(error),
    });
    return;
  }
  if (error) {
    const ifLoaded = hasResults(task) ? "stray" : "setup";
    const kind = task === file && task.tasks.length === 0 ? "load" : ifLoaded;
    report.problems.push({ file: file.filepath, kind, failure: failureOf(error) });
  }
  // Older versions mark every test as failed after a failed `beforeAll`.
  if (error && task.result?.hooks?.beforeAll === "run") return;
  for (const child of task.tasks) collect(report, child, [...titles, child.name], file);
}

export default class Reporter {
  #ignoresStrays = false;

  onInit(vitest: Project & { projects?: Project[] }) {
    this.#ignoresStrays = vitest.config.dangerouslyIgnoreUnhandledErrors ?? false;
    // No flag sets these in every version and for every project.
    for (const { config } of [vitest, ...(vitest.projects ?? [])]) {
      if (config.snapshotOptions) config.snapshotOptions.updateSnapshot = "none";
      if (config.typecheck) config.typecheck.enabled = false;
      Object.assign(config, { bail: 0, retry: 0 });
    }
  }

  onTestRunEnd(modules: { task: Task }[], errors: TaskError[]) {
    this.onFinished(
      modules.map(({ task }) => task),
      errors,
    );
  }

  onFinished(files: Task[] = [], errors: TaskError[] = []) {
    const report: Report = { collected: files.map(({ filepath }) => filepath ?? ""), tests: [], problems: [] };
    for (const file of files) collect(report, file, [], file);
    for (const error of this.#ignoresStrays ? [] : errors) {
      const failure = failureOf(error);
      report.problems.push({
        file: error.VITEST_TEST_PATH,
        kind: error.VITEST_TEST_PATH && !/^process\.exit/.test(failure.message) ? "stray" : "crash",
        failure,
      });
    }
    fs.writeFileSync(REPORT_FILE, JSON.stringify(report));
  }
}
