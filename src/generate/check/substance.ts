import { reachOf } from "../../proof/missing/reach.ts";
import { outlineOf } from "../../runners/outline.ts";
import { runnerImportedAs } from "../../runners/registry.ts";
import { chainOf, isCall, isFunction, isMember, keyName, type Node, unwrap, walk } from "../../source/syntax.ts";
import type { Draft, Rule } from "./rule.ts";

const MODIFIER = /^(skip|skipIf|runIf|only|todo|fixme|fail|fails|failing|retry|retries|retryTimes)$/;
const RUNNER_NAMES = ["test", "it", "describe", "suite", "context", "t", "ctx", "testInfo", "jest"];
/** A comment or a string that stands for work left undone. */
const PLACEHOLDER = /(\/\/|\/\*|^\s*\*)\s*(TODO|FIXME|XXX|[Pp]laceholder\b|\.\.\.)|["'`]\s*(TODO|FIXME|REPLACE_ME)\b/m;
/** Members of `expect` or of a test's handle that compare nothing. */
const NOT_A_CHECK =
  /^(plan|end|pass|log|comment|diagnostic|test|timeout|teardown|mock|assertions|hasAssertions|any\w*)$/;

/** Every test runs, and runs once. */
export const checkModifiers: Rule = ({ script, parents }, reject) => {
  const fromRunner = script.bindings().flatMap(({ specifier, local }) => (runnerImportedAs(specifier) && local) || []);
  const runnerNames = new Set([...RUNNER_NAMES, ...fromRunner]);
  for (const node of parents.keys()) {
    if (isModifier(node, runnerNames)) reject(node, `uses .${chainOf(node).at(-1)}`);
  }
  for (const { node } of outlineOf(script)) {
    const modifier = modifierInCall(node);
    if (modifier) reject(node, `uses ${modifier}`);
  }
};

/** Such as `it.skip`, or Mocha's `this.retries`. */
function isModifier(node: Node, runnerNames: Set<string>): boolean {
  if (!isMember(node)) return false;
  const chain = chainOf(node);
  const [root = "", name = ""] = [chain[0], chain.at(-1)];
  if (!MODIFIER.test(name)) return false;
  if (!runnerNames.has(root)) return node.object.type === "ThisExpression";
  // Playwright's `test.fail` expects a failure, where `t.fail` is an assertion.
  return name === "fail" ? root === "test" : root !== "expect";
}

/** Such as the option `{ skip: true }`, or the letter before `xit` and `fdescribe`. */
function modifierInCall(node: Node): string | undefined {
  if (!isCall(node)) return undefined;
  const [called = ""] = chainOf(node.callee);
  const options = node.arguments.flatMap((each) => (each.type === "ObjectExpression" ? each.properties : []));
  const option = options.map((each) => ("key" in each && keyName(each.key)) || "").find((key) => MODIFIER.test(key));
  return option ?? called.match(/^[fx](it|test|describe|context)$/)?.[0];
}

/** Every test checks something. */
export const checkSubstance: Rule = (draft, reject) => {
  const { script } = draft;
  const tests = outlineOf(script).filter(({ kind }) => kind === "test");
  if (tests.length === 0) reject(undefined, "declares no test");
  for (const { node, title } of tests) {
    const bodies = isCall(node) ? node.arguments.filter((each) => isFunction(each) || each.type === "Identifier") : [];
    if (!hasAssertion(draft, bodies)) reject(node, `${title ? `"${title}" ` : ""}has no assertion that could fail`);
  }
  if (PLACEHOLDER.test(script.text)) reject(undefined, "has a placeholder");
};

const isLiteral = (node: Node) => /^(String|Numeric|Boolean|Null)Literal$/.test(unwrap(node).type);

/** The arguments of every call in a chain, such as `expect(a).toBe(b)`. */
function argumentsAlong(node: Node): Node[] {
  if (isCall(node)) return [...argumentsAlong(node.callee), ...node.arguments];
  return isMember(node) ? argumentsAlong(node.object) : [];
}

function hasAssertion({ script }: Draft, bodies: Node[]): boolean {
  const importedAs = (isIt: (specifier: string, imported: string) => boolean) =>
    script.bindings().flatMap(({ specifier, imported, local }) => (isIt(specifier, imported) && local) || []);
  const expects = ["expect", ...importedAs((_, imported) => imported === "expect")];
  // AVA, tap and tape assert through the test's first parameter.
  const handles = bodies.flatMap((body) =>
    isFunction(body) && body.params[0]?.type === "Identifier" ? body.params[0].name : [],
  );
  const asserts = ["assert", ...handles, ...importedAs((specifier) => /^(node:)?assert/.test(specifier))];
  const isAssertion = (node: Node) => {
    const chain = chainOf(node);
    if (chain.includes("should")) return true;
    if (argumentsAlong(node).every(isLiteral) && chain.at(-1) !== "fail") return false;
    if (chain.slice(1).some((name) => NOT_A_CHECK.test(name))) return false;
    const hasMatcher = chain.slice(1).some((name) => !/^(soft|poll|not)$/.test(name));
    return expects.includes(chain[0] ?? "") ? hasMatcher : isCall(node) && asserts.includes(chain[0] ?? "");
  };
  let found = false;
  for (const code of reachOf(script, bodies).nodes) {
    walk(code, (node) => {
      found ||= (isCall(node) || isMember(node)) && isAssertion(node);
    });
  }
  return found;
}
