import type { Journey, Receipt } from "../preview/receipt.ts";
import { clip, count } from "../support/text.ts";
import { gistOf, isReceipt, type RunRecord } from "./record.ts";
import { limitationLine, statusLine, summaryForTerminal } from "./terminal.ts";
import { oneLine, type Paint, paragraphs } from "./terminal-text.ts";
import { seconds } from "./wording.ts";

const MOST_NOTES = 4;
const COLOURS = { passed: "green", failed: "red", "not-reached": "yellow", "already-failing": "yellow" } as const;

const deploymentsOf = ({ preview, basePreview }: Receipt) => [
  { name: "Preview", ...preview },
  ...(basePreview ? [{ name: "Base preview", ...basePreview }] : []),
];

const reasonFor = ({ routes }: Receipt, { route }: Journey) => routes.find((it) => it.route === route)?.reason ?? "";

const notesOf = ({ notes, comparison }: Journey) =>
  comparison?.changedPixels ? [...notes, `${count(comparison.changedPixels, "pixel")} changed.`] : notes;

const untoldLimitations = ({ limitations, reason }: Receipt) => limitations.filter(({ message }) => message !== reason);

export const recordForTerminal = (record: RunRecord, paint: Paint) =>
  isReceipt(record) ? receiptForTerminal(record, paint) : summaryForTerminal(record, paint);

export function receiptForTerminal(receipt: Receipt, paint: Paint): string {
  const { status, headline } = gistOf(receipt);
  const sections = [
    [
      `${statusLine(status, `${headline}:`, paint)} ${oneLine(receipt.reason)}`,
      ...deploymentsOf(receipt).map(({ name, url, identity, evidence }) =>
        paint.dim(oneLine(`  ${name} ${url}: ${identity}, ${evidence}`)),
      ),
    ],
    receipt.journeys.flatMap((journey) => {
      const notes = notesOf(journey);
      const more = notes.length > MOST_NOTES ? [`and ${notes.length - MOST_NOTES} more`] : [];
      const outcome = paint[COLOURS[journey.outcome]](journey.outcome.replace("-", " ").padEnd(15));
      return [
        `  ${outcome} ${paint.bold(oneLine(journey.route))}  ${paint.dim(oneLine(reasonFor(receipt, journey)))}`,
        ...[...notes.slice(0, MOST_NOTES), ...more].map((note) => `${" ".repeat(20)}${clip(oneLine(note), 240)}`),
      ];
    }),
    untoldLimitations(receipt).map((each) => limitationLine(each, paint)),
    [paint.dim(`  ${receipt.verdict} · ${seconds(receipt.durationMs)} · ${receipt.report}`)],
  ];
  return paragraphs(sections);
}
