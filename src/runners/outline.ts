import type { Script } from "../source/source-tree.ts";
import { chainOf, isCall, isFunction, type Node, stringOf, walk } from "../source/syntax.ts";
import { groupBy, remember } from "../support/collections.ts";
import { escapeRegExp } from "../support/text.ts";

/** A test, a group or a hook, as its file declares it. */
export interface Block {
  kind: "test" | "group" | "setup" | "teardown";
  /** The title as written, where it is one fixed string. */
  title: string | undefined;
  /** For any other title: matches what it can be when it runs. */
  titlePattern: RegExp | undefined;
  isFocused: boolean;
  node: Node;
  parent: Block | undefined;
}

const GROUPS = /^[fx]?(describe|context|suite)$/;
const TESTS = /^[fx]?(test|it|specify|scenario)$/;
const SETUPS = /^(before(All|Each)?|setup|suiteSetup)$/;
const TEARDOWNS = /^(after(All|Each)?|teardown|suiteTeardown)$/;

/** A quick look, for deciding what is worth parsing. */
export const declaresTests = (text: string) =>
  /(^|[^\w.$]|\b(t|tap)\.)(describe|suite|test|it|specify)(\.\w+(\([^\n]*\))?)*\s*\(\s*["'`]|\b(describe|test|it)\.(each|for)\b/.test(
    text,
  );

function kindOf(node: Node): Block["kind"] | undefined {
  if (!isCall(node)) return undefined;
  const chain = chainOf(node.callee);
  const hasBody = node.arguments.some(isFunction);
  if (chain.some((part) => SETUPS.test(part))) return "setup";
  if (chain.some((part) => TEARDOWNS.test(part))) return "teardown";
  if (hasBody && chain.some((part) => GROUPS.test(part))) return "group";
  const [first] = node.arguments;
  const hasTitle = first?.type === "StringLiteral" || first?.type === "TemplateLiteral";
  if (/^(step|extend|use|configure|on|once)$/.test(chain.at(-1) ?? "")) return undefined;
  const isNamedTest = TESTS.test(chain[0] ?? "") || (hasBody && TESTS.test(chain[1] ?? ""));
  if (isNamedTest) return hasBody || (hasTitle && node.arguments.length > 1) ? "test" : undefined;
  // Projects wrap `test` in functions of their own.
  return hasTitle && hasBody && chain.length === 1 && /test|^it[A-Z]/i.test(chain[0] ?? "") ? "test" : undefined;
}

/** The texts between which a title has something computed. */
function fixedPartsOf(title: Node | undefined): string[] {
  if (title?.type === "TemplateLiteral") return title.quasis.map(({ value }) => value.cooked ?? "");
  return title?.type === "StringLiteral" ? [title.value] : ["", ""];
}

function patternOf(title: Node | undefined, isTable: boolean): RegExp {
  const parts = fixedPartsOf(title);
  const pieces = isTable ? parts.flatMap((part) => part.split(/%[a-z#$%]|\$[\w.#]+/)) : parts;
  return new RegExp(`^${pieces.slice(0, 6).map(escapeRegExp).join(".*")}${pieces.length > 6 ? "" : "$"}`, "s");
}

const outlines = new WeakMap<Script, Block[]>();

/** Every block of a test file, in source order. */
export const outlineOf = (script: Script) => remember(outlines, script, () => findBlocks(script));

function findBlocks(script: Script): Block[] {
  const blocks: Block[] = [];
  walk(script.program, (node) => {
    const kind = kindOf(node);
    if (!kind || !isCall(node)) return;
    const chain = chainOf(node.callee);
    const isTable = chain.includes("each") || chain.includes("for");
    let parent = blocks.at(-1);
    while (parent && !contains(parent.node, node)) parent = parent.parent;
    const [title] = node.arguments;
    const fixedTitle = isTable ? undefined : stringOf(title);
    const isFocused = chain.includes("only") || /^f(it|describe)$/.test(chain[0] ?? "");
    blocks.push({
      kind,
      title: fixedTitle,
      titlePattern: fixedTitle === undefined ? patternOf(title, isTable) : undefined,
      isFocused,
      node,
      parent,
    });
  });
  return blocks;
}

export const contains = (outer: Node, inner: Node) =>
  (outer.start ?? 0) <= (inner.start ?? 0) && (inner.end ?? 0) <= (outer.end ?? 0);

export const ancestorsOf = ({ parent }: Block): Block[] => (parent ? [...ancestorsOf(parent), parent] : []);

const indexes = new WeakMap<Block[], Map<string, Block[]>>();

/** The blocks of a kind. Tests are also told apart by their fixed title, or their lack of one.
 * A search for each test would take quadratic time. */
function blocksWith(blocks: Block[], kind: Block["kind"], title?: string): Block[] {
  const keyOf = (each: Pick<Block, "kind" | "title">) =>
    each.kind === "test" ? JSON.stringify([each.title]) : each.kind;
  return remember(indexes, blocks, () => groupBy(blocks, keyOf)).get(keyOf({ kind, title })) ?? [];
}

/** The block that declared a test which ran. `occurrence` counts earlier tests with the very same titles. */
export function blockOf(blocks: Block[], titles: string[], occurrence = 0): Block | undefined {
  const title = titles.at(-1) ?? "";
  const scoreOfGroup = (group: Block) => {
    if (titles.some((each) => each === group.title)) return 4;
    return titles.some((each) => group.titlePattern?.test(each)) ? 1 : -8;
  };
  const scoreOfTitle = (test: Block) => {
    if (test.title === title) return 3;
    return test.titlePattern?.source === "^.*$" ? 0 : 2;
  };
  const scoreOf = (test: Block) =>
    ancestorsOf(test).reduce((sum, group) => sum + scoreOfGroup(group), scoreOfTitle(test));
  const computed = blocksWith(blocks, "test").filter(({ titlePattern }) => titlePattern?.test(title));
  const fitting = [...blocksWith(blocks, "test", title), ...computed];
  const best = Math.max(...fitting.map(scoreOf));
  const equals = fitting.filter((block) => scoreOf(block) === best);
  return equals[occurrence % equals.length];
}

/** The hooks of one kind that run with a test. */
export function hooksOf(blocks: Block[], test: Block, kind: "setup" | "teardown"): Block[] {
  const above = ancestorsOf(test);
  return blocksWith(blocks, kind).filter(({ parent }) => !parent || above.includes(parent));
}
