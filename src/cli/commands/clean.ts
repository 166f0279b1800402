import { cleanRuns } from "../../pipeline/clean.ts";
import { count } from "../../support/text.ts";
import { defineCommand } from "../command.ts";

export default defineCommand({
  description: "Delete old runs, and compact the rest",
  flags: {
    keep: { type: "number", description: "How many finished runs stay (default: keepRuns)" },
    run: { type: "string", valueHint: "ID", description: "Delete this one run" },
    cache: { type: "boolean", description: "Also empty the cache: sides, packages, builds and container images" },
    dryRun: { type: "boolean", description: "Only show what would happen" },
  },
  async run(values) {
    const cleaning = await cleanRuns({ ...values, runId: values.run });
    const { dryRun, deleted, compacted, spared, cacheBytesFreed, imagesRemoved } = cleaning;
    const lines = [
      ...deleted.map((runId) => `${dryRun ? "Would delete" : "Deleted"} ${runId}`),
      ...compacted.map(
        ({ runId, files }) =>
          `${dryRun ? "Would compact" : "Compacted"} ${runId} (${count(files.length, "leftover file")})`,
      ),
      ...spared.map(({ runId, reason }) => `Kept ${runId} (${reason})`),
    ];
    const freed = `Freed about ${Math.round(cacheBytesFreed / 2 ** 20)} MB of cache, and removed ${count(imagesRemoved, "container image")}`;
    if (values.cache) lines.push(dryRun ? "Would empty the cache" : freed);
    return { json: cleaning, text: () => lines.join("\n") || "Nothing to delete or compact." };
  },
});
