import fs from "node:fs";
import path from "node:path";
import { CacheEntry } from "../../support/cache.ts";
import { systemCodeOf } from "../../support/errors.ts";
import { remove, statOf } from "../../support/files.ts";
import { readSealed, writeSealed } from "../../support/sealed.ts";
import type { Install, InstallRecord, Sandbox } from "../executor.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { copyPackages, installedPaths, type PackageSource } from "./package-files.ts";

/** A set of installed packages that can be copied. */
export interface Stock extends PackageSource {
  digest: string;
  record: InstallRecord;
}

export interface Stockroom {
  /** The root of the user's checkout. */
  checkout: string;
  signal: AbortSignal;
}

/** A package manager writes one of these last. */
const FINISH_MARKS = [".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml"];

const fingerprintOfStock = (root: string, folders: string[]) =>
  fingerprintOf(root, installedPaths(root, folders), "mtimeMs");

/** Finds the packages in the user's checkout, or in the cache, or installs them in `sandbox`, and lets `use` copy them. */
export async function withStock<T>(
  install: Install,
  sandbox: Sandbox,
  { checkout, signal }: Stockroom,
  use: (stock: Stock) => Promise<T>,
): Promise<T> {
  const ofCheckout = install.fresh ? undefined : await stockInCheckout(install, checkout);
  if (ofCheckout) return use(ofCheckout);
  const entry = new CacheEntry("packages", install.key);
  using _lock = await entry.lock("exclusive", signal);
  const cached = install.fresh ? undefined : stockInCache(install, entry, checkout);
  return await use(cached ?? (await installInto(entry, install, sandbox, { checkout, signal })));
}

async function stockInCheckout(install: Install, checkout: string): Promise<Stock | undefined> {
  if (!(await install.matchesCheckout())) return undefined;
  const { digest, newestMs } = fingerprintOf(checkout, installedPaths(checkout, install.folders));
  const finishedMs = Math.max(
    ...FINISH_MARKS.map((mark) => statOf(path.join(checkout, install.folders[0] ?? "", mark))?.mtimeMs ?? 0),
  );
  const wasEditedByHand = finishedMs > 0 && newestMs > finishedMs;
  return wasEditedByHand
    ? undefined
    : { root: checkout, installedAt: checkout, checkout, digest, record: { limitations: [] } };
}

function stockInCache({ folders }: Install, entry: CacheEntry, checkout: string): Stock | undefined {
  const stock = entry.isComplete ? readSealed<Stock>(path.join(entry.folder, "stock")) : undefined;
  const root = path.join(entry.folder, "files");
  if (!stock || stock.digest !== fingerprintOfStock(root, folders).digest) return undefined;
  entry.complete();
  return { ...stock, root, checkout };
}

/** The install is moved out of the side, because package managers hard-link files from the user's own store. */
async function installInto(
  entry: CacheEntry,
  install: Install,
  sandbox: Sandbox,
  { checkout, signal }: Stockroom,
): Promise<Stock> {
  const installedAt = sandbox.root;
  const record = await install.run(sandbox, sandbox);
  const root = path.join(entry.folder, "files");
  entry.empty();
  for (const folder of install.folders.filter((candidate) => statOf(path.join(installedAt, candidate)))) {
    fs.mkdirSync(path.dirname(path.join(root, folder)), { recursive: true });
    try {
      fs.renameSync(path.join(installedAt, folder), path.join(root, folder));
    } catch (error) {
      if (systemCodeOf(error) !== "EXDEV") throw error;
      await copyPackages({ root: installedAt, installedAt, checkout }, root, [folder], signal, installedAt);
      remove(path.join(installedAt, folder));
    }
  }
  const { digest, bytes } = fingerprintOfStock(root, install.folders);
  const stock = { root, installedAt, checkout, digest, record };
  writeSealed(path.join(entry.folder, "stock"), stock);
  entry.complete(bytes);
  return stock;
}
