import { listRuns } from "../../pipeline/stored-runs.ts";
import { oneLine } from "../../report/terminal-text.ts";
import { defineCommand } from "../command.ts";

export default defineCommand({
  description: "List the stored runs, newest first",
  flags: {},
  async run(values) {
    const runs = await listRuns(values);
    const lines = runs.map(({ runId, command, state, status, change }) => {
      const result = (state === "finished" && status) || state;
      return oneLine(`${runId}  ${(command ?? "").padEnd(6)} ${result.padEnd(18)} ${change ?? ""}`);
    });
    return { json: { runs }, text: () => lines.join("\n") || "No runs are stored yet. `changeforge prove` makes one." };
  },
});
