import type { TreeEdits } from "../change/file-tree.ts";
import type { Sides } from "../checkout/sides.ts";
import { once } from "../support/collections.ts";
import { caveat, gap, type Limitation } from "../support/limitation.ts";
import { adviceFor } from "./advice.ts";
import { caveatsOf } from "./caveats.ts";
import { classifyDifferential } from "./classify.ts";
import type { Differential, Status } from "./differential.ts";
import { divide } from "./division.ts";
import { Engine } from "./engine.ts";
import { reasonFor } from "./explain.ts";
import { pinHunks } from "./hunks/pin.ts";
import { findOverturned, findRewrittenTests } from "./overturned.ts";
import { proveOwnTests } from "./own-tests.ts";
import { findRelatedTests, proveRelatedTests } from "./related.ts";
import { RowMaker } from "./rows.ts";
import { selectTests } from "./selection/selection.ts";
import { nameOf, ONE_SHARD, type Shard } from "./shard.ts";

export interface ProofOptions {
  /** These test files replace the selection. */
  tests?: string[] | undefined;
  /** Files for both sides that the change does not hold, such as a generated test. */
  added?: TreeEdits | undefined;
  repeat: number;
  related: boolean;
  hunks: boolean;
  /** Runs only this part of the files. */
  shard?: Shard | null | undefined;
}

export interface Proof {
  differential: Differential;
  /** Before limitations, which may still hold `passed` to `partial`. */
  status: Status;
  limitations: Limitation[];
  /** For the run's docs folder, by their paths from it. */
  files: Record<string, Buffer>;
  /** For a shard, a digest of how the files were divided. */
  division?: string | undefined;
}

/** The whole proof: the change's own tests, then the tests around it, then its hunks. */
export async function prove(sides: Sides, options: ProofOptions): Promise<Proof> {
  const { workbench } = sides;
  const { change, config, activity } = workbench;
  const { repeat, shard } = options;
  const selection = await activity.time("selection", () => selectTests(change, config, options.tests, options.added));
  await using engine = new Engine(sides, selection, repeat);
  const maker = new RowMaker(engine);

  const allRelated = once(async () => (options.related ? findRelatedTests(engine) : []));
  const allRewritten = once(async () => (options.tests ? [] : findRewrittenTests(engine)));
  const division = shard
    ? await divide(
        engine,
        { own: selection.tests, related: await allRelated(), rewritten: await allRewritten() },
        shard,
      )
    : undefined;
  const share = (files: string[]) => (division ? files.filter(division.holds) : files);

  activity.meanwhile("tests", () => maker.studyAhead(share(selection.tests)), allRelated, allRewritten);
  const own = await proveOwnTests(engine, maker, share(selection.tests));
  const rows = [...own.rows];
  const limitations = [...own.limitations];
  // A side that cannot be made ready would only fail again.
  const canGoOn = !rows.some(({ headProblem }) => headProblem === "side");

  const relatedFiles = canGoOn ? share(await allRelated()) : [];
  if (relatedFiles.length > 0 && rows.length > 0)
    activity.note(`So far: ${reasonFor(classifyDifferential(rows), rows)} Related tests are next.`);
  const related = await proveRelatedTests(engine, maker, relatedFiles, selection.tests.length === 0);
  rows.push(...related.rows);
  limitations.push(...related.limitations);
  if (!options.related)
    limitations.push(
      caveat("related-skipped", "Related tests were not run, so the change may break tests that it does not touch."),
    );

  const rewritten = canGoOn ? share(await allRewritten()) : [];
  const overturned = rewritten.length > 0 ? await findOverturned(engine, rewritten, rows) : [];

  const pinning =
    options.hunks && canGoOn ? await pinHunks(engine, own.jobs.length > 0 ? own.jobs : related.jobs, rows) : undefined;
  limitations.push(
    ...(pinning?.limitations ?? []),
    ...(await caveatsOf(engine, rows, overturned, share(selection.tests))),
    ...engine.limitations,
  );

  if (workbench.keepSandbox) await engine.usedBench?.restore(engine.trees);
  const verdict = classifyDifferential(rows);
  const differential: Differential = {
    classification: verdict.classification,
    reason: reasonFor(verdict, rows),
    advice: await adviceFor(engine, verdict, rows),
    repeat,
    tests: rows,
    related: options.related ? related.related : null,
    overturned,
    hunks: pinning?.hunks ?? [],
  };
  const files = { ...engine.reports, ...maker.attachments };
  const proof = { differential, status: verdict.status, limitations, files, division: division?.digest };
  const testsAreElsewhere = selection.tests.length > 0 && share(selection.tests).length === 0;
  return shard ? asPart(proof, shard, testsAreElsewhere) : proof;
}

/** A shard must not read as the verdict on the whole change. */
function asPart(proof: Proof, shard: Shard, testsAreElsewhere: boolean): Proof {
  const message = `This is shard ${nameOf(shard)}. \`changeforge merge\` gives the verdict on the whole change.`;
  const differential =
    testsAreElsewhere && proof.differential.classification === "no-tests"
      ? { ...proof.differential, reason: "The change's tests fell to other shards.", advice: [] }
      : proof.differential;
  return { ...proof, differential, limitations: [gap(ONE_SHARD, message), ...proof.limitations] };
}
