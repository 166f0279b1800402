import { clip } from "../support/text.ts";
import { inert, oneLine } from "./terminal-text.ts";

/** One line that stays text: no markup, HTML, link or mention comes of it. */
export const markdownText = (text: string) =>
  oneLine(text)
    .trim()
    // Markup anywhere; what starts a list or a rule; and the "://" or "www." that would make a link.
    .replace(/[\\`*_[\]<>|~&!#$]|^[-+=]|(?<=^\d+)[.)]|:(?=\/\/)|(?<=\bwww)\./gi, "\\$&")
    .replace(/@(?=\w)/g, "@\u200B");

/** The same, cut to what a comment has room for. */
export const shortText = (text: string) => markdownText(clip(text, 600));

/** Longer than any run of backticks in the text. */
const fenceFor = (text: string, least: number) =>
  "`".repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), least));

export function inlineCode(text: string): string {
  const [code, fence] = [oneLine(text), fenceFor(text, 1)];
  return fence.length > 1 ? `${fence} ${code} ${fence}` : `\`${code}\``;
}

export function codeBlock(text: string): string {
  const code = inert(text);
  return `${fenceFor(code, 3)}\n${code}\n${fenceFor(code, 3)}`;
}
