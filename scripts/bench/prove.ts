import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { slotAt } from "../../src/checkout/slot.ts";
import type { Job } from "../../src/proof/jobs.ts";
import { isDefined } from "../../src/support/collections.ts";
import { jobsOf, runBare, runBareInBrowser } from "./floor.ts";
import { measureProof, median, medianMs, parseTarget } from "./measure.ts";

// Usage: bun scripts/bench/prove.ts [--runs N] [--binary PATH] REPOSITORY@COMMIT…
// Compares warm runs of the binary with the bare runner.

const { values, positionals } = parseArgs({
  options: { runs: { type: "string", default: "1" }, binary: { type: "string", default: "dist/changeforge" } },
  allowPositionals: true,
});
const binary = path.resolve(values.binary);

type Row = Record<string, number>;

const prove = (repo: string, commit: string, flags: string[]) => measureProof(repo, commit, flags, { binary });

async function floorsOf(repo: string, commit: string) {
  const { own, rewritten, related } = await jobsOf(repo, commit);
  if (own.length === 0) return undefined;
  // This readies the kept sides, and the floor runs in those same folders.
  const tests = own.flatMap(({ files }) => files.map((file) => `--test=${file}`));
  const { summary } = await prove(repo, commit, ["--repeat=1", "--no-related", ...tests]);
  const root = fs.realpathSync(repo);
  const [base = "", head = ""] = ["base", "head"].map((side) =>
    path.join(slotAt(root, "host", 0).folder, side, path.basename(root)),
  );
  const runAll = async (jobs: Job[], root: string) => {
    for (const job of jobs)
      await (job.suite.invocation.runner.isBrowser ? runBareInBrowser(job, root, summary) : runBare(job, root));
  };
  const withoutRelated = await medianMs(async () => {
    await runAll(own, base);
    await runAll([...own, ...rewritten], head);
  });
  const relatedMs = await medianMs(() => runAll(related, head));
  return { whole: withoutRelated + relatedMs, withoutRelated };
}

async function measure(repo: string, commit: string) {
  const floor = await floorsOf(repo, commit);
  if (!floor) return undefined;
  // The bare runner leaves the sides altered, and the first proof after it would be timed putting them right.
  await prove(repo, commit, ["--repeat=1"]);
  const seen: Awaited<ReturnType<typeof prove>>[] = [];
  const time = (...flags: string[]) => medianMs(async () => seen.push(await prove(repo, commit, flags)));
  const hasRelated = floor.whole - floor.withoutRelated > 5;
  const alone = await time("--repeat=1", "--no-related");
  const single = hasRelated ? await time("--repeat=1") : alone;
  const row: Row = {
    "floor s": floor.whole / 1000,
    "repeat 1": single / floor.whole,
    "repeat 1, less 0.15 s": (single - 150) / floor.whole,
    default: (await time()) / floor.whole,
    "no-related": alone / floor.withoutRelated,
    "own ms": seen[0]?.ownMs ?? 0,
    "peak MB": Math.max(...seen.map(({ peakMb }) => peakMb)),
  };
  return { row, classification: seen.at(-1)?.summary.differential?.classification };
}

const mediansOf = (rows: Row[]): Row =>
  Object.fromEntries(Object.keys(rows[0] ?? {}).map((column) => [column, median(rows.map((row) => row[column] ?? 0))]));

const show = (row: Row) =>
  Object.entries(row)
    .map(([name, value]) => `${name}: ${value.toFixed(2)}`)
    .join(" | ");

const rows: Row[] = [];
for (const target of positionals) {
  const { repo, commit } = parseTarget(target);
  // Each round times its own floor, since a machine's speed drifts.
  const rounds = [];
  for (let count = 0; count < Number(values.runs); count++) rounds.push(await measure(repo, commit));
  if (!rounds.every(isDefined)) continue;
  const row = mediansOf(rounds.map((round) => round.row));
  rows.push(row);
  console.log(path.basename(repo), commit.slice(0, 8), rounds[0]?.classification, show(row));
}

console.log("median", show(mediansOf(rows)));
console.log(`--version ms: ${(await medianMs(() => spawnSync(binary, ["--version"]), 21)).toFixed(1)}`);
