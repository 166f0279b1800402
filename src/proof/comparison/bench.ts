import type { FileTree } from "../../change/file-tree.ts";
import type { Side } from "../../checkout/side.ts";
import { SideFailure } from "../../checkout/side-failure.ts";
import type { Sides } from "../../checkout/sides.ts";
import { type Step, withoutRepeats } from "../../checkout/steps.ts";
import type { SideName } from "../../checkout/workbench.ts";
import { hasFailures } from "../../runners/results.ts";
import type { SuiteRunOptions } from "../../runners/suite.ts";
import { SourceTree } from "../../source/source-tree.ts";
import { allFinished } from "../../support/collections.ts";
import { lastLines, nameSome } from "../../support/text.ts";
import type { Job } from "../jobs.ts";
import { Preparation } from "./preparation.ts";
import { type FileSighting, sightFile, troubleWith } from "./sightings.ts";
import { findTampering } from "./tampering.ts";

/** What each side holds for one comparison. */
export type Trees = Record<SideName, FileTree>;

interface BenchOptions extends SuiteRunOptions {
  /** A file whose tests all pass is of no further interest. */
  skipsPassing?: boolean;
}

/** By file. A file that the runner does not take for a test is absent. */
export type Sightings = Map<string, FileSighting>;

/** Runs tests on the sides. It brings a side to the wanted tree first, and turns any breakage into a sighting. */
export class Bench implements AsyncDisposable {
  readonly preparation: Preparation;
  /** Remedies for the steps that failed. */
  readonly hints = new Set<string>();
  readonly #jobs = new Set<Job>();
  readonly #tampered = new Set<Side>();
  #lastUsed: Side | undefined;

  constructor(
    readonly sides: Sides,
    readonly side: Record<SideName, Side>,
    plainBase: FileTree,
  ) {
    this.preparation = new Preparation(sides, plainBase);
  }

  /**
   * Readies both sides at once, so that neither is busy while the other's tests run.
   * Returns whether head is ready. `run` reports any failure.
   */
  async prepare(job: Job, trees: Trees): Promise<boolean> {
    const both = [this.side.head, this.side.base];
    try {
      await this.#install(job);
    } catch (error) {
      if (error instanceof SideFailure) return false;
      throw error;
    }
    if (job.sharedDatabase) return false;
    await allFinished(both.map((side) => this.#moveTo(side, trees[side.name])));
    await this.#runSteps(job, both);
    return !this.preparation.failureOf(this.side.head, this.#stepsOf(job));
  }

  /** The lines of a file's tests on head, where the suite can list them now. */
  async linesOf(job: Job, trees: Trees, file: string): Promise<number[] | undefined> {
    const isReady = await this.prepare(job, trees);
    return isReady ? job.suite.linesOf?.(this.side.head, file) : undefined;
  }

  async run(job: Job, name: SideName, tree: FileTree, files: string[], options: BenchOptions = {}): Promise<Sightings> {
    const side = this.side[name];
    const all = (sighting: FileSighting): Sightings => new Map(files.map((file) => [file, sighting]));
    if (files.length === 0) return new Map();
    try {
      await this.#install(job);
      await this.#moveTo(side, tree);
      if (job.sharedDatabase && this.#lastUsed !== side) this.preparation.forget(side);
      this.#lastUsed = side;
      await this.#runSteps(job, [side]);
      const failure = this.preparation.failureOf(side, this.#stepsOf(job));
      if (failure) throw failure;
      const runs = await job.suite.run(side, files, options);
      const tampered = await findTampering(side, this.sides.regenerated);
      if (tampered.length > 0) {
        this.#tampered.add(side);
        return all(troubleWith("tampering", { message: `The run changed ${nameSome(tampered)}` }));
      }
      const source = await SourceTree.of(tree);
      const sightings: Sightings = new Map();
      for (const [file, run] of runs) {
        if (run.state === "not-collected") continue;
        // Parsing hundreds of related files that simply pass would cost more than all else that we do.
        const isDull =
          options.skipsPassing && run.state === "complete" && !hasFailures({ tests: run.tests, problems: [] });
        sightings.set(
          file,
          sightFile(file, run, isDull ? undefined : await source.script(file), job.suite.invocation.runner),
        );
      }
      return sightings;
    } catch (error) {
      if (!(error instanceof SideFailure)) throw error;
      this.hints.add(error.hint);
      return all(
        troubleWith("side", {
          message: `${error.message}\n${lastLines(error.output.replace(/^npm warn .*$/gm, ""))}`.trim(),
        }),
      );
    }
  }

  /** Hunks and base's own tests move the sides to other trees. This brings back the ones that the verdict is about. */
  async restore(trees: Trees): Promise<void> {
    const moved = Object.values(this.side).filter((side) => side.tree !== trees[side.name]);
    await allFinished(moved.map((side) => this.#moveTo(side, trees[side.name])));
  }

  /** Ends a job's servers, so that the next job can have their ports. */
  async release(job: Job): Promise<void> {
    await Promise.all(Object.values(this.side).map((side) => job.suite.release?.(side)));
  }

  async #install({ projects }: Job): Promise<void> {
    if (await this.sides.install(projects)) for (const side of Object.values(this.side)) this.preparation.forget(side);
  }

  #stepsOf({ steps }: Job): Step[] {
    const { setupCommand } = this.sides.workbench.config;
    return withoutRepeats(setupCommand ? [{ kind: "setup", cwd: "", run: { shell: setupCommand } }, ...steps] : steps);
  }

  #runSteps(job: Job, sides: Side[]): Promise<void> {
    this.#jobs.add(job);
    return this.preparation.run(sides, this.#stepsOf(job), job.suite.invocation.outDir !== undefined);
  }

  async #moveTo(side: Side, tree: FileTree): Promise<void> {
    if (!this.#tampered.delete(side) && side.tree === tree) return;
    await Promise.all([...this.#jobs].map(({ suite }) => suite.release?.(side)));
    await this.sides.checkOut(side, tree);
    this.preparation.forget(side);
  }

  async [Symbol.asyncDispose]() {
    await Promise.all([...this.#jobs].map((job) => this.release(job)));
  }
}
