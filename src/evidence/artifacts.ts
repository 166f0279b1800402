/** The names of the artifacts that runs store. They are part of the stored format. */
export const ARTIFACTS = {
  /** The pinned change. */
  snapshot: "snapshot",
  /** A Git pack that ties the snapshot to its commit ids. */
  gitObjects: "git-objects",
  /** The frozen config, and what the command was asked to do. */
  plan: "plan",
  summary: "summary",
  /** What `smoke` has in place of a summary. */
  receipt: "receipt",
  /** The end of each command's output. */
  logs: "logs",
  /** The validated findings. The prompts and the raw answers are never stored. */
  review: "review",
  /** The list of every attempt at a test. Each names the artifact that holds its source. */
  generatedTests: "generated-tests",
} as const;
