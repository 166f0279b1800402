import picomatch from "picomatch";
import { unlessItThrows } from "../support/errors.ts";
import { isWithin, joinPath, nameOf } from "../support/paths.ts";

export const isGlob = (pattern: string) => /[*?{[(]/.test(pattern);

export const matchesGlob = (glob: string, file: string) =>
  picomatch.isMatch(file, joinPath(glob) || ".", { dot: true });

/** Whether a glob, a file's path or a folder's takes in this file. */
export const covers = (pattern: string, file: string) =>
  isWithin(joinPath(pattern), file) || (isGlob(pattern) && matchesGlob(pattern, file));

/** Makes a path safe for a runner that reads each argument as a glob. */
export const escapeGlob = (file: string) => file.replace(/[*?[\]{}()]/g, "[$&]");

/** `jest`, `./node_modules/.bin/jest` and `node_modules/jest/bin/jest.js` are all "jest". */
export const programNameOf = (word = "") => nameOf(word).replace(/\.([cm]?js|cmd|exe)$/, "");

/** A `recognise` for a runner that is called by one of these names. */
export function calledAs(...names: string[]) {
  return (words: string[]) => {
    for (const [name, ...subcommand] of names.map((each) => each.split(" "))) {
      const length = subcommand.length + 1;
      const isIt = programNameOf(words[0]) === name && subcommand.every((word, index) => words[index + 1] === word);
      if (isIt) return { program: words.slice(0, length), args: words.slice(length) };
    }
    return undefined;
  };
}

/** Every value that a flag has, as `--flag value` or `--flag=value`. */
export const valuesOf = (flags: string[], name: RegExp): string[] =>
  flags.flatMap((flag, index) => {
    const [given = "", inline] = flag.split(/=(.*)/s);
    return name.test(given) ? (inline ?? flags[index + 1] ?? []) : [];
  });

/** `flagPattern("bail b")` matches `--bail`, `--no-bail` and `-b`. Each name is a regular expression. */
export const flagPattern = (names: string) => new RegExp(`^--?(no-)?(${names.trim().split(/\s+/).join("|")})$`);

/** Undefined where a project's pattern is no regular expression. */
export const regExpOf = (source: string, flags = "") => unlessItThrows(() => new RegExp(source, flags));
