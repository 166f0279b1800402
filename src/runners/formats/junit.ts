import type { TestResult } from "../results.ts";

interface Element {
  attributes?: Record<string, string>;
  "#text"?: string;
  [child: string]: unknown;
}

const childrenOf = (element: Element, tag: string) =>
  ((element[tag] ?? []) as (Element | string)[]).map(
    (child): Element => (typeof child === "string" ? { "#text": child } : child),
  );

const MAX_TEXT_LENGTH = 8000;
/** A CDATA section, an attribute's value or the text after a tag, each without the mark that ends it. */
const TEXT = /<!\[CDATA\[.*?(?=\]\]>|$)|="[^"<]*|>[^<]+/gs;

/** The parser takes some 30 bytes for each character of text, and a report may hold all that its tests printed. */
const withTextsCut = (xml: string) =>
  xml.replace(TEXT, (text) =>
    text.length > MAX_TEXT_LENGTH ? text.slice(0, MAX_TEXT_LENGTH).replace(/&[#\w]*$/, "") : text,
  );

/** A command may print other things before and after its report. */
function documentIn(text: string): string | undefined {
  const start = text.search(/<testsuites?[\s>/]/);
  const closing = text.lastIndexOf("</testsuite");
  const end = text.indexOf(">", Math.max(start, closing));
  return start < 0 || end < 0 ? undefined : text.slice(start, end + 1);
}

/** Undefined where the text is not a whole JUnit document. Titles start with those of the nested suites. */
export async function parseJunit(text: string | undefined): Promise<TestResult[] | undefined> {
  const xml = text && documentIn(text);
  if (!xml) return undefined;
  const { XMLParser } = await import("fast-xml-parser");
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributesGroupName: "attributes",
    attributeNamePrefix: "",
    parseTagValue: false,
    htmlEntities: true,
    isArray: (tag, _path, _isLeaf, isAttribute) => !isAttribute && tag !== "attributes",
  });
  try {
    const document = parser.parse(withTextsCut(xml), true) as Element;
    return [document, ...childrenOf(document, "testsuites")].flatMap((element) => testsIn(element, [], undefined));
  } catch {
    return undefined;
  }
}

function testsIn(parent: Element, titles: string[], file: string | undefined): TestResult[] {
  const nested = childrenOf(parent, "testsuite").flatMap((suite) => {
    const { name = "", file: own } = suite.attributes ?? {};
    return testsIn(suite, name === own ? titles : [...titles, name], own ?? file);
  });
  return [...childrenOf(parent, "testcase").map((testCase) => resultOf(testCase, titles, file)), ...nested];
}

function resultOf(testCase: Element, above: string[], suiteFile: string | undefined): TestResult {
  const { name = "", file = suiteFile } = testCase.attributes ?? {};
  const has = (...tags: string[]) => tags.flatMap((tag) => childrenOf(testCase, tag))[0];
  const test = { file, titles: [...above, name] };
  const failed = has("failure", "error");
  if (has("skipped")) return { ...test, outcome: "skipped" };
  if (!failed) return { ...test, outcome: has("flakyFailure", "flakyError", "rerunFailure") ? "flaky" : "passed" };
  const { type, message = failed["#text"] ?? "" } = failed.attributes ?? {};
  const isTimeout = /^test timed out/i.test(message) || type === "testTimeoutFailure";
  return {
    ...test,
    outcome: isTimeout ? "timed-out" : "failed",
    failure: { name: type, message, stack: failed["#text"] },
  };
}
