import { interrupted } from "../../../support/errors.ts";

// An engine that has frozen answers nothing. It must not keep a run from ending, and the next run sweeps up.

const GRACE_MS = 10_000;

/** Waits for a clean-up, but not for long. */
export function briefly(cleanUp: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, GRACE_MS);
    const end = () => resolve(clearTimeout(timer));
    cleanUp.then(end, end);
  });
}

/** Once the run is interrupted, `work` has only a short while left to remove its containers. */
export function untilInterrupted<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = () => briefly(work).then(() => reject(interrupted()));
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", giveUp));
    if (signal.aborted) giveUp();
    else signal.addEventListener("abort", giveUp);
  });
}
