import type { Side } from "../checkout/side.ts";
import type { Command } from "../executor/executor.ts";
import { quoteForShell, quoterFor } from "../executor/results.ts";
import { SourceTree } from "../source/source-tree.ts";
import { relativeTo } from "../support/paths.ts";
import { count } from "../support/text.ts";
import { fileRunsOf } from "./file-runs.ts";
import type { FileRuns } from "./results.ts";
import type { Call, Invocation, Launch } from "./runner.ts";

/** Keeps a command line within what Windows allows. */
const MAX_ARGUMENT_LENGTH = process.platform === "win32" ? 6000 : 100_000;

export interface RunOptions extends Pick<Command, "timeoutMs" | "busySince"> {
  /** What the run is for, in a few words. */
  purpose?: string | undefined;
}

/** Runs test files on a side. Each file gets a result, whatever happens. */
export async function runFiles(
  invocation: Invocation,
  side: Side,
  files: string[],
  options: RunOptions = {},
): Promise<FileRuns> {
  const isTooLong = files.reduce((length, file) => length + side.absolute(file).length, 0) > MAX_ARGUMENT_LENGTH;
  if (files.length === 1 || (invocation.runner.batching !== "one-by-one" && !isTooLong)) {
    const { runs, isTangled } = await runOnce(invocation, side, files, options);
    if (!isTangled || files.length === 1) return runs;
  }
  const middle = Math.ceil(files.length / 2);
  const first = await runFiles(invocation, side, files.slice(0, middle), options);
  return new Map([...first, ...(await runFiles(invocation, side, files.slice(middle), options))]);
}

export function commandFor(
  { program, flags, preamble, expansions, cwd, env }: Invocation,
  launch: Launch,
  quote = quoteForShell,
): Command {
  const words = [...program, ...flags, ...launch.args];
  const needsShell = preamble.length > 0 || words.some((word) => expansions.includes(word));
  const asShell = () =>
    [...preamble, words.map((word) => (expansions.includes(word) ? word : quote(word))).join(" ")].join(" && ");
  return { line: launch.shell ?? (needsShell ? asShell() : words), cwd, env: { ...env, ...launch.env } };
}

/** Writes one of our reporters into a side, set to write its report to `reportPath`. */
function addReporter(side: Side, reportPath: string, extension: string, code: string): string {
  const reporter = side.scratchFile(`reporter.${extension}`);
  reporter.write(`const REPORT_FILE = ${JSON.stringify(reportPath)};\n${code}`);
  return reporter.path;
}

async function runOnce(
  invocation: Invocation,
  side: Side,
  files: string[],
  { purpose, timeoutMs, busySince }: RunOptions,
) {
  const { runner, cwd } = invocation;
  const reportFile = side.scratchFile("report");
  const call: Call = {
    invocation,
    side,
    source: await SourceTree.of(side.tree),
    files: files.map((file) => relativeTo(cwd, file)),
    reportPath: reportFile.path,
    addReporter: (extension, code) => addReporter(side, reportFile.path, extension, code),
  };
  const command = {
    ...commandFor(invocation, await runner.launch(call), quoterFor(side.sandbox)),
    keepsStdout: runner.printsReport,
    timeoutMs,
    busySince,
  };
  const message = `${runner.name}: ${files.length === 1 ? files[0] : count(files.length, "file")}${purpose ? ` (${purpose})` : ""}`;
  const result = await side.run("tests", message, command);
  const report =
    result.end === "exited" ? await runner.read({ ...result, report: reportFile.read() }, call) : undefined;
  const { runs, isUnclear } = fileRunsOf(report, result, invocation, side, files);
  return {
    runs,
    isTangled:
      result.end !== "timed-out" &&
      (report ? isUnclear : runner.batching === "entangled" && result.end !== "not-started"),
  };
}
