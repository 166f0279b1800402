import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Side } from "../../checkout/side.ts";
import { allFinished } from "../../support/collections.ts";
import { writeAtomically } from "../../support/files.ts";
import type { FileRuns } from "../results.ts";
import type { Orders, Settings } from "./settings.ts";
import { readSurvey, type Survey } from "./survey.ts";

const POLL_MS = 10;

/**
 * Playwright, started before we know how it should run. Our config describes the project's, and waits for orders.
 * These signals are files, so they need an executor that runs commands in our own folders.
 */
export class Standby implements AsyncDisposable {
  readonly runs: Promise<FileRuns>;
  /** Undefined where the project's config does not load. */
  readonly survey: Promise<Survey | undefined>;
  readonly #ended: Promise<unknown>;
  readonly #orders;
  readonly #gate;
  #hasEnded = false;
  /** Undefined while it waits for us. */
  #busySince: number | undefined = 0;

  constructor(side: Side, launch: (settings: Partial<Settings>, busySince: () => number) => Promise<FileRuns>) {
    const survey = side.scratchFile("survey.json");
    this.#orders = side.scratchFile("orders.json");
    this.#gate = side.scratchFile("gate");
    const settings = { surveyFile: survey.path, ordersFile: this.#orders.path, gate: this.#gate.path };
    this.runs = launch(settings, () => this.#busySince ?? performance.now());
    this.#ended = Promise.allSettled([this.runs]).then(() => {
      this.#hasEnded = true;
    });
    this.survey = this.#untilItWaitsAt(this.#orders.local).then(() => readSurvey(survey.read()));
  }

  /** Lets it get ready. Before any test or set-up of the project's, it waits once more, until `hold` has settled. */
  async go(orders: Orders, hold?: () => Promise<unknown>): Promise<FileRuns> {
    await this.survey;
    this.#release(this.#orders.local, orders);
    const opening = this.#untilItWaitsAt(this.#gate.local)
      .then(hold)
      .finally(() => this.#release(this.#gate.local, "open"));
    return (await allFinished([this.runs, opening]))[0];
  }

  async #untilItWaitsAt(file: string): Promise<void> {
    while (!this.#hasEnded && !fs.existsSync(`${file}.awaited`)) await sleep(POLL_MS);
    this.#busySince = undefined;
  }

  #release(file: string, answer: unknown): void {
    writeAtomically(file, JSON.stringify(answer));
    this.#busySince = performance.now();
  }

  async [Symbol.asyncDispose]() {
    await this.survey;
    if (!fs.existsSync(this.#orders.local)) this.#release(this.#orders.local, null);
    await this.#ended;
  }
}
