import * as v from "valibot";
import { sha256 } from "../support/digest.ts";
import { stageFailed } from "../support/errors.ts";

export const MANIFEST_FILE = "run-manifest.v1.json";
export const RUN_ID = /^\d{8}-\d{6}-\d{3}[0-9a-f]{4}$/;

/** These become paths that `clean` deletes, so a manifest that was tampered with must not lead elsewhere. */
const InsidePath = v.pipe(
  v.string(),
  v.check((path) => path.split("/").every((part) => part && part !== "." && part !== ".." && !/[\\:]/.test(part))),
);
const ArtifactName = v.pipe(v.string(), v.regex(/^[a-z0-9][a-z0-9.-]*$/));
const Digest = v.pipe(v.string(), v.regex(/^[0-9a-f]{64}$/));

export const ManifestSchema = v.looseObject({
  schemaVersion: v.literal(1),
  runId: v.pipe(v.string(), v.regex(RUN_ID)),
  command: v.string(),
  /** A run is `active` until it ends by itself. An active run whose process is gone was interrupted. */
  state: v.picklist(["active", "interrupted", "finished"]),
  toolVersion: v.string(),
  startedAt: v.string(),
  /** The one-line view that `runs` shows. */
  change: v.string(),
  status: v.nullable(v.string()),
  /** Why retention must spare the run, such as a plan that was not executed yet. */
  keptFor: v.nullable(v.string()),
  artifacts: v.record(ArtifactName, v.object({ sha256: Digest, bytes: v.number() })),
  docsDir: InsidePath,
  /** The files that we wrote for people, from `<docsDir>/<runId>`. */
  published: v.array(InsidePath),
});

export type Manifest = v.InferOutput<typeof ManifestSchema>;

export interface Damage {
  damage: string;
}

/** The checksum covers the rest of the manifest, which in turn holds the digest of every artifact. */
const checksumOf = (content: unknown) => sha256(JSON.stringify(content));

export const formatManifest = (manifest: Manifest) =>
  `${JSON.stringify({ ...manifest, checksum: checksumOf(manifest) }, null, 2)}\n`;

/** Returns the manifest, or says how it is damaged. */
export function parseManifest(text: string | undefined, runId: string): Manifest | Damage {
  if (text === undefined) return { damage: "The manifest is missing." };
  try {
    const { checksum, ...content } = JSON.parse(text);
    if (checksum !== checksumOf(content)) return { damage: "The manifest does not match its checksum." };
    if (!v.is(ManifestSchema, content)) return { damage: "The manifest is not in a format that this version knows." };
    return content.runId === runId ? content : { damage: `The manifest belongs to run ${content.runId}.` };
  } catch {
    return { damage: "The manifest is not JSON." };
  }
}

export const isDamaged = (read: Manifest | Damage): read is Damage => !("runId" in read);

export const damagedEvidence = (runId: string, problem: string) =>
  stageFailed(
    "EVIDENCE_DAMAGED",
    `Run ${runId}: ${problem}`,
    `Make a new run, and remove this one with: changeforge clean --run ${runId}`,
  );
