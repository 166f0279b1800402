import path from "node:path";
import type { Side } from "../../checkout/side.ts";
import { SideFailure } from "../../checkout/side-failure.ts";
import { remember, unique } from "../../support/collections.ts";
import { filesBelow, readBytes } from "../../support/files.ts";
import type { Limitation } from "../../support/limitation.ts";
import { type FileRuns, hasFailures, type TestResult } from "../results.ts";
import type { Invocation } from "../runner.ts";
import type { Suite, SuiteRunOptions } from "../suite.ts";
import { isLoopback, portOf } from "./addresses.ts";
import { App } from "./app.ts";
import { runBehindGate, untilMade } from "./gate.ts";
import { launch } from "./launch.ts";
import { pageAddedBy, visitsOf } from "./missing-page.ts";
import type { PlaywrightProject } from "./project.ts";
import { foldRepeats } from "./repeats.ts";
import { planApp } from "./server-plan.ts";
import { type Surveyed, surveyOn } from "./survey.ts";
import { pathsVisitedBy, warmUp } from "./warm-up.ts";

/** Playwright as one more runner: each side gets its own servers, and the same specs. */
export class BrowserSuite implements Suite {
  readonly limitations: Limitation[] = [];
  readonly reports: Record<string, Buffer> = {};
  readonly repeatsInOneRun = true;
  takesTurns = false;
  canHold = false;
  readonly #apps = new Map<Side, Promise<App>>();
  readonly #reportedFailure = new Map<Side, boolean>();
  #surveying: Promise<Surveyed | undefined> | undefined;
  /** What listing the specs showed. */
  #listed: FileRuns = new Map();

  constructor(
    readonly invocation: Invocation,
    private readonly project: PlaywrightProject,
    private readonly specs: string[],
  ) {}

  async warmUp(sides: Side[]): Promise<void> {
    const ready = async (side: Side) => {
      const app = await this.#appOn(side);
      await (this.takesTurns ? app?.build() : app?.start());
      // With a gate, the pages are warmed while the runners start.
      if (!this.takesTurns && !this.canHold) await app?.warm().done;
    };
    // The failure comes again when that side is asked to run.
    for (const result of await Promise.allSettled(sides.map(ready))) {
      if (result.status === "rejected" && !(result.reason instanceof SideFailure)) throw result.reason;
    }
  }

  linesOf(file: string): number[] | undefined {
    const listed = this.#listed.get(file);
    const lines = listed?.state === "complete" ? listed.tests.map(({ line }) => line) : [undefined];
    return lines.every((line) => line !== undefined) && !this.project.serialSpecs.includes(file)
      ? unique(lines)
      : undefined;
  }

  async run(side: Side, files: string[], options: SuiteRunOptions): Promise<FileRuns> {
    const surveyed = await this.#survey(side);
    const app = await this.#appOn(side);
    if (!surveyed || !app)
      return new Map(files.map((file) => [file, this.#listed.get(file) ?? { state: "not-collected" }]));
    if (options.isFresh) await app.stop();
    await this.#startAlone(side, app);
    const { hold, times } = options;
    const { leftOut, chromium } = surveyed.browsers;
    const html = options.isQuiet ? undefined : side.scratchFile("html");
    const ownPort = app.plan.servers.find(({ serve }) => serve.env.PORT)?.serve.env.PORT;
    const settings = { leftOut, chromium, baseURLs: app.plan.baseURLs, htmlReport: html?.path, times };
    const start = (gate?: string) =>
      launch(side, this.invocation, this.project, files, {
        ...options,
        settings: { ...settings, gate },
        port: ownPort,
      });
    const warming = app.warm();
    // A runner that is held can start up while the pages settle.
    await (hold ? untilMade(warming.loadedMark, warming.done) : warming.done);
    const runs = await (hold ? runBehindGate(side, start, () => warming.done.then(hold)) : start());
    await app.requireAlive();
    if (html) this.#keepReport(side, html.local, runs);
    return times ? foldRepeats(runs, times) : runs;
  }

  async missingFor(
    test: TestResult,
    sides: { base: Side; head: Side },
    sourceFiles: string[],
  ): Promise<string | undefined> {
    const visits = visitsOf(test).filter(({ url }) => isLoopback(url));
    const added = await pageAddedBy(
      sides.head.workbench.change,
      sourceFiles,
      visits.map(({ url }) => url.pathname),
    );
    if (added) return `the page ${added}`;
    const [base, head] = await Promise.all([this.#appOn(sides.base), this.#appOn(sides.head)]);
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
    const app = await this.#apps.get(side)?.catch(() => undefined);
    this.#apps.delete(side);
    await app?.stop();
  }

  async #startAlone(side: Side, app: App): Promise<void> {
    const others = this.takesTurns ? [...this.#apps].filter(([other]) => other !== side) : [];
    for (const [, other] of others) await (await other.catch(() => undefined))?.stop();
    await app.start();
  }

  /** Undefined where there is nothing to run, as when a spec does not compile. */
  async #appOn(side: Side): Promise<App | undefined> {
    const surveyed = await this.#survey(side);
    if (!surveyed) return undefined;
    return remember(this.#apps, side, async () => {
      const plan = await planApp(side, surveyed.clues);
      this.takesTurns ||= plan.fixedPorts.length > 0 && !side.workbench.executor.isolatesSides;
      const { hasGlobalSetup, hasGlobalTimeout } = surveyed.clues.survey;
      this.canHold = !this.takesTurns && !hasGlobalSetup && !hasGlobalTimeout && !side.sandbox.platform;
      const paths = await pathsVisitedBy(side, this.specs);
      return new App(side, plan, (mark) => warmUp(side, plan, paths, this.project, surveyed.browsers.chromium, mark));
    });
  }

  /** Both sides have the same config, so the first to ask has it run. */
  #survey(side: Side): Promise<Surveyed | undefined> {
    this.#surveying ??= surveyOn(side, this.invocation, this.project, this.specs).then(({ listed, surveyed }) => {
      this.#listed = listed;
      this.limitations.push(...(surveyed?.browsers.limitations ?? []));
      return surveyed;
    });
    return this.#surveying;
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
