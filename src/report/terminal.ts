import type { Summary } from "../evidence/summary.ts";
import type { Differential, Outcome, Status, TestRow } from "../proof/differential.ts";
import { groupBy } from "../support/collections.ts";
import type { Limitation } from "../support/limitation.ts";
import { count } from "../support/text.ts";
import { checkLines, reviewLines } from "./terminal-review.ts";
import { excerptOf, indent, oneLine, type Paint, paragraphs } from "./terminal-text.ts";
import { decidingFailure, decidingRows, HEADLINES, seconds, sentenceOf, toneOf } from "./wording.ts";

const MOST_ROWS = 8;
const MARKS = { passed: ["✔", "green"], partial: ["●", "yellow"], failed: ["✖", "red"] } as const;

export const statusLine = (status: Status, text: string, paint: Paint) =>
  paint[MARKS[status][1]](paint.bold(`${MARKS[status][0]} ${text}`));

export const limitationLine = ({ code, message, holdsToPartial }: Limitation, paint: Paint) =>
  `  ${(holdsToPartial ? paint.yellow : paint.dim)(`! ${code}:`)} ${oneLine(message)}`;

export function summaryForTerminal(summary: Summary, paint: Paint): string {
  const { status, timings, report, playwrightReport } = summary;
  const footer = [`status ${status}`, seconds(timings.totalMs), report, playwrightReport].filter(Boolean).join(" · ");
  return paragraphs([reviewLines(summary, paint), [evidenceForTerminal(summary, paint)], [paint.dim(`  ${footer}`)]]);
}

/** The verdict in one sentence, each deciding test with its failure, and what to do next. */
export function evidenceForTerminal(summary: Summary, paint: Paint): string {
  const { differential, status, statusReason, limitations } = summary;
  const isTold =
    differential && [differential.reason, ...limitations.map(({ message }) => message)].includes(statusReason);
  return paragraphs([
    differential
      ? [
          `${statusLine(status, `${HEADLINES[differential.classification]}:`, paint)} ${oneLine(sentenceOf(differential))}`,
        ]
      : [],
    isTold ? [] : [statusLine(status, oneLine(statusReason), paint)],
    ...(differential ? sectionsOf(differential, paint) : []),
    checkLines(summary, paint),
    limitations.map((each) => limitationLine(each, paint)),
    (differential?.advice ?? []).map((advice) => `  ${paint.cyan("→")} ${oneLine(advice)}`),
  ]);
}

function sectionsOf(differential: Differential, paint: Paint): string[][] {
  const deciding = decidingRows(differential);
  const shown = deciding.slice(0, MOST_ROWS);
  const seenFailures = new Set<string>();
  const tests = [...groupBy(shown, ({ file }) => file)].flatMap(([file, rows]) => [
    `  ${paint.bold(oneLine(file))}`,
    ...rows.flatMap((row) => linesFor(row, seenFailures, paint)),
  ]);
  if (deciding.length > shown.length) tests.push(paint.dim(`    and ${deciding.length - shown.length} more`));
  const overturned = differential.overturned
    .slice(0, MOST_ROWS)
    .flatMap(({ file, name, fate, error }) => [
      `  ${paint.yellow(`Overturned and ${fate}:`)} ${oneLine(`${file} > ${name}`)}`,
      paint.dim(indent(excerptOf(error?.message ?? "", 4), 6)),
    ]);
  const colours = { pinned: paint.green, unpinned: paint.yellow, inconclusive: paint.dim };
  const hunks = differential.hunks.map(
    ({ file, startLine, endLine, verdict }) =>
      `  ${colours[verdict](verdict.padEnd(12))} ${oneLine(file)}:${startLine}${endLine > startLine ? `-${endLine}` : ""}`,
  );
  return [overturned, tests, talliesOf(differential).map((line) => paint.dim(`  ${line}`)), hunks];
}

function linesFor(row: TestRow, seenFailures: Set<string>, paint: Paint): string[] {
  const outcome = (value: Outcome) => paint[MARKS[toneOf(value)][1]](value.replace("-", " "));
  const onBase = row.missing ? paint.yellow(`lacks ${oneLine(row.missing)}`) : outcome(row.base);
  const lines = [
    `    ${oneLine(row.name)}`,
    `      base ${onBase} · head ${outcome(row.head)}${row.runs > 1 ? paint.dim(` · ${row.runs} times each`) : ""}`,
  ];
  const failure = row.missing && !row.headError ? undefined : decidingFailure(row);
  if (!failure || seenFailures.has(failure.message)) return lines;
  seenFailures.add(failure.message);
  return [...lines, paint.dim(indent(excerptOf(failure.message, row[`${failure.side}Problem`] ? 24 : 6), 8))];
}

function talliesOf({ classification, tests, related }: Differential): string[] {
  const labels = {
    "regression-proof": "proving the change",
    "new-api": "using new code",
    "no-discrimination": "passing on both sides",
    invalid: "with no verdict",
  };
  const others = Object.entries(labels).flatMap(([kind, label]) => {
    const amount = tests.filter((row) => row.classification === kind).length;
    return kind !== classification && amount > 0 ? `${count(amount, "test")} ${label}` : [];
  });
  if (related && related.files > 0) others.push(`${count(related.passed, "related test")} passing`);
  return others.length > 0 ? [`Also: ${others.join(", ")}.`] : [];
}
