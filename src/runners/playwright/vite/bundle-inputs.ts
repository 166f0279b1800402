import path from "node:path";
import * as v from "valibot";
import { dependenciesOf, type Package } from "../../../source/packages.ts";
import { packageNameOf } from "../../../source/resolver.ts";
import type { SourceTree } from "../../../source/source-tree.ts";
import { unique } from "../../../support/collections.ts";
import { readJsonIfSound, realPathOf, statOf } from "../../../support/files.ts";
import { nameOf, pathInside } from "../../../support/paths.ts";
import type { ServerPlan } from "../server-plan.ts";

// What a bundle of Vite's depends on, beside the installed packages and the environment.

export const METADATA = "_metadata.json";

/** These reach a bundle only through a config, or by being in it. A style sheet may go into a package's components. */
const IS_CONTENT = /\.([cm]?[jt]sx?|vue|svelte|astro|mdx?|png|jpe?g|gif|webp|svg|snap)$/;
const IMPORT = `(from|import|require)[ (]*["'][@a-z][^"']*`;
/** A dot folder there holds what a tool generated. */
const IS_INSTALLED = /(^|\/)node_modules\/[^.](?!.*\/node_modules\/\.)/;

/** A file that only joins others has no source map. */
const MOST_GLUE_BYTES = 16_384;

/** Vite does not scan for imports where it finds a bundle. */
async function packagesImportedIn({ files }: SourceTree, owner: Package): Promise<string[]> {
  const grep = ["grep", "-ohIE", IMPORT, await files.id(), "--", owner.folder || "."];
  const specifiers = ((await files.store.git.ask(grep)) ?? "").split("\n").map((line) => line.replace(/.*["']/, ""));
  const dependencies = dependenciesOf(owner);
  return unique(specifiers)
    .filter((specifier) => packageNameOf(specifier) in dependencies)
    .sort();
}

/** The same for two trees that differ only in the application's own code and tests. */
export async function inputsOfBundle(source: SourceTree, owner: Package, { serve, url }: ServerPlan) {
  const { files } = source;
  const configs = files
    .filesAbove(serve.cwd)
    .concat(files.containing("config").filter((file) => file.startsWith(owner.folder)))
    .filter((file) => /config|rc\./.test(file) || serve.line.includes(nameOf(file)));
  const [settings, imported] = await Promise.all([source.reachableFrom(configs), packagesImportedIn(source, owner)]);
  return [
    JSON.stringify(serve).replaceAll(url?.port ?? "", ""),
    files.matching((file) => !IS_CONTENT.test(file) || settings.has(file)).map((file) => [file, files.blobId(file)]),
    imported,
  ];
}

const MetadataSchema = v.object({ optimized: v.record(v.string(), v.object({ src: v.string() })) });
const SourceMapSchema = v.object({ sources: v.array(v.string()) });

/** The paths, from its folder, that a file of a bundle was made of. Undefined where that is unknown. */
function sourcesOf(file: string): string[] | undefined {
  if (file.endsWith(".js")) {
    const map = readJsonIfSound(`${file}.map`);
    if (v.is(SourceMapSchema, map)) return map.sources;
    return (statOf(file)?.size ?? 0) <= MOST_GLUE_BYTES ? [] : undefined;
  }
  if (path.basename(file) !== METADATA) return [];
  const metadata = readJsonIfSound(file);
  return v.is(MetadataSchema, metadata) ? Object.values(metadata.optimized).map(({ src }) => src) : undefined;
}

/** Vite can be told to bundle the project's own code too, which the next change may edit. */
export function holdsOnlyPackages(root: string, files: string[]): boolean {
  const realRoot = realPathOf(root) ?? root;
  return files.every((relative) => {
    const file = path.join(realRoot, relative);
    const folder = path.dirname(file);
    const isOfPackage = (name: string) => {
      const place = path.resolve(folder, name);
      // A module that a plugin made up is named as if it lay in the bundle.
      return pathInside(folder, place) || IS_INSTALLED.test(pathInside(realRoot, realPathOf(place) ?? place) ?? "");
    };
    // Vite moves a finished bundle into place, so a later write is not its own.
    const isUntouched = !file.endsWith(".js") || (statOf(file)?.ctimeMs ?? 0) <= (statOf(folder)?.ctimeMs ?? 0);
    return isUntouched && sourcesOf(file)?.every(isOfPackage);
  });
}
