import { setTimeout as sleep } from "node:timers/promises";
import { remember } from "./collections.ts";

export type ProgressEvent =
  /** What one lane of work, such as a side, is doing now. */
  | { type: "step"; lane: string; message: string }
  /** The lane has nothing in hand. */
  | { type: "idle"; lane: string }
  /** A line worth keeping on screen. */
  | { type: "note"; message: string };

export interface ActivityOptions {
  signal?: AbortSignal | undefined;
  onEvent?: ((event: ProgressEvent) => void) | undefined;
}

/** Lets the phase start its process, and read what that has printed. */
const CHORE_DELAY_MS = 5;

/** What every stage shares while a command works: cancellation, progress, and where the time went. */
export class Activity {
  readonly signal: AbortSignal;
  readonly #onEvent: ActivityOptions["onEvent"];
  readonly #startedAt = performance.now();
  readonly #phases = new Map<string, { running: number; since: number; totalMs: number }>();
  /** Steps may overlap on a lane, as when a server starts while its runner waits. */
  readonly #lanes = new Map<string, Set<ProgressEvent>>();
  readonly #chores = new Map<string, (() => Promise<unknown>)[]>();

  constructor({ signal, onEvent }: ActivityOptions = {}) {
    this.signal = signal ?? new AbortController().signal;
    this.#onEvent = onEvent;
  }

  note(message: string): void {
    this.#onEvent?.({ type: "note", message });
  }

  /** Shows `message` on a lane while `work` runs, and counts the time towards `phase`. */
  async step<T>(phase: string, lane: string, message: string, work: () => Promise<T>): Promise<T> {
    const event = { type: "step", lane, message } as const;
    const inHand = remember(this.#lanes, lane, () => new Set()).add(event);
    this.#onEvent?.(event);
    try {
      return await this.time(phase, work);
    } finally {
      inHand.delete(event);
      this.#onEvent?.([...inHand].at(-1) ?? { type: "idle", lane });
    }
  }

  /** Counts wall time, so work that overlaps within a phase is counted once. */
  async time<T>(phase: string, work: () => Promise<T>): Promise<T> {
    this.signal.throwIfAborted();
    const clock = this.#phases.get(phase) ?? { running: 0, since: 0, totalMs: 0 };
    this.#phases.set(phase, clock);
    if (clock.running++ === 0) clock.since = performance.now();
    void this.#doChores(phase);
    try {
      return await work();
    } finally {
      if (--clock.running === 0) clock.totalMs += performance.now() - clock.since;
    }
  }

  /**
   * Does work ahead of time, while a phase waits on another process. Whoever needs its result sees any error.
   * Chores that are given later belong to an inner stage, which needs them sooner, so they go first.
   */
  meanwhile(phase: string, ...chores: (() => Promise<unknown>)[]): void {
    remember(this.#chores, phase, () => []).unshift(...chores);
  }

  async #doChores(phase: string): Promise<void> {
    for (const chore of this.#chores.get(phase)?.splice(0) ?? []) {
      await sleep(CHORE_DELAY_MS, undefined, { ref: false });
      if (!this.signal.aborted) await chore().catch(() => {});
    }
  }

  timings(): Record<string, number> {
    const phases = [...this.#phases].map(([phase, { totalMs }]) => [`${phase}Ms`, Math.round(totalMs)]);
    return { totalMs: Math.round(performance.now() - this.#startedAt), ...Object.fromEntries(phases) };
  }
}
