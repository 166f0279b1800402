import { aboutEach, gap, type Limitation } from "../support/limitation.ts";
import { classifyDifferential } from "./classify.ts";
import type { TestRow } from "./differential.ts";
import type { Engine } from "./engine.ts";
import { reasonFor } from "./explain.ts";
import type { Job } from "./jobs.ts";
import { phasesOf } from "./phases.ts";
import type { RowMaker } from "./rows.ts";
import { hasTestName } from "./selection/conventions.ts";

/** Runs the change's own tests on both sides. */
export async function proveOwnTests(engine: Engine, maker: RowMaker, files: string[]) {
  const rows: TestRow[] = [];
  const jobs: Job[] = [];
  const ran = new Set<string>();
  const unclaimed = await engine.forEachJob(files, async (job) => {
    const taken = new Set<string>();
    const phases = await phasesOf(engine, job);
    for (const [index, { only, order }] of phases.entries()) {
      const { pairs, collected } = await engine.compare(only ? { ...job, files: [...only.keys()] } : job, {
        order,
        only,
      });
      rows.push(...(await maker.rowsFor(job, pairs, "change")));
      for (const file of collected) taken.add(file);
      if (index < phases.length - 1)
        engine.workbench.activity.note(
          `So far: ${reasonFor(classifyDifferential(rows), rows)} The other tests are still to run.`,
        );
    }
    if (taken.size > 0) jobs.push({ ...job, files: [...taken] });
    for (const file of taken) ran.add(file);
    return [...taken];
  });

  const withRows = new Set(rows.map(({ file }) => file));
  const empty = [...ran].filter((file) => !withRows.has(file));
  rows.push(...empty.filter((file) => rows.length === 0 || hasTestName(file)).map(rowForEmptyFile));
  const isNamedAsTest = (file: string) => hasTestName(file) || rows.length === 0;
  const limitations: Limitation[] = aboutEach(unclaimed.filter(isNamedAsTest), (names) =>
    gap(
      "not-collected",
      `No test script runs ${names}. If a runner that ChangeForge does not know should, set "unitCommand".`,
    ),
  );
  return { rows, jobs, limitations };
}

function rowForEmptyFile(file: string): TestRow {
  const outcomes = { base: "not-run", head: "not-run", baseFailure: null, headProblem: "absent" } as const;
  const headError = { message: "The file loaded, and no test ran in it." };
  return {
    file,
    name: "(the whole file)",
    runner: "",
    ...outcomes,
    headError,
    origin: "change",
    alreadyFailing: false,
    edited: true,
    runs: 1,
    classification: "invalid",
  };
}
