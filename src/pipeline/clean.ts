import { wholeNumber } from "../config/fields.ts";
import { loadConfig } from "../config/load.ts";
import { type Cleaning, deleteRun, keepNewest } from "../evidence/retention.ts";
import type { RunStore } from "../evidence/run-store.ts";
import { refreshIndex } from "../report/html/index-page.ts";
import { trimCache } from "../support/cache.ts";
import { explain, usageError } from "../support/errors.ts";
import { checked, type StoredRunOptions } from "./options.ts";
import { guarded } from "./session.ts";
import { withStore } from "./stored-runs.ts";

export interface CleanOptions extends StoredRunOptions {
  /** How many finished runs stay. The default is the config's `keepRuns`. */
  keep?: number | undefined;
  dryRun?: boolean | undefined;
  /** Also empties the cache of sides, packages and builds, and removes our container images. */
  cache?: boolean | undefined;
}

export interface Cleaned extends Cleaning {
  cacheBytesFreed: number;
  imagesRemoved: number;
}

export const cleanRuns = (options: CleanOptions = {}): Promise<Cleaned> =>
  guarded(options, async () => {
    const { repo, runId, keep, cache, dryRun = false } = options;
    checked("keep", wholeNumber(0, 10_000), keep);
    if (runId !== undefined && keep !== undefined)
      throw usageError("--run and --keep each say what to delete.", "Give one of them.");
    const cleaning = await withStore(options, (store) => cleanStore(store, options)).catch((error): Cleaning => {
      // The cache belongs to no repository.
      const wantsOnlyCache = cache && [repo, runId, keep].every((option) => option === undefined);
      if (!wantsOnlyCache || explain(error).code !== "NOT_A_GIT_REPO") throw error;
      return { dryRun, deleted: [], compacted: [], spared: [] };
    });
    if (dryRun || !cache) return { ...cleaning, cacheBytesFreed: 0, imagesRemoved: 0 };
    const { removeCachedImages } = await import("../executor/docker/images/cache.ts");
    return { ...cleaning, cacheBytesFreed: trimCache({ limitMb: 0 }), imagesRemoved: await removeCachedImages() };
  });

function cleanStore(store: RunStore, { runId, keep, dryRun }: CleanOptions): Cleaning {
  const { keepRuns, docsDir } = loadConfig(store.root);
  const cleaning =
    runId === undefined ? keepNewest(store, keep ?? keepRuns, dryRun) : deleteRun(store, store.choose(runId), dryRun);
  if (!dryRun) refreshIndex(store, docsDir);
  return cleaning;
}
