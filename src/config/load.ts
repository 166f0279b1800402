import path from "node:path";
import { closest, distance } from "fastest-levenshtein";
import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import * as v from "valibot";
import { cannotStart } from "../support/errors.ts";
import { firstLinkOn, listFolder, readText, realPathOf, statOf } from "../support/files.ts";
import { isWithin } from "../support/paths.ts";
import { type Config, ConfigSchema } from "./schema.ts";

export const STATE_FOLDER = ".changeforge";
export const CONFIG_FILE = `${STATE_FOLDER}/config.json`;
const MAX_BYTES = 2 ** 20;
const MAX_BRACKETS = 1000;

const invalid = (problem: string, hint = "Correct the file. docs/configuration.md lists every key.") =>
  cannotStart("CONFIG_INVALID", `${CONFIG_FILE}: ${problem}.`, hint);

/** The config file of a checkout, in whatever letter case it was saved. */
export function findConfigFile(root: string): string | undefined {
  const names = listFolder(path.join(root, STATE_FOLDER))
    .map(({ name }) => name)
    .filter((name) => /^config\.json$/i.test(name));
  if (names.length > 1) throw invalid(`${names.join(" and ")} both exist`, "Keep one of them.");
  return names[0] && path.join(root, STATE_FOLDER, names[0]);
}

export function loadConfig(root: string): Config {
  const file = findConfigFile(root);
  const stats = file ? statOf(realPathOf(file) ?? file) : undefined;
  if (stats && !stats.isFile()) throw invalid("it is not a file", "Remove it, or put a file in its place.");
  if (stats && stats.size > MAX_BYTES) throw invalid("the file is over 1 MiB");
  const config = parseConfig(file && readText(file));
  checkPaths(root, config);
  return config;
}

export function parseConfig(text = ""): Config {
  if (text.split(/[[{]/).length > MAX_BRACKETS) throw invalid(`the file has over ${MAX_BRACKETS} lists and objects`);
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split(/\r\n?|\n/).length;
    const cause = printParseErrorCode(error.error)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    throw invalid(
      `line ${line} is not JSON (${cause})`,
      "Use straight double quotes around keys and strings, and commas between them.",
    );
  }
  if (tree && tree.type !== "object") throw invalid("the file must hold one object");
  if (tree) checkObject(tree, []);
  const result = v.safeParse(ConfigSchema, tree ? getNodeValue(tree) : {});
  if (result.success) return result.output;
  // A misspelt key is also a missing one, and its spelling is the thing to fix.
  throw explainIssue(result.issues.find(({ expected }) => expected === "never") ?? result.issues[0]);
}

/** Finds what parsing would hide: a repeated key, and a list in a section's place. */
function checkObject({ children = [] }: Node, above: string[]): void {
  const seen = new Set<string>();
  for (const { children: [key, value] = [] } of children) {
    if (seen.has(key?.value)) throw invalid(`"${key?.value}" is set twice`, "Keep one of them.");
    seen.add(key?.value);
    const keys = [...above, key?.value];
    if (value?.type === "array" && keysAt(keys).length > 0) throw invalid(`"${keys.join(".")}" must be an object`);
    if (value?.type === "object") checkObject(value, keys);
  }
}

function explainIssue(issue: v.BaseIssue<unknown>) {
  const keys = issue.path?.map(({ key }) => String(key)) ?? [];
  const name = keys.join(".");
  if (issue.path?.at(-1)?.origin !== "key") return invalid(`"${name}" ${issue.message}`);
  if (issue.expected !== "never") return invalid(`"${name}" is missing`);
  const [given = "", known] = [keys.pop(), keysAt(keys)];
  const guess = closest(given, known);
  const isClose = distance(given.toLowerCase(), guess.toLowerCase()) <= 3;
  return invalid(
    `"${name}" is not a known key`,
    isClose ? `Did you mean "${guess}"?` : `The keys here are ${known.join(", ")}.`,
  );
}

function keysAt(keys: string[]): string[] {
  type Shape = { entries?: Record<string, Shape>; wrapped?: Shape };
  const entriesOf = (shape: Shape | undefined) => (shape?.wrapped ?? shape)?.entries ?? {};
  return Object.keys(keys.reduce((entries, key) => entriesOf(entries[key]), entriesOf(ConfigSchema as Shape)));
}

function checkPaths(root: string, { docsDir, testsDir, copyFiles }: Config): void {
  const outputs = Object.entries({
    "the run store": STATE_FOLDER,
    '"docsDir"': docsDir,
    '"testsDir"': testsDir,
  }).filter((output): output is [string, string] => output[1] !== undefined);
  const places = [
    ...outputs,
    ["the run store", `${STATE_FOLDER}/runs`],
    ...copyFiles.map((file) => ['"copyFiles"', file]),
  ];
  for (const [name, place = ""] of places) {
    const link = firstLinkOn(root, place);
    if (link) throw invalid(`${name} leads through the link ${link}`, "Use a real file or folder.");
  }
  for (const [name, folder] of outputs) {
    if (statOf(path.join(root, folder))?.isFile())
      throw invalid(`${name} is ${folder}, which is a file`, "Set it to a folder.");
    const rival = outputs.find(
      ([other, place]) => other !== name && isWithin(place.toLowerCase(), folder.toLowerCase()),
    );
    if (rival) throw invalid(`${name} overlaps ${rival[0]}`, "Give each its own folder.");
  }
}
