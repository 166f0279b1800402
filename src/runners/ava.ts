import { folderOf, foldersUpFrom, isWithin, nameOf, relativeTo } from "../support/paths.ts";
import { failureAt, hasFailed, parseTap, type TapPoint } from "./formats/tap.ts";
import { calledAs, covers, escapeGlob, flagPattern } from "./patterns.ts";
import type { Problem, Report } from "./results.ts";
import type { Runner } from "./runner.ts";

/** AVA prints what goes wrong outside tests as further failed tests. */
function problemKindOf({ name, diagnostics }: TapPoint, hasTests: boolean): Problem["kind"] | undefined {
  if (/^before(Each)? (hook|function)/.test(name)) return "setup";
  if (/^after(Each)?(\.always)? (hook|function)/.test(name)) return "stray";
  if (/^Exited because no new tests completed/.test(name)) return "timeout";
  const isThrown = typeof diagnostics.name === "string" && name.startsWith(`${diagnostics.name}: `);
  if (isThrown) return hasTests ? "stray" : "load";
  if (Object.keys(diagnostics).length === 0) return hasTests ? "crash" : "load";
  return undefined;
}

/** Given several files, AVA starts each title with what sets its file's path apart from the others. */
function titlePrefixes(files: string[]): [prefix: string, file: string][] {
  if (files.length === 1) return files.map((file) => ["", file]);
  const common =
    foldersUpFrom(folderOf(files[0] ?? "")).find((folder) => files.every((file) => isWithin(folder, file))) ?? "";
  return files.map((file) => {
    const folders = relativeTo(common, folderOf(file))
      .split("/")
      .filter((name) => name && name !== "__tests__");
    const stem = nameOf(file)
      .replace(".spec.", ".")
      .replace(".test.", ".")
      .replace("test-", "")
      .replace(/\.\w+$/, "");
    return [`${[...folders, stem].join(" › ")} › `, file];
  });
}

export const ava: Runner = {
  name: "ava",
  packageName: "ava",
  modules: /^ava$/,
  configFiles: /^ava\.config\.[cm]?js$/,
  manifestKey: "ava",
  defaultCommand: () => "ava",
  recognise: calledAs("ava"),
  valueFlags: flagPattern("config m match node-arguments"),
  droppedFlags: flagPattern("w watch t tap v verbose u update-snapshots fail-fast"),
  mightCollect: ({ patterns }, file) => patterns.length === 0 || patterns.some((pattern) => covers(pattern, file)),
  batching: "entangled",
  tellsHooksApart: true,
  printsReport: true,
  // The variable keeps AVA from recording a missing snapshot, and unlike `CI` it means nothing to tests.
  launch: ({ files }) => ({ args: [...files.map(escapeGlob), "--tap", "--no-fail-fast"], env: { AVA_FORCE_CI: "ci" } }),
  async read({ stdout }, { files }) {
    if (/^# Couldn.t find any files to test/m.test(stdout)) return { collected: [], tests: [], problems: [] };
    const { points, planned } = await parseTap(stdout);
    if (planned === undefined) return undefined;
    const report: Report = { tests: [], problems: [] };
    const prefixes = titlePrefixes(files);
    for (const titled of points) {
      const owners = prefixes.filter(([prefix]) => titled.name.startsWith(prefix));
      const [prefix = "", file] = owners.length === 1 ? (owners[0] ?? []) : [];
      const point = { ...titled, name: titled.name.slice(prefix.length) };
      const failure = hasFailed(point) ? failureAt(point) : undefined;
      const kind = failure && problemKindOf(point, planned > 0);
      if (failure && kind) {
        report.problems.push({ kind, failure });
        continue;
      }
      const hasHung = /^Test timeout exceeded|never resolved/.test(failure?.message ?? "");
      const thrown = failure?.message.match(/^(\w*Error) \{/m)?.[1];
      const [ifFailed, otherwise] = [hasHung ? "timed-out" : "failed", point.isSkipped ? "skipped" : "passed"] as const;
      const outcome = failure ? ifFailed : otherwise;
      report.tests.push({
        file,
        titles: [point.name],
        outcome,
        failure: failure && { ...failure, name: thrown ?? failure.name },
      });
    }
    // AVA fails a file with no tests, so one that is not mentioned was passed over.
    return report.problems.length > 0
      ? report
      : { ...report, collected: report.tests.flatMap(({ file }) => file ?? []) };
  },
};
