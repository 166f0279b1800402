import { type SourceTree, scriptOf } from "../../source/source-tree.ts";
import { type Node, parseScript, walk } from "../../source/syntax.ts";
import { unique } from "../../support/collections.ts";
import { clip } from "../../support/text.ts";
import { checkBrowserUse } from "./browser.ts";
import { checkImports } from "./imports.ts";
import { checkMachineAccess } from "./machine.ts";
import type { Draft } from "./rule.ts";
import { checkModifiers, checkSubstance } from "./substance.ts";

const RULES = [checkImports, checkMachineAccess, checkBrowserUse, checkModifiers, checkSubstance];
const MAX_LENGTH = 50_000;
const MAX_DEPTH = 200;
const MOST_PROBLEMS = 20;
/** With these, what a person reads is not what runs. */
const HIDDEN_CHARACTERS = /[^\P{Cc}\t\r\n]|\r(?!\n)|[\u2028-\u202E\u2066-\u2069]/u;

/**
 * Why a generated test must not run, judged on its syntax tree. It stops a careless or misled model.
 * It is no sandbox: a unit test calls the project's code, which can do whatever it likes.
 */
export function problemsWith(text: string, target: Pick<Draft, "kind" | "path">, source: SourceTree): string[] {
  if (text.length > MAX_LENGTH) return [`The file is over ${MAX_LENGTH} characters.`];
  if (HIDDEN_CHARACTERS.test(text)) return ["The file has control characters that are not written as escapes."];
  const program = parseScript(target.path, text, { errorRecovery: false });
  if (!program) return ["The file does not parse."];
  const parents = new Map<Node, Node | undefined>();
  const depths = new Map<Node | undefined, number>();
  walk(program, (node, parent) => {
    parents.set(node, parent);
    depths.set(node, (depths.get(parent) ?? 0) + 1);
  });
  if ([...depths.values()].some((depth) => depth > MAX_DEPTH))
    return [`The file nests deeper than ${MAX_DEPTH} levels.`];

  const script = scriptOf(text, program);
  const problems: string[] = [];
  const reject = (node: Node | undefined, what: string) =>
    problems.push(clip(node?.loc ? `Line ${node.loc.start.line}: the test ${what}.` : `The file ${what}.`, 300));
  for (const rule of RULES) rule({ ...target, script, source, parents }, reject);
  return unique(problems).slice(0, MOST_PROBLEMS);
}
