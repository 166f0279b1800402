import { chainOf, isCall, isFunction, isMember, keyName, type Node, stringOf, unwrap } from "../../source/syntax.ts";
import { isDefined } from "../../support/collections.ts";
import { type Draft, keyReadBy, type Rule } from "./rule.ts";

/** The parts of Playwright that touch files, start programs or leave the application. `_` starts its internals. */
const METHODS =
  /^(_.*|launch\w*|connect\w*|browserType|new\w*CDPSession|newContext|extend|setInputFiles|setFiles|saveAs|routeFromHAR|add(Script|Style)Tag|storageState|tracing|pdf|attach|outputPath|setContent|pause|toHaveScreenshot|toMatchAriaSnapshot|fetch)$/;
/** These name a file, or set what ChangeForge must decide. */
const OPTIONS =
  /^(path|har|playwright|launchOptions|connectOptions|contextOptions|baseURL|proxy|storageState|clientCertificates|retries)$/;
const RUNS_IN_PAGE = /^(evaluate\w*|waitForFunction|addInitScript|\$\$?eval)$/;
const REQUESTS = /^(get|post|put|patch|delete|head)$/;
/** An address that is only typed, or compared with, is not visited. An XPath for `locator` starts with two slashes. */
const TAKES_TEXT = /^(fill|type|pressSequentially|getBy\w+|to[A-Z]\w*|route|unroute|locator)$/;
/** An address with a host or a scheme of its own. */
const ELSEWHERE = /^\s*([\\/]{2}|(https?|wss?|ftp|file|data|blob|javascript|chrome|view-source):)/i;

/** A browser test stays in its own application. */
export const checkBrowserUse: Rule = (draft, reject) => {
  if (draft.kind !== "browser") return;
  for (const [node, parent] of draft.parents) {
    const problems = [misuseOf(node, parent, draft), unsafeOption(node, parent), otherOrigin(node, parent)];
    for (const problem of problems.filter(isDefined)) reject(node, problem);
  }
};

function misuseOf(node: Node, parent: Node | undefined, draft: Draft): string | undefined {
  const read = keyReadBy(node, parent);
  const name = (read && keyName(read.key, read.computed)) ?? "";
  const args = isMember(node) && isCall(parent) && parent.callee === node ? parent.arguments : [];
  if (METHODS.test(name) || name === "playwright") return `uses .${name}`;
  const takesAddress = name === "goto" || (REQUESTS.test(name) && chainOf(node).at(-2) === "request");
  if (takesAddress && !staysHere(args[0], draft))
    return `gives .${name} something other than a path that is written out, such as "/cart"`;
  return RUNS_IN_PAGE.test(name) && !args.some(isFunction) ? `gives .${name} no function` : undefined;
}

function unsafeOption(node: Node, parent: Node | undefined): string | undefined {
  if (node.type !== "ObjectProperty" || parent?.type !== "ObjectExpression") return undefined;
  const key = keyName(node.key, node.computed);
  return node.computed || OPTIONS.test(key ?? "") ? `sets the option ${key ?? "a computed name"}` : undefined;
}

function otherOrigin(node: Node, parent: Node | undefined): string | undefined {
  const text = node.type === "TemplateLiteral" ? node.quasis[0]?.value.cooked : stringOf(node);
  const isOnlyText = isCall(parent) && TAKES_TEXT.test(chainOf(parent.callee).at(-1) ?? "");
  return text && ELSEWHERE.test(text) && !isOnlyText ? "names another origin" : undefined;
}

function staysHere(address: Node | undefined, draft: Draft): boolean {
  const start = address && startOf(unwrap(address), draft);
  if (start === undefined || ELSEWHERE.test(start)) return false;
  return URL.canParse(start, "http://app/") && new URL(start, "http://app/").host === "app";
}

/** As much of an address as is written out, there or in the one variable of that name. */
function startOf(node: Node, { parents }: Draft): string | undefined {
  // What a template inserts is taken to be the worst, which is the start of another host.
  if (node.type === "TemplateLiteral") return node.quasis[0]?.value.cooked + (node.quasis.length > 1 ? "//" : "");
  if (node.type !== "Identifier") return stringOf(node);
  const values = [...parents.keys()].flatMap((each) =>
    each.type === "VariableDeclarator" && each.id.type === "Identifier" && each.id.name === node.name
      ? [each.init]
      : [],
  );
  return values.length === 1 ? stringOf(values[0]) : undefined;
}
