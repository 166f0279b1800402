import { stripVTControlCharacters } from "node:util";
import { clip } from "../support/text.ts";

/** Text from a repository stays text: it can neither move the cursor nor start a CI runner's command. */
export function inert(text: string): string {
  // GitHub's commands start a line with "::". Those of Azure and TeamCity start with "##".
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]|[\u202A-\u202E\u2066-\u2069]/gu, "\uFFFD")
    .replace(/^(\s*):(?=:)/gm, "$1:\u200B")
    .replace(/##(?=(vso|teamcity)?\[)/g, "#\u200B#");
}

export const oneLine = (text: string) => inert(text).replace(/\s*\n\s*/g, " ");

export const indent = (text: string, spaces: number) => text.replace(/^(?=.)/gm, " ".repeat(spaces));

/** Groups of lines, with a blank line between those that have any. */
export const paragraphs = (groups: string[][]) =>
  groups
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");

/** The first lines of a failure, without its stack. */
export const excerptOf = (message: string, lines: number) =>
  inert(message)
    .split("\n")
    .filter((line) => line.trim() && !/^\s+at /.test(line))
    .slice(0, lines)
    .map((line) => clip(line, 200))
    .join("\n");

const CODES = {
  bold: [1, 22],
  dim: [2, 22],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
  cyan: [36, 39],
} as const;

export type Paint = Record<keyof typeof CODES, (text: string) => string>;

export function paintFor(stream: { isTTY?: boolean }): Paint {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  const isOn = !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== "0" : stream.isTTY === true && TERM !== "dumb");
  const painters = Object.entries(CODES).map(([name, [on, off]]) => [
    name,
    (text: string) => (isOn ? `\x1b[${on}m${text}\x1b[${off}m` : text),
  ]);
  return Object.fromEntries(painters);
}
