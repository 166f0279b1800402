import type { Side } from "../checkout/side.ts";
import type { Step } from "../checkout/steps.ts";
import type { CommandResult } from "../executor/executor.ts";
import type { Package } from "../source/packages.ts";
import type { SourceTree } from "../source/source-tree.ts";
import type { Report } from "./results.ts";

/** How a project calls its runner, minus the files and whatever would get in the way. */
export interface Invocation {
  runner: Runner;
  cwd: string;
  /** Wrappers that matter, the runner, and its subcommand. */
  program: string[];
  flags: string[];
  /** The files, folders and globs that the script names. */
  patterns: string[];
  env: Record<string, string>;
  /** Shell statements that must come first in the same shell, such as `. ./env.sh`. */
  preamble: string[];
  /** Words of `flags` that the shell must expand. */
  expansions: string[];
  before: Step[];
  /** Set where it runs the compiler's output, which lies in this folder, and not the test files themselves. */
  outDir?: string;
}

/** One command that is about to run. */
export interface Call {
  invocation: Invocation;
  side: Side;
  source: SourceTree;
  /** From the invocation's folder. */
  files: string[];
  /** Where the report may go, as the command sees it. */
  reportPath: string;
  /** Puts one of our reporters into the side, and returns its path. */
  addReporter(extension: "cjs" | "mjs", code: string): string;
}

export interface Launch {
  /** All that follows the program and the project's flags. */
  args: string[];
  env?: Record<string, string> | undefined;
  /** A shell command to run in place of the program. */
  shell?: string;
}

export interface Finished extends CommandResult {
  /** The content of `reportPath`. */
  report: string | undefined;
}

export interface Runner {
  name: string;
  /** The npm package that brings it. */
  packageName?: string;
  /** What test files import from it. */
  modules: RegExp;
  /** Its tests visit the application, so each side needs a web server. */
  isBrowser?: boolean;
  /** Whether its tests may use globals, and import nothing. */
  hasGlobals?: boolean;
  /** By itself, it takes a package's name for the package, whatever alias a tsconfig has. */
  ignoresTsconfigPaths?: boolean;
  /** Names of its config files. They go to base with the tests. */
  configFiles?: RegExp;
  /** Its key in `package.json`, which goes to base too. */
  manifestKey?: string;

  /** The command for a file that no script runs, given the packages around it. */
  defaultCommand(file: string, around: Package[]): string;
  /** Splits a command into the runner and its arguments, or returns undefined for another program. */
  recognise(words: string[]): { program: string[]; args: string[] } | undefined;
  /** Flags whose value is the next word, even where that looks like a test's path. */
  valueFlags: RegExp;
  /** Flags for watching, coverage, reporters, retries, bailing and snapshot updates. */
  droppedFlags: RegExp;
  /** Whether the invocation might run a file, named from its folder. The runner may still say no when asked. */
  mightCollect(invocation: Invocation, file: string, source: SourceTree): boolean | Promise<boolean>;

  /**
   * - `together`: one command runs all files, and tells their failures apart.
   * - `entangled`: one command runs all files, but a crash in one takes the rest with it.
   * - `one-by-one`: the report does not say which file a test is in.
   */
  batching: "together" | "entangled" | "one-by-one";
  /** Whether the report tells a failure in a hook from one in a test. */
  tellsHooksApart: boolean;
  printsReport?: boolean;
  /** Its command may run more files than it was given, whose tests are then left out. */
  runsOtherFiles?: boolean;
  launch(call: Call): Launch | Promise<Launch>;
  /** Undefined where there is no whole report. */
  read(finished: Finished, call: Call): Report | undefined | Promise<Report | undefined>;
}
