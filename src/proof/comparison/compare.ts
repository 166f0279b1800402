import { identityOf } from "../../checkout/steps.ts";
import type { SideName } from "../../checkout/workbench.ts";
import { DEFAULT_COMMAND_TIMEOUT_MS } from "../../config/schema.ts";
import type { Job } from "../jobs.ts";
import { stemOf } from "../selection/conventions.ts";
import type { Sightings } from "./bench.ts";
import { type Pair, pairTests } from "./pairs.ts";
import { differs, repeatDifferences, seeAgainInTurn } from "./repeats.ts";
import { type Comparison, isIsolated, mayHold, mayOverlap, type Round, runRound } from "./round.ts";
import { type FileSighting, isBad, type Sighting } from "./sightings.ts";

const MISSES_A_FILE =
  /Cannot find (module|package)|MODULE_NOT_FOUND|(Failed to|Could not|Can't) (resolve|load)|ENOENT/i;

const sightingsIn = ({ tests, whole }: FileSighting): Sighting[] => [whole, ...tests.values()];
const hasTrouble = (file: FileSighting) => sightingsIn(file).some(isBad);
const pairsIn = ({ head, base }: Round) =>
  [...head].flatMap(([file, onHead]) => pairTests(file, onHead, base.get(file)));

/** Runs a job on both sides, and repeats what differs. `collected` are the files that the runner took for tests. */
export async function compare(comparison: Comparison): Promise<{ pairs: Pair[]; collected: string[] }> {
  const { bench, job, trees, order } = comparison;
  if (order !== "head-first" || job.steps.length > 0) await bench.prepare(job, trees);
  const first = await firstRound(comparison);
  if (neverStarted(job, first.head) && job.yieldToOthers()) return { pairs: [], collected: [] };
  if (needsSpareBuilds(comparison, first)) {
    job.steps = [...job.spareBuilds.splice(0), ...job.steps];
    await bench.release(job);
    if (order !== "head-first") return compare(comparison);
    // A file that passed has no use for the builds.
    const passed = new Map([...first.head].filter(([, sighting]) => !hasTrouble(sighting)));
    const rest = await compare({
      ...comparison,
      job: { ...job, files: job.files.filter((file) => !passed.has(file)) },
    });
    return {
      pairs: [...pairsIn({ head: passed, base: new Map() }), ...rest.pairs],
      collected: [...passed.keys(), ...rest.collected],
    };
  }

  const pairs = pairsIn(first);
  if (order === "together")
    await seeAgainInTurn(
      comparison,
      pairs.filter(({ base, head }) => isBad(base) || isBad(head)),
    );
  await repeatDifferences(comparison, pairs.filter(differs));
  return { pairs, collected: [...first.head.keys()] };
}

async function firstRound(comparison: Comparison): Promise<Round> {
  const { bench, job, trees, order, only, purpose } = comparison;
  if (order !== "head-first" && (order === "together" || isIsolated(comparison)) && mayOverlap(comparison)) {
    return runRound(comparison, job.files, { only, purpose, isQuiet: order === "together" }, { overlaps: true });
  }
  if (order === "in-turn" && mayHold(comparison))
    return runRound(comparison, job.files, { only, purpose }, { overlaps: false });
  const startedAt = performance.now();
  const head = await bench.run(job, "head", trees.head, job.files, {
    only,
    purpose,
    skipsPassing: order === "head-first",
  });
  if (needsSpareBuilds(comparison, { head, base: new Map() })) return { head, base: new Map() };
  const timeoutMs = patienceWithBase(comparison, performance.now() - startedAt);
  const forBase = [...head]
    .filter(([, sighting]) => order !== "head-first" || hasTrouble(sighting))
    .map(([file]) => file);
  return { head, base: await bench.run(job, "base", trees.base, forBase, { only, purpose, timeoutMs }) };
}

/** After a fix for an endless loop, base would otherwise spin for ten minutes. A limit that the user has set stands. */
function patienceWithBase({ bench, job }: Comparison, headMs: number): number | undefined {
  const { commandTimeoutMs } = bench.sides.workbench.config;
  if (commandTimeoutMs !== DEFAULT_COMMAND_TIMEOUT_MS || job.suite.invocation.runner.isBrowser) return undefined;
  return Math.round(Math.min(commandTimeoutMs, Math.max(90_000, 30 * headMs)));
}

/** A package's own `test` script is often stale, where everyone runs the workspace's. */
const neverStarted = ({ suite }: Job, onHead: Sightings) =>
  suite.invocation.runner.batching === "together" &&
  onHead.size > 0 &&
  [...onHead.values()].every(
    ({ whole }) => whole.problem === "report" && whole.failure?.message.includes("left no report"),
  );

function needsSpareBuilds({ job: { spareBuilds, steps }, bench }: Comparison, round: Round): boolean {
  if (spareBuilds.every((build) => steps.some((step) => identityOf(step) === identityOf(build)))) return false;
  // No build brings back a module that the change deleted.
  const deleted = bench.sides.workbench.change.snapshot.files.flatMap(({ base, head }) =>
    base && base.path !== head?.path ? stemOf(base.path) : [],
  );
  const isAboutDeleted = (message: string) => deleted.includes(stemOf(message.match(/["'](\.[^"']+)["']/)?.[1] ?? ""));
  const messagesOn = (side: SideName) =>
    [...round[side].values()]
      .flatMap(sightingsIn)
      .map(({ failure }) => failure?.message ?? "")
      .filter((message) => !isAboutDeleted(message));
  const namesOutput = (message: string) =>
    /\b(dist|build|out)\//.test(message.replace(/\S*node_modules\/\.pnpm\S*|^\s+at .*/gm, ""));
  return (
    messagesOn("head").some((each) => MISSES_A_FILE.test(each) || namesOutput(each)) ||
    messagesOn("base").some((each) => MISSES_A_FILE.test(each) && namesOutput(each))
  );
}
