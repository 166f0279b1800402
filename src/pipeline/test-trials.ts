import type { TreeEdits } from "../change/file-tree.ts";
import { Sides } from "../checkout/sides.ts";
import type { Workbench } from "../checkout/workbench.ts";
import type { StoredRun } from "../evidence/run.ts";
import type { GeneratedTest } from "../generate/generated-test.ts";
import { type Proof, prove } from "../proof/prove.ts";
import { decidingFailure, decidingRows } from "../report/wording.ts";

/** The edit that puts a frozen test into a side. */
export async function withTest(
  run: StoredRun,
  { change }: Pick<Workbench, "change">,
  test: GeneratedTest,
): Promise<TreeEdits> {
  return new Map([[test.path, await (await change.head()).entryWith(test.path, run.bytes(test.artifact))]]);
}

/** Runs a frozen test on both sides, on the engine that `prove` uses. */
export async function proveTest(run: StoredRun, workbench: Workbench, test: GeneratedTest): Promise<Proof> {
  const added = await withTest(run, workbench, test);
  const { repeat } = workbench.config.proof;
  await using sides = new Sides(workbench);
  const proof = await prove(sides, { tests: [test.path], added, repeat, related: false, hunks: false });
  // The project's other tests have a stage of their own.
  const limitations = proof.limitations.filter(({ code }) => code !== "related-skipped");
  const skipped = proof.differential.tests.find(({ base, head }) => base === "skipped" || head === "skipped");
  if (!skipped || proof.status === "failed") return { ...proof, limitations };
  const reason = `No verdict: the generated test "${skipped.name}" was skipped.`;
  const differential = { ...proof.differential, classification: "invalid" as const, reason, advice: [] };
  return { ...proof, limitations, differential, status: "failed" };
}

export const isSideTrouble = ({ differential }: Proof) =>
  differential.tests.some(({ baseProblem, headProblem }) => baseProblem === "side" || headProblem === "side");

/** What another attempt could put right. A test that catches a regression is never one to repair. */
export function failureInProof(proof: Proof): string | undefined {
  const { differential } = proof;
  if (isSideTrouble(proof) || !["invalid", "no-discrimination"].includes(differential.classification)) return undefined;
  return [
    differential.reason,
    ...decidingRows(differential).flatMap((row) => decidingFailure(row)?.message ?? []),
  ].join("\n");
}
