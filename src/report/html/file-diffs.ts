import { holdsCredentials, summaryOf } from "../../agent/context/file-kinds.ts";
import { redact } from "../../agent/redaction.ts";
import type { Change } from "../../change/change.ts";
import { type Hunk, hunksBetween } from "../../change/diff.ts";
import type { ChangedFile } from "../../change/snapshot.ts";
import { remember } from "../../support/collections.ts";
import { clip } from "../../support/text.ts";
import { highlightLine } from "./highlight.ts";
import type { Content } from "./markup.ts";

export interface DiffLine {
  kind: "added" | "removed" | "kept";
  onBase: number | undefined;
  onHead: number | undefined;
  code: Content;
}

export interface FileDiff {
  file: ChangedFile;
  hunks: DiffLine[][];
  /** What stands in for a diff that is not shown. */
  instead?: string;
}

const MOST_LINES = 25_000;
const MOST_FILES = 500;
/** Highlighting is most of a report's cost, and nobody reads further than this. */
const MOST_HIGHLIGHTED_LINES = 3000;
const MAX_FILE_LENGTH = 2 ** 21;
const MAX_LINE_LENGTH = 1000;

const known = new WeakMap<Change, Promise<FileDiff[]>>();

/** Redacted and highlighted, within the limits above. The work is done once per change. */
export const diffsOf = (change: Change) => remember(known, change, () => makeDiffs(change));

async function makeDiffs(change: Change): Promise<FileDiff[]> {
  const [base, head] = await Promise.all([change.base(), change.head()]);
  const diffs: FileDiff[] = [];
  let shownLines = 0;
  for (const file of change.snapshot.files) {
    const textsOf = () =>
      Promise.all([file.base ? base.text(file.base.path) : "", file.head ? head.text(file.path) : ""]);
    const isOverLimit = shownLines >= MOST_LINES || diffs.length >= MOST_FILES;
    const hunks = isOverLimit ? "Left out, since the change is large." : hunksFor(file, ...(await textsOf()));
    if (typeof hunks === "string") {
      diffs.push({ file, hunks: [], instead: hunks });
      continue;
    }
    const codeOf = (text: string) => (shownLines++ < MOST_HIGHLIGHTED_LINES ? highlightLine(file.path, text) : text);
    diffs.push({ file, hunks: hunks.map((hunk) => linesOf(hunk, codeOf)) });
  }
  return diffs;
}

function hunksFor(file: ChangedFile, before = "", after = ""): Hunk[] | string {
  if ([file.path, file.base?.path ?? ""].some(holdsCredentials)) return "Left out, since it may hold credentials.";
  if (before.includes("\0") || after.includes("\0")) return "A binary file.";
  const summary = summaryOf(file, before, after);
  if (summary) return redact([`Summarised, since it is ${summary.reason}.`, ...summary.lines].join("\n"));
  const hunks =
    before.length + after.length > MAX_FILE_LENGTH ? undefined : hunksBetween(redact(before), redact(after), 3);
  if (!hunks || hunks.reduce((sum, { lines }) => sum + lines.length, 0) > MOST_LINES) return "Too large to show.";
  return hunks.length > 0 ? hunks : "No visible line changed.";
}

function linesOf({ oldStart, newStart, lines }: Hunk, codeOf: (text: string) => Content): DiffLine[] {
  let [onBase, onHead] = [oldStart, newStart];
  return lines
    .filter((line) => !line.startsWith("\\"))
    .map((line) => {
      const kind = ({ "+": "added", "-": "removed" } as const)[line.charAt(0)] ?? "kept";
      const code = codeOf(clip(line.slice(1).replace(/\r$/, ""), MAX_LINE_LENGTH));
      return {
        kind,
        onBase: kind === "added" ? undefined : onBase++,
        onHead: kind === "removed" ? undefined : onHead++,
        code,
      };
    });
}
