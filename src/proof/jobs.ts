import { planBuilds, planBuildsForApp } from "../checkout/builds.ts";
import type { Step } from "../checkout/steps.ts";
import type { Workbench } from "../checkout/workbench.ts";
import { Detector } from "../runners/detect.ts";
import type { Invocation } from "../runners/runner.ts";
import { type Suite, unitSuite } from "../runners/suite.ts";
import { dependenciesOf } from "../source/packages.ts";
import type { SourceTree } from "../source/source-tree.ts";
import { groupBy } from "../support/collections.ts";
import { isInFixtures } from "./selection/conventions.ts";
import type { Roles } from "./selection/roles.ts";

/** Some test files, with the suite that runs them and the steps that they need. */
export interface Job {
  suite: Suite;
  files: string[];
  steps: Step[];
  /** Builds to try if a test misses a file. */
  spareBuilds: Step[];
  /** The packages whose dependencies must be installed. */
  projects: string[];
  /** Lets other invocations have the files first. Returns false where there is none, or this one has yielded before. */
  yieldToOthers(): boolean;
  /** The variable that names a database which both sides would use. */
  sharedDatabase?: string | undefined;
}

/** Divides test files into jobs. A file that one invocation turns down is offered to the next. */
export class Planner {
  readonly detector: Detector;
  readonly #untried = new Map<string, Invocation[]>();
  readonly #yielded = new Set<Invocation>();

  constructor(
    private readonly workbench: Pick<Workbench, "config">,
    private readonly roles: Roles,
  ) {
    this.detector = new Detector(roles.source, workbench.config.unitCommand, roles.looksTestSide);
  }

  /** Unit tests come first, since they are quicker. `unclaimed` are the files that nothing is left to run. */
  async plan(files: string[]): Promise<{ jobs: Job[]; unclaimed: string[] }> {
    const unseen = files.filter((file) => !this.#untried.has(file));
    await Promise.all(unseen.map(async (file) => this.#untried.set(file, await this.detector.candidatesFor(file))));
    const chosen = new Map(files.map((file) => [file, this.#untried.get(file)?.shift()]));
    const groups = groupBy(files, (file) => chosen.get(file));
    const jobs = await Promise.all(
      [...groups].flatMap(([invocation, group]) => (invocation ? this.#jobFor(invocation, group) : [])),
    );
    const isBrowser = ({ suite }: Job) => Number(suite.invocation.runner.isBrowser ?? false);
    return { jobs: jobs.sort((a, b) => isBrowser(a) - isBrowser(b)), unclaimed: groups.get(undefined) ?? [] };
  }

  /** The invocation goes to the back of the queue, so that its failure is still told if no other does better. */
  #yield(invocation: Invocation, files: string[]): boolean {
    const queues = files.map((file) => this.#untried.get(file) ?? []);
    if (this.#yielded.has(invocation) || !queues.every((queue) => queue.some((other) => !this.#yielded.has(other))))
      return false;
    this.#yielded.add(invocation);
    for (const queue of queues) queue.push(invocation);
    return true;
  }

  async #jobFor(invocation: Invocation, files: string[]): Promise<Job> {
    const { source } = this.roles;
    const { cwd, before, runner } = invocation;
    const builds = await planBuilds(
      source,
      files,
      cwd,
      runner.ignoresTsconfigPaths && !invocation.flags.some((flag) => /^(-c|--config)/.test(flag)),
    );
    // The user's own steps may well do the building.
    const isLeftToUser = (step: Step) =>
      this.workbench.config.setupCommand !== undefined || (before.length > 0 && step.cwd === cwd);
    const around = source.packages.around(cwd);
    const homes = [
      around[0],
      around.find((owner) => runner.packageName && runner.packageName in dependenciesOf(owner)),
    ];
    const { suite, apps } = runner.isBrowser
      ? await browserSuiteFor(invocation, files, source)
      : { suite: unitSuite(invocation), apps: [] };
    const appBuilds = apps.flatMap((folder) => planBuildsForApp(source, folder));
    return {
      suite,
      files,
      yieldToOthers: () => this.#yield(invocation, files),
      steps: [...[...builds.certain, ...appBuilds].filter((step) => !isLeftToUser(step)), ...before],
      spareBuilds: builds.possible,
      projects: [
        ...apps,
        ...homes.flatMap((home) => home?.folder ?? []),
        ...builds.reached.filter((folder) => !isInFixtures(`${folder}/`)),
      ],
    };
  }
}

async function browserSuiteFor(invocation: Invocation, files: string[], source: SourceTree) {
  const [{ readProject }, { BrowserSuite }] = await Promise.all([
    import("../runners/playwright/project.ts"),
    import("../runners/playwright/suite.ts"),
  ]);
  const project = await readProject(invocation, files, source);
  return { suite: new BrowserSuite(invocation, project, files), apps: project.candidates };
}
