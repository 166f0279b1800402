import { runnerImportedAs } from "../../runners/registry.ts";
import { loadedBy } from "../../source/bindings.ts";
import { chainOf, isCall, type Node, stringOf } from "../../source/syntax.ts";
import type { Draft, Rule } from "./rule.ts";

const FROM_PLAYWRIGHT = /^(test|expect|devices|default)$/;
/** These check or render, and lead nowhere else. */
const TEST_LIBRARIES =
  /^((node:)?assert(\/strict)?|chai|expect|should|sinon|@testing-library\/[\w/-]+|@vue\/test-utils|vue|p?react|react-dom\/(client|server))$/;
/** The rest of these packages starts processes and servers. */
const RUNNER_INTERNALS = /^(vitest\/|@vitest\/|mocha$|libtap$)/;
const MOCKS_A_MODULE = /^(mock|doMock|unstable_mockModule|setMock|module)$/;

function mayImport(specifier: string, { kind, path, source }: Draft): boolean {
  if (kind === "browser") return specifier === "@playwright/test";
  const runner = runnerImportedAs(specifier);
  if (runner) return !runner.isBrowser && !RUNNER_INTERNALS.test(specifier);
  const { file, builtBy } = source.resolve(specifier, path);
  return TEST_LIBRARIES.test(specifier) || (!specifier.includes("node_modules") && Boolean(file ?? builtBy));
}

/** The module that a node loads or mocks, whether or not it binds a name. */
function moduleNamedBy(node: Node): string | undefined {
  // An import of only types in braces still loads the module.
  if (node.type === "ImportDeclaration" || node.type === "ExportNamedDeclaration") return node.source?.value;
  if (!isCall(node)) return loadedBy(node);
  const chain = chainOf(node.callee);
  const isMock = chain.length > 1 && MOCKS_A_MODULE.test(chain.at(-1) ?? "") && chain[0] !== "sinon";
  return isMock ? (stringOf(node.arguments[0]) ?? "a computed name") : loadedBy(node);
}

export const checkImports: Rule = (draft, reject) => {
  const allowed = draft.kind === "browser" ? "@playwright/test" : "the test runner or the project's own source";
  for (const { specifier, imported, node } of draft.script.bindings()) {
    const isTooMuch =
      draft.kind === "browser" ? !FROM_PLAYWRIGHT.test(imported) : specifier === "node:test" && imported === "run";
    if (!mayImport(specifier, draft)) reject(node, `imports "${specifier}", which is not ${allowed}`);
    else if (isTooMuch) reject(node, `imports ${imported} from "${specifier}"`);
  }
  for (const [node, parent] of draft.parents) {
    const specifier = moduleNamedBy(node);
    if (specifier !== undefined && !mayImport(specifier, draft))
      reject(node, `imports "${specifier}", which is not ${allowed}`);
    if (node.type === "Import" && loadedBy(parent) === undefined) reject(node, "imports a computed name");
  }
};
