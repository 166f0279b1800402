import type { Summary } from "../../evidence/summary.ts";
import type { Receipt } from "../../preview/receipt.ts";
import type { Differential } from "../../proof/differential.ts";
import { clip, count, shortId } from "../../support/text.ts";
import { codeBlock, inlineCode, shortText } from "../markdown.ts";
import { gistOf, isReceipt, type RunRecord } from "../record.ts";
import { decidingFailure, decidingRows, passedLast, placeOf, seconds, TESTS_SHOW_BEHAVIOUR } from "../wording.ts";

/** GitHub takes comments of up to 65,536 characters. This leaves room for a marker and a link. */
const MAX_COMMENT_LENGTH = 60_000;
const MOST_PER_SECTION = 25;
const MARKS = { passed: "✅", partial: "⚠️", failed: "❌" };

interface Section {
  title: string;
  noun: string;
  items: string[];
}

const code = (text: string) => inlineCode(clip(text, 300));
const folded = (label: string, text: string) =>
  `\n\n<details><summary>${label}</summary>\n\n${codeBlock(clip(text, 1200))}\n\n</details>\n`;

function sectionsOfProof(differential: Differential): Section[] {
  const overturned = differential.overturned.map(({ file, name, fate, before, after }) => {
    const versions = (before ? folded("As base wrote it", before) : "") + (after ? folded("As head does", after) : "");
    return `- ${code(file)} ${shortText(name)}: ${fate}${versions}`;
  });
  const tests = decidingRows(differential).map((row) => {
    const failure = row.missing ? undefined : decidingFailure(row);
    const onBase = row.missing ? `lacks ${code(row.missing)}` : `**${row.base}**`;
    return `- ${code(row.file)} ${shortText(row.name)}: base ${onBase}, head **${row.head}**${failure ? folded(`The failure on ${failure.side}`, failure.message) : ""}`;
  });
  const unpinned = differential.hunks.filter(({ verdict }) => verdict === "unpinned");
  return [
    { title: "Overturned tests", noun: "test", items: overturned },
    { title: "Deciding tests", noun: "test", items: tests },
    {
      title: "No test depends on",
      noun: "hunk",
      items: unpinned.map(({ file, startLine }) => `- ${code(`${file}:${startLine}`)}`),
    },
    { title: "Next", noun: "step", items: differential.advice.map((advice) => `- ${shortText(advice)}`) },
  ];
}

function sectionsOfSummary({ differential, review, checks }: Summary): Section[] {
  const findings = (review?.findings ?? []).map((finding) => {
    const { severity, title, evidence, reproduction } = finding;
    const shown = reproduction
      ? ` **${reproduction.outcome}.** ${reproduction.outcome === "unconfirmed" ? "" : TESTS_SHOW_BEHAVIOUR}`
      : "";
    const place = placeOf(finding);
    return `- **${severity}** ${place ? `${code(place)} ` : ""}${shortText(title)}. ${shortText(evidence)}${shown}`;
  });
  return [
    ...(differential ? sectionsOfProof(differential) : []),
    { title: "Findings", noun: "finding", items: findings },
    {
      title: "The project's commands",
      noun: "command",
      items: checks.map(({ outcome, detail }) => `- **${outcome}** ${shortText(detail)}`),
    },
  ];
}

function sectionsOfReceipt({ journeys }: Receipt): Section[] {
  const items = passedLast(journeys).map(
    ({ route, outcome, notes }) => `- ${code(route)} **${outcome}** ${shortText(notes.join(" "))}`,
  );
  return [{ title: "Routes", noun: "route", items }];
}

/** Markdown that fits a pull request comment. What does not fit is counted. */
export function asComment(record: RunRecord, maxLength = MAX_COMMENT_LENGTH): string {
  const { status, headline, sentence, reservation } = gistOf(record);
  const { baseSha, headSha, dirty } = record.resolved;
  const limitations = record.limitations.map((each) => `- ${code(each.code)} ${shortText(each.message)}`);
  const sections = [
    ...(isReceipt(record) ? sectionsOfReceipt(record) : sectionsOfSummary(record)),
    { title: "Limitations", noun: "limitation", items: limitations },
  ].filter(({ items }) => items.length > 0);
  const opening = [
    `### ${MARKS[status]} ${headline}`,
    shortText(sentence),
    ...(reservation ? [shortText(reservation)] : []),
  ];
  const closing = `<sub>ChangeForge · base ${shortId(baseSha)} · head ${shortId(headSha)}${dirty ? " and uncommitted work" : ""} · ${seconds(record.timings.totalMs)}</sub>`;

  // Each section gets an equal part, so that a long one cannot push the others out.
  const share = (maxLength - opening.join().length - closing.length) / sections.length - 100;
  const bodies = sections.map(({ title, noun, items }) => {
    let used = 0;
    const shown = items.slice(0, MOST_PER_SECTION).filter((item) => {
      used += item.length + 1;
      return used <= share;
    });
    const rest =
      items.length > shown.length
        ? [`- … and ${count(items.length - shown.length, `more ${noun}`)}, in the full report`]
        : [];
    return `**${title}**\n\n${[...shown, ...rest].join("\n")}`;
  });
  return `${[...opening, ...bodies, closing].join("\n\n")}\n`;
}
