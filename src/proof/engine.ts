import type { Sides } from "../checkout/sides.ts";
import type { Workbench } from "../checkout/workbench.ts";
import { once } from "../support/collections.ts";
import { caveat, type Limitation } from "../support/limitation.ts";
import { Bench, type Trees } from "./comparison/bench.ts";
import { compare } from "./comparison/compare.ts";
import type { Comparison } from "./comparison/round.ts";
import { findSharedDatabase } from "./comparison/shared-services.ts";
import { TestEdits } from "./edits.ts";
import { type Job, Planner } from "./jobs.ts";
import type { Selection } from "./selection/selection.ts";

/** What every kind of comparison in one proof shares. */
export class Engine implements AsyncDisposable {
  readonly workbench: Workbench;
  readonly trees: Trees;
  readonly edits: TestEdits;
  readonly #jobs = new Set<Job>();
  #bench: Bench | undefined;

  constructor(
    private readonly sides: Sides,
    readonly selection: Selection,
    readonly repeat: number,
  ) {
    const { head, base } = selection.roles;
    this.workbench = sides.workbench;
    this.trees = { head: head.source.files, base: selection.baseWithTests };
    this.edits = new TestEdits(this.workbench.change, { base: base.source, head: head.source });
  }

  readonly bench = once(async () => {
    const side = await this.sides.both;
    for (const each of Object.values(side)) each.tree = this.trees[each.name];
    this.#bench = new Bench(this.sides, side, this.selection.roles.base.source.files);
    return this.#bench;
  });

  /** The bench, if anything has run. */
  get usedBench(): Bench | undefined {
    return this.#bench;
  }

  get reports(): Record<string, Buffer> {
    return Object.assign({}, ...[...this.#jobs].reverse().map(({ suite }) => suite.reports));
  }

  get limitations(): Limitation[] {
    const databases = [...this.#jobs].flatMap(({ sharedDatabase }) => sharedDatabase ?? []);
    return [
      ...(this.#bench ? this.sides.limitations : []),
      ...[...this.#jobs].flatMap(({ suite }) => suite.limitations),
      ...databases.map((name) =>
        caveat(
          "shared-database",
          `Both sides used the database in ${name}, in turn. What one left there, the other could see.`,
        ),
      ),
    ];
  }

  /**
   * Finds the job for each file and hands it to `work`, which returns the files that the runner took.
   * Returns the files that no runner took.
   */
  async forEachJob(
    files: string[],
    work: (job: Job) => Promise<string[]>,
    roles = this.selection.roles.head,
  ): Promise<string[]> {
    const planner = new Planner(this.workbench, roles);
    const unclaimed: string[] = [];
    for (let waiting = files; waiting.length > 0; ) {
      const plan = await planner.plan(waiting);
      unclaimed.push(...plan.unclaimed);
      waiting = [];
      for (const job of plan.jobs) {
        const bench = await this.bench();
        this.#jobs.add(job);
        job.sharedDatabase = await findSharedDatabase(bench.sides, roles.source, job.suite.invocation);
        const taken = new Set(await work(job));
        await bench.release(job);
        waiting.push(...job.files.filter((file) => !taken.has(file)));
      }
    }
    return unclaimed;
  }

  async compare(job: Job, options: Pick<Comparison, "order" | "only" | "purpose"> & { trees?: Trees }) {
    return compare({ bench: await this.bench(), job, trees: this.trees, repeat: this.repeat, ...options });
  }

  async [Symbol.asyncDispose]() {
    await this.#bench?.[Symbol.asyncDispose]();
  }
}
