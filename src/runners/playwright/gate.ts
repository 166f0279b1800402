import { setTimeout as sleep } from "node:timers/promises";
import type { Side } from "../../checkout/side.ts";
import { allFinished } from "../../support/collections.ts";
import { statOf } from "../../support/files.ts";

// These signals are files, so they need an executor that runs commands in our own folders.

const POLL_MS = 10;

/** Waits until `work` has made the file, or has ended. */
export async function untilMade(file: string, work: Promise<unknown>): Promise<void> {
  const ended = Promise.allSettled([work]);
  while (!statOf(file) && !(await Promise.race([ended, sleep(POLL_MS)])));
}

/** Starts Playwright, whose workers stop at a gate before they load any test, and opens that once `hold` has settled. */
export async function runBehindGate<T>(side: Side, run: (gate: string) => Promise<T>, hold: () => Promise<unknown>) {
  const gate = side.scratchFile("gate");
  const running = run(gate.path);
  const opening = untilMade(`${gate.local}.reached`, running)
    .then(hold)
    .finally(() => gate.write(""));
  return (await allFinished([running, opening]))[0];
}
