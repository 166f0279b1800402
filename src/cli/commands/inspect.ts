import { type GeneratedFile, type Inspection, inspectRun } from "../../pipeline/stored-runs.ts";
import { statusLine } from "../../report/terminal.ts";
import { recordForTerminal } from "../../report/terminal-receipt.ts";
import { indent, inert, oneLine, type Paint, paragraphs } from "../../report/terminal-text.ts";
import { defineCommand } from "../command.ts";
import { STORED_RUN } from "../flags.ts";

function linesFor(file: GeneratedFile, paint: Paint): string[] {
  const { path, finding, attempt, problems, source } = file;
  const notes = [
    finding && `for finding ${finding}`,
    attempt > 1 && `attempt ${attempt}`,
    problems.length > 0 && "rejected",
  ];
  const heading = [oneLine(path), ...notes.filter(Boolean)].join(", ");
  return [
    paint.bold(heading),
    ...problems.map((problem) => paint.red(`  ${oneLine(problem)}`)),
    indent(inert(source).trimEnd(), 4),
  ];
}

function describe(inspection: Inspection, paint: Paint): string {
  const { runId, manifest, summary, receipt, generatedFiles, plannedCommands, integrityErrors } = inspection;
  const commands = plannedCommands.map((command) => `  ${oneLine(command)}`);
  const digests = Object.entries(manifest?.artifacts ?? {}).map(
    ([name, { sha256 }]) => `  ${name.padEnd(16)} ${paint.dim(sha256)}`,
  );
  const record = summary ?? receipt;
  const commits = record ? [`  base ${record.resolved.baseSha}`, `  head ${record.resolved.headSha}`] : [];
  const integrity = integrityErrors.map((problem) => statusLine("failed", oneLine(problem), paint));
  return paragraphs([
    [
      paint.bold(`Run ${runId}`),
      ...(manifest ? [`  ${oneLine(`${manifest.command} of ${manifest.change}, ${manifest.state}`)}`] : []),
      ...commits,
    ],
    record ? [recordForTerminal(record, paint)] : [],
    ...generatedFiles.map((file) => linesFor(file, paint)),
    commands.length > 0 ? [paint.bold("Planned commands"), ...commands] : [],
    [...digests, ...(integrity.length > 0 ? integrity : [statusLine("passed", "Every digest matches.", paint)])],
  ]);
}

export default defineCommand({
  description: "Verify a stored run's evidence, and show what it holds",
  flags: STORED_RUN,
  async run(values) {
    const inspection = await inspectRun({ ...values, runId: values.run });
    return {
      json: inspection,
      text: (paint) => describe(inspection, paint),
      exitCode: inspection.integrityErrors.length > 0 ? 1 : 0,
    };
  },
});
