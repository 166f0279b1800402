import type { ChildProcess } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import type { Failure, Report, TestResult } from "../results.ts";

// This runs inside `node --test`. Events come in the order of the source, a parent's start before its children.

declare const REPORT_FILE: string;

interface NodeError extends Partial<Failure> {
  failureType?: string;
  signal?: string | null;
  cause?: Partial<Failure> | string;
}

interface Data {
  name: string;
  nesting: number;
  file?: string;
  line?: number;
  skip?: unknown;
  todo?: unknown;
  message?: string;
  details?: { type?: string; error?: NodeError };
}

function failureOf(error: NodeError): Failure {
  const { name, message, stack } = typeof error.cause === "object" && error.cause?.message ? error.cause : error;
  return { name, message: String(message), stack };
}

const OUTCOMES: Record<string, TestResult["outcome"]> = {
  testTimeoutFailure: "timed-out",
  // It was still waiting when its parent ended, or when the event loop ran dry.
  cancelledByParent: "timed-out",
  testAborted: "timed-out",
  hookFailed: "setup-failed",
};

const LINGER_MS = 3000;

/**
 * A failed test often leaves a server open, and then its file never exits. This ends such a file, once all of its tests
 * have reported. `--test-force-exit` would too, but older versions lack it, and some lose results by it.
 */
function lingerWatch() {
  const waiting = new Set<string>();
  const ended = new Set<string>();
  const failed = new Set<string>();
  let timer: NodeJS.Timeout | undefined;
  const end = (file: string) => {
    const handles = (process as unknown as { _getActiveHandles(): Partial<ChildProcess>[] })._getActiveHandles();
    const child = handles.find(({ spawnargs }) => spawnargs && path.resolve(spawnargs.at(-1) ?? "") === file);
    if (child?.kill?.("SIGKILL")) ended.add(file);
  };
  const see = (type: string, { nesting, name, line, file }: Data) => {
    if (nesting !== 0 || !file || path.resolve(name) === path.resolve(file) || !/enqueue|pass|fail/.test(type)) return;
    clearTimeout(timer);
    if (type === "test:fail") failed.add(file);
    waiting[type === "test:enqueue" ? "add" : "delete"](`${file}:${line}:${name}`);
    if (failed.has(file) && waiting.size === 0) timer = setTimeout(end, LINGER_MS, path.resolve(file)).unref();
  };
  return { see, ended };
}

function outcomeOf({ skip, todo }: Data, error: NodeError | undefined): TestResult["outcome"] {
  if (skip || todo) return "skipped";
  return error ? (OUTCOMES[error.failureType ?? ""] ?? "failed") : "passed";
}

class Collector {
  readonly report: Report = { tests: [], problems: [] };
  /** The tests and suites that have started and not ended, outermost first. */
  readonly #open: { title: string; file: string | undefined; firstTest: number }[] = [];
  readonly #stderr = new Map<string, string>();
  readonly #lingering = lingerWatch();

  see(type: string, data: Data): void {
    this.#lingering.see(type, data);
    const file = data.file && path.resolve(data.file);
    if (type === "test:stderr" && file)
      this.#stderr.set(file, `${this.#stderr.get(file) ?? ""}${data.message}`.slice(-8000));
    if (type === "test:start")
      this.#open.splice(data.nesting, this.#open.length, {
        title: data.name,
        file,
        firstTest: this.report.tests.length,
      });
    if (type === "test:pass" || type === "test:fail") this.#end(data, file);
  }

  #end(data: Data, file: string | undefined): void {
    const error = data.details?.error;
    const ownError = data.todo || error?.failureType === "subtestsFailed" ? undefined : error;
    const inside = this.report.tests.slice(this.#open[data.nesting]?.firstTest);
    if (data.nesting === 0 && path.resolve(data.name) === file) {
      if (ownError && !this.#lingering.ended.has(file)) this.#fileFailed(file, ownError);
    } else if (data.details?.type === "suite") {
      if (ownError) this.#suiteFailed(inside, ownError);
    } else this.#testEnded(data, inside, ownError);
  }

  #fileFailed(file: string, { failureType, signal }: NodeError): void {
    const stderr = this.#stderr.get(file);
    const hasLoaded = signal || stderr === undefined || this.report.tests.some((test) => test.file === file);
    const ifInTime = hasLoaded ? "crash" : "load";
    const kind = failureType === "testTimeoutFailure" ? "timeout" : ifInTime;
    this.report.problems.push({ file, kind, failure: { message: stderr ?? "The test process ended early" } });
  }

  #suiteFailed(inside: TestResult[], error: NodeError): void {
    const failure = failureOf(error);
    const neverRan = inside.filter(({ outcome }) => outcome === "timed-out");
    if (error.failureType !== "testTimeoutFailure")
      for (const test of neverRan) Object.assign(test, { outcome: "setup-failed", failure });
    const kind = error.failureType === "hookFailed" && neverRan.length === 0 ? "stray" : "setup";
    this.report.problems.push({ file: this.#open[0]?.file, kind, failure });
  }

  #testEnded(data: Data, inside: TestResult[], error: NodeError | undefined): void {
    const outcome = outcomeOf(data, error);
    // Subtests that were cut off by their parent's failure did not hang.
    if (outcome === "failed") for (const test of inside) if (test.outcome === "timed-out") test.outcome = "skipped";
    this.report.tests.push({
      file: this.#open[0]?.file,
      titles: this.#open.slice(0, data.nesting + 1).map(({ title }) => title),
      outcome,
      failure: error && failureOf(error),
      isGroup: inside.length > 0,
    });
  }
}

export default async function* reporter(events: AsyncIterable<{ type: string; data: Data }>) {
  const collector = new Collector();
  for await (const { type, data } of events) {
    if (type === "test:stderr" || type === "test:stdout") yield data.message ?? "";
    collector.see(type, data);
  }
  fs.writeFileSync(REPORT_FILE, JSON.stringify(collector.report));
}
