import { clip } from "../../support/text.ts";
import { VERSION } from "../../support/version.ts";
import { annotationsOf, RULES } from "../annotations.ts";
import type { RunRecord } from "../record.ts";
import { inert } from "../terminal-text.ts";
import { uriOf } from "../wording.ts";

/** GitHub shows no more results than this, and takes no file that is over 10 MB once compressed. */
const MOST_RESULTS = 5000;
const MAX_MESSAGE_LENGTH = 1500;

/** In a SARIF message, square brackets make links, and braces are placeholders. */
const asMessage = (text: string) =>
  clip(inert(text), MAX_MESSAGE_LENGTH)
    .replace(/[\\[\]]/g, "\\$&")
    .replace(/[{}]/g, "$&$&");

/** One result without a location makes GitHub refuse them all, so those that have none go to `anchor`. */
export function asSarif(record: RunRecord, anchor: string): string {
  const results = annotationsOf(record)
    .slice(0, MOST_RESULTS)
    .map(({ rule, level, title, message, file, line, endLine }) => {
      const uri = uriOf(file || anchor);
      const startLine = Math.max(1, (file && line) || 1);
      const region = { startLine, endLine: Math.max(startLine, endLine ?? 1) };
      const locations = [{ physicalLocation: { artifactLocation: { uri }, region } }];
      return { ruleId: rule, level, message: { text: asMessage(`${title}\n${message}`) }, locations };
    });
  const rules = Object.entries(RULES).map(([id, text]) => ({
    id,
    shortDescription: { text },
    fullDescription: { text },
    help: { text },
  }));
  const run = { tool: { driver: { name: "ChangeForge", semanticVersion: VERSION, rules } }, results };
  return JSON.stringify(
    { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] },
    null,
    2,
  );
}
