import type { Summary } from "../../evidence/summary.ts";
import type { Receipt } from "../../preview/receipt.ts";
import { shortId } from "../../support/text.ts";
import { gistOf, isReceipt, type RunRecord } from "../record.ts";
import { seconds } from "../wording.ts";
import { diffSections } from "./diff.ts";
import type { FileDiff } from "./file-diffs.ts";
import { html } from "./markup.ts";
import { badge, page, type Section, sectionMarkup } from "./page.ts";
import { limitationSections, particularsSection } from "./particulars.ts";
import { checkSections, reviewSections } from "./review.ts";
import { routeSections } from "./routes.ts";
import { testSections } from "./tests.ts";

/** A figure of zero is left out. */
function figuresOfSummary({ differential, review }: Summary): Record<string, number | undefined> {
  const tests = (classification: string) =>
    differential?.tests.filter((row) => row.classification === classification).length;
  const hunks = (verdict: string) => differential?.hunks.filter((hunk) => hunk.verdict === verdict).length;
  return {
    "broken by the change": tests("regression-detected"),
    "with no verdict": tests("invalid"),
    "proving the change": tests("regression-proof"),
    overturned: differential?.overturned.length,
    "using new code": tests("new-api"),
    "passing on both sides": tests("no-discrimination"),
    "related, and passing": differential?.related?.passed,
    "hunks pinned": hunks("pinned"),
    "hunks unpinned": hunks("unpinned"),
    findings: review?.findings.length,
  };
}

function figuresOfReceipt({ journeys }: Receipt): Record<string, number> {
  const outcomes = ["failed", "not-reached", "already-failing", "passed"];
  return Object.fromEntries(
    outcomes.map((outcome) => [
      `routes ${outcome.replace("-", " ")}`,
      journeys.filter((each) => each.outcome === outcome).length,
    ]),
  );
}

const singular = (label: string) => label.replace(/^(hunk|route|finding)s/, "$1");

function verdictMarkup(record: RunRecord, subject: string | undefined) {
  const { status, headline, sentence, reservation } = gistOf(record);
  const summary = isReceipt(record) ? undefined : record;
  const advice = summary?.differential?.advice ?? [];
  const figures: Record<string, number | string | undefined> = {
    ...(isReceipt(record) ? figuresOfReceipt(record) : figuresOfSummary(record)),
    "in all": seconds(record.timings.totalMs),
  };
  const { baseSha, headSha } = record.resolved;
  return html`<div class="card verdict ${status}"><div class="pad">
<div class="title"><h1>${headline}</h1>${badge(status, isReceipt(record) ? record.verdict : status)}</div>
<p class="sentence">${sentence}</p>${reservation && html`<p><b>But:</b> ${reservation}</p>`}
${advice.length > 0 && html`<ul class="next">${advice.map((line) => html`<li>${line}</li>`)}</ul>`}
<p class="soft">${subject && `${subject} · `}${record.change} · <code>${shortId(baseSha)}</code> → <code>${shortId(headSha)}</code>
${summary?.playwrightReport && html` · <a href="./playwright-report/index.html">Playwright's report</a>`}</p></div>
<dl class="figures">${Object.entries(figures).map(([label, value]) => (value ? html`<div><dt class="soft">${value === 1 ? singular(label) : label}</dt><dd>${value}</dd></div>` : ""))}</dl></div>`;
}

function sectionsOf(record: RunRecord, diffs: FileDiff[]): Section[] {
  if (isReceipt(record)) return [...routeSections(record), ...diffSections(diffs, [], [])];
  const { differential, review } = record;
  return [
    ...(differential ? testSections(differential) : []),
    ...reviewSections(record),
    ...checkSections(record),
    ...diffSections(diffs, review?.findings ?? [], differential?.hunks ?? []),
  ];
}

/** `subject` is the first line of the change's last commit message. */
export function runPage(record: RunRecord, diffs: FileDiff[], subject?: string): string {
  const sections = [...sectionsOf(record, diffs), ...limitationSections(record), particularsSection(record)];
  const links = sections.map(({ id, title }) => html`<a href="#${id}">${title}</a>`);
  const navigation = html`<nav aria-label="Report">${links}${record.report && html`<a href="../index.html">All runs</a>`}</nav>`;
  return page(gistOf(record).headline, navigation, [verdictMarkup(record, subject), sections.map(sectionMarkup)]);
}

/** The page of a merged proof. It has no folder, so it shows no diff, and links to no picture or trace. */
export function standalonePage(record: RunRecord): string {
  if (isReceipt(record) || !record.differential) return runPage(record, []);
  const tests = record.differential.tests.map((row) => ({ ...row, attachments: [] }));
  return runPage({ ...record, differential: { ...record.differential, tests } }, []);
}
