import { XMLBuilder } from "fast-xml-parser";
import type { Summary } from "../../evidence/summary.ts";
import type { Receipt } from "../../preview/receipt.ts";
import { onlyBaseDied } from "../../proof/classify.ts";
import type { TestRow } from "../../proof/differential.ts";
import { groupBy } from "../../support/collections.ts";
import { firstLine } from "../../support/text.ts";
import { gistOf, isReceipt, type RunRecord } from "../record.ts";
import { inert } from "../terminal-text.ts";
import { toneOf } from "../wording.ts";

interface Case {
  suite: string;
  name: string;
  /** Undefined where it passed. */
  result: "failure" | "error" | "skipped" | undefined;
  detail: string;
}

/** XML has no way to write these, not even as a reference. */
const asXmlText = (text: string) => inert(text).replace(/[\p{Cs}\uFFFE\uFFFF]/gu, "\uFFFD");

const RESULTS = { passed: undefined, partial: "skipped", failed: "failure" } as const;

function resultOf(row: TestRow): Case["result"] {
  if (row.classification === null || onlyBaseDied(row)) return "skipped";
  if (row.classification === "invalid") return "error";
  return row.classification === "regression-detected" ? "failure" : undefined;
}

function casesOfSummary({ differential, checks }: Summary): Case[] {
  const tests = (differential?.tests ?? []).map((row): Case => {
    const { classification, file, name, base, head, headError, baseError } = row;
    const detail = `${classification ?? "no evidence"}: base ${base}, head ${head}\n${(headError ?? baseError)?.message ?? ""}`;
    return { suite: file, name, result: resultOf(row), detail };
  });
  return [
    ...tests,
    ...checks.map(
      ({ kind, outcome, detail }): Case => ({ suite: "checks", name: kind, result: RESULTS[toneOf(outcome)], detail }),
    ),
  ];
}

const casesOfReceipt = ({ journeys }: Receipt) =>
  journeys.map(({ route, outcome, notes }): Case => {
    const result = RESULTS[toneOf(outcome)];
    return { suite: "routes", name: route, result, detail: [outcome, ...notes].join("\n") };
  });

/** The verdict is a case too, so that a reader of this file alone never takes a failed run for a pass. */
export function asJunit(record: RunRecord): string {
  const { status, headline, sentence, reservation } = gistOf(record);
  const result = RESULTS[status];
  const verdict: Case = {
    suite: "ChangeForge",
    name: "verdict",
    result,
    detail: `${headline}: ${reservation ?? sentence}`,
  };
  const cases = [verdict, ...(isReceipt(record) ? casesOfReceipt(record) : casesOfSummary(record))];

  const countsOf = (some: Case[]) => {
    const amount = (kind: Case["result"]) => some.filter((each) => each.result === kind).length;
    return {
      "@tests": some.length,
      "@failures": amount("failure"),
      "@errors": amount("error"),
      "@skipped": amount("skipped"),
    };
  };
  const elementOf = ({ suite, name, result, detail }: Case) => ({
    "@classname": asXmlText(suite),
    "@name": asXmlText(name),
    [result ?? "system-out"]: {
      ...(result && { "@message": asXmlText(firstLine(detail)) }),
      "#text": asXmlText(detail),
    },
  });
  const testsuite = [...groupBy(cases, ({ suite }) => suite)].map(([name, some]) => ({
    "@name": asXmlText(name),
    ...countsOf(some),
    testcase: some.map(elementOf),
  }));
  const builder = new XMLBuilder({
    ignoreAttributes: false,
    attributeNamePrefix: "@",
    suppressBooleanAttributes: false,
    format: true,
  });
  return `<?xml version="1.0" encoding="UTF-8"?>\n${builder.build({ testsuites: { "@name": "ChangeForge", ...countsOf(cases), testsuite } })}`;
}
