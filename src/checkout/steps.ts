import type { Command } from "../executor/executor.ts";
import { howItEnded, quoteForShell, succeeded } from "../executor/results.ts";
import type { Package } from "../source/packages.ts";
import { SourceTree } from "../source/source-tree.ts";
import { chooseManager } from "./packages/managers.ts";
import type { Side } from "./side.ts";
import { SideFailure } from "./side-failure.ts";

/** Something that runs on each side before the tests. */
export interface Step {
  /** `setup` is the user's `setupCommand`, and `pretest` a part of the test script. Only a `build` may be cached. */
  kind: "setup" | "pretest" | "build";
  /** We chose it, and no script of the project's did. */
  isGuess?: boolean;
  cwd: string;
  env?: Record<string, string> | undefined;
  /** A shell command, or the name of a package script, which each side reads from its own manifest. */
  run: { shell: string } | { script: string; args?: string[] };
}

export const identityOf = ({ cwd, run }: Step) => JSON.stringify([cwd, run]);

export const withoutRepeats = (steps: Step[]): Step[] => [
  ...new Map(steps.map((step) => [identityOf(step), step])).values(),
];

/** Task runners must really run, and leave no daemon behind. */
const TASK_RUNNERS = { TURBO_FORCE: "true", TURBO_DAEMON: "false", NX_SKIP_NX_CACHE: "true", NX_DAEMON: "false" };

/** The variables that a package manager gives a script. */
export const scriptVariables = ({ manifest }: Package, script: string): Record<string, string> => ({
  npm_lifecycle_event: script,
  ...(manifest.name && { npm_package_name: manifest.name }),
  ...(manifest.version && { npm_package_version: manifest.version }),
});

/** The shell commands of a step on one side. A script comes with its `pre` and `post` scripts. */
function linesOf({ run }: Step, owner: Package | undefined): string[] {
  if ("shell" in run) return [run.shell];
  const scripts = owner?.manifest.scripts ?? {};
  const main = scripts[run.script];
  if (!main) return [];
  const withArguments = [main, ...(run.args ?? []).map(quoteForShell)].join(" ");
  return [scripts[`pre${run.script}`], withArguments, scripts[`post${run.script}`]].flatMap((line) => line || []);
}

/** Readies a shell command that may call the project's package manager, which the machine may lack. */
export async function withPackageManager(side: Side, command: Command): Promise<Command> {
  const source = await SourceTree.of(side.tree);
  const [nearest] = source.packages.around(command.cwd);
  if (!nearest) return command;
  const chosen = await chooseManager(source, source.packages.rootOf(nearest));
  const { program, env } = chosen.manager;
  const mayCallIt = new RegExp(
    String.raw`\b(${program}|npm|turbo|nx|lerna|run-[sp]|npm-run-all2?|concurrently)\b`,
  ).test(String(command.line));
  if (mayCallIt && program !== "npm") await side.equip(chosen, nearest.folder);
  return { ...command, env: { ...TASK_RUNNERS, ...env, ...command.env } };
}

export async function runStep(side: Side, step: Step): Promise<void> {
  const owner = (await SourceTree.of(side.tree)).packages.at(step.cwd);
  side.hasRunSteps = true;
  const variables = owner && "script" in step.run ? scriptVariables(owner, step.run.script) : {};
  for (const line of linesOf(step, owner)) {
    const command = { line, cwd: step.cwd, env: { ...variables, ...step.env }, leavesServices: step.kind !== "build" };
    const message =
      step.kind === "build" ? `building ${owner?.manifest.name ?? (step.cwd || "the project")}` : `running ${line}`;
    const result = await side.run("setup", message, await withPackageManager(side, command));
    if (succeeded(result)) continue;
    const remedy =
      step.kind === "setup"
        ? 'Correct "setupCommand".'
        : 'If it needs another step first, set "setupCommand". To run the tests without it, set "unitCommand".';
    const hint = result.end === "timed-out" ? 'Raise "commandTimeoutMs".' : remedy;
    throw new SideFailure(
      `\`${line}\`${step.cwd && ` in ${step.cwd}`} ${howItEnded(result)}`,
      side.scrub(result.output),
      hint,
    );
  }
}
