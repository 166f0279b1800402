import { embedScript } from "../support/embed.ts" with { type: "macro" };
import { calledAs, covers, flagPattern, regExpOf } from "./patterns.ts";
import { readOwnReport } from "./results.ts";
import type { Runner } from "./runner.ts";

const REPORTER = embedScript("runners/injected/jest-reporter.ts");
const isJest = calledAs(
  "jest",
  "react-scripts test",
  "craco test",
  "react-app-rewired test",
  "tsdx test",
  "dts test",
  "kcd-scripts test",
);

const matchesRegExp = (pattern: string, file: string) => regExpOf(pattern, "i")?.test(`/${file}`) ?? false;

export const jest: Runner = {
  name: "jest",
  packageName: "jest",
  modules: /^@jest\/globals$/,
  hasGlobals: true,
  configFiles: /^jest(\.[\w.-]+|-[\w.-]*(config|setup)[\w.-]*)\.([cm]?[jt]sx?|json)$/,
  manifestKey: "jest",
  defaultCommand: () => "jest",
  recognise(words) {
    const call = isJest(words);
    // This flag means the same as a bare pattern.
    return (
      call && {
        ...call,
        args: call.args.map((word) => word.replace(/^--test-?path-?patterns?(=|$)/i, "")).filter(Boolean),
      }
    );
  },
  valueFlags:
    flagPattern(`c config rootDir roots projects selectProjects ignoreProjects env testEnvironment testMatch testRegex
    testPathIgnorePatterns setupFiles.* t testNamePattern reporters outputFile coverageDirectory collectCoverageFrom changedSince shard`),
  droppedFlags:
    flagPattern(`watch.* coverage.* collectCoverage.* reporters json outputFile b bail u updateSnapshot update-snapshot o onlyChanged
    f onlyFailures changedSince lastCommit shard ci notify passWithNoTests forceExit runTestsByPath findRelatedTests`),
  mightCollect: ({ patterns }, file) =>
    patterns.length === 0 || patterns.some((pattern) => covers(pattern, file) || matchesRegExp(pattern, file)),
  batching: "together",
  tellsHooksApart: false,
  launch: ({ files, addReporter }) => ({
    args: [
      ...[
        `--reporters=${addReporter("cjs", REPORTER)}`,
        "--ci",
        "--coverage=false",
        "--watchAll=false",
        "--watchman=false",
        "--bail=0",
      ],
      // A failed test often leaves a handle open, and Jest would wait on it for ever.
      ...["--forceExit", "--passWithNoTests", "--runTestsByPath", ...files.map((file) => `./${file}`)],
    ],
  }),
  read: ({ report }) => readOwnReport(report),
};
