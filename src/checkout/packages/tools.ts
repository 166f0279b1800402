import path from "node:path";
import spawn from "cross-spawn";
import type { Platform, Sandbox } from "../../executor/executor.ts";
import { succeeded } from "../../executor/results.ts";
import { CacheEntry } from "../../support/cache.ts";
import { remember } from "../../support/collections.ts";
import { keyOf } from "../../support/digest.ts";
import { filesBelow, listFolder, statOf, writeFile } from "../../support/files.ts";
import type { ChosenManager } from "./managers.ts";

const EXACT_RELEASE = /^[@\w/-]+@\d+(\.\d+){0,2}(-[\w.-]+)?$/;

export type KnownVersions = Map<string, Promise<string | undefined>>;

/** A usable package manager. */
export interface Tool {
  /** Folders to put on the PATH. None for the machine's own. */
  tools: string[];
  version: string;
}

/**
 * The machine's own package manager if it suits, and then releases from npm, each fetched only when asked for.
 * Asking one for its version can take half a second, so the sides of a run may share the answers in `known`.
 */
export async function* toolsFor(
  { manager, pinned, lockfile }: ChosenManager,
  sandbox: Sandbox,
  cwd: string,
  signal: AbortSignal,
  known: KnownVersions = new Map(),
): AsyncGenerator<Tool> {
  const ask = async (tools: string[]) => {
    const result = await sandbox.start({
      line: [manager.program, "--version"],
      cwd,
      env: manager.env,
      tools,
      keepsStdout: true,
      timeoutMs: 60_000,
    }).done;
    return succeeded(result) ? result.stdout.trim() : undefined;
  };
  const versionWith = (tools: string[]) =>
    remember(known, keyOf(manager.program, pinned, cwd, tools), () => ask(tools));
  const own = manager.program === "npm" ? "" : await versionWith([]);
  if (own !== undefined && manager.suits(own, lockfile?.text ?? "")) yield { tools: [], version: own };
  for (const release of manager.releases(lockfile?.text ?? "", pinned)) {
    const folder = await fetchTool(release, sandbox.platform, signal);
    const tools = folder ? [programFolderIn(folder, await sandbox.share(folder))] : undefined;
    const version = tools && (await versionWith(tools));
    if (tools && version) yield { tools, version };
  }
}

/** Without its install script, Bun's program stays in the package for its platform. */
function programFolderIn(folder: string, shared: string): string {
  const [bun] = listFolder(path.join(folder, "node_modules/@oven"));
  return `${shared}/node_modules/${bun ? `@oven/${bun.name}/bin` : ".bin"}`;
}

/** This runs in our own folder, so neither the project's code nor its npm settings take part. */
async function fetchTool(
  release: string,
  platform: Platform | undefined,
  signal: AbortSignal,
): Promise<string | undefined> {
  // The project chose the version, and npm would read `9/x` as a Git repository and `9.tgz` as a file.
  if (!EXACT_RELEASE.test(release) || /\.(tgz|tar(\.gz)?)$/i.test(release)) return undefined;
  const { os, cpu } = platform ?? { os: process.platform, cpu: process.arch };
  const entry = new CacheEntry("tools", keyOf(release, os, cpu));
  using _lock = await entry.lock("exclusive", signal);
  if (entry.isComplete) {
    entry.complete();
    return entry.folder;
  }
  entry.empty();
  writeFile(path.join(entry.folder, "package.json"), "{}");
  const args = [
    "install",
    "--prefix=.",
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
    `--os=${os}`,
    `--cpu=${cpu}`,
    release,
  ];
  const child = spawn("npm", args, { cwd: entry.folder, stdio: "ignore", signal, timeout: 300_000 });
  const exitCode = await new Promise((resolve) => child.on("error", resolve).on("close", resolve));
  if (exitCode !== 0) return undefined;
  entry.complete(
    filesBelow(entry.folder).reduce((sum, file) => sum + (statOf(path.join(entry.folder, file))?.size ?? 0), 0),
  );
  return entry.folder;
}
