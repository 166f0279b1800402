import type { FileTree } from "../change/file-tree.ts";
import { unique } from "../support/collections.ts";
import { leadsOfImport } from "./leads.ts";

// Parsing a whole repository takes minutes, and a scan for the modules that each file names takes a second.
// The scan may find too much, as in a comment. Where that matters, the parser confirms a hit.

export const canImport = (file: string) =>
  /\.([cm]?[jt]sx?|vue|svelte|astro|mdx|html?|s?css|sass|less)$/.test(file) && !/(^|\/)node_modules\//.test(file);

const IN_SCRIPT =
  /(?:\b(?:from|import|require(?:Actual)?|use|forward|mock)\s{0,20}\(?\s{0,20}["'`]([^"'`\s]{1,300})|["'`](\.\.?\/[^"'`\n]{0,300}))["'`]/g;
const IN_MARKUP = /(?:\b(?:src|href)=|@import\s|\burl\()["']?([^"'\s>){:;#]{1,300})["'\s>)]/g;

export function modulesNamedIn(file: string, text: string): string[] {
  const specifiers = [...text.matchAll(IN_SCRIPT)].map((match) => match[1] ?? match[2] ?? "");
  if (!/\.(html?|s?css|sass|less)$/.test(file)) return unique(specifiers);
  const addresses = [...text.matchAll(IN_MARKUP)].map((match) => match[1] ?? "");
  // In Sass, `@use "theme"` also looks beside the file.
  const nearby = [...addresses, ...(/\.s[ac]ss$/.test(file) ? specifiers : [])];
  return unique([...specifiers, ...nearby.map((address) => (/^[./]/.test(address) ? address : `./${address}`))]);
}

/** One module that one file names. */
export type Mention = [lead: string, specifier: string, importer: string];

const BATCH = 256;

/** Calls `found` for each mention in these files, and returns those that could not be read. */
export async function scan(
  tree: FileTree,
  files: Iterable<string>,
  found: (mention: Mention) => void,
): Promise<string[]> {
  const unread: string[] = [];
  const scanOne = async (file: string) => {
    const text = await tree.text(file);
    if (text === undefined) unread.push(file);
    for (const specifier of modulesNamedIn(file, text ?? ""))
      for (const lead of leadsOfImport(specifier, file)) found([lead, specifier, file]);
  };
  const batch: string[] = [];
  const scanBatch = () => Promise.all(batch.splice(0).map(scanOne));
  for (const file of files) if (canImport(file) && tree.has(file) && batch.push(file) === BATCH) await scanBatch();
  await scanBatch();
  return unread;
}
