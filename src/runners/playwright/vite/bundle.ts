import path from "node:path";
import { entryForBuild, restoreBuild, storeBuild } from "../../../checkout/build-cache.ts";
import type { Side } from "../../../checkout/side.ts";
import { SourceTree } from "../../../source/source-tree.ts";
import type { CacheEntry } from "../../../support/cache.ts";
import { filesBelow, firstLinkOn, readText, remove } from "../../../support/files.ts";
import { joinPath, nameOf } from "../../../support/paths.ts";
import type { ServerPlan } from "../server-plan.ts";
import { holdsOnlyPackages, inputsOfBundle, METADATA } from "./bundle-inputs.ts";

/** Half-made bundles, and the locks of running servers. */
const IS_TRANSIENT = /_temp(_\w+)?\/|\/lock\//;

/** The packages that Vite bundles for a side. That takes seconds, so a bundle is kept for later changes. */
export class Bundle {
  readonly #firstVersion: string;

  /** Vite would trust any bundle that it finds, so the folder gets one that fits the side's tree, or none. */
  static async layOut(side: Side, server: ServerPlan): Promise<Bundle | undefined> {
    const { tree, files, sandbox, workbench } = side;
    const source = await SourceTree.of(tree);
    const [owner] = source.packages.around(server.serve.cwd);
    if (!server.framework?.bundleFolder || !owner) return undefined;
    const folder = joinPath(owner.folder, server.framework.bundleFolder);
    if (tree.anyStartsWith(`${folder}/`) || firstLinkOn(files.root, folder)) return undefined;
    if (sandbox.platform) {
      // A container's packages are not in our folders.
      await sandbox.start({ line: ["rm", "-rf", "--", folder], cwd: "" }).done;
      return undefined;
    }
    remove(path.join(files.root, folder));
    if (side.hasRunSteps && (await sandbox.packagesChanged())) return undefined;

    const entry = entryForBuild(side, await inputsOfBundle(source, owner, server));
    using _lock = await entry.lock("exclusive", workbench.activity.signal);
    if (!workbench.installDeps) restoreBuild(entry, files.root);
    return new Bundle(side, folder, entry);
  }

  private constructor(
    private readonly side: Side,
    private readonly folder: string,
    private readonly entry: CacheEntry,
  ) {
    this.#firstVersion = this.#versionOf(this.#files());
  }

  #files(): string[] {
    const { root } = this.side.files;
    const all = firstLinkOn(root, this.folder) ? [] : filesBelow(path.join(root, this.folder), `${this.folder}/`);
    return all.filter((file) => !IS_TRANSIENT.test(file.slice(this.folder.length)));
  }

  #versionOf(bundled: string[]): string {
    const lists = bundled.filter((file) => nameOf(file) === METADATA);
    return lists.map((file) => readText(path.join(this.side.files.root, file))).join("");
  }

  /** For when the server has ended. */
  async keep(): Promise<void> {
    const { files, sandbox, workbench } = this.side;
    if (workbench.activity.signal.aborted) return;
    const bundled = this.#files();
    if (["", this.#firstVersion].includes(this.#versionOf(bundled))) return;
    if (!holdsOnlyPackages(files.root, bundled) || (await sandbox.packagesChanged())) return;
    using lock = this.entry.tryLock();
    if (lock) storeBuild(this.entry, files.root, bundled);
  }
}
