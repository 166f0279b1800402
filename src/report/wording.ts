import type { Journey } from "../preview/receipt.ts";
import type { Classification, Differential, Status, TestRow } from "../proof/differential.ts";
import type { Finding } from "../review/findings.ts";

/** The few words that open every report. */
export const HEADLINES: Record<Classification, string> = {
  "regression-proof": "Proven",
  "regression-detected": "Regression",
  "new-api": "New code, not proven",
  "no-discrimination": "Not proven",
  "no-tests": "No tests",
  invalid: "No verdict",
};

/** The sentence that follows the headline, without repeating it. */
export const sentenceOf = ({ reason }: Differential) => reason.replace(/^No verdict: /, "");

/** The rows that gave the run its classification. Tests that the change wrote come first. */
export function decidingRows({ classification, tests }: Differential): TestRow[] {
  const rows = tests.filter(
    (row) => row.classification === classification && (classification !== "no-discrimination" || row.edited),
  );
  return rows.toSorted((a, b) => Number(b.edited) - Number(a.edited));
}

/** The failure that a reader needs for this row, and the side that it is from. */
export function decidingFailure(row: TestRow): { side: "base" | "head"; message: string } | undefined {
  const side = row.headError ? "head" : "base";
  const message = row[`${side}Error`]?.message;
  return message === undefined ? undefined : { side, message };
}

export const passedLast = (journeys: Journey[]) =>
  journeys.toSorted((a, b) => Number(a.outcome === "passed") - Number(b.outcome === "passed"));

/** An outcome that is neither a pass nor a failure is shown as a doubt. */
export const toneOf = (outcome: string): Status => (outcome === "passed" || outcome === "failed" ? outcome : "partial");

export const TESTS_SHOW_BEHAVIOUR = "A test shows behaviour. Whether that behaviour is wrong is for you to judge.";

export const placeOf = ({ file, line }: Finding) => file && (line ? `${file}:${line}` : file);

/** A path as a relative URI. The detour through bytes mends a lone surrogate, which cannot be encoded. */
export const uriOf = (path: string) => Buffer.from(path).toString().split("/").map(encodeURIComponent).join("/");

export const seconds = (ms = 0) => `${(ms / 1000).toFixed(1)} s`;
