import { groupBy, once, unique } from "../support/collections.ts";
import { folderOf, foldersUpFrom, joinPath } from "../support/paths.ts";
import { dependenciesOf, type Package, type Packages } from "./packages.ts";
import { isRelative, OUTPUT_FOLDERS, packageNameOf, withoutQuery } from "./resolver.ts";
import type { Tsconfigs } from "./tsconfigs.ts";

// Resolving every import of a repository, to learn who imports one file, would make each command as slow as the
// repository is large. So imports are filed under leads: words that the imported file suggests too. Whenever the
// resolver takes an import to a file, the two must have a lead in common. Too many leads only cost time.

/** Stands for all imports, where nothing narrows them down. */
export const EVERY_LEAD = "*";

/** The last name of a path that tells anything, without extensions or punctuation. */
function leadOfPath(place: string): string {
  const names = place.split("/").map((name) => name.replace(/\..*|[^a-z\d]/gis, ""));
  const name = names.findLast((each) => each !== "index") ?? "";
  return OUTPUT_FOLDERS.test(`${name}/`) ? "" : name;
}

/** A manifest can send any path within its package anywhere. */
const leadOfPackage = (name: string) => (name.startsWith("#") ? "#" : `#${name.replace(/[^a-z\d]/gi, "")}`);

export function leadsOfImport(written: string, importer: string): string[] {
  const specifier = withoutQuery(written);
  if (isRelative(specifier)) return [leadOfPath(joinPath(folderOf(importer), specifier))];
  return [leadOfPath(joinPath(specifier)), leadOfPackage(packageNameOf(specifier))];
}

/** Makes the look-up of a file's leads. */
export function leadsIn(packages: Packages, tsconfigs: Tsconfigs): (file: string) => string[] {
  const reachingOut = once(() =>
    packages.all.filter(({ manifest: { main, module, exports, imports } }) =>
      JSON.stringify([main, module, exports, imports]).includes(".."),
    ),
  );
  const linkedByPath = once(() =>
    packages.all.flatMap((user) =>
      Object.entries(dependenciesOf(user)).flatMap(([name, wanted]) =>
        /^(file:|link:|(\w+:)?\.)/.test(wanted) ? leadOfPackage(name) : [],
      ),
    ),
  );
  const aliasesInto = once(() => groupBy(tsconfigs.aliases(), ([, target]) => folderOf(target.split("*")[0] ?? "")));
  const leadsOfOwner = ({ folder, manifest }: Package) => [
    leadOfPath(folder),
    leadOfPath(tsconfigs.nearest(folder).outDir ?? ""),
    leadOfPackage(manifest.name ?? "#"),
    ...(manifest.imports ? ["#"] : []),
  ];
  return (file) => {
    const stem = file.replace(/\.\w+$/, "");
    return unique([
      ...foldersUpFrom(file).map(leadOfPath),
      ...[...packages.around(stem), ...reachingOut()].flatMap(leadsOfOwner),
      ...linkedByPath(),
      ...foldersUpFrom(folderOf(file))
        .flatMap((folder) => aliasesInto().get(folder) ?? [])
        .flatMap(([alias, target]) => leadsOfAlias(file, alias, target)),
    ]);
  };
}

/** What an alias might be written as, to reach this file through one of its targets. */
function leadsOfAlias(file: string, alias: string, target: string): string[] {
  const [before = "", after] = target.split("*");
  if (after === undefined) return [alias.includes("*") ? EVERY_LEAD : leadOfPath(alias)];
  // A Sass partial's underscore may come before the part that is fixed.
  const rest = file.slice(before.length + (file.startsWith(before) ? 0 : 1));
  const ends = rest
    .split("")
    .flatMap((character, at) => ("./".includes(character) || character === after[0] ? at : []));
  return [0, ...ends, rest.length].map((end) => leadOfPath(joinPath(alias.replace("*", () => rest.slice(0, end)))));
}
