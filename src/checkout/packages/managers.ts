import type { Package } from "../../source/packages.ts";
import type { SourceTree } from "../../source/source-tree.ts";
import { joinPath } from "../../support/paths.ts";

export interface PackageManager {
  program: "npm" | "pnpm" | "yarn" | "bun";
  lockfiles: string[];
  /** Arguments for an install that runs no lifecycle script. A frozen one may not depart from the lockfile. */
  install(frozen: boolean): string[];
  /** Arguments that get past a peer conflict, where the manager stops at one. */
  despitePeerConflicts?: string[];
  /** Keeps it from prompting, switching versions or reinstalling, in an install and in any script that calls it. */
  env: Record<string, string>;
  /** Whether the machine's own version can install from this lockfile. */
  suits(version: string, lockfile: string): boolean;
  /** The npm packages that provide it for this lockfile, best first. */
  releases(lockfile: string, pinned: string | undefined): string[];
}

const COREPACK = { COREPACK_ENABLE_DOWNLOAD_PROMPT: "0", COREPACK_ENABLE_STRICT: "0", COREPACK_ENABLE_AUTO_PIN: "0" };
const majorOf = (version: string | undefined) => Number.parseInt(version ?? "", 10);

const npm: PackageManager = {
  program: "npm",
  lockfiles: ["npm-shrinkwrap.json", "package-lock.json"],
  install: (frozen) => [
    frozen ? "ci" : "install",
    ...["--ignore-scripts", "--include=dev", "--package-lock", "--no-audit", "--no-fund", "--no-engine-strict"],
  ],
  despitePeerConflicts: ["--force"],
  env: { ...COREPACK, npm_config_update_notifier: "false" },
  suits: () => true,
  releases: () => [],
};

function pnpmMajorFor(lockfile: string): number {
  const format = Number(lockfile.match(/^lockfileVersion: ['"]?([\d.]+)/m)?.[1] ?? 9);
  if (format < 6) return format < 5.4 ? 6 : 7;
  return format < 9 ? 8 : 10;
}

const PNPM_SETTINGS = {
  manage_package_manager_versions: "false",
  package_manager_strict: "false",
  pm_on_fail: "ignore",
  verify_deps_before_run: "false",
  engine_strict: "false",
  enable_global_virtual_store: "false",
  update_notifier: "false",
};

const pnpm: PackageManager = {
  program: "pnpm",
  lockfiles: ["pnpm-lock.yaml"],
  install: (frozen) => [
    ...["install", "--ignore-scripts", "--config.production=false", "--config.confirm-modules-purge=false"],
    ...(frozen ? ["--frozen-lockfile"] : ["--no-frozen-lockfile", "--config.lockfile=true"]),
  ],
  despitePeerConflicts: ["--no-strict-peer-dependencies"],
  env: {
    ...COREPACK,
    // pnpm 11 changed the prefix.
    ...Object.fromEntries(
      Object.entries(PNPM_SETTINGS).flatMap(([name, value]) =>
        ["npm", "pnpm"].map((prefix) => [`${prefix}_config_${name}`, value]),
      ),
    ),
  },
  suits: (version, lockfile) =>
    pnpmMajorFor(lockfile) === 10 ? majorOf(version) >= 9 : majorOf(version) === pnpmMajorFor(lockfile),
  releases: (lockfile, pinned) => [
    ...(pinned && majorOf(pinned) <= 10 ? [`pnpm@${pinned}`] : []),
    `pnpm@${pnpmMajorFor(lockfile)}`,
    ...(majorOf(pinned) > 10 ? [`pnpm@${pinned}`] : []),
  ],
};

const yarnClassic: PackageManager = {
  program: "yarn",
  lockfiles: ["yarn.lock"],
  install: (frozen) => [
    ...["install", "--ignore-scripts", "--ignore-engines", "--production=false", "--non-interactive", "--disable-pnp"],
    ...(frozen ? ["--frozen-lockfile"] : []),
  ],
  env: { ...COREPACK, SKIP_YARN_COREPACK_CHECK: "1" },
  suits: (version) => majorOf(version) === 1,
  releases: () => ["yarn@1"],
};

const yarnBerry: PackageManager = {
  program: "yarn",
  lockfiles: ["yarn.lock"],
  install: (frozen) => ["install", "--mode=skip-build", frozen ? "--immutable" : "--no-immutable"],
  // A Plug'n'Play map holds paths to the user's cache that break in a copy, and a `node_modules` folder does not.
  // Yarn stops at a variable that it does not know, so each of these must be one that Yarn 3 has.
  env: { ...COREPACK, YARN_NODE_LINKER: "node-modules", YARN_ENABLE_TELEMETRY: "0" },
  suits: (version) => majorOf(version) >= 3,
  releases: (lockfile, pinned) => [
    ...(pinned && majorOf(pinned) >= 3 ? [`@yarnpkg/cli-dist@${pinned}`] : []),
    `@yarnpkg/cli-dist@${/^__metadata:\s+version: [1-6]\b/m.test(lockfile) ? 3 : 4}`,
  ],
};

const bun: PackageManager = {
  program: "bun",
  lockfiles: ["bun.lock", "bun.lockb"],
  install: (frozen) => ["install", "--ignore-scripts", ...(frozen ? ["--frozen-lockfile"] : [])],
  env: { BUN_INSTALL_GLOBAL_STORE: "0" },
  suits: () => true,
  releases: (_lockfile, pinned) => [...(pinned ? [`bun@${pinned}`] : []), "bun@1"],
};

export const MANAGERS = { npm, pnpm, yarnClassic, yarnBerry, bun };

export interface ChosenManager {
  manager: PackageManager;
  /** The version that `packageManager` names. */
  pinned: string | undefined;
  lockfile: { path: string; text: string } | undefined;
}

/** `packageManager` decides. Without it the lockfile does, and npm's is the one that people leave behind by mistake. */
export async function chooseManager({ files }: SourceTree, { folder, manifest }: Package): Promise<ChosenManager> {
  const [, named, pinned] = manifest.packageManager?.match(/^(\w+)@(\d[^+]*)/) ?? [];
  const has = (name: string) => files.has(joinPath(folder, name));
  const candidates = [pnpm, yarnClassic, bun, npm];
  const found =
    candidates.find(({ program }) => program === named) ??
    candidates.find(({ lockfiles }) => lockfiles.some(has)) ??
    (has("pnpm-workspace.yaml") ? pnpm : npm);
  const name = found.lockfiles.find(has);
  const lockfile = name
    ? { path: joinPath(folder, name), text: (await files.text(joinPath(folder, name))) ?? "" }
    : undefined;
  const isBerry = pinned ? majorOf(pinned) > 1 : /^__metadata:/m.test(lockfile?.text ?? "");
  return {
    manager: found === yarnClassic && isBerry ? yarnBerry : found,
    pinned: found.program === named ? pinned : undefined,
    lockfile,
  };
}
