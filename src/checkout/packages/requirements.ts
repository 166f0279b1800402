import { dependenciesOf, manifestPathOf, type Package } from "../../source/packages.ts";
import type { SourceTree } from "../../source/source-tree.ts";
import { once, unique } from "../../support/collections.ts";
import { keyOf } from "../../support/digest.ts";
import { isWithin, joinPath, nameOf } from "../../support/paths.ts";
import { lockedVersions, type Versions } from "./lockfiles.ts";
import { type ChosenManager, chooseManager } from "./managers.ts";

const SETTINGS_FILES = [".npmrc", ".yarnrc", ".yarnrc.yml", "pnpm-workspace.yaml", ".pnpmfile.cjs", "bunfig.toml"];
const INSTALL_FIELDS = [
  "name",
  "bin",
  "workspaces",
  "overrides",
  "resolutions",
  "pnpm",
  "catalog",
  "catalogs",
  "patchedDependencies",
  "peerDependencies",
  "dependenciesMeta",
];

/** All that decides what one install gives. */
export interface Requirements extends ChosenManager {
  source: SourceTree;
  root: Package;
  members: Package[];
  locked: () => Versions;
  /** Settings, patches and local packages that are copied: tracked files, besides the manifests and the lockfile. */
  inputFiles: string[];
  key: string;
}

export const installFieldsOf = ({ manifest }: Package) =>
  JSON.stringify(INSTALL_FIELDS.map((field) => manifest[field]));

export const needsPackages = ({ members }: Requirements) =>
  members.length > 1 ||
  members.some((member) => Object.keys({ ...member.manifest.peerDependencies, ...dependenciesOf(member) }).length > 0);

export async function requirementsOf(source: SourceTree, root: Package): Promise<Requirements> {
  const { files, packages } = source;
  const chosen = await chooseManager(source, root);
  const members = packages.membersOf(root);
  const settings = SETTINGS_FILES.map((name) => joinPath(root.folder, name)).filter((file) => files.has(file));
  const settingsText = (await Promise.all(settings.map((file) => files.text(file)))).join("\n");
  const copied = copiedPaths(members, chosen, settingsText);
  const patches = files
    .containing(".patch")
    .filter((file) => isWithin(root.folder, file) && /(^|\/)patches\/.*\.patch$/.test(file));
  const copies = copied.flatMap((place) => (files.has(place) ? place : files.below(place)));
  const inputFiles = unique([...settings, ...patches, ...copies]);
  const { lockfile, manager } = chosen;
  const manifests = members.map((member) => [
    manifestPathOf(member),
    installFieldsOf(member),
    dependenciesOf(member),
    // A version decides whether a range means a workspace package, and a root's means nothing.
    member === root ? null : member.manifest.version,
  ]);
  return {
    ...chosen,
    source,
    root,
    members,
    inputFiles,
    locked: once(() => lockedVersions(nameOf(lockfile?.path ?? ""), lockfile?.text ?? "")),
    key: keyOf(
      manager.install(true),
      lockfile && files.blobId(lockfile.path),
      manifests,
      inputFiles.map((file) => [file, files.blobId(file)]),
    ),
  };
}

/** Local archives and folders whose content ends up inside `node_modules`, and not just a link to it. */
function copiedPaths(members: Package[], { manager }: ChosenManager, settings: string): string[] {
  const injects =
    /inject-?workspace-?packages\W+true/i.test(settings) ||
    members.some(({ manifest }) => JSON.stringify(manifest.dependenciesMeta ?? {}).includes("injected"));
  if (injects) return members.map(({ folder }) => folder);
  const linksFolders = manager.program === "npm" && !/install-links\W+true/.test(settings);
  return members.flatMap((member) => {
    const specifiers = JSON.stringify([
      dependenciesOf(member),
      member.manifest.overrides,
      member.manifest.resolutions,
      member.manifest.pnpm,
    ]);
    const places = [...specifiers.matchAll(/:"(?:file:|(?=\.\.?\/))([^"]+)"/g)].map((match) =>
      joinPath(member.folder, match[1] ?? ""),
    );
    return places.filter((place) => !linksFolders || /\.(tgz|tar(\.gz)?)$/.test(place));
  });
}
