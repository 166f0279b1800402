import { type Check, checkPrerequisites } from "../../pipeline/doctor.ts";
import { statusLine } from "../../report/terminal.ts";
import { oneLine, type Paint } from "../../report/terminal-text.ts";
import { defineCommand } from "../command.ts";

function lineFor({ name, ok, required, detail, hint }: Check, paint: Paint): string {
  const ifAbsent = required ? "failed" : "partial";
  const label = statusLine(ok ? "passed" : ifAbsent, name.padEnd(12), paint);
  return `${label} ${oneLine(detail)}${hint ? `\n${" ".repeat(15)}${paint.cyan("→")} ${oneLine(hint)}` : ""}`;
}

export default defineCommand({
  description: "Check every prerequisite",
  flags: {},
  async run(values) {
    const result = await checkPrerequisites(values);
    return {
      json: result,
      text: (paint) => result.checks.map((check) => lineFor(check, paint)).join("\n"),
      exitCode: result.ok ? 0 : 1,
    };
  },
});
