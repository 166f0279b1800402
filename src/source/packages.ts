import picomatch from "picomatch";
import * as v from "valibot";
import type { FileTree } from "../change/file-tree.ts";
import { groupBy, isDefined, once, remember } from "../support/collections.ts";
import { folderOf, foldersUpFrom, isWithin, joinPath, relativeTo } from "../support/paths.ts";
import { fieldsOf, lenient, looseJson, looseYaml, StringList } from "./data-files.ts";

const Strings = lenient(v.record(v.string(), v.fallback(v.string(), "")));
const MANIFEST_FIELDS = {
  name: lenient(v.string()),
  version: lenient(v.string()),
  type: lenient(v.string()),
  main: lenient(v.string()),
  module: lenient(v.string()),
  packageManager: lenient(v.string()),
  scripts: Strings,
  dependencies: Strings,
  devDependencies: Strings,
  optionalDependencies: Strings,
  peerDependencies: Strings,
  workspaces: lenient(v.union([v.array(v.string()), v.object({ packages: StringList })])),
};

export const parseManifest = (text: string | undefined) => fieldsOf(MANIFEST_FIELDS, looseJson(text));
export type Manifest = ReturnType<typeof parseManifest>;

export interface Package {
  folder: string;
  manifest: Manifest;
}

export const manifestPathOf = ({ folder }: Package) => joinPath(folder, "package.json");

/** Everything that a development install must bring, by name. */
export const dependenciesOf = ({ manifest }: Package): Record<string, string> => ({
  ...manifest.optionalDependencies,
  ...manifest.dependencies,
  ...manifest.devDependencies,
});

/** The packages in a tree, and the workspaces that they form. */
export class Packages {
  readonly #byName = once(() => groupBy(this.all, ({ manifest }) => manifest.name));
  readonly #roots = new Map<Package, Package>();
  readonly all: Package[];

  static async of(tree: FileTree): Promise<Packages> {
    const files = tree.named("package.json").filter((file) => !file.includes("node_modules/"));
    const found = await Promise.all(
      files.map(async (file) => ({ folder: folderOf(file), manifest: parseManifest(await tree.text(file)) })),
    );
    const tests = await Promise.all(found.map(async (item) => [item, await memberTestOf(tree, item)] as const));
    return new Packages(new Map(found.map((item) => [item.folder, item])), new Map(tests));
  }

  private constructor(
    private readonly byFolder: Map<string, Package>,
    private readonly memberTests: Map<Package, ((folder: string) => boolean) | undefined>,
  ) {
    this.all = [...byFolder.values()];
  }

  at(folder: string): Package | undefined {
    return this.byFolder.get(folder);
  }

  /** The packages that hold a folder, nearest first. */
  around(folder: string): Package[] {
    return foldersUpFrom(folder)
      .map((above) => this.at(above))
      .filter(isDefined);
  }

  /** The package that a file belongs to. A `package.json` that only sets `type` does not make one. */
  owning(file: string): Package | undefined {
    const around = this.around(folderOf(file));
    const isReal = (item: Package) =>
      item.manifest.name || item.manifest.scripts || Object.keys(dependenciesOf(item)).length > 0;
    return around.find(isReal) ?? around.at(-1);
  }

  /** Where a package is installed from: its workspace's root, or itself. */
  rootOf(member: Package): Package {
    return remember(this.#roots, member, () => {
      const parent = this.around(member.folder).find(
        (above) => above !== member && this.memberTests.get(above)?.(relativeTo(above.folder, member.folder)),
      );
      return parent ? this.rootOf(parent) : member;
    });
  }

  /** Where the package that holds a file is installed from. */
  rootAbove(file: string): Package | undefined {
    const owner = this.owning(file);
    return owner && this.rootOf(owner);
  }

  /** The root and its workspace packages. */
  membersOf(root: Package): Package[] {
    return this.all.filter((item) => isWithin(root.folder, item.folder) && this.rootOf(item) === root);
  }

  /** The package of this tree that `name` means in a folder, or undefined where it comes from a registry. */
  linked(name: string, folder: string): Package | undefined {
    for (const user of this.around(folder)) {
      const wanted = dependenciesOf(user)[name];
      const local = wanted?.match(/^(?:(?:file|link|portal|workspace):(?=\.)|file:|link:|(?=\.))(.+)/)?.[1];
      if (local) return this.at(joinPath(user.folder, local));
      if (wanted?.startsWith("npm:")) return undefined;
      if (user.manifest.name === name && !wanted) return user;
      const sibling = this.#byName()
        .get(name)
        ?.find((item) => this.rootOf(item) === this.rootOf(user) && item !== user);
      if (sibling || wanted) return sibling;
    }
    return undefined;
  }
}

async function memberTestOf(tree: FileTree, { folder, manifest: { workspaces } }: Package) {
  const pnpm = fieldsOf(
    { packages: StringList },
    await looseYaml(await tree.text(joinPath(folder, "pnpm-workspace.yaml"))),
  );
  const globs = (pnpm.packages ?? (Array.isArray(workspaces) ? workspaces : workspaces?.packages) ?? []).filter(
    Boolean,
  );
  const tidy = (glob: string) => joinPath(glob.replace(/^!/, "")) || ".";
  const wanted = globs.filter((glob) => !glob.startsWith("!")).map(tidy);
  const ignore = globs.filter((glob) => glob.startsWith("!")).map(tidy);
  return wanted.length > 0 ? picomatch(wanted, { ignore }) : undefined;
}
