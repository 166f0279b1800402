import type { Change } from "../../change/change.ts";
import type { ChangedFile } from "../../change/snapshot.ts";
import type { AgentSettings } from "../../config/agent.ts";
import { isLikelyTestSide } from "../../proof/selection/conventions.ts";
import type { Coverage } from "../../review/findings.ts";
import { SourceTree } from "../../source/source-tree.ts";
import { clip, shortId } from "../../support/text.ts";
import { type Hide, linesIn, visible } from "./listing.ts";
import { headingFor, writePart } from "./part.ts";
import { type Piece, piecesOf } from "./pieces.ts";
import { surroundingsOf } from "./surroundings.ts";

/** How much of a part the diff may fill. The rest is kept for related code. */
const DIFF_SHARE = 0.6;
const MOST_COMMITS = 20;
const MOST_LISTED_FILES = 150;
/** Past this many in one part, there is no room for what surrounds them. */
const MOST_SURROUNDED_PIECES = 60;

/** What one prompt says about the change. */
export interface Part {
  text: string;
  /** The files whose diff it holds. */
  files: string[];
}

export interface Context {
  /** At least one. The first holds the source that matters most. */
  parts: Part[];
  /** One entry for every changed path. */
  coverage: Coverage[];
  hide: Hide;
}

/** All that a model learns of a change, since it can read nothing by itself. */
export async function gatherContext(
  change: Change,
  files: ChangedFile[],
  { partLength, maxParts }: AgentSettings,
  hide: Hide,
): Promise<Context> {
  const [source, { groups, coverage }] = await Promise.all([
    change.head().then(SourceTree.of),
    divide(change, files, hide, partLength * DIFF_SHARE, maxParts),
  ]);
  const overview = hide(overviewOf(change, coverage));
  const parts: Part[] = [];
  // In turn, so that only one part's syntax is in memory.
  for (const pieces of groups) {
    const excerpts = await Promise.all(
      pieces.slice(0, MOST_SURROUNDED_PIECES).map((piece) => surroundingsOf(change, source, piece)),
    );
    const code = await writePart(pieces, excerpts, { source, hide, length: partLength });
    parts.push({ text: `${overview}\n\n${code}`, files: pieces.map(({ file }) => file.path) });
  }
  return { parts, coverage, hide };
}

/** Source first, then its tests, and last what cannot run. */
function rankOf({ path }: ChangedFile): number {
  if (/\.(mdx?|txt|rst|snap|svg|csv)$|lock/.test(path) && !/\.[cm]?[jt]sx?$/.test(path)) return 3;
  if (isLikelyTestSide(path)) return 2;
  return /\.(json|ya?ml)$/.test(path) ? 1 : 0;
}

/** Fills the parts in order of rank. Neighbouring files stay together, since they are likely to belong together. */
async function divide(change: Change, files: ChangedFile[], hide: Hide, length: number, maxParts: number) {
  const groups = [{ pieces: [] as Piece[], room: length }];
  const coverage: Coverage[] = [];
  const place = (piece: Piece) => {
    const cost = piece.body.length + headingFor(piece.file.path, piece.label).length + 3;
    const fits = ({ room, pieces }: (typeof groups)[number]) =>
      pieces.length === 0 || (cost <= room && pieces.every(({ file }) => file !== piece.file));
    if (!groups.slice(-1).some(fits) && groups.length < maxParts) groups.push({ pieces: [], room: length });
    const group = groups.findLast(fits);
    if (!group) return false;
    group.pieces.push(piece);
    group.room -= cost;
    return true;
  };
  for (const file of files.toSorted((a, b) => rankOf(a) - rankOf(b))) {
    const noRoom = { path: file.path, reason: 'past the limit of "agent.maxParts"', isGap: true };
    const isFull = groups.length === maxParts && groups.every(({ room }) => room < 200);
    const found = isFull ? undefined : await piecesOf(change, file, hide, length);
    const placed = found?.pieces.filter(place).length ?? 0;
    if (placed === found?.pieces.length) coverage.push(found.coverage);
    else coverage.push({ ...noRoom, state: placed > 0 ? "in-part" : "left-out" });
  }
  return { groups: groups.map(({ pieces }) => pieces), coverage };
}

function overviewOf({ snapshot: { commits } }: Change, coverage: Coverage[]): string {
  const messages = commits
    .slice(0, MOST_COMMITS)
    .flatMap(({ sha, message }) =>
      linesIn(`${shortId(sha)} ${clip(message, 600)}`).map((line) => `> ${visible(line)}`),
    );
  const files = coverage
    .slice(0, MOST_LISTED_FILES)
    .map(({ path, state, reason }) => `- ${visible(path)}${state === "left-out" ? ` (not shown: ${reason})` : ""}`);
  if (coverage.length > files.length) files.push(`- and ${coverage.length - files.length} more`);
  return [...(messages.length > 0 ? ["## Commit messages", ...messages, ""] : []), "## Changed files", ...files].join(
    "\n",
  );
}
