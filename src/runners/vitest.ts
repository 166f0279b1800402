import { embedScript } from "../support/embed.ts" with { type: "macro" };
import { joinPath } from "../support/paths.ts";
import { calledAs, covers, flagPattern } from "./patterns.ts";
import { readOwnReport } from "./results.ts";
import type { Runner } from "./runner.ts";

const REPORTER = embedScript("runners/injected/vitest-reporter.ts");
const isVitest = calledAs("vitest", "vp test");

export const vitest: Runner = {
  name: "vitest",
  packageName: "vitest",
  modules: /^(vitest($|\/)|@vitest\/|vite-plus\/test)/,
  hasGlobals: true,
  ignoresTsconfigPaths: true,
  configFiles: /^vitest\.[\w.-]+\.([cm]?[jt]sx?|json)$/,
  defaultCommand: () => "vitest",
  recognise(words) {
    const call = isVitest(words);
    if (!call || /^(bench|typecheck|list|init|related)$/.test(call.args[0] ?? "")) return undefined;
    return { program: [...call.program, "run"], args: call.args.filter((word) => !/^(run|watch|dev)$/.test(word)) };
  },
  valueFlags: flagPattern(
    "c config r root dir project workspace exclude mode environment t testNamePattern reporter outputFile.* bail retry shard",
  ),
  droppedFlags: flagPattern(
    "run w watch ui open coverage.* reporter outputFile.* bail retry u update changed shard typecheck.* passWithNoTests allowOnly inspect.*",
  ),
  mightCollect: ({ patterns }, file) =>
    patterns.length === 0 || patterns.some((pattern) => file.includes(joinPath(pattern)) || covers(pattern, file)),
  batching: "together",
  tellsHooksApart: true,
  launch: ({ files, side, invocation, addReporter }) => ({
    args: [
      ...files.map((file) => side.absolute(joinPath(invocation.cwd, file))),
      ...[`--reporter=${addReporter("mjs", REPORTER)}`, "--no-coverage", "--passWithNoTests", "--allowOnly"],
    ],
  }),
  read: ({ report }) => readOwnReport(report),
};
