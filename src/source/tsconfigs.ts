import * as v from "valibot";
import type { FileTree } from "../change/file-tree.ts";
import { remember, unique } from "../support/collections.ts";
import { folderOf, foldersUpFrom, joinPath } from "../support/paths.ts";
import { fieldsOf, lenient, looseJson, StringList } from "./data-files.ts";

/** The compiler options that say where modules are. Every path starts at the repository's root. */
export interface CompilerPaths {
  baseUrl?: string;
  paths?: Record<string, string[]>;
  outDir?: string;
  noEmit?: boolean;
}

const FIELDS = {
  extends: StringList,
  references: lenient(v.array(v.object({ path: v.string() }))),
  compilerOptions: lenient(
    v.object({
      baseUrl: lenient(v.string()),
      paths: lenient(v.record(v.string(), v.array(v.string()))),
      outDir: lenient(v.string()),
      noEmit: lenient(v.boolean()),
    }),
  ),
};

/** A tree's `tsconfig.json` and `jsconfig.json` files. */
export class Tsconfigs {
  readonly #options = new Map<string, CompilerPaths>();

  static async of(tree: FileTree): Promise<Tsconfigs> {
    const files = tree.containing("sconfig").filter((file) => /(^|\/)[tj]sconfig[^/]*\.json$/.test(file));
    return new Tsconfigs(new Map(await Promise.all(files.map(async (file) => [file, await tree.text(file)] as const))));
  }

  private constructor(private readonly texts: Map<string, string | undefined>) {}

  /** Each alias of any config, with each of its targets. */
  aliases(): [alias: string, target: string][] {
    // Configs that extend another share its object.
    return unique([...this.texts.keys()].map((file) => this.at(file).paths ?? {}))
      .flatMap((paths) => Object.entries(paths))
      .flatMap(([alias, targets]) => targets.map((target): [string, string] => [alias, target]));
  }

  /** The options of the nearest config at or above a folder. */
  nearest(folder: string): CompilerPaths {
    return remember(this.#options, `${folder}/`, () => {
      const files = foldersUpFrom(folder).flatMap((above) => [
        joinPath(above, "tsconfig.json"),
        joinPath(above, "jsconfig.json"),
      ]);
      return this.at(files.find((file) => this.texts.has(file)) ?? "");
    });
  }

  /** The options of one config file, or of the one in a folder. */
  at(place: string): CompilerPaths {
    const file = [place, `${place}.json`, joinPath(place, "tsconfig.json")].find((candidate) =>
      this.texts.has(candidate),
    );
    if (!file) return {};
    const known = this.#options.get(file);
    if (known) return known;
    const options: CompilerPaths = {};
    // Stored before it is filled, which ends a cycle of `extends`.
    this.#options.set(file, options);
    const here = (relative: string) => joinPath(folderOf(file), relative);
    const {
      extends: parents = [],
      references = [],
      compilerOptions: own,
    } = fieldsOf(FIELDS, looseJson(this.texts.get(file)));
    Object.assign(options, ...parents.map((parent) => this.at(here(parent))));
    if (own?.baseUrl !== undefined) options.baseUrl = here(own.baseUrl);
    if (own?.outDir !== undefined) options.outDir = here(own.outDir);
    if (own?.noEmit !== undefined) options.noEmit = own.noEmit;
    const base = options.baseUrl ?? folderOf(file);
    const aliases = Object.entries(own?.paths ?? {}).map(([alias, targets]) => [
      alias,
      targets.map((target) => joinPath(base, target)),
    ]);
    // A config that only lists references keeps its aliases in them.
    const paths =
      aliases.length > 0
        ? Object.fromEntries(aliases)
        : (options.paths ?? references.map(({ path }) => this.at(here(path)).paths).find(Boolean));
    if (paths) options.paths = paths;
    return options;
  }
}
