import { mergeShards } from "../../pipeline/merge.ts";
import { formatRecord, MERGE_FORMATS } from "../../report/formats/formats.ts";
import { defineCommand } from "../command.ts";
import { EXECUTION } from "../flags.ts";
import { summaryResult } from "../summary-result.ts";

export default defineCommand({
  description: "Join the --json outputs of all shards into one verdict",
  operands: "FILE...",
  flags: {
    format: { type: "enum", options: MERGE_FORMATS, description: "Print it for another program, or as a page" },
    failOnPartial: EXECUTION.failOnPartial,
    accept: EXECUTION.accept,
  },
  async run({ operands: files, format, ...values }) {
    const summary = await mergeShards({ ...values, files });
    if (!format) return summaryResult(summary);
    const content = await formatRecord(summary, format, summary.differential?.tests[0]?.file);
    return { ...summaryResult(summary), text: () => content.trimEnd() };
  },
});
