import picomatch from "picomatch";
import type { Package } from "../../source/packages.ts";
import { joinPath } from "../../support/paths.ts";
import { programNameOf, regExpOf } from "../patterns.ts";
import { commandsIn, type SimpleCommand, type Word } from "./shell.ts";

/** The state of the shell when a command runs. */
export interface Surroundings {
  cwd: string;
  env: Record<string, string>;
  preamble: string[];
  /** The scripts that led here, outermost first. */
  via: string[];
  /** How each of those scripts was called. */
  calls: Record<string, { env: Record<string, string>; args: string[] }>;
  /** How many more scripts may be written out. Shared, since scripts that call each other multiply. */
  budget: { scripts: number };
}

/** A command that calls no further package script. */
export interface Leaf extends Surroundings, Omit<SimpleCommand, "assignments"> {}

const MAX_DEPTH = 12;
const MAX_LEAVES = 500;
const MAX_SCRIPTS = 200;
const ACROSS_WORKSPACE = /^(-r|--recursive|-F|--filter|-w|--workspaces?|-ws|-C|--dir|--prefix|--cwd|workspaces?)(=|$)/;

export const freshShell = ({ folder }: Package): Surroundings => ({
  cwd: folder,
  env: {},
  preamble: [],
  via: [],
  calls: {},
  budget: { scripts: MAX_SCRIPTS },
});

/** What a package script really runs, with the scripts that it calls written out, and its `pre` script first. */
export function expandScript(owner: Package, name: string, outer?: Surroundings, extraWords: Word[] = []): Leaf[] {
  const { scripts = {}, wireit } = owner.manifest;
  const around = outer ?? freshShell(owner);
  if (!scripts[name] || around.via.includes(name) || around.via.length > MAX_DEPTH) return [];
  if (around.budget.scripts-- <= 0) return [];
  const line =
    scripts[name] === "wireit"
      ? (wireit as Record<string, { command?: string }> | undefined)?.[name]?.command
      : scripts[name];
  const inside = {
    ...around,
    cwd: owner.folder,
    via: [...around.via, name],
    calls: { ...around.calls, [name]: { env: around.env, args: extraWords.map(({ value }) => value) } },
  };
  return [...expandScript(owner, `pre${name}`, inside), ...expandLine(owner, line ?? "", inside, extraWords)];
}

export function expandLine(owner: Package, line: string, start: Surroundings, extraWords: Word[] = []): Leaf[] {
  const commands = commandsIn(line);
  const leaves: Leaf[] = [];
  let shell = start;
  for (const command of commands) {
    if (leaves.length > MAX_LEAVES) break;
    const { words, assignments } = withoutEnvWrappers(command);
    const [program, target] = words.map(({ value }) => value);
    const here = assign(shell, assignments);
    if (program === "cd" && target) shell = { ...shell, cwd: joinPath(shell.cwd, target) };
    else if (program === undefined && assignments.length > 0) shell = here;
    else if (/^(\.|source|set|unset|ulimit)$/.test(program ?? ""))
      shell = { ...shell, preamble: [...shell.preamble, command.text] };
    else {
      const all = command === commands.at(-1) ? [...words, ...extraWords] : words;
      const called = shell.cwd === owner.folder ? scriptsCalledBy(all, owner) : undefined;
      const inner = called?.flatMap(({ name, args }) => expandScript(owner, name, here, args));
      const { isFallback, mayFail } = command;
      leaves.push(
        ...(inner?.map((leaf) => ({ ...leaf, isFallback: leaf.isFallback || isFallback })) ?? [
          { ...here, words: all, text: command.text, isFallback, mayFail },
        ]),
      );
    }
  }
  return leaves;
}

function assign(shell: Surroundings, assignments: SimpleCommand["assignments"]): Surroundings {
  const fixed = assignments.filter(([, { expansion }]) => !expansion).map(([name, { value }]) => [name, value]);
  const computed = assignments.flatMap(([name, { expansion }]) => (expansion ? `export ${name}=${expansion}` : []));
  return { ...shell, env: { ...shell.env, ...Object.fromEntries(fixed) }, preamble: [...shell.preamble, ...computed] };
}

/** `cross-env A=1 jest`, `env A=1 jest` and `export A=1` all just assign. */
function withoutEnvWrappers(command: SimpleCommand): Pick<SimpleCommand, "words" | "assignments"> {
  const [words, assignments] = [[...command.words], [...command.assignments]];
  while (/^(cross-env(-shell)?|env|export|set)$/.test(words[0]?.value ?? "") && /^\w+=/.test(words[1]?.value ?? "")) {
    words.shift();
    for (let word = words[0]; word && /^\w+=/.test(word.value); word = words[0]) {
      const [name = "", value = ""] = word.value.split(/=(.*)/s);
      assignments.push([
        name,
        { value: value.replace(/^(["'])(.*)\1$/s, "$2"), expansion: word.expansion?.slice(name.length + 1) },
      ]);
      words.shift();
    }
  }
  return { words, assignments };
}

export const delegatesToWorkspace = ({ words }: Pick<Leaf, "words">) => {
  const [program = "", ...args] = words.map(({ value }) => value);
  return (
    /^(turbo|nx|lerna)$/.test(program) ||
    (/^(npm|pnpm|yarn|bun)$/.test(program) && args.some((arg) => ACROSS_WORKSPACE.test(arg)))
  );
};

/** Whether a pattern for script names is simple enough to match quickly. */
const isTame = (pattern: string) =>
  pattern.length <= 200 && pattern.split(/[*+]+/).length <= 5 && !/\)[*+]/.test(pattern);

/** Undefined where the command calls no script of this package. */
function scriptsCalledBy(words: Word[], { manifest }: Package): { name: string; args: Word[] }[] | undefined {
  const names = Object.keys(manifest.scripts ?? {});
  const values = words.map(({ value }) => value);
  const program = programNameOf(values[0]);
  const matching = (isMatch: (name: string) => boolean) => names.filter(isMatch).map((name) => ({ name, args: [] }));
  if (/^(run-[sp]|npm-run-all2?|concurrently|conc)$/.test(program)) {
    const globs = values
      .slice(1)
      .filter((value) => value && !value.startsWith("-") && isTame(value))
      .map((value) => value.replace(/^(npm|pnpm|yarn|bun)(:| run | )/, ""));
    return globs.flatMap((glob) =>
      matching((name) => picomatch.isMatch(name.replaceAll(":", "/"), glob.replaceAll(":", "/") || ".")),
    );
  }
  // A coverage wrapper may stand before the package manager.
  const start = /^(c8|nyc)$/.test(program) ? values.findIndex((value) => /^(npm|pnpm|yarn)$/.test(value)) : 0;
  const manager = programNameOf(values[start]);
  if (!/^(npm|pnpm|yarn|bun|nr)$/.test(manager) && !(manager === "node" && values[1] === "--run")) return undefined;
  if (delegatesToWorkspace({ words }) || (manager === "bun" && /^(test|build)$/.test(values[start + 1] ?? "")))
    return undefined;
  const at = values.findIndex(
    (value, index) => index > start && !value.startsWith("-") && !/^run(-script)?$/.test(value),
  );
  const name = manager === "npm" && values[at] === "t" ? "test" : (values[at] ?? "");
  const [, regExp] = name.match(/^\/([\w^$.*+:|()-]+)\/$/) ?? [];
  const pattern = regExp && isTame(regExp) && regExpOf(regExp);
  if (pattern) return matching((each) => pattern.test(each));
  const rest = words.slice(at + 1);
  const dashes = rest.findIndex(({ value }) => value === "--");
  return names.includes(name)
    ? [{ name, args: manager === "npm" && dashes < 0 ? [] : rest.slice(dashes + 1) }]
    : undefined;
}
