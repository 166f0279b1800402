import type { Paint } from "../report/terminal-text.ts";
import type { ActivityOptions } from "../support/activity.ts";

export interface Flag {
  /** `list` may be repeated. A boolean that defaults to true is spelt `--no-…`. */
  type: "boolean" | "string" | "number" | "list" | "enum";
  description: string;
  valueHint?: string;
  options?: readonly string[];
  default?: true;
}

export type Flags = Record<string, Flag>;

type ValueOf<F extends Flag> = F extends { options: readonly (infer Option)[] }
  ? Option
  : { boolean: boolean; string: string; number: number; list: string[]; enum: string }[F["type"]];

/** Flags are named in camelCase here, as the library's options are, and in kebab-case on the command line. */
export type Values<F extends Flags> = {
  [Name in keyof F as string extends Name ? never : Name]?: ValueOf<F[Name]>;
} & ActivityOptions & { repo?: string; operands: string[] };

export interface Result {
  /** What `--json` prints. */
  json: unknown;
  text(paint: Paint): string;
  exitCode?: number;
}

export interface Command<F extends Flags = Flags> {
  description: string;
  flags: F;
  /** Names what follows the flags, for a command that takes any. */
  operands?: string;
  /** Undefined where the command has used the terminal itself. */
  run(values: Values<F>): Promise<Result | undefined>;
}

export const defineCommand = <const F extends Flags>(command: Command<F>) => command;

const toKebab = (name: string) => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

export const spellingOf = (name: string, flag: Flag) => `${flag.default ? "no-" : ""}${toKebab(name)}`;
