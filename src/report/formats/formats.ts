import type { RunRecord } from "../record.ts";

export const FORMATS = ["markdown", "sarif", "junit", "json"] as const;
/** A merged proof is no stored run, so its page is printed like any other format. */
export const MERGE_FORMATS = [...FORMATS, "html"] as const;
export type Format = (typeof FORMATS)[number];

/** `anchor` is a changed file, for the formats that need a place for everything. */
export async function formatRecord(
  record: RunRecord,
  format: Format | "html",
  anchor = "package.json",
): Promise<string> {
  if (format === "markdown") return (await import("./comment.ts")).asComment(record);
  if (format === "sarif") return (await import("./sarif.ts")).asSarif(record, anchor);
  if (format === "junit") return (await import("./junit.ts")).asJunit(record);
  if (format === "html") return (await import("../html/run-page.ts")).standalonePage(record);
  return JSON.stringify(record, null, 2);
}
