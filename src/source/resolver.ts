import { isBuiltin } from "node:module";
import { resolve as resolveExports } from "resolve.exports";
import type { FileTree } from "../change/file-tree.ts";
import { remember } from "../support/collections.ts";
import { folderOf, foldersUpFrom, joinPath, relativeTo } from "../support/paths.ts";
import { dependenciesOf, type Package, type Packages } from "./packages.ts";
import type { Tsconfigs } from "./tsconfigs.ts";

/** Where an import leads. With no field set, it leads nowhere that the tree shows. */
export interface Resolution {
  /** The tracked file that is loaded, or that the loaded output is built from. */
  file?: string | undefined;
  /** The package whose build makes what is loaded. */
  builtBy?: Package | undefined;
  /** The name of an installed package or a built-in module. */
  external?: string | undefined;
}

const EXTENSIONS = [
  ".ts",
  ".tsx",
  ".js",
  ".jsx",
  ".mts",
  ".mjs",
  ".cts",
  ".cjs",
  ".json",
  ".vue",
  ".svelte",
  ".astro",
  ".css",
  ".scss",
];
export const OUTPUT_FOLDERS =
  /^(?:(?:dist|lib|build|out|output|esm|cjs|es|umd|module|commonjs|node|browser|distribution)\/)+/;
/** Aliases that frameworks define in code, with the folders that they usually mean. */
const USUAL_ALIASES: [RegExp, string[]][] = [
  [/^(@|~|@@|~~)\//, ["src", "app", ""]],
  [/^\$lib(\/|$)/, ["src/lib"]],
  [/^\//, ["", "public"]],
];

export const isRelative = (specifier: string) => /^\.\.?(\/|$)/.test(specifier);

export const withoutQuery = (specifier: string) => specifier.replace(/\?.*/, "");

export const packageNameOf = (specifier: string) => specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");

/** Resolves imports within a tree, as Node, TypeScript and bundlers broadly agree to. `leads.ts` mirrors its ways. */
export class Resolver {
  readonly #known = new Map<string, Resolution>();

  constructor(
    private readonly tree: FileTree,
    private readonly packages: Packages,
    private readonly tsconfigs: Tsconfigs,
  ) {}

  resolve(specifier: string, importer: string): Resolution {
    const folder = folderOf(importer);
    return remember(this.#known, `${folder}\0${specifier}`, () => this.#resolve(withoutQuery(specifier), folder));
  }

  #resolve(specifier: string, folder: string): Resolution {
    if (isRelative(specifier)) return this.#atPath(joinPath(folder, specifier));
    if (isBuiltin(specifier) || /^(node|bun):/.test(specifier)) return { external: specifier };
    const aliased = this.#firstFile(this.#aliasTargets(specifier, folder));
    if (aliased) return { file: aliased };
    const around = this.packages.around(folder);
    if (specifier.startsWith("#")) return around[0] ? this.#throughManifest(around[0], specifier) : {};
    const name = packageNameOf(specifier);
    // `name/..` is a place in `node_modules`, and not the folder that holds a linked package.
    const linked = /\/\.\.(\/|$)/.test(specifier) ? undefined : this.packages.linked(name, folder);
    if (linked) return this.#throughManifest(linked, `.${specifier.slice(name.length)}`);
    if (around.some((item) => name in { ...item.manifest.peerDependencies, ...dependenciesOf(item) }))
      return { external: name };
    const [prefix, homes = []] = USUAL_ALIASES.find(([pattern]) => pattern.test(specifier)) ?? [];
    const rest = prefix ? specifier.replace(prefix, "") : specifier;
    const { baseUrl } = this.tsconfigs.nearest(folder);
    const bases = [
      ...homes.map((home) => joinPath(around[0]?.folder ?? "", home)),
      // A plain site's root is a folder with an `index.html`.
      ...(specifier.startsWith("/")
        ? foldersUpFrom(folder).filter((it) => this.tree.has(joinPath(it, "index.html")))
        : []),
      ...(baseUrl === undefined ? [] : [baseUrl]),
    ];
    return { file: this.#firstFile(bases.map((base) => joinPath(base, rest))) };
  }

  #aliasTargets(specifier: string, folder: string): string[] {
    return Object.entries(this.tsconfigs.nearest(folder).paths ?? {})
      .sort(([a], [b]) => b.length - a.length)
      .flatMap(([alias, targets]) => {
        const [before = "", after] = alias.split("*");
        if (after === undefined) return alias === specifier ? targets : [];
        if (!specifier.startsWith(before) || !specifier.endsWith(after)) return [];
        return targets.map((target) =>
          target.replace("*", () => specifier.slice(before.length, specifier.length - after.length)),
        );
      });
  }

  #atPath(target: string): Resolution {
    const exact = this.#fileAt(target, false);
    const asPackage = this.packages.at(target);
    if (exact || !asPackage)
      return exact ? { file: exact } : this.#tracedToSource(target, this.packages.owning(target));
    return this.#throughManifest(asPackage, ".");
  }

  #throughManifest(owner: Package, subpath: string): Resolution {
    const { main, module } = owner.manifest;
    const entry = exportedPath(owner, subpath) ?? (subpath === "." ? (main ?? module ?? "index") : subpath);
    const resolution = this.#tracedToSource(joinPath(owner.folder, entry), owner);
    if (resolution.file || !resolution.builtBy) return resolution;
    const inSource = ["src", "source"].map((home) => joinPath(owner.folder, home, subpath));
    return { file: this.#firstFile(inSource), builtBy: owner };
  }

  /** What is not tracked may be a build's output, such as `dist/price.js` from `src/price.ts`. */
  #tracedToSource(target: string, owner: Package | undefined): Resolution {
    const file = this.#fileAt(target);
    if (file || !owner) return { file };
    const inPackage = relativeTo(owner.folder, target);
    const { outDir } = this.tsconfigs.nearest(owner.folder);
    const isCompiled = outDir && `${target}/`.startsWith(`${outDir}/`);
    const stem = (isCompiled ? relativeTo(outDir, target) : `${inPackage}/`.replace(OUTPUT_FOLDERS, "")).replace(
      /\.[cm]?js\/?$/,
      "",
    );
    const isEntry = [owner.manifest.main, owner.manifest.module].some(
      (entry) => entry && joinPath(entry) === inPackage,
    );
    const isExported = JSON.stringify(owner.manifest.exports ?? "").includes(`/${inPackage}"`);
    if (!isCompiled && !isEntry && !isExported && !OUTPUT_FOLDERS.test(`${inPackage}/`)) return {};
    return {
      file: this.#firstFile(["src", "source", ""].map((home) => joinPath(owner.folder, home, stem))),
      builtBy: owner,
    };
  }

  #firstFile(targets: string[]): string | undefined {
    return targets.map((target) => this.#fileAt(target)).find(Boolean);
  }

  #fileAt(target: string, orIndex = true): string | undefined {
    if (this.tree.has(target)) return target;
    // TypeScript sources are imported by the name of their output.
    const stems = [target, target.replace(/\.[cm]?jsx?$/, ""), ...(orIndex ? [joinPath(target, "index")] : [])];
    for (const stem of stems)
      for (const extension of EXTENSIONS) if (this.tree.has(stem + extension)) return stem + extension;
    // A Sass partial is named without its underscore.
    const partials = [`${target.replace(/[^/]*$/, "_$&").replace(/\.scss$/, "")}.scss`, `${target}/_index.scss`];
    return partials.find((file) => this.tree.has(file));
  }
}

function exportedPath({ manifest }: Package, subpath: string): string | undefined {
  for (const require of [false, true]) {
    try {
      const [target] = resolveExports({ ...manifest, name: manifest.name ?? "" }, subpath, { require }) ?? [];
      if (target) return target;
    } catch {
      // The library throws where no condition matches. The other module system may still have one.
    }
  }
  return undefined;
}
