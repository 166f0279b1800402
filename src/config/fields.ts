import * as v from "valibot";
import { joinPath } from "../support/paths.ts";

// The building blocks of the config's schema. Each message completes the sentence "<key> …".

export const described = <Schema extends v.GenericSchema>(description: string, schema: Schema) =>
  v.pipe(schema, v.description(description));

export const section = <Entries extends v.ObjectEntries>(entries: Entries) =>
  v.strictObject(entries, "must be an object");

export const Text = v.pipe(
  v.string("must be a string"),
  v.regex(/\S/, "must not be empty"),
  v.excludes("\0", "must not hold a NUL character"),
  v.excludes("\uFFFD", "has a character that could not be read, so save the file as UTF-8"),
);

export const Flag = v.boolean("must be true or false");

export const listOf = <Schema extends v.GenericSchema>(item: Schema) => v.array(item, "must be a list");

export function wholeNumber(least: number, most: number) {
  const message = `must be a whole number from ${least} to ${most}`;
  return v.pipe(v.number(message), v.integer(message), v.minValue(least, message), v.maxValue(most, message));
}

export const Milliseconds = wholeNumber(1, 2 ** 31 - 1);

/** A path below the repository's root, written with either kind of slash. */
export const RepositoryPath = v.pipe(
  Text,
  v.check((path) => !/^([\\/~]|[a-z]:)/i.test(path), "must be relative to the repository's root"),
  v.transform((path) => joinPath(path.replaceAll("\\", "/"))),
  v.check((path) => path !== "" && !/^\.\.(\/|$)/.test(path), "must lead to a place inside the repository"),
  v.check((path) => !/(^|\/)(\.git|node_modules)(\/|$)/i.test(path), "must not lead into .git or node_modules"),
);
