import { ARTIFACTS } from "../evidence/artifacts.ts";
import type { StoredRun } from "../evidence/run.ts";
import { type Summary, SummarySchema } from "../evidence/summary.ts";
import { type Receipt, ReceiptSchema } from "../preview/receipt.ts";
import type { Status } from "../proof/differential.ts";
import { count } from "../support/text.ts";
import { HEADLINES, sentenceOf } from "./wording.ts";

/** The result of any run. Every report is made from this alone. */
export type RunRecord = Summary | Receipt;

export const isReceipt = (record: RunRecord): record is Receipt => "verdict" in record;

/** Undefined where the run did not get to a result. */
export function recordOf(run: StoredRun): RunRecord | undefined {
  if (run.has(ARTIFACTS.receipt)) return run.json(ARTIFACTS.receipt, ReceiptSchema);
  return run.has(ARTIFACTS.summary) ? run.json(ARTIFACTS.summary, SummarySchema) : undefined;
}

const PREVIEW_VERDICTS = {
  "passed-with-limits": ["passed", "Passed, with limits"],
  failed: ["failed", "Failed"],
  "no-confidence": ["partial", "No confidence"],
} as const;

/** What a reader must know first. */
interface Gist {
  status: Status;
  headline: string;
  sentence: string;
  /** Why the status is worse than the sentence suggests. */
  reservation?: string | undefined;
}

export function gistOf(record: RunRecord): Gist {
  if (isReceipt(record)) {
    const [status, headline] = PREVIEW_VERDICTS[record.verdict];
    return { status, headline, sentence: record.reason };
  }
  const { status, statusReason, differential, review } = record;
  if (differential) {
    const reservation = statusReason === differential.reason ? undefined : statusReason;
    return {
      status,
      headline: HEADLINES[differential.classification],
      sentence: sentenceOf(differential),
      reservation,
    };
  }
  if (status === "failed") return { status, headline: "Failed", sentence: statusReason };
  return {
    status,
    headline: review ? count(review.findings.length, "finding") : "Not reviewed",
    sentence: statusReason,
  };
}
