import fs from "node:fs";
import path from "node:path";
import * as v from "valibot";
import { sha256 } from "../support/digest.ts";
import { stageFailed, systemCodeOf } from "../support/errors.ts";
import {
  firstLinkOn,
  PARTIAL_SUFFIX,
  readBytes,
  remove,
  statOf,
  writeAtomically,
  writeFile,
} from "../support/files.ts";
import { damagedEvidence, formatManifest, MANIFEST_FILE, type Manifest } from "./manifest.ts";

export const IGNORE_FILE = ".gitignore";

export const blobPathOf = (name: string, digest: string) => `artifacts/immutable/${name}/${digest}.blob`;

/** A stored run, for reading. Every read checks the artifact's digest. */
export class StoredRun {
  constructor(
    readonly root: string,
    readonly folder: string,
    readonly manifest: Manifest,
  ) {}

  get id(): string {
    return this.manifest.runId;
  }

  /** The folder for people, from the repository's root. */
  get docsPath(): string {
    return `${this.manifest.docsDir}/${this.id}`;
  }

  has(name: string): boolean {
    return name in this.manifest.artifacts;
  }

  bytes(name: string): Buffer {
    const digest = this.manifest.artifacts[name]?.sha256;
    const bytes = digest && readBytes(path.join(this.folder, blobPathOf(name, digest)));
    if (!bytes) throw damagedEvidence(this.id, `The artifact "${name}" is missing.`);
    if (sha256(bytes) !== digest) throw damagedEvidence(this.id, `The artifact "${name}" does not match its digest.`);
    return bytes;
  }

  json<Schema extends v.GenericSchema>(name: string, schema: Schema): v.InferOutput<Schema> {
    const result = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), this.bytes(name).toString());
    if (!result.success)
      throw damagedEvidence(this.id, `The artifact "${name}" is not in a format that this version knows.`);
    return result.output;
  }
}

/** A run whose lock we hold. The manifest on disk is whole at every moment, and names only blobs that exist. */
export class OpenRun extends StoredRun implements Disposable {
  constructor(
    stored: StoredRun,
    private readonly lock: Disposable,
  ) {
    super(stored.root, stored.folder, stored.manifest);
  }

  /** Stores an artifact. The next `save` records it. */
  put(name: string, content: string | Uint8Array): void {
    const digest = sha256(content);
    const blob = path.join(this.folder, blobPathOf(name, digest));
    // Windows refuses to rename over a read-only file.
    if (!readBytes(blob)?.equals(Buffer.from(content))) writeAtomically(blob, content, 0o400);
    this.manifest.artifacts[name] = { sha256: digest, bytes: Buffer.byteLength(content) };
  }

  putJson(name: string, value: unknown): void {
    this.put(name, JSON.stringify(value));
  }

  /** Writes files for people, by their paths in the run's docs folder. */
  publish(files: Record<string, string | Uint8Array>): void {
    const all = Object.entries(files);
    const ours = new Set([IGNORE_FILE, ...this.manifest.published]);
    for (const [name] of all) {
      const place = `${this.docsPath}/${name}`;
      if (firstLinkOn(this.root, place) || (!ours.has(name) && statOf(path.join(this.root, place)))) {
        throw stageFailed("FILE_IN_THE_WAY", `${place} was not written by ChangeForge.`, "Move it elsewhere.");
      }
      ours.add(name);
    }
    // Recorded first, so that `clean` knows the files even if we are killed while writing them.
    this.save({ published: [...ours] });
    this.#makeDocsFolder();
    for (const [name, content] of all) writeAtomically(path.join(this.root, this.docsPath, name), content);
  }

  /** The folder comes into being with its `.gitignore` in it, so that `git status` never shows it. */
  #makeDocsFolder(): void {
    const docs = path.join(this.root, this.docsPath);
    if (statOf(docs)) return;
    const draft = path.join(this.folder, `docs${PARTIAL_SUFFIX}`);
    writeFile(path.join(draft, IGNORE_FILE), "*\n");
    fs.mkdirSync(path.dirname(docs), { recursive: true });
    try {
      fs.renameSync(draft, docs);
    } catch (error) {
      if (systemCodeOf(error) !== "EXDEV") throw error;
      writeFile(path.join(docs, IGNORE_FILE), "*\n");
      remove(draft);
    }
  }

  save(changes: Partial<Manifest> = {}): void {
    Object.assign(this.manifest, changes);
    writeAtomically(path.join(this.folder, MANIFEST_FILE), formatManifest(this.manifest));
  }

  [Symbol.dispose]() {
    this.lock[Symbol.dispose]();
  }
}
