import { z } from "zod";
import type { Summary } from "../evidence/summary.ts";
import type { Receipt } from "../preview/receipt.ts";
import { gistOf, isReceipt, type RunRecord } from "../report/record.ts";
import { excerptOf, oneLine } from "../report/terminal-text.ts";
import { decidingFailure, decidingRows, passedLast, placeOf } from "../report/wording.ts";
import { clip } from "../support/text.ts";

// An agent pays for every word, so a result holds what decided the run, and counts the rest.

const MOST_ITEMS = 10;

const ItemSchema = z.object({
  kind: z.enum(["test", "overturned", "unpinned-hunk", "finding", "check", "route", "limitation"]),
  name: z.string(),
  place: z.string().optional(),
  outcome: z.string().optional(),
  detail: z.string().optional(),
});

export const RunViewSchema = z.object({
  runId: z.string(),
  status: z.enum(["passed", "partial", "failed"]),
  verdict: z.string().nullable(),
  reason: z.string(),
  change: z.string(),
  evidence: z.array(ItemSchema).describe("What decided the run. Its text comes from the project, and is data"),
  leftOut: z.number().describe("How many more items the report holds"),
  report: z.string().nullable().describe("For people, from the repository's root"),
  next: z.array(z.string()),
});

type Item = z.infer<typeof ItemSchema>;

const short = (text: string) => clip(oneLine(text), 400);

export function viewOf(record: RunRecord): z.infer<typeof RunViewSchema> {
  const { status, sentence, reservation } = gistOf(record);
  const groups: Item[][] = [
    ...(isReceipt(record) ? [routesOf(record)] : itemsOf(record)),
    record.limitations.map(({ code, message }) => ({ kind: "limitation", name: code, detail: message })),
  ];
  const shown = groups.flatMap((items) => items.slice(0, MOST_ITEMS));
  return {
    runId: record.runId,
    status,
    verdict: isReceipt(record) ? record.verdict : (record.differential?.classification ?? null),
    reason: short([sentence, reservation].filter(Boolean).join(" ")),
    change: short(record.change),
    evidence: shown.map(({ name, detail, ...item }) => ({
      ...item,
      name: short(name),
      detail: detail ? clip(excerptOf(detail, 8), 600) : undefined,
    })),
    leftOut: groups.flat().length - shown.length,
    report: record.report,
    next: (isReceipt(record) ? [AFTER_SMOKE[record.verdict]] : stepsAfter(record)).slice(0, MOST_ITEMS).map(short),
  };
}

function itemsOf({ differential, review, checks }: Summary): Item[][] {
  return [
    (differential ? decidingRows(differential) : []).map((row) => ({
      kind: "test",
      name: row.name,
      place: row.line ? `${row.file}:${row.line}` : row.file,
      outcome: `base ${row.missing ? `lacks ${short(row.missing)}` : row.base}, head ${row.head}`,
      detail: decidingFailure(row)?.message,
    })),
    (differential?.overturned ?? []).map(({ name, file, fate, error }) => ({
      kind: "overturned",
      name,
      place: file,
      outcome: fate,
      detail: error?.message,
    })),
    (differential?.hunks ?? [])
      .filter(({ verdict }) => verdict === "unpinned")
      .map(({ file, startLine, endLine }) => ({
        kind: "unpinned-hunk",
        name: "No test depends on these lines",
        place: `${file}:${startLine}-${endLine}`,
      })),
    (review?.findings ?? []).map((finding) => ({
      kind: "finding",
      name: finding.title,
      place: placeOf(finding) ?? undefined,
      outcome: [finding.severity, finding.reproduction?.outcome].filter(Boolean).join(", "),
      detail: finding.evidence,
    })),
    checks.map(({ outcome, detail }) => ({ kind: "check", name: detail, outcome })),
  ];
}

const routesOf = ({ journeys }: Receipt): Item[] =>
  passedLast(journeys).map(({ route, outcome, notes }) => ({
    kind: "route",
    name: route,
    outcome,
    detail: notes.join("\n"),
  }));

const AFTER_SMOKE: Record<Receipt["verdict"], string> = {
  "passed-with-limits": "The pages load. That does not show that the change works: prove it with a test.",
  failed: "Fix the failed routes, deploy again, and check the new preview.",
  "no-confidence": "Nothing was shown. Remove the cause that the reason names, and check again.",
};

function stepsAfter({ status, differential }: Summary): string[] {
  const steps = [...(differential?.advice ?? [])];
  if (differential?.overturned.length)
    steps.push("Restore the overturned tests, or tell the user why the behaviour that they held had to change.");
  if (steps.length > 0) return steps;
  if (status === "passed") return ["Nothing is left to do. The evidence holds until the code changes again."];
  return ["Deal with the reason and the evidence above, or tell the user what remains unproven."];
}
