import { annotationsOf } from "../report/annotations.ts";
import { asComment } from "../report/formats/comment.ts";
import { asSarif } from "../report/formats/sarif.ts";
import { inlineCode, shortText } from "../report/markdown.ts";
import { gistOf, isReceipt, type RunRecord } from "../report/record.ts";
import { groupBy } from "../support/collections.ts";
import type { Task } from "./inputs.ts";
import type { TaskResult } from "./job.ts";
import type { Notice } from "./runner.ts";

// The results of all tasks, told as one.

/** Below GitHub's 65,536, with room for errors, the marker and a link. */
const COMMENT_LENGTH = 56_000;
/** GitHub shows no more of each level for one step. */
const MOST_NOTICES = 10;
const TITLES: Record<Task, string> = { prove: "Proof", review: "Review", smoke: "Preview" };

type Finished = TaskResult & { task: Task };

export function statusOf(results: Finished[]): "passed" | "partial" | "failed" | "skipped" {
  // As on the command line, a preview that could not be checked is no success.
  const hasFailed = ({ error, record }: Finished) =>
    error || (record && (isReceipt(record) ? record.verdict !== "passed-with-limits" : record.status === "failed"));
  if (results.some(hasFailed)) return "failed";
  if (results.every(({ record }) => !record)) return "skipped";
  // A review runs nothing, so it is always partial, and takes nothing from a proof.
  const evidence = results.filter(({ task }) => task !== "review");
  const isWhole = evidence.length > 0 && evidence.every(({ record }) => record && gistOf(record).status === "passed");
  return isWhole ? "passed" : "partial";
}

export function markdownOf(results: Finished[]): string {
  const parts = results.map(({ task, record, error, skipped = "" }) => {
    if (error)
      return `### ❌ ${TITLES[task]}: could not finish\n\n${inlineCode(error.code)} ${shortText(error.message)}\n\n${shortText(error.hint)}\n`;
    return record
      ? asComment(record, COMMENT_LENGTH / results.length)
      : `### ${TITLES[task]}: skipped\n\n${shortText(skipped)}\n`;
  });
  return parts.join("\n");
}

export const noticeOf = ({ code, message, hint }: NonNullable<TaskResult["error"]>): Notice => ({
  level: "error",
  title: code,
  message: `${message}\n${hint}`,
});

export function noticesOf(results: Finished[]): Notice[] {
  const all = results.flatMap(({ record, error }) => {
    if (error) return [noticeOf(error)];
    return record ? annotationsOf(record) : [];
  });
  return [...groupBy(all, ({ level }) => level).values()].flatMap((notices) => notices.slice(0, MOST_NOTICES));
}

/** One run, since GitHub refuses an upload with several runs of the same tool. */
export function sarifOf(records: RunRecord[], anchor: string): string {
  const logs: { runs: [{ results: unknown[] }] }[] = records.map((record) => JSON.parse(asSarif(record, anchor)));
  const results = logs.flatMap(({ runs }) => runs[0].results);
  return JSON.stringify({ ...logs[0], runs: [{ ...logs[0]?.runs[0], results }] }, null, 2);
}
