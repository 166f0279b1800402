import type { Side } from "../../checkout/side.ts";
import { SideFailure } from "../../checkout/side-failure.ts";
import { once } from "../../support/collections.ts";
import type { FileRuns } from "../results.ts";
import type { Invocation } from "../runner.ts";
import type { SuiteRunOptions } from "../suite.ts";
import { App } from "./app.ts";
import { chooseBrowsers } from "./browsers.ts";
import { type LaunchOptions, launch } from "./launch.ts";
import type { PlaywrightProject } from "./project.ts";
import { planApp, portForConfig } from "./server-plan.ts";
import type { Orders, Settings } from "./settings.ts";
import { Standby } from "./standby.ts";
import { readSurvey, type Survey } from "./survey.ts";

/** What a suite gives each of its sides. */
export interface Surroundings {
  invocation: Invocation;
  project: PlaywrightProject;
  specs: string[];
  /** Starts an application, after stopping any other that needs its ports. */
  startAlone(app: App): Promise<void>;
}

/** Playwright and the application on one side, for one checkout of it. */
export class BrowserSide {
  /** Known once Playwright has read the config. */
  app: App | undefined;
  readonly #ownPort = once(() => this.side.sandbox.loopback.freePort());

  constructor(
    private readonly side: Side,
    private readonly surroundings: Surroundings,
  ) {}

  readonly listing = once(async () => {
    const survey = this.side.scratchFile("survey.json");
    const options = { purpose: "listing the tests", settings: { surveyFile: survey.path }, onlyLists: true };
    const runs = await this.#launch(this.surroundings.specs, options);
    return {
      runs,
      survey: readSurvey(survey.read()),
      hasTests: [...runs.values()].some(({ state }) => state === "complete"),
    };
  });

  async run(files: string[], options: SuiteRunOptions, settings: Partial<Settings>): Promise<FileRuns> {
    const start = (more: Partial<Settings>, busySince?: () => number) =>
      this.#launch(files, { ...options, busySince, settings: { ...settings, ...more } });
    await using standby = this.side.sandbox.platform ? undefined : new Standby(this.side, start);
    if (standby && !(await standby.survey)) return await standby.runs;

    const orders = await this.#getReady(standby, options).catch(async (error) => {
      // Servers and browsers are beside the point where a spec does not compile, or belongs to another config.
      if ((await this.listing()).hasTests) throw error;
      return undefined;
    });
    if (!orders) {
      const { runs } = await this.listing();
      return new Map(files.map((file) => [file, runs.get(file) ?? { state: "not-collected" }]));
    }
    const runs = await (standby ? standby.go(orders, options.hold) : start({ orders }));
    await this.app?.requireAlive();
    return runs;
  }

  /** Starts the application. Undefined where there is nothing to run. */
  async #getReady(standby: Standby | undefined, { isFresh, hold }: SuiteRunOptions): Promise<Orders | undefined> {
    if (!standby && !(await this.listing()).hasTests) return undefined;
    this.app ??= await this.#plan(standby ? await standby.survey : (await this.listing()).survey);
    const { app } = this;
    // A listing costs far less than a build that nothing needed.
    if (app.needsBuild && !(await this.listing()).hasTests) return undefined;
    if (isFresh) await app.stop();
    await app.build();
    // A port that both sides need is free only once it is this side's turn.
    if (app.plan.fixedPorts.length > 0) await hold?.();
    await this.surroundings.startAlone(app);
    const { leftOut, chromium } = app.browsers;
    return { leftOut, chromium, baseURLs: app.plan.baseURLs, port: app.port, coldPages: await app.warm() };
  }

  async #plan(survey: Survey | undefined): Promise<App> {
    const { project, specs } = this.surroundings;
    if (!survey) throw new SideFailure("Playwright's config could not be read", "", "Check that it loads by itself.");
    const browsers = await chooseBrowsers(this.side, survey, !project.ownModule);
    const plan = await planApp(this.side, { ...project, survey, specs, ownPort: await this.#ownPort() });
    return new App(this.side, plan, browsers, specs);
  }

  async #launch(files: string[], options: Omit<LaunchOptions, "port">): Promise<FileRuns> {
    const { invocation, project } = this.surroundings;
    const port = portForConfig(this.side.workbench.config, await this.#ownPort());
    return launch(this.side, invocation, project, files, { ...options, port });
  }
}
