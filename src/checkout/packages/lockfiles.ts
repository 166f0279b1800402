import { remember } from "../../support/collections.ts";

/** The versions of each package, by name. */
export type Versions = Map<string, Set<string>>;

export function versionsFrom(pairs: Iterable<[name: string, version: string]>): Versions {
  const versions: Versions = new Map();
  for (const [name, version] of pairs) remember(versions, name, () => new Set()).add(version);
  return versions;
}

export const sameVersions = (a: Set<string> | undefined, b: Set<string> | undefined) =>
  a !== undefined && b !== undefined && a.size === b.size && [...a].every((version) => b.has(version));

// Lockfiles are machine-written and reach megabytes. Only names and versions are needed, so they are scanned, not parsed.
const NAME = String.raw`((?:@[\w.~-]+/)?[\w.~-]+)`;
const VERSION = String.raw`(\d+\.\d+\.\d+[\dA-Za-z.+-]*)`;
const ENTRY_PATTERNS: Record<string, string> = {
  "pnpm-lock.yaml": `^ {2}['"]?/?${NAME}[@/]${VERSION}`,
  "yarn.lock": String.raw`^"?(?:@?[\w.~/-]+@npm:(?=@?[\w.~/-]+@))?${NAME}@.*\r?\n {2}version:? "?${VERSION}`,
  "bun.lock": String.raw`": \["${NAME}@${VERSION}`,
};
const NPM_ENTRY = String.raw`"(?:[^"\n]*node_modules/)?${NAME}": \{\s*(?:"name": "([^"]+)",\s*)?"version": "${VERSION}`;

export function lockedVersions(lockfileName: string, text: string): Versions {
  const pattern = ENTRY_PATTERNS[lockfileName];
  const matches = [...text.matchAll(new RegExp(pattern ?? NPM_ENTRY, "gm"))];
  return versionsFrom(
    matches.map((match) => [(pattern ? match[1] : (match[2] ?? match[1])) ?? "", match.at(-1) ?? ""]),
  );
}
