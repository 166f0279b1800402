import { redact, redactAll } from "../agent/redaction.ts";
import { ARTIFACTS } from "../evidence/artifacts.ts";
import type { Summary } from "../evidence/summary.ts";
import { prove } from "../proof/prove.ts";
import { diffsOf } from "../report/html/file-diffs.ts";
import { publishReports, REPORT } from "../report/publish.ts";
import { groupBy } from "../support/collections.ts";
import { keyOf } from "../support/digest.ts";
import { explain } from "../support/errors.ts";
import { VERSION } from "../support/version.ts";
import { reasonToKeep } from "./keeping.ts";
import { finishRun } from "./recording.ts";
import { addProof, distinct, type Pipeline, type Results } from "./results.ts";
import { statusOf } from "./status.ts";

const PLAYWRIGHT_REPORT = "playwright-report/index.html";

/** The one pipeline. A stage that fails still leaves a finished run, whose summary goes with the error. */
export async function runStages(pipeline: Pipeline): Promise<Summary> {
  const results: Results = {
    review: null,
    generatedTests: [],
    checks: [],
    differential: null,
    outcomes: [],
    limitations: [],
    files: {},
  };
  pipeline.session.activity.meanwhile("tests", () => diffsOf(pipeline.session.change));
  try {
    // Loaded on demand, so that `prove` does not pay for them.
    if (pipeline.plan.review) {
      await (await import("./model-stages.ts")).modelStages(pipeline, results);
      await (await import("./execution-stages.ts")).executionStages(pipeline, results);
    }
    await proofStage(pipeline, results);
  } catch (thrown) {
    if (pipeline.session.activity.signal.aborted) {
      pipeline.run.save({ state: "interrupted" });
      throw thrown;
    }
    const error = explain(thrown);
    error.message = redact(error.message);
    results.outcomes.unshift({ status: "failed", reason: error.message, code: error.code });
    error.summary = await conclude(pipeline, results);
    throw error;
  }
  return conclude(pipeline, results);
}

async function proofStage({ plan, sides, options }: Pipeline, results: Results): Promise<void> {
  if (!plan.proof || !sides) return;
  const { workbench } = sides;
  const proof = await prove(sides, { ...plan.proof, tests: plan.proof.tests ?? undefined });
  addProof(results, proof);

  const { shard, ...asked } = plan.proof;
  if (!shard || !proof.division) return;
  const { baseTree, headTree } = workbench.change.snapshot;
  const identity = {
    version: VERSION,
    trees: keyOf(baseTree, headTree),
    options: keyOf(asked, options.executor ?? "host", options.image, workbench.installDeps),
    config: keyOf(workbench.config),
    division: proof.division,
  };
  results.shard = { ...shard, identity };
}

async function conclude(pipeline: Pipeline, { outcomes, files: found, ...results }: Results): Promise<Summary> {
  const hasFiles = Object.keys(found).length > 0;
  const files = hasFiles ? (await import("../report/playwright-files.ts")).redactPlaywrightFiles(found) : {};
  const { session, run, workbench, options } = pipeline;
  const { input, description, resolved } = session.change.snapshot;
  const limitations = distinct(results.limitations);
  const commands = workbench?.commands ?? [];
  const summary = redactAll<Summary>({
    schemaVersion: 1,
    runId: run.id,
    ...statusOf(outcomes, limitations, options),
    input,
    change: description,
    resolved,
    findings: results.review && tally(results.review.findings),
    ...results,
    limitations,
    executor: workbench?.executor.description ?? null,
    commands: commands.map(({ output: _output, ...record }) => record),
    report: `${run.docsPath}/${REPORT}`,
    playwrightReport: PLAYWRIGHT_REPORT in files ? `${run.docsPath}/${PLAYWRIGHT_REPORT}` : null,
    timings: session.activity.timings(),
  });
  run.putJson(ARTIFACTS.summary, summary);
  run.putJson(ARTIFACTS.logs, redactAll(commands));
  if (hasFiles) run.publish(files);
  await publishReports(run, summary, session.change);
  run.manifest.keptFor = reasonToKeep(run.root, summary);
  finishRun(session, run, summary.status);
  return summary;
}

function tally(findings: { severity: string }[]): Summary["findings"] {
  const groups = [...groupBy(findings, ({ severity }) => severity)];
  return { total: findings.length, bySeverity: Object.fromEntries(groups.map(([name, all]) => [name, all.length])) };
}
