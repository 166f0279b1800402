import fs from "node:fs";
import path from "node:path";
import { redactAll } from "../agent/redaction.ts";
import { openRepository } from "../change/repository.ts";
import type { Summary } from "../evidence/summary.ts";
import { type MergeOptions, mergeShards } from "../pipeline/merge.ts";
import { proveChange } from "../pipeline/prove.ts";
import { runPipeline } from "../pipeline/run.ts";
import { smokePreview } from "../pipeline/smoke.ts";
import { formatRecord } from "../report/formats/formats.ts";
import { REPORT } from "../report/publish.ts";
import type { RunRecord } from "../report/record.ts";
import { shardFilesAt } from "../shards/shard-files.ts";
import type { ActivityOptions } from "../support/activity.ts";
import { cannotStart, explain } from "../support/errors.ts";
import { filesBelow, writeFile } from "../support/files.ts";
import { shortId } from "../support/text.ts";
import { readTrigger } from "./event.ts";
import { type Inputs, type Task, tasksOf } from "./inputs.ts";
import { isolateStep } from "./isolation.ts";
import { Job, type TaskResult } from "./job.ts";

const SHARD_FILE = "shard.json";
const KEY_VARIABLES = { codex: "CODEX_API_KEY", claude: "ANTHROPIC_API_KEY" };

type Common = ActivityOptions & Pick<Inputs, "repo" | "range">;

/** Runs one task, and leaves its result for the last step, which decides whether the job fails. */
export async function runTask(task: Task, activity: ActivityOptions): Promise<void> {
  const job = Job.open();
  const { inputs, range } = job.brief;
  if (!tasksOf(inputs).includes(task)) return;
  const work = { prove, review, smoke }[task];
  const result = await work(inputs, { ...activity, repo: inputs.repo, range }).catch((thrown): TaskResult => {
    if (activity.signal?.aborted) throw thrown;
    const error = explain(thrown);
    // As when a branch is made, and has no commit of its own yet.
    if (error.code === "GIT_EMPTY_CHANGE" && !inputs["fail-on-partial"] && !inputs.shard)
      return { skipped: error.message };
    return { error: redactAll(error.toJSON()), record: error.summary as Summary | undefined };
  });
  const { record, error } = result;
  if (record) await copyReport(record, inputs, path.join(job.reportFolder, task));
  if (task === "prove" && inputs.shard)
    writeFile(path.join(job.reportFolder, SHARD_FILE), JSON.stringify({ ...record, error }));
  job.save(task, result);
}

async function prove(inputs: Inputs, common: Common): Promise<TaskResult> {
  const { executor, image, related, hunks, shard, accept } = inputs;
  const strictness = { failOnPartial: inputs["fail-on-partial"], accept };
  if (inputs.merge) return { record: await merge(inputs.merge, inputs, strictness) };
  using _isolation = isolateStep();
  const options = { executor, image, related, hunks, shard, setupCommand: inputs["setup-command"] };
  return { record: await proveChange({ ...common, ...options, ...strictness }) };
}

async function merge(folder: string, { range }: Inputs, strictness: Omit<MergeOptions, "files">): Promise<Summary> {
  const files = shardFilesAt(folder).filter((file) => path.basename(file) === SHARD_FILE);
  if (files.length === 0)
    throw cannotStart("SHARD_MISSING", `${folder} holds no ${SHARD_FILE}.`, "Download each shard's report into it.");
  const summary = await mergeShards({ files, ...strictness });
  const [proven, wanted] = [summary.resolved.headSha, range ? undefined : readTrigger()?.head];
  if (wanted && proven !== wanted) {
    const message = `The shards prove ${shortId(proven)}, and this run is for ${shortId(wanted)}.`;
    throw cannotStart("SHARD_FOREIGN", message, "Download the shards of this run.");
  }
  return summary;
}

async function review({ review: agent, model, "fail-on": failOn }: Inputs, common: Common): Promise<TaskResult> {
  const key = process.env.CHANGEFORGE_API_KEY;
  const getsNoSecrets = readTrigger()?.pullRequest?.isFromFork || process.env.GITHUB_ACTOR === "dependabot[bot]";
  if (!key && getsNoSecrets) return { skipped: "This pull request gets no secrets, so it was not reviewed." };
  if (key && agent) process.env[KEY_VARIABLES[agent]] = key;
  return { record: await runPipeline({ ...common, agent, model, failOn }) };
}

async function smoke({ preview, "base-preview": basePreview, routes }: Inputs, common: Common): Promise<TaskResult> {
  return { record: await smokePreview({ ...common, preview, basePreview, route: routes }) };
}

async function copyReport(record: RunRecord, { repo, traces }: Inputs, target: string): Promise<void> {
  const { report } = record;
  if (!report) return writeFile(path.join(target, REPORT), await formatRecord(record, "html"));
  const source = path.join((await openRepository(repo)).root, path.dirname(report));
  // Traces hold cookies. Playwright's own report keeps them as archives too, under other names.
  for (const name of filesBelow(source).filter((each) => each !== ".gitignore" && (traces || !each.endsWith(".zip"))))
    fs.cpSync(path.join(source, name), path.join(target, name));
}
