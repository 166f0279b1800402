import { parseArgs } from "node:util";
import { closest, distance } from "fastest-levenshtein";
import { usageError } from "../support/errors.ts";
import { type Command, type Flag, spellingOf } from "./command.ts";
import { EVERYWHERE } from "./flags.ts";

/** "Did you mean …?", where one of the known words is close. */
export function suggestion(given: string, known: string[], prefix = ""): string | undefined {
  const guess = closest(given, known);
  return distance(given, guess) <= Math.max(2, given.length / 3) ? `Did you mean ${prefix}${guess}?` : undefined;
}

/** Strict, where citty's own parser accepts unknown flags, drops repeated ones and reads `--execute=no` as consent. */
export function parseArguments(command: Command, args: string[]) {
  const flags = new Map(
    Object.entries<Flag>({ ...command.flags, ...EVERYWHERE }).map(([name, flag]) => [
      spellingOf(name, flag),
      { name, flag },
    ]),
  );
  const options = Object.fromEntries(
    [...flags].map(([spelling, { flag }]) => [
      spelling,
      { type: flag.type === "boolean" ? "boolean" : "string" } as const,
    ]),
  );
  const values: Record<string, unknown> = {};
  const operands: string[] = [];
  for (const token of parseArgs({ args, options, strict: false, allowPositionals: true, tokens: true }).tokens) {
    if (token.kind === "positional") {
      if (!command.operands) throw usageError(`"${token.value}" is not expected here.`);
      operands.push(token.value);
    }
    if (token.kind !== "option") continue;
    const { name, flag } = flags.get(token.name) ?? {};
    if (!name || !flag)
      throw usageError(
        `${token.rawName} is not a flag of this command.`,
        suggestion(token.name, [...flags.keys()], "--"),
      );
    const value = flagValueOf(token.rawName, flag, token.value, token.inlineValue ?? false);
    if (flag.type !== "list" && name in values && values[name] !== value)
      throw usageError(`${token.rawName} is given twice.`, "Give it once.");
    values[name] = flag.type === "list" ? [...((values[name] as unknown[] | undefined) ?? []), value] : value;
  }
  return { ...values, operands };
}

function flagValueOf(
  spelling: string,
  { type, options, default: isOnByDefault }: Flag,
  text: string | undefined,
  isInline: boolean,
) {
  if (type === "boolean") {
    if (text !== undefined)
      throw usageError(`${spelling} takes no value.`, "Give the flag by itself, or leave it out.");
    return !isOnByDefault;
  }
  if (!text || (!isInline && text.startsWith("--"))) throw usageError(`${spelling} needs a value.`);
  if (options && !options.includes(text)) throw usageError(`${spelling} must be one of ${options.join(", ")}.`);
  if (type !== "number") return text;
  // The command refuses NaN, and names the range that it takes.
  return /^\d+$/.test(text) ? Number(text) : Number.NaN;
}
