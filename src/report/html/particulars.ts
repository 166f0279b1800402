import { count } from "../../support/text.ts";
import { isReceipt, type RunRecord } from "../record.ts";
import { seconds } from "../wording.ts";
import { type Content, html } from "./markup.ts";
import { badge, type Section, table } from "./page.ts";

export function limitationSections({ limitations }: RunRecord): Section[] {
  const rows = limitations.map(({ code, message, holdsToPartial }) => [
    badge(holdsToPartial ? "partial" : "neutral", code),
    message,
  ]);
  const body = html`<div class="card">${table(["Code", "What it means here"], rows, "wide-second")}</div>`;
  return rows.length > 0 ? [{ id: "limitations", title: "Limitations", body }] : [];
}

function timeMarkup({ totalMs = 0, ...phases }: Record<string, number>) {
  const bars = Object.entries(phases)
    .sort(([, a], [, b]) => b - a)
    .map(([name, ms]) => {
      const width = Math.min(100, Math.round((100 * ms) / Math.max(1, totalMs)));
      return html`<div class="phase"><span>${name.replace(/Ms$/, "")}</span><span><i style="width:${width}%"></i></span><span>${ms < 1000 ? `${ms} ms` : seconds(ms)}</span></div>`;
    });
  return html`<div class="card pad"><h3>Where ${seconds(totalMs)} went</h3>${bars}</div>`;
}

function factsOf(record: RunRecord): [string, Content][] {
  const { baseSha, headSha, dirty } = record.resolved;
  const common: [string, Content][] = [
    ["Run", html`<code>${record.runId}</code>`],
    ["Base", html`<code>${baseSha}</code>`],
    ["Head", html`<code>${headSha}</code>${dirty && " and uncommitted work"}`],
  ];
  const listed = (details: Record<string, string>) =>
    Object.entries(details)
      .map(([name, value]) => `${name} ${value}`)
      .join(", ");
  if (!isReceipt(record)) return record.executor ? [...common, ["Executor", listed(record.executor)]] : common;
  const deployments = Object.entries({ Preview: record.preview, "Base preview": record.basePreview }).flatMap(
    ([name, site]): [string, Content][] =>
      site ? [[name, html`<code>${site.url}</code> ${site.identity}: ${site.evidence}`]] : [],
  );
  return [...common, ...deployments, ["Runner", listed(record.runner)]];
}

/** The exact commits and commands, and where the time went. */
export function particularsSection(record: RunRecord): Section {
  const commands = (isReceipt(record) ? [] : record.commands).map(
    ({ side, command, cwd, end, exitCode, durationMs }) => [
      side,
      html`<code>${cwd && `cd ${cwd} && `}${command}</code>`,
      end === "exited" ? `exit ${exitCode}` : end.replace("-", " "),
      seconds(durationMs),
    ],
  );
  const body = [
    html`<dl class="card pad facts">${factsOf(record).map(([name, value]) => html`<dt class="soft">${name}</dt><dd>${value}</dd>`)}</dl>`,
    timeMarkup(record.timings),
    commands.length > 0 &&
      html`<details class="card"><summary>${count(commands.length, "command")}</summary>${table(["Side", "Command", "End", "Time"], commands, "wide-second")}</details>`,
  ];
  return { id: "details", title: "Details", body };
}
