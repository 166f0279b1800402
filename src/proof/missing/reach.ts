import { contains } from "../../runners/outline.ts";
import type { Script } from "../../source/source-tree.ts";
import { chainOf, isMember, keyName, type Node, namesIn, walk } from "../../source/syntax.ts";
import { remember } from "../../support/collections.ts";

/** What some code uses, by itself or through the declarations around it. */
export interface Reach {
  names: Set<string>;
  /** Each property that is read, with the variable at the start of its chain. */
  members: { root: string; name: string; isDirect: boolean }[];
  strings: Set<string>;
  nodes: Node[];
}

interface Declaration {
  node: Node;
  scope: Node;
}

const declarations = new WeakMap<Script, Map<string, Declaration[]>>();

const declarationsOf = (script: Script) => remember(declarations, script, () => findDeclarations(script));

function findDeclarations(script: Script) {
  const found = new Map<string, Declaration[]>();
  const blocks: Node[] = [];
  const add = (pattern: Node | null | undefined, node: Node) => {
    const scope = blocks.at(-1) ?? script.program;
    for (const name of namesIn(pattern ?? null)) remember(found, name, () => []).push({ node, scope });
  };
  walk(script.program, (node) => {
    while (!contains(blocks.at(-1) ?? node, node)) blocks.pop();
    if (node.type === "BlockStatement") blocks.push(node);
    if (node.type === "VariableDeclarator" || node.type === "FunctionDeclaration" || node.type === "ClassDeclaration")
      add(node.id, node);
    if (node.type === "ForOfStatement" && node.left.type === "VariableDeclaration")
      add(node.left.declarations[0]?.id, node.right);
  });
  return found;
}

const isUseOf = (node: Node, parent: Node | undefined) =>
  !(isMember(parent) && parent.property === node && !parent.computed) &&
  !(parent && "key" in parent && parent.key === node && "computed" in parent && !parent.computed);

const nearestDeclaration = (script: Script, name: string, use: Node) =>
  declarationsOf(script)
    .get(name)
    ?.filter(({ scope }) => contains(scope, use))
    .sort((a, b) => (b.scope.start ?? 0) - (a.scope.start ?? 0))[0];

/** Whether it is a local variable that holds no module. */
const hidesImports = (script: Script, { node, scope }: Declaration) =>
  scope !== script.program && script.bindings().every((binding) => binding.node !== node);

export function reachOf(script: Script, starts: Node[]): Reach {
  const reach: Reach = { names: new Set(), members: [], strings: new Set(), nodes: [] };
  const pending = new Set(starts);
  for (const start of pending) {
    reach.nodes.push(start);
    walk(start, (node, parent) => {
      if (node.type === "StringLiteral") reach.strings.add(node.value);
      if (node.type === "TemplateElement") reach.strings.add(node.value.raw);
      const name = isMember(node) ? keyName(node.property, node.computed) : undefined;
      if (name && isMember(node))
        reach.members.push({ root: chainOf(node)[0] ?? "", name, isDirect: node.object.type === "Identifier" });
      if ((node.type !== "Identifier" && node.type !== "JSXIdentifier") || !isUseOf(node, parent)) return;
      const nearest = nearestDeclaration(script, node.name, node);
      if (!nearest || !hidesImports(script, nearest)) reach.names.add(node.name);
      if (nearest) pending.add(nearest.node);
    });
  }
  return reach;
}

/** The top-level declarations of a name, such as a helper's exported function. */
export const declaredAs = (script: Script, name: string): Node[] =>
  (declarationsOf(script).get(name) ?? []).filter(({ scope }) => scope === script.program).map(({ node }) => node);
