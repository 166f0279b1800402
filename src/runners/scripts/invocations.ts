import { scriptVariables } from "../../checkout/steps.ts";
import type { Package } from "../../source/packages.ts";
import type { SourceTree } from "../../source/source-tree.ts";
import { joinPath } from "../../support/paths.ts";
import { isGlob, programNameOf } from "../patterns.ts";
import { RUNNERS } from "../registry.ts";
import type { Invocation, Runner } from "../runner.ts";
import { delegatesToWorkspace, expandLine, expandScript, freshShell, type Leaf } from "./expand.ts";
import { stepsBefore } from "./preparation.ts";

/** These only find the runner or measure it. */
const NEEDLESS_WRAPPERS = /^(npx|bunx|pnpx|npm|pnpm|yarn|c8|nyc|istanbul|glob|time|exec)$/;
/** These give the runner variables, flags or a display. */
const NEEDED_WRAPPERS = /^(node|tsx|babel-node|bun|dotenvx?|env-cmd|xvfb-(run|maybe)|doppler|infisical|op)$/;
const UNFIT_SCRIPTS = /watch|update|snap|debug|inspect|bench|(^|:)(ui|dev|headed|u)$|^(pre|post)/;

/** Those for coverage and CI come last. */
const BEST_SCRIPTS_FIRST = [/^test$/, /^(test:)?unit$/, /^test(?!.*(cov|ci\b))/s, /^(?!.*(cov|ci\b))/s, /^/];

function findRunner(words: string[]) {
  const first = programNameOf(words[0]);
  const isWrapped = NEEDLESS_WRAPPERS.test(first) || NEEDED_WRAPPERS.test(first);
  for (let at = 0; at < words.length; at++) {
    if (at > 0 && !isWrapped && words[at - 1] !== "--") continue;
    for (const runner of RUNNERS) {
      const call = runner.recognise(words.slice(at));
      if (!call) continue;
      const before = words.slice(0, at);
      const needed = NEEDLESS_WRAPPERS.test(first) ? before.findIndex((word) => NEEDED_WRAPPERS.test(word)) : 0;
      return { runner, program: [...(needed < 0 ? [] : before.slice(needed)), ...call.program], args: call.args };
    }
  }
  return undefined;
}

/** Tells flags from the names of tests, and drops the flags that get in the way. */
function splitArguments(runner: Runner, args: string[], isPath: (word: string) => boolean) {
  const [flags, patterns]: [string[], string[]] = [[], []];
  for (let at = 0; at < args.length; at++) {
    const [word = "", next] = [args[at], args[at + 1]];
    if (word === "--") continue;
    if (!word.startsWith("-")) {
      patterns.push(word);
      continue;
    }
    const [name = ""] = word.split("=");
    const isDropped = runner.droppedFlags.test(name);
    const mayBeValue = word === name && next !== undefined && !next.startsWith("-");
    const hasValue =
      mayBeValue && (runner.valueFlags.test(name) || (isDropped ? /^(\d+|true|false)$/.test(next) : !isPath(next)));
    if (!isDropped) flags.push(...args.slice(at, at + (hasValue ? 2 : 1)));
    if (hasValue) at++;
  }
  return { flags, patterns };
}

function invocationsAmong(leaves: Leaf[], owner: Package, source: SourceTree): Invocation[] {
  const calls = leaves.map((leaf) => findRunner(leaf.words.map(({ value, expansion }) => expansion ?? value)));
  return leaves.flatMap((leaf, index): Invocation[] => {
    const call = calls[index];
    if (!call || leaf.isFallback) return [];
    const expansions = leaf.words.flatMap(({ expansion }) => expansion ?? []);
    const isPath = (word: string) => {
      const place = joinPath(leaf.cwd, word);
      return isGlob(word) || /\/|\.[cm]?[jt]sx?$/.test(word) || source.files.anyStartsWith(`${place}/`);
    };
    const { flags, patterns } = splitArguments(call.runner, call.args, isPath);
    const script = leaf.via.at(-1);
    const earlier = leaves.slice(0, index).filter((_, other) => !calls[other]);
    return [
      {
        runner: call.runner,
        cwd: leaf.cwd,
        program: call.program,
        flags,
        // What a pattern expands to is unknown, so it may be anything.
        patterns: patterns.map((pattern) => (expansions.includes(pattern) ? "**" : pattern)),
        env: { ...(script && scriptVariables(owner, script)), ...leaf.env },
        preamble: leaf.preamble,
        expansions,
        before: stepsBefore(leaf, earlier, owner, source),
      },
    ];
  });
}

/** The runner calls of one shell command, such as the config's `unitCommand`. */
export const invocationsOfCommand = (line: string, owner: Package, source: SourceTree) =>
  invocationsAmong(expandLine(owner, line, freshShell(owner)), owner, source);

/** The runner calls in a package's scripts. Those of `test` come first. */
export function invocationsOfScripts(owner: Package, source: SourceTree): Invocation[] {
  const rankOf = (name: string) => BEST_SCRIPTS_FIRST.findIndex((pattern) => pattern.test(name));
  const names = Object.keys(owner.manifest.scripts ?? {}).filter((name) => !UNFIT_SCRIPTS.test(name));
  const found = names
    .sort((a, b) => rankOf(a) - rankOf(b))
    .flatMap((name) => invocationsAmong(expandScript(owner, name), owner, source));
  const seen = new Set<string>();
  return found.filter(({ program, cwd, flags, patterns, env: { npm_lifecycle_event: _script, ...env } }) => {
    const identity = JSON.stringify([program, cwd, flags, patterns, env]);
    return !seen.has(identity) && seen.add(identity);
  });
}

/** Adds what the workspace's own `test` script does before it hands over to its packages. Builds are planned elsewhere. */
export function underWorkspace(invocation: Invocation, root: Package, source: SourceTree): Invocation {
  const leaves = expandScript(root, "test");
  const handover = leaves.findLast(delegatesToWorkspace);
  if (!handover) return invocation;
  const steps = stepsBefore(handover, leaves.slice(0, leaves.indexOf(handover)), root, source).filter(
    ({ kind }) => kind !== "build",
  );
  return { ...invocation, env: { ...handover.env, ...invocation.env }, before: [...steps, ...invocation.before] };
}
