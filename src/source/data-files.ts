import { parse as parseJsonc } from "jsonc-parser";
import * as v from "valibot";
import { unlessItThrows } from "../support/errors.ts";

// Too deep a nesting overflows a parser's stack, and a YAML alias may lead nowhere.

/** Reads as much as it can. Comments and trailing commas are fine. */
export const looseJson = (text: string | undefined): unknown =>
  unlessItThrows(() => parseJsonc(text ?? "", [], { allowTrailingComma: true }));

/** Each of these would have it compare every key, or every error, with all the others. */
const LINEAR_TIME = { uniqueKeys: false, prettyErrors: false };

/** Undefined where the text is not YAML. */
export async function looseYaml(text: string | undefined): Promise<unknown> {
  if (text === undefined) return undefined;
  const { parse } = await import("yaml");
  // Through JSON, since an alias lets a value hold itself.
  return unlessItThrows(() => JSON.parse(JSON.stringify(parse(text, { ...LINEAR_TIME, logLevel: "error" }))));
}

// A project's files are not ours to refuse, so a field of the wrong shape reads as absent.

export const lenient = <Schema extends v.GenericSchema>(schema: Schema) => v.fallback(v.optional(schema), undefined);

/** A string or a list of them. */
export const StringList = lenient(
  v.union([
    v.array(v.string()),
    v.pipe(
      v.string(),
      v.transform((only) => [only]),
    ),
  ]),
);

export function fieldsOf<Entries extends v.ObjectEntries>(
  entries: Entries,
  data: unknown,
): v.InferOutput<v.LooseObjectSchema<Entries, undefined>> {
  return v.parse(v.looseObject(entries), typeof data === "object" && data !== null && !Array.isArray(data) ? data : {});
}
