import { type ParserPlugin, parse } from "@babel/parser";
import type { CallExpression, Node, OptionalCallExpression, Program } from "@babel/types";

export type { Node, Program };

export const isScript = (file: string) => /\.[cm]?[jt]sx?$/.test(file);

/** Larger scripts are bundles or data, and are treated as opaque. */
const MAX_SCRIPT_LENGTH = 2_000_000;

/** Undefined where the text is not a script that can be understood. By default, recoverable mistakes are tolerated. */
export function parseScript(file: string, text: string, { errorRecovery = true } = {}): Program | undefined {
  if (!isScript(file) || text.length > MAX_SCRIPT_LENGTH) return undefined;
  const language: ParserPlugin[] = /\.[cm]?ts$/.test(file)
    ? ["typescript"]
    : ["jsx", /\.tsx$/.test(file) ? "typescript" : "flow"];
  try {
    return parse(text, {
      sourceType: "module",
      errorRecovery,
      attachComment: false,
      allowReturnOutsideFunction: true,
      plugins: [...language, "decorators-legacy", "decoratorAutoAccessors", "deprecatedImportAssert"],
    }).program;
  } catch {
    return undefined;
  }
}

/** Syntax that is gone before the code runs. */
export const isTypeOnly = (node: Node) =>
  /^(TS(TypeAnnotation|TypeParameter|TypeAlias|Interface|TypeReference|TypeQuery|TypeLiteral|Declare|ExpressionWithType)|TypeAnnotation|TypeAlias)/.test(
    node.type,
  ) ||
  ("importKind" in node && node.importKind === "type") ||
  ("exportKind" in node && node.exportKind === "type") ||
  ("declare" in node && node.declare === true);

const isNode = (value: unknown): value is Node =>
  typeof value === "object" && typeof (value as Node | null)?.type === "string";

/** Visits the code that runs, in source order. A visitor that returns false skips the node's children. */
export function walk(root: Node, visit: (node: Node, parent: Node | undefined) => unknown): void {
  const [pending, parents]: [Node[], Node[]] = [[root], []];
  for (let node = pending.pop(); node; node = pending.pop()) {
    const parent = parents.pop();
    if (isTypeOnly(node) || visit(node, parent) === false) continue;
    // Backwards, since the last to be pushed is visited first. Array helpers would make this several times slower.
    for (const value of Object.values(node).reverse()) {
      if (isNode(value)) pending.push(value);
      else if (Array.isArray(value))
        for (let at = value.length - 1; at >= 0; at--) if (isNode(value[at])) pending.push(value[at]);
    }
    while (parents.length < pending.length) parents.push(node);
  }
}

export const holdsLine = ({ loc }: Node, line: number) =>
  Boolean(loc && loc.start.line <= line && line <= loc.end.line);

export const isCall = (node: Node | null | undefined): node is CallExpression | OptionalCallExpression =>
  node?.type === "CallExpression" || node?.type === "OptionalCallExpression";

export const isMember = (node: Node | null | undefined) =>
  node?.type === "MemberExpression" || node?.type === "OptionalMemberExpression";

export const isFunction = (node: Node | null | undefined) =>
  node?.type === "FunctionExpression" || node?.type === "ArrowFunctionExpression";

/** The expression inside `await`, `as`, `satisfies` and `!`. */
export function unwrap(node: Node): Node {
  if (node.type === "AwaitExpression") return unwrap(node.argument);
  const isCast =
    node.type === "TSAsExpression" || node.type === "TSSatisfiesExpression" || node.type === "TSNonNullExpression";
  return isCast ? unwrap(node.expression) : node;
}

export function stringOf(node: Node | null | undefined): string | undefined {
  if (node?.type === "StringLiteral") return node.value;
  return node?.type === "TemplateLiteral" && node.quasis.length === 1
    ? (node.quasis[0]?.value.cooked ?? undefined)
    : undefined;
}

/** The name that a key or a property spells out. */
export const keyName = (key: Node, computed: boolean | null = false) =>
  key.type === "Identifier" && !computed ? key.name : stringOf(key);

/** `test.each(rows).only` gives ["test", "each", "only"]. A part that cannot be read is "". */
export function chainOf(expression: Node): string[] {
  const node = unwrap(expression);
  if (node.type === "Identifier") return [node.name];
  if (isMember(node)) return [...chainOf(node.object), keyName(node.property, node.computed) ?? ""];
  if (isCall(node) || node.type === "NewExpression") return chainOf(node.callee);
  return node.type === "TaggedTemplateExpression" ? chainOf(node.tag) : [""];
}

/** The variables that a pattern declares. */
export function namesIn(pattern: Node | null): string[] {
  if (pattern?.type === "Identifier") return [pattern.name];
  if (pattern?.type === "ObjectPattern") return pattern.properties.flatMap(namesIn);
  if (pattern?.type === "ArrayPattern") return pattern.elements.flatMap(namesIn);
  if (pattern?.type === "ObjectProperty") return namesIn(pattern.value);
  if (pattern?.type === "AssignmentPattern") return namesIn(pattern.left);
  return pattern?.type === "RestElement" ? namesIn(pattern.argument) : [];
}
