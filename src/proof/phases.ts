import { outlineOf } from "../runners/outline.ts";
import type { Narrowing } from "../runners/suite.ts";
import { holdsLine } from "../source/syntax.ts";
import { filterAsync, remember } from "../support/collections.ts";
import type { Engine } from "./engine.ts";
import type { Job } from "./jobs.ts";

interface Phase {
  only?: Narrowing;
  order: "in-turn" | "together";
}

const ALL_AT_ONCE: Phase[] = [{ order: "in-turn" }];
/** A second phase costs a listing and another start of the runners, which is more than a few quick tests take. */
const MOST_QUICK_TESTS = 8;
const WAITS = /\b(waitForTimeout|setTimeout|slow|sleep|delay)\b/;

async function testsIn({ selection, edits }: Engine, file: string) {
  const script = await selection.roles.head.source.script(file);
  const all = script ? outlineOf(script).filter(({ kind }) => kind === "test") : [];
  const written = await filterAsync(all, (block) => edits.wasWritten(file, block));
  return { file, written, others: all.length - written.length, waits: WAITS.test(script?.text ?? "") };
}

/** Browser tests are slow. Those that the change wrote go first, so that their verdict is on screen while the rest run. */
export async function phasesOf(engine: Engine, job: Job): Promise<Phase[]> {
  if (!job.files.every((file) => job.suite.canNarrow?.(file))) return ALL_AT_ONCE;
  const specs = await Promise.all(job.files.map((file) => testsIn(engine, file)));
  const othersAreSlow =
    specs.reduce((sum, { others }) => sum + others, 0) > MOST_QUICK_TESTS ||
    specs.some(({ others, waits }) => others > 0 && waits);
  if (!othersAreSlow || specs.every(({ written }) => written.length === 0)) return ALL_AT_ONCE;

  const [first, rest] = [new Map<string, number[]>(), new Map<string, number[]>()];
  for (const { file, written } of specs) {
    const lines = await (await engine.bench()).linesOf(job, engine.trees, file);
    if (!lines) return ALL_AT_ONCE;
    for (const line of lines)
      remember(written.some(({ node }) => holdsLine(node, line)) ? first : rest, file, () => []).push(line);
  }
  if (first.size === 0 || rest.size === 0) return ALL_AT_ONCE;
  return [
    { only: first, order: "in-turn" },
    { only: rest, order: "together" },
  ];
}
