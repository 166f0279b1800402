import { structuredPatch } from "diff";
import type { TreeEdits, TreeEntry } from "./file-tree.ts";
import type { ObjectStore } from "./object-store.ts";
import type { ChangedFile } from "./snapshot.ts";

/** With `-t`, the folders on the way to each file are listed too. `-M` needs the files' content. */
export async function changedFiles(
  store: ObjectStore,
  from: string,
  to: string,
  flag?: "-M" | "-t",
): Promise<ChangedFile[]> {
  const fields = await store.git.fields(["diff-tree", "-r", "-z", "--raw", flag ?? "--no-renames", from, to]);
  const files: ChangedFile[] = [];
  for (let at = 0; at < fields.length; ) {
    const [baseMode = "", headMode = "", baseId = "", headId = "", letter = ""] = (fields[at++] ?? "")
      .slice(1)
      .split(" ");
    const basePath = fields[at++] ?? "";
    const path = letter.startsWith("R") ? (fields[at++] ?? "") : basePath;
    files.push({
      path,
      status: ({ A: "added", D: "deleted", R: "renamed" } as const)[letter.charAt(0)] ?? "modified",
      base: letter === "A" ? null : { path: basePath, mode: baseMode, id: baseId },
      head: letter === "D" ? null : { path, mode: headMode, id: headId },
    });
  }
  return files;
}

export function editsToHead(files: ChangedFile[]): TreeEdits {
  const edits = new Map<string, TreeEntry | undefined>();
  for (const { base } of files) if (base) edits.set(base.path, undefined);
  for (const { head } of files) if (head) edits.set(head.path, head);
  return edits;
}

/** Each line starts with "+", "-" or a space, as in a unified diff. Line numbers start at 1. */
export interface Hunk {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
  lines: string[];
}

const MAX_EDITED_LINES = 5000;

/** Undefined where the texts differ in too many lines to be worth aligning. */
export function hunksBetween(before: string, after: string, context: number): Hunk[] | undefined {
  return structuredPatch("", "", before, after, "", "", { context, maxEditLength: MAX_EDITED_LINES })?.hunks;
}
