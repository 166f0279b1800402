import type { Executor } from "../../executor/executor.ts";
import { manifestPathOf, type Package } from "../../source/packages.ts";
import type { SourceTree } from "../../source/source-tree.ts";
import { allFinished, unique } from "../../support/collections.ts";
import type { Limitation } from "../../support/limitation.ts";
import type { Side } from "../side.ts";
import { type InstallOptions, installFor, lockfilePathOf, packageFoldersOf } from "./install.ts";
import { manifestsWithLoans, onlyAdds } from "./lending.ts";
import { needsPackages, type Requirements, requirementsOf } from "./requirements.ts";

/** One install's requirements on each side. Base has none where the change adds the project. */
export interface PackageNeeds {
  head: Requirements;
  base: Requirements | undefined;
}

export async function needsOf(root: Package, head: SourceTree, base: SourceTree): Promise<PackageNeeds> {
  const onBase = base.packages.at(root.folder);
  return { head: await requirementsOf(head, root), base: onBase && (await requirementsOf(base, onBase)) };
}

export const foldersFilledBy = ({ head, base }: PackageNeeds) =>
  unique([...packageFoldersOf(head), ...(base ? packageFoldersOf(base) : [])]);

export const anyPackagesIn = ({ head, base }: PackageNeeds) =>
  needsPackages(head) || (base !== undefined && needsPackages(base));

/** Gives each side its own versions. */
export async function providePackages(
  executor: Executor,
  needs: PackageNeeds,
  sides: { head: Side; base: Side },
  options: Omit<InstallOptions, "mayReuse" | "extraFiles">,
): Promise<Limitation[]> {
  const { head, base } = needs;
  if (!base || base.key === head.key || onlyAdds(base, head)) {
    const sandboxes = [sides.head.sandbox, sides.base.sandbox];
    return (await executor.provide(installFor(head, { ...options, mayReuse: true }), sandboxes)).limitations;
  }

  // Neither side reuses the checkout's packages: those had their install scripts run, and the other side's would not.
  const onHead = executor.provide(installFor(head, { ...options, mayReuse: false }), [sides.head.sandbox]);
  const provideBase = async (side: Side) => {
    const extraFiles: InstallOptions["extraFiles"] = manifestsWithLoans(base, head);
    for (const file of head.members.map(manifestPathOf)) {
      const wentToBase = side.tree.blobId(file) !== base.source.files.blobId(file);
      if (wentToBase && side.tree.blobId(file) === head.source.files.blobId(file))
        extraFiles[file] = (await side.tree.text(file)) ?? "";
    }
    for (const archive of head.inputFiles.filter((file) => /\.t(gz|ar)/.test(file) && !base.source.files.has(file))) {
      if (Object.keys(extraFiles).length > 0) extraFiles[archive] = (await head.source.files.bytes(archive)) ?? "";
    }
    if (!base.lockfile && base.manager === head.manager) {
      // Versions are resolved once, on head, so that the sides differ only where the change says.
      const resolved = head.lockfile?.text ?? (await onHead).resolvedLockfile;
      if (resolved) extraFiles[lockfilePathOf(base)] = resolved;
    }
    const install = installFor(base, { ...options, mayReuse: false, extraFiles });
    return executor.provide({ ...install, folders: foldersFilledBy(needs) }, [side.sandbox]);
  };
  return (await allFinished([onHead, provideBase(sides.base)])).flatMap(({ limitations }) => limitations);
}
