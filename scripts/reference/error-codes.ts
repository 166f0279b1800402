import fs from "node:fs";
import path from "node:path";
import { filesBelow } from "../../src/support/files.ts";
import { ROOT } from "../release/binary.ts";

const FIRST_ARGUMENT = /\b(?:cannotStart|stageFailed|new ChangeForgeError)\(\s*([^,]+),/g;

const matchesOf = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, found = ""]) => found);

/** Where a call takes its code from a variable, the codes stand in a table in the same file. */
export const codesIn = (source: string) =>
  matchesOf(source, FIRST_ARGUMENT).flatMap((argument) =>
    // A literal, or a choice between literals.
    /^"|\s\?\s/.test(argument)
      ? matchesOf(argument, /"([A-Z][A-Z\d_]+)"/g)
      : matchesOf(source, /"([A-Z]+(?:_[A-Z\d]+)+)"/g),
  );

/** How this text of the troubleshooting page differs from the source. Each code needs a row with a cause and a remedy. */
export function errorCodeProblems(page: string): string[] {
  const thrown = new Map(
    filesBelow(path.join(ROOT, "src"), "src/").flatMap((file) =>
      codesIn(fs.readFileSync(path.join(ROOT, file), "utf8")).map((code) => [code, file] as const),
    ),
  );
  const explained = matchesOf(page, /^\| `([A-Z][A-Z\d_]+)` +\| \S.* \| \S.* \|$/gm);
  return [
    ...[...thrown]
      .filter(([code]) => !explained.includes(code))
      .map(([code, file]) => `docs/troubleshooting.md needs a row for ${code}, from ${file}.`),
    ...explained
      .filter((code) => !thrown.has(code))
      .map((code) => `docs/troubleshooting.md has a row for ${code}, which the source no longer has.`),
  ];
}
