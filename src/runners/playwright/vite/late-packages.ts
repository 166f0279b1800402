import type { Side } from "../../../checkout/side.ts";
import { SideFailure } from "../../../checkout/side-failure.ts";
import { groupBy, unique } from "../../../support/collections.ts";
import type { FileRuns } from "../../results.ts";
import { isLoopback } from "../addresses.ts";
import { isBundledPackage } from "../frameworks.ts";
import { requestsOf, type TracedRequest } from "../trace.ts";

// Vite bundles a package that its scan missed only once a page asks for it. The page waits, and is then reloaded.
// A test that fails over this says nothing about the change.

/** Each run may get one step further, and find another package. */
const MOST_RUNS = 5;
const BUNDLE_MS = 120_000;
const OUTDATED = 504;

/** Bundling anew gives every package another version. */
const sawNewBundle = (requests: TracedRequest[]) =>
  requests.some(({ status }) => status === OUTDATED) ||
  [...groupBy(requests, ({ url }) => url.origin + url.pathname).values()].some(
    (same) => unique(same.map(({ url }) => url.searchParams.get("v"))).length > 1,
  );

const packagesByFailure = (runs: FileRuns): TracedRequest[][] =>
  [...runs.values()]
    .flatMap((run) => (run.state === "complete" ? run.tests : []))
    .map((test) => requestsOf(test).filter(({ url }) => isLoopback(url) && isBundledPackage(url)));

/** Runs the tests until bundling disturbs no failed one. A new server finds the finished bundle on disk. */
export async function runUndisturbed(side: Side, run: (isAgain: boolean) => Promise<FileRuns>): Promise<FileRuns> {
  const bundled = new Set<string>();
  for (let count = 0; count < MOST_RUNS; count++) {
    const runs = await run(count > 0);
    const failures = packagesByFailure(runs);
    const awaited = failures.flat().filter(({ url, isUnanswered }) => isUnanswered && !bundled.has(url.pathname));
    if (awaited.length === 0 && !failures.some(sawNewBundle)) return runs;
    for (const { url } of awaited) {
      await side.sandbox.loopback.statusOf(url.href, BUNDLE_MS);
      bundled.add(url.pathname);
    }
  }
  throw new SideFailure(
    `Vite bundled packages during a test that failed, in each of ${MOST_RUNS} runs`,
    "",
    'List the packages that your pages load late in Vite\'s "optimizeDeps.include".',
  );
}
