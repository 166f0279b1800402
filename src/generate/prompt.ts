import type { Context } from "../agent/context/context.ts";
import { rowsOf, showRows, visible } from "../agent/context/listing.ts";
import { headingFor } from "../agent/context/part.ts";
import { withMaterial } from "../agent/context/reading-guide.ts";
import type { FileTree } from "../change/file-tree.ts";
import type { AffectedPage } from "../preview/affected-pages.ts";
import type { Finding } from "../review/findings.ts";
import type { Target } from "./target.ts";

const EXAMPLE_LINES = 80;
const PAGE_LINES = 150;
const LONGEST_LISTING = 12_000;
const MOST_PAGES = 3;

const FOR_THE_CHANGE = `Write one test file for this change. Its tests must pass with the change, and at least one must fail without it, by an
assertion. Go through code that exists on both sides where you can, and cover the edge cases that the change handles.`;

const FOR_A_FINDING = `Write one test file that shows the finding given below. Assert the behaviour that would be right, so that the test fails
on the changed code if the finding is real, and passes if it is not. Test nothing else. It must fail by an assertion, or by an
error that the project's code throws.`;

const KINDS = {
  browser: `It is a Playwright spec. Import only test and expect, from "@playwright/test". The application is already served: open it
with page.goto and a path that is written out, such as "/". Click and type as a user would, and prefer getByRole and getByLabel.
Name no other origin, and use no uploads, screenshots, setContent or new contexts.`,
  unit: `It is a unit test. Import only the test runner, an assertion library that the project uses, and the project's own source.`,
};

const RULES = `A syntax check rejects the file if it:
- uses process, globalThis, fetch, eval, Function, Reflect, import.meta, .constructor or the file system
- reads a property by a computed name (use .at for lists)
- skips, focuses or retries a test, uses snapshots, or has a placeholder
- has a test with no assertion

Answer with the whole file in "source", with no Markdown around it.`;

/** What a request for a test draws on. */
interface Briefing {
  context: Context;
  head: FileTree;
  pages: AffectedPage[];
}

export async function testPrompt(
  { context, head, pages }: Briefing,
  target: Target,
  finding?: Finding,
): Promise<string> {
  const { parts, hide } = context;
  const part = parts.find(({ files }) => finding?.file && files.includes(finding.file)) ?? parts[0];
  const listing = async (file: string, label: string, lines: number) => {
    const code = showRows(rowsOf(hide((await head.text(file)) ?? "")), [[1, lines]]);
    return `${headingFor(file, label)}\n${code.slice(0, LONGEST_LISTING)}`;
  };
  const visited = target.kind === "browser" ? pages.slice(0, MOST_PAGES) : [];
  const listings = await Promise.all([
    ...visited.map(({ file, route }) => listing(file, `the page at ${route}`, PAGE_LINES)),
    ...(target.example ? [listing(target.example, "a test of the project's own, for its style", EXAMPLE_LINES)] : []),
  ]);
  const runner = target.runner === "unitCommand" ? "the project's own test command" : target.runner;
  const place = `It will be saved as ${visible(target.path)} and run with ${runner}. Imports start from there.`;
  return withMaterial(
    [finding ? FOR_A_FINDING : FOR_THE_CHANGE, `${KINDS[target.kind]}\n${place}`, RULES].join("\n\n"),
    ...(finding ? [`## The finding\n${JSON.stringify({ ...finding, reproduction: undefined }, null, 2)}`] : []),
    part?.text ?? "",
    ...(listings.length > 0 ? ["## For the test", ...listings] : []),
  );
}

export const withFeedback = (prompt: string, source: string, trouble: string) =>
  [
    prompt,
    "## An earlier attempt, which must be put right",
    showRows(rowsOf(source), [[1, 2000]]),
    "## What was wrong with it",
    trouble.replace(/^/gm, "> "),
  ].join("\n\n");
