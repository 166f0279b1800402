import { type Hide, linesIn } from "../agent/context/listing.ts";
import type { FileTree } from "../change/file-tree.ts";
import type { Claim } from "./findings.ts";

/** A shorter quote would match anywhere. */
const SHORTEST_QUOTE = 4;

/** Ties a finding to a real file and line. Its quote outranks its number, and what cannot be found becomes null. */
export async function anchor(claim: Claim, head: FileTree, changed: string[], hide: Hide): Promise<Claim> {
  const file = claim.file && findFile(claim.file, head, changed);
  if (!file) return { ...claim, file: null, line: null };
  const lines = linesIn(hide((await head.text(file)) ?? "")).map(squeeze);
  const cited = claim.line !== null && claim.line >= 1 && claim.line <= lines.length ? claim.line : null;
  // Evidence also quotes code from elsewhere, so it only stands in for a line that is not there.
  const inBackticks = claim.evidence.match(/(?<=`)[^`]+(?=`)/g) ?? [];
  const quotes = [claim.quote ?? "", ...(cited === null ? [claim.evidence, ...inBackticks] : [])];
  const linesWith = (code: string) => lines.flatMap((line, at) => (line.includes(code) ? at + 1 : []));
  const distance = (line: number) => Math.abs(line - (claim.line ?? 0));
  for (const wanted of quotes.map(quotedLines)) {
    if (cited !== null && wanted.some((code) => linesWith(code).includes(cited))) break;
    const [nearest] = (wanted[0] ? linesWith(wanted[0]) : []).sort((a, b) => distance(a) - distance(b));
    if (nearest) return { ...claim, file, line: nearest };
  }
  return { ...claim, file, line: cited };
}

const squeeze = (code: string) => code.replace(/\s+/g, "");

/** A model may copy the listing's gutter along with the code. */
const quotedLines = (quote: string) =>
  quote
    .split("\n")
    .map((line) => squeeze(line.replace(/^\s*\d+ [+ ] /, "")))
    .filter((line) => line.length >= SHORTEST_QUOTE);

/** Models add prefixes such as `./` and `b/`, or drop the folders. */
function findFile(given: string, head: FileTree, changed: string[]): string | undefined {
  const path = given.replaceAll("\\", "/");
  if (head.has(path) || changed.includes(path)) return path;
  const alike = changed.filter((file) => path.endsWith(`/${file}`) || file.endsWith(`/${path}`));
  return alike.length === 1 ? alike[0] : [path.replace(/^[.ab]?\//, "")].find((file) => head.has(file));
}
