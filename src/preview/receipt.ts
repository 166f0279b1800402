import * as v from "valibot";
import { ChangeInputSchema } from "../change/input.ts";
import { CommitSchema, ResolvedSchema } from "../change/snapshot.ts";
import { LimitationSchema } from "../support/limitation.ts";

const IdentitySchema = v.object({ identity: v.picklist(["verified", "claimed", "mismatch"]), evidence: v.string() });
const DeploymentSchema = v.object({ url: v.string(), ...IdentitySchema.entries });
/** From the repository's root. */
const Picture = v.nullable(v.string());

const JourneySchema = v.object({
  route: v.string(),
  outcome: v.picklist(["passed", "failed", "not-reached", "already-failing"]),
  /** What decided the outcome comes first. */
  notes: v.array(v.string()),
  status: v.nullable(v.number()),
  finalUrl: v.string(),
  title: v.string(),
  /** These three hold the site's own only. Those of other origins are counted in the notes. */
  consoleErrors: v.array(v.string()),
  exceptions: v.array(v.string()),
  failedRequests: v.array(v.string()),
  screenshot: Picture,
  /** Null without `--base-preview`, or where base was not reached. */
  comparison: v.nullable(v.object({ before: Picture, difference: Picture, changedPixels: v.number() })),
  durationMs: v.number(),
});

/** The result of `smoke`. */
export const ReceiptSchema = v.object({
  schemaVersion: v.literal(1),
  runId: v.string(),
  verdict: v.picklist(["passed-with-limits", "failed", "no-confidence"]),
  reason: v.string(),
  input: ChangeInputSchema,
  /** The change, in words. */
  change: v.string(),
  resolved: ResolvedSchema,
  commits: v.array(CommitSchema),
  changedPaths: v.array(v.string()),
  preview: DeploymentSchema,
  basePreview: v.nullable(DeploymentSchema),
  routes: v.array(v.object({ route: v.string(), reason: v.string() })),
  journeys: v.array(JourneySchema),
  runner: v.record(v.string(), v.string()),
  limitations: v.array(LimitationSchema),
  report: v.string(),
  timings: v.record(v.string(), v.number()),
  durationMs: v.number(),
  startedAt: v.string(),
});

export type Receipt = v.InferOutput<typeof ReceiptSchema>;
export type Journey = v.InferOutput<typeof JourneySchema>;
export type Identity = v.InferOutput<typeof IdentitySchema>;
