import * as v from "valibot";
import { ChangeInputSchema } from "../change/input.ts";
import { ResolvedSchema } from "../change/snapshot.ts";
import { CheckResultSchema } from "../checks/check.ts";
import { GeneratedTestSchema } from "../generate/generated-test.ts";
import { DifferentialSchema } from "../proof/differential.ts";
import { ShardRecordSchema } from "../proof/shard.ts";
import { ReviewSchema } from "../review/findings.ts";
import { LimitationSchema } from "../support/limitation.ts";

const CommandRecordSchema = v.object({
  side: v.picklist(["base", "head"]),
  command: v.string(),
  cwd: v.string(),
  end: v.picklist(["exited", "killed", "timed-out", "not-started"]),
  exitCode: v.nullable(v.number()),
  durationMs: v.number(),
});

/** The result of `prove`, `run` and `execute`. Every report is made from it. */
export const SummarySchema = v.object({
  schemaVersion: v.literal(1),
  runId: v.string(),
  status: v.picklist(["passed", "partial", "failed"]),
  statusReason: v.string(),
  input: ChangeInputSchema,
  /** The change, in words. */
  change: v.string(),
  resolved: ResolvedSchema,
  findings: v.nullable(v.object({ total: v.number(), bySeverity: v.record(v.string(), v.number()) })),
  review: v.optional(v.nullable(ReviewSchema), null),
  /** Every attempt, oldest first. */
  generatedTests: v.optional(v.array(GeneratedTestSchema), []),
  /** The project's own commands, on head. */
  checks: v.optional(v.array(CheckResultSchema), []),
  differential: v.nullable(DifferentialSchema),
  /** Only for `prove --shard`. */
  shard: v.optional(ShardRecordSchema),
  limitations: v.array(LimitationSchema),
  executor: v.nullable(v.record(v.string(), v.string())),
  commands: v.array(CommandRecordSchema),
  /** Paths from the repository's root. */
  report: v.nullable(v.string()),
  playwrightReport: v.nullable(v.string()),
  timings: v.record(v.string(), v.number()),
});

export type Summary = v.InferOutput<typeof SummarySchema>;
