import type { Change } from "../../change/change.ts";
import { isLikelyTestSide } from "../../proof/selection/conventions.ts";
import { readScript, SourceTree } from "../../source/source-tree.ts";
import { unique } from "../../support/collections.ts";
import { declarationsOf, holds, importsOf, scopesAround, wordsIn } from "./declarations.ts";
import { around, type Lines, linesIn } from "./listing.ts";
import { nearestFirst } from "./nearness.ts";
import type { Piece } from "./pieces.ts";
import { skimBindings, skimDeclaration } from "./skimming.ts";

/** In the order of their worth to a reviewer. */
export const EXCERPT_KINDS = ["around", "definition", "caller", "test"] as const;

/** Code on head that helps to judge a piece. */
export interface Excerpt {
  kind: (typeof EXCERPT_KINDS)[number];
  file: string;
  ranges: Lines[];
}

const LONGEST_DEFINITION = 80;
const SHORT_FILE = 120;
const MOST_DEFINITIONS = 12;
const MOST_USERS = 6;
const MOST_USES_PER_FILE = 4;
const MOST_HOPS = 3;

/** The code around a piece, the definitions that it uses, its callers and its tests. Within a kind, the best come first. */
export async function surroundingsOf(change: Change, source: SourceTree, piece: Piece): Promise<Excerpt[]> {
  const { file, changed, rows } = piece;
  if (rows.length === 0 && file.status !== "renamed") return [];
  const script = await readScript(source.files, file.path);
  const declarations = script ? declarationsOf(script) : [];
  const changedLines = new Set(changed);
  const words = wordsIn(rows.flatMap(({ line, text }) => (changedLines.has(line) ? text : [])).join("\n"));
  const scopes = script ? scopesAround(script, changed) : changed.map((line) => around(line, 20));
  const touched = declarations.filter(({ lines }) => changed.some((line) => holds(lines, line)));
  const neighbours = declarations.filter(({ names }) => names.some((name) => words.has(name)));
  const imported = (script ? importsOf(script) : []).filter(({ local }) => local && words.has(local));

  const [definitions, users] = await Promise.all([
    Promise.all(
      imported.slice(0, MOST_DEFINITIONS).map(({ specifier, imported: name }) => {
        const names = name === "*" || name === "default" ? ["default", ...words] : [name];
        return definitionsIn(source, source.resolve(specifier, file.path).file, names);
      }),
    ),
    usersOf(change, source, piece, unique(touched.flatMap(({ names }) => names))),
  ]);
  return [
    { kind: "around", file: file.path, ranges: scopes },
    { kind: "definition", file: file.path, ranges: neighbours.map(({ lines }) => startOf(lines)) },
    ...definitions.flat(),
    ...users,
  ];
}

/** A declaration with room for the comment above it, cut where it is long. */
const startOf = ([first, last]: Lines): Lines => [first - 3, Math.min(last, first + LONGEST_DEFINITION)];

/** Follows files that only pass a name on. */
async function definitionsIn(
  source: SourceTree,
  file: string | undefined,
  names: string[],
  hops = 0,
): Promise<Excerpt[]> {
  if (!file || hops > MOST_HOPS) return [];
  const [only] = names.length === 1 ? names : [];
  const skimmed = only && skimDeclaration((await source.files.text(file)) ?? "", only);
  if (skimmed) return [{ kind: "definition", file, ranges: [startOf(skimmed)] }];
  const script = await source.script(file);
  if (!script) return [];
  const found = declarationsOf(script).filter((declared) => declared.names.some((name) => names.includes(name)));
  if (found.length > 0) return [{ kind: "definition", file, ranges: found.map(({ lines }) => startOf(lines)) }];
  for (const { specifier, imported, local } of script.bindings()) {
    if (local !== undefined && !names.includes(local)) continue;
    const next = source.resolve(specifier, file).file;
    const inner = await definitionsIn(source, next, imported === "*" ? names : [imported], hops + 1);
    if (inner.length > 0) return inner;
  }
  return [];
}

async function usersOf(change: Change, source: SourceTree, { file }: Piece, names: string[]): Promise<Excerpt[]> {
  // What still imports a file that is gone leads nowhere on head, so only base shows it.
  const gone = file.base && !source.files.has(file.base.path) ? file.base.path : undefined;
  const onBase = gone ? await SourceTree.of(await change.base()) : undefined;
  const orphans = gone && onBase ? await onBase.importersOf(gone) : [];
  const direct = unique([...orphans, ...(await source.importersOf(file.path))]);
  const barrels = direct.filter((importer) => /(^|\/)index\.\w+$/.test(importer));
  const indirect = (await Promise.all(barrels.map((barrel) => source.importersOf(barrel)))).flat();
  const candidates = unique([...nearestFirst(direct, file.path), ...nearestFirst(indirect, file.path)]).filter(
    (user) => user !== file.path && source.files.has(user),
  );

  const excerptOf = async (user: string): Promise<Excerpt[]> => {
    const text = (await source.files.text(user)) ?? "";
    const lines = linesIn(text);
    const kind = isLikelyTestSide(user) ? "test" : "caller";
    const isDirect = direct.includes(user);
    if (kind === "test" && isDirect && lines.length <= SHORT_FILE)
      return [{ kind, file: user, ranges: [[1, lines.length]] }];
    const bindings = skimBindings(user, text) ?? (await source.script(user))?.bindings() ?? [];
    const taken = bindings.filter(
      ({ specifier }) =>
        source.resolve(specifier, user).file === file.path || (gone && onBase?.resolve(specifier, user).file === gone),
    );
    const changedOnes = taken.filter(({ imported }) => names.includes(imported));
    // A change to a private helper shows through whatever the file exports.
    const locals = (changedOnes.length > 0 ? changedOnes : taken).flatMap(({ local }) => local ?? []);
    const wanted = [...names.filter((name) => name !== "default"), ...locals];
    const isUse = (line: string) => wanted.some((name) => line.includes(name) && wordsIn(line).has(name));
    const uses = lines.flatMap((line, at) => (isUse(line) ? at + 1 : []));
    return uses.length > 0
      ? [{ kind, file: user, ranges: uses.slice(0, MOST_USES_PER_FILE).map((line) => around(line, 5)) }]
      : [];
  };
  const some = (areTests: boolean) =>
    candidates.filter((user) => isLikelyTestSide(user) === areTests).slice(0, MOST_USERS);
  return (await Promise.all([...some(false), ...some(true)].map(excerptOf))).flat();
}
