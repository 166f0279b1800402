import type { Change } from "../../change/change.ts";
import { type Node, namesIn, parseScript, walk } from "../../source/syntax.ts";
import { groupBy } from "../../support/collections.ts";
import { stemOf } from "../selection/conventions.ts";
import type { SourceHunk } from "./source-hunks.ts";

const wordsIn = (lines: string[]) =>
  new Set(
    lines
      .join("")
      .match(/[\w$-]+/g)
      ?.flatMap((word) => [word, ...word.split("-")]),
  );

function patternDeclaredBy(node: Node): Node | null {
  if (node.type.startsWith("Import") && "local" in node) return node.local;
  if (node.type === "ClassMethod") return node.key;
  return "id" in node ? (node.id ?? null) : null;
}

function declaredNames(file: string, text: string | undefined): Set<string> {
  const program = text === undefined ? undefined : parseScript(file, text);
  const names = new Set(program ? [stemOf(file)] : []);
  if (!program) return names;
  walk(program, (node) => {
    for (const name of namesIn(patternDeclaredBy(node))) names.add(name);
  });
  return names;
}

/**
 * For each hunk, the hunks that must go out with it: those that use a name which it introduces, and those that
 * removed a name which its old lines use.
 */
export async function companionsOf(change: Change, hunks: SourceHunk[]): Promise<(hunk: SourceHunk) => SourceHunk[]> {
  const [base, head] = await Promise.all([change.base(), change.head()]);
  const facts = new Map<SourceHunk, { uses: Set<string>; used: Set<string>; introduces: string[]; drops: string[] }>();
  for (const [file, inFile] of groupBy(hunks, (hunk) => hunk.file)) {
    const before = declaredNames(file.path, file.base ? await base.text(file.base.path) : undefined);
    const after = declaredNames(file.path, await head.text(file.path));
    const only = (names: Set<string>, others: Set<string>, words: Set<string>) =>
      [...names].filter((name) => !others.has(name) && (words.has(name) || name === stemOf(file.path)));
    for (const hunk of inFile) {
      const [uses, used] = [wordsIn(hunk.added), wordsIn(hunk.removed)];
      // Of the hunks that mention a name, the one that declares it says so with a keyword.
      const declaring = (lines: string[]) =>
        wordsIn(
          lines
            .filter((line) =>
              /\b(import|const|let|var|function|class|enum)\b|^\s*[\w$]+,?\s*$|\)\s*(:.*)?\{\s*$/.test(line),
            )
            .map((line) => line.replace(/[=(].*/s, " ")),
        );
      facts.set(hunk, {
        uses,
        used,
        introduces: only(after, before, declaring(hunk.added)),
        drops: only(before, after, declaring(hunk.removed)),
      });
    }
  }
  return (hunk) => {
    const group = new Set([hunk]);
    for (const member of group) {
      const own = facts.get(member);
      for (const [other, { uses, drops }] of facts) {
        const isInScope = (name: string, by: SourceHunk) =>
          other.file === member.file ||
          /\bexport/.test([...by.added, ...by.removed].join("")) ||
          name === stemOf(by.file.path);
        if (
          own?.introduces.some((name) => uses.has(name) && isInScope(name, member)) ||
          drops.some((name) => own?.used.has(name) && isInScope(name, other))
        )
          group.add(other);
      }
    }
    return [...group];
  };
}
