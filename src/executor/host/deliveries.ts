import { once } from "node:events";
import path from "node:path";
import { Worker } from "node:worker_threads";
import pLimit from "p-limit";
import { remember } from "../../support/collections.ts";
import { keyOf } from "../../support/digest.ts";
import { embedBundle } from "../../support/embed.ts" with { type: "macro" };
import { listFolder, remove, writeFile } from "../../support/files.ts";
import { readSealed, writeSealed } from "../../support/sealed.ts";
import type { Install, InstallRecord } from "../executor.ts";
import { digestOfListed, fingerprintOf } from "./fingerprint.ts";
import { topsOf } from "./package-files.ts";

const WORKER = embedBundle("executor/host/fingerprint-worker.ts");

/** What a side's packages were when we put them there. */
export interface Delivery {
  key: string;
  /** The digest of the stock that they were copied from. */
  origin: string;
  /** A `node_modules` folder's own time moves with every cache that a tool keeps there, so its names stand for it. */
  tops: string;
  digest: string;
  bytes: number;
  record: InstallRecord;
}

/** One at a time, so that the side which runs first is ready first. */
const inTurn = pLimit(1);

async function digestInThread(root: string, listFile: string): Promise<string> {
  const [digest] = await once(
    new Worker(WORKER, { eval: true, execArgv: [], workerData: { root, listFile } }),
    "message",
  );
  return digest;
}

/** The records of one side's packages. They lie beside the project. */
export class Deliveries {
  readonly #digestsAhead = new Map<string, Promise<string | undefined>>();

  readonly #records = new Map<string, Delivery | undefined>();

  constructor(readonly root: string) {}

  /** Checking every installed file takes as long as all else before the first test, so it starts early, in a thread. */
  checkAhead(): void {
    const folder = path.dirname(this.root);
    for (const { name } of listFolder(folder).filter((entry) => /^delivery-\w+\.paths$/.test(entry.name))) {
      const listFile = path.join(folder, name);
      this.#digestsAhead.set(
        listFile,
        inTurn(digestInThread, this.root, listFile).catch(() => undefined),
      );
    }
  }

  /** For when something may have written to the packages. */
  forgetChecks(): void {
    this.#digestsAhead.clear();
  }

  of(install: Install): Delivery | undefined {
    const file = this.#fileOf(install);
    return remember(this.#records, file, () => readSealed<Delivery>(file));
  }

  async isIntact(install: Install): Promise<boolean> {
    const delivery = this.of(install);
    if (delivery?.tops !== keyOf(topsOf(this.root, install.folders))) return false;
    const listFile = `${this.#fileOf(install)}.paths`;
    return delivery.digest === ((await this.#digestsAhead.get(listFile)) ?? digestOfListed(this.root, listFile));
  }

  note(install: Install, paths: string[], origin: string, record: InstallRecord): void {
    const { digest, bytes } = fingerprintOf(this.root, paths);
    const tops = keyOf(topsOf(this.root, install.folders));
    this.#records.clear();
    writeFile(`${this.#fileOf(install)}.paths`, paths.join("\0"));
    writeSealed(this.#fileOf(install), { key: install.key, origin, tops, digest, bytes, record } satisfies Delivery);
  }

  /** Removes the packages, and the record first. */
  takeBack(install: Install): void {
    this.forgetChecks();
    this.#records.clear();
    for (const target of [this.#fileOf(install), ...install.folders]) remove(path.resolve(this.root, target));
  }

  #fileOf({ folders }: Install): string {
    return path.join(this.root, "..", `delivery-${keyOf(folders[0])}`);
  }
}
