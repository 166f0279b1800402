import path from "node:path";
import type { Side } from "../../checkout/side.ts";
import { remember, unique } from "../../support/collections.ts";
import { filesBelow, readBytes } from "../../support/files.ts";
import type { Limitation } from "../../support/limitation.ts";
import { portOf } from "../../support/urls.ts";
import { type FileRuns, hasFailures, type TestResult } from "../results.ts";
import type { Invocation } from "../runner.ts";
import type { Suite, SuiteRunOptions } from "../suite.ts";
import { isLoopback } from "./addresses.ts";
import type { App } from "./app.ts";
import { BrowserSide } from "./browser-side.ts";
import { pageAddedBy } from "./missing-page.ts";
import type { PlaywrightProject } from "./project.ts";
import { foldRepeats } from "./repeats.ts";
import { requestsOf } from "./trace.ts";
import { runUndisturbed } from "./vite/late-packages.ts";

const AGAIN = { isFresh: true, purpose: "again, since Vite was bundling" };

/** Playwright as one more runner: each side gets its own servers, and the same specs. */
export class BrowserSuite implements Suite {
  readonly limitations: Limitation[] = [];
  readonly reports: Record<string, Buffer> = {};
  readonly repeatsInOneRun = true;
  readonly canHold = true;
  takesTurns = false;
  readonly #sides = new Map<Side, BrowserSide>();
  readonly #reportedFailure = new Map<Side, boolean>();

  constructor(
    readonly invocation: Invocation,
    private readonly project: PlaywrightProject,
    private readonly specs: string[],
  ) {}

  canNarrow(file: string): boolean {
    return !this.project.serialSpecs.includes(file);
  }

  async linesOf(side: Side, file: string): Promise<number[] | undefined> {
    const listed = (await this.#on(side).listing()).runs.get(file);
    const lines = listed?.state === "complete" ? listed.tests.map(({ line }) => line) : [undefined];
    return lines.every((line) => line !== undefined) ? unique(lines) : undefined;
  }

  async run(side: Side, files: string[], options: SuiteRunOptions): Promise<FileRuns> {
    const { times, isQuiet } = options;
    let html: ReturnType<Side["scratchFile"]> | undefined;
    const runs = await runUndisturbed(side, (isAgain) => {
      html = isQuiet ? undefined : side.scratchFile("html");
      return this.#on(side).run(files, { ...options, ...(isAgain && AGAIN) }, { htmlReport: html?.path, times });
    });
    if (html) this.#keepReport(side, html.local, runs);
    return times ? foldRepeats(runs, times) : runs;
  }

  async missingFor(
    test: TestResult,
    sides: { base: Side; head: Side },
    sourceFiles: string[],
  ): Promise<string | undefined> {
    const visits = requestsOf(test).filter(({ url, isVisit }) => isVisit && isLoopback(url));
    const added = await pageAddedBy(
      sides.head.workbench.change,
      sourceFiles,
      visits.map(({ url }) => url.pathname),
    );
    if (added) return `the page ${added}`;
    const [base, head] = [this.#on(sides.base).app, this.#on(sides.head).app];
    for (const { url, method } of visits.filter(({ status }) => status === 404)) {
      if (!base || !head) break;
      // A link that leads nowhere on either side is a bug, and not a new page.
      const onHead = new URL(url);
      onHead.port =
        head.plan.servers[base.plan.servers.findIndex((server) => server.url && portOf(server.url) === portOf(url))]
          ?.url?.port ?? url.port;
      await this.#startAlone(sides.head, head);
      if (method !== "GET" || (await sides.head.sandbox.loopback.statusOf(onHead.href, 60_000)) !== 404)
        return `the page ${url.pathname}`;
    }
    return undefined;
  }

  async release(side: Side): Promise<void> {
    const { app } = this.#on(side);
    this.#sides.delete(side);
    await app?.close();
  }

  #on(side: Side): BrowserSide {
    const { invocation, project, specs } = this;
    const startAlone = (app: App) => this.#startAlone(side, app);
    return remember(this.#sides, side, () => new BrowserSide(side, { invocation, project, specs, startAlone }));
  }

  async #startAlone(side: Side, app: App): Promise<void> {
    if (this.limitations.length === 0) this.limitations.push(...app.browsers.limitations);
    const contested = side.workbench.executor.isolatesSides ? [] : app.plan.fixedPorts;
    this.takesTurns ||= contested.length > 0;
    for (const { app: other } of this.#sides.values())
      if (other !== app && other?.plan.fixedPorts.some((port) => contested.includes(port))) await other.stop();
    await app.start();
  }

  /** Keeps each side's first report, unless a later one has a failure that it lacks. */
  #keepReport(side: Side, folder: string, runs: FileRuns): void {
    const hasFailure = [...runs.values()].some(
      (run) => run.state !== "complete" || hasFailures({ tests: run.tests, problems: [] }),
    );
    if (this.#reportedFailure.has(side) && (this.#reportedFailure.get(side) || !hasFailure)) return;
    this.#reportedFailure.set(side, hasFailure);
    // The trace viewer is JavaScript, which the user's linter and compiler would collect.
    for (const file of filesBelow(folder).filter((each) => !each.startsWith("trace/"))) {
      const content = readBytes(path.join(folder, file));
      if (content) this.reports[`playwright-report${side.name === "base" ? "-base" : ""}/${file}`] = content;
    }
  }
}
