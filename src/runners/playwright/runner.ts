import type { FileTree } from "../../change/file-tree.ts";
import { nameOf } from "../../support/paths.ts";
import { calledAs, covers, flagPattern } from "../patterns.ts";
import { readOwnReport } from "../results.ts";
import type { Runner } from "../runner.ts";

const CONFIG_FILES = /^playwright([.-][\w.-]*)?\.config\.[cm]?[jt]s$/;

export const configFilesIn = (files: FileTree) =>
  files.containing("playwright").filter((file) => CONFIG_FILES.test(nameOf(file)));

/** How a project calls Playwright. `suite.ts` adds what each run needs: a browser, servers and our config. */
export const playwright: Runner = {
  name: "playwright",
  packageName: "@playwright/test",
  modules: /^(@playwright\/test|playwright\/test|@nuxt\/test-utils\/playwright)$/,
  isBrowser: true,
  configFiles: CONFIG_FILES,
  defaultCommand: () => "playwright test",
  recognise: calledAs("playwright test"),
  valueFlags: flagPattern(
    "c config project g grep grep-invert reporter output retries shard trace max-failures tsconfig",
  ),
  droppedFlags: flagPattern(
    "reporter output retries repeat-each shard trace x max-failures u update-snapshots headed debug ui.* forbid-only only-changed last-failed fail-on-flaky-tests",
  ),
  mightCollect: ({ patterns }, file) =>
    patterns.length === 0 || patterns.some((pattern) => covers(pattern, file) || file.includes(pattern)),
  batching: "together",
  tellsHooksApart: true,
  launch: ({ files }) => ({ args: files }),
  read: ({ report }) => readOwnReport(report),
};
