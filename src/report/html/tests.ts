import type { Classification, Differential, Outcome, Overturned, TestRow } from "../../proof/differential.ts";
import { groupBy } from "../../support/collections.ts";
import { count } from "../../support/text.ts";
import { decidingRows, toneOf } from "../wording.ts";
import { html, linkTo } from "./markup.ts";
import { badge, output, picture, type Section, type Tone, table } from "./page.ts";

const MOST_CARDS = 50;

const MEANINGS: Record<Classification, [Tone, string]> = {
  "regression-proof": ["passed", "proves the change"],
  "regression-detected": ["failed", "regression"],
  invalid: ["failed", "no verdict"],
  "new-api": ["partial", "uses new code"],
  "no-discrimination": ["neutral", "passes on both"],
  "no-tests": ["neutral", "no evidence"],
};

const meaningOf = ({ classification, alreadyFailing }: TestRow) =>
  alreadyFailing ? badge("partial", "already failing") : badge(...MEANINGS[classification ?? "no-tests"]);

const outcomeBadge = (outcome: Outcome) =>
  badge(outcome === "skipped" ? "neutral" : toneOf(outcome), outcome.replace("-", " "));

function sideOf(row: TestRow, side: "base" | "head") {
  const error = row[`${side}Error`];
  const filesOf = (kind: string) =>
    (row.attachments ?? []).filter((each) => each.side === side && each.kind === kind).map(({ path }) => linkTo(path));
  const quietly = row[side] === "passed" ? `Passed${row.runs > 1 ? ` all ${row.runs} times` : ""}.` : "No output.";
  return html`<div class="pad">
<p class="title"><span class="soft">${side === "base" ? "Base, without the change" : "Head, with the change"}</span>${outcomeBadge(row[side])}</p>
${filesOf("screenshot").map((address) => picture(address, `The page on ${side}`))}
${side === "base" && row.missing && html`<p>Base lacks <code>${row.missing}</code>.</p>`}
${error ? output(error.message) : html`<p>${quietly}</p>`}
${filesOf("trace").map((address) => html`<a href="${address}">Trace on ${side}</a>`)}</div>`;
}

const cardFor = (row: TestRow) => html`<article class="card">
<div class="pad"><div class="title"><h3>${row.name}</h3>${meaningOf(row)}</div>
<p class="soft"><code>${row.file}${row.line && `:${row.line}`}</code> · ${row.runner}${row.origin === "related" && " · related"}${row.edited && " · written by the change"}</p></div>
<div class="sides">${sideOf(row, "base")}${sideOf(row, "head")}</div></article>`;

const cardForOverturned = ({ file, name, fate, before, after, error }: Overturned) => html`<article class="card">
<div class="pad"><div class="title"><h3>${name}</h3>${badge("partial", fate)}</div><p class="soft"><code>${file}</code></p>
${error && [html`<p>As base wrote it, it fails with the change:</p>`, output(error.message)]}</div>
<div class="sides"><div class="pad"><p class="soft">Before</p>${before && output(before)}</div>
<div class="pad"><p class="soft">After</p>${after ? output(after) : html`<p>Gone.</p>`}</div></div></article>`;

function fileTable([file, rows]: [string, TestRow[]]) {
  const cells = rows.map((row) => [row.name, outcomeBadge(row.base), outcomeBadge(row.head), meaningOf(row)]);
  return html`<details class="card"><summary><code>${file}</code><small>${count(rows.length, "test")}</small></summary>
${table(["Test", "Base", "Head", "Meaning"], cells, "wide-first")}</details>`;
}

export function testSections(differential: Differential): Section[] {
  const { overturned, tests } = differential;
  const deciding = decidingRows(differential);
  const isDeciding = new Set(deciding);
  const notable = [
    ...deciding,
    ...tests.filter((row) => !isDeciding.has(row) && (row.headError || row.classification === "regression-proof")),
  ];
  const cards = notable.slice(0, MOST_CARDS);
  const sections: (Section | false)[] = [
    overturned.length > 0 && {
      id: "overturned",
      title: "Overturned",
      note: "old tests that the change would have failed",
      body: overturned.map(cardForOverturned),
    },
    tests.length > 0 && {
      id: "tests",
      title: "Tests",
      note: notable.length > cards.length ? `the first ${cards.length} of ${notable.length} in full` : undefined,
      body: [cards.map(cardFor), [...groupBy(tests, ({ file }) => file)].map(fileTable)],
    },
  ];
  return sections.filter((section) => section !== false);
}
