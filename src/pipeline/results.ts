import type { Sides } from "../checkout/sides.ts";
import type { Workbench } from "../checkout/workbench.ts";
import type { OpenRun } from "../evidence/run.ts";
import type { Summary } from "../evidence/summary.ts";
import type { Proof } from "../proof/prove.ts";
import type { Limitation } from "../support/limitation.ts";
import type { Consultation } from "./consultation.ts";
import type { ExecutionOptions } from "./options.ts";
import type { Plan } from "./plan.ts";
import type { Session } from "./session.ts";
import type { Outcome } from "./status.ts";

/** What the stages work with. */
export interface Pipeline {
  session: Session;
  run: OpenRun;
  plan: Plan;
  /** Present only where the user has agreed to run project code. */
  workbench: Workbench | undefined;
  /** For the plan's proof. */
  sides?: Sides;
  /** Present only where a model may be asked. Without it, the stages take its answers from the run. */
  consultation?: Consultation;
  options: ExecutionOptions;
}

/** What the stages have found so far. */
export interface Results extends Pick<Summary, "review" | "generatedTests" | "checks" | "differential" | "shard"> {
  outcomes: Outcome[];
  limitations: Limitation[];
  /** For the run's docs folder, by their paths from it. */
  files: Record<string, Buffer>;
}

export function outcomeOf({ differential: { classification, reason }, status }: Proof): Outcome {
  // What holds a proof to `partial` is among the limitations.
  return { status: classification === "regression-proof" ? "passed" : status, reason, code: classification };
}

export function addProof(results: Results, proof: Proof): void {
  results.differential = proof.differential;
  results.outcomes.unshift(outcomeOf(proof));
  results.limitations.push(...proof.limitations);
  Object.assign(results.files, proof.files);
}

export const distinct = (limitations: Limitation[]): Limitation[] => [
  ...new Map(limitations.map((each) => [each.code + each.message, each])).values(),
];
