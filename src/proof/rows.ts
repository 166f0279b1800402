import path from "node:path";
import { outlineOf } from "../runners/outline.ts";
import type { Failure } from "../runners/results.ts";
import { SourceTree } from "../source/source-tree.ts";
import { once, unique } from "../support/collections.ts";
import { sha256 } from "../support/digest.ts";
import { readBytes } from "../support/files.ts";
import { classifyTest } from "./classify.ts";
import type { Pair } from "./comparison/pairs.ts";
import { isBad, type Sighting, sightingOf, WHOLE_FILE } from "./comparison/sightings.ts";
import type { TestRow } from "./differential.ts";
import type { Engine } from "./engine.ts";
import type { Job } from "./jobs.ts";
import { MissingApi } from "./missing/missing-api.ts";
import { reachOf } from "./missing/reach.ts";
import { skippedInstallScripts } from "./skipped-scripts.ts";

/** Best effort, since libraries throw plain errors for failed checks. It never changes a verdict. */
const isAssertion = ({ name = "", message }: Failure) =>
  /assert/i.test(name) ||
  /^(Assertion|(Error: )?expect[(.]|Snapshot|expected |assert\.)/i.test(message.trimStart()) ||
  /\bexpect\(/.test(message);

function failureKindOf({ outcome, failure }: Sighting): TestRow["baseFailure"] {
  if (outcome !== "failed" || !failure) return null;
  return isAssertion(failure) ? "assertion" : "error";
}

/** Turns what was seen into rows, which takes a closer look at each failure. */
export class RowMaker {
  /** Screenshots and traces, by their paths in the run's docs folder. */
  readonly attachments: Record<string, Buffer> = {};
  readonly #missingApi = once(async () => {
    const { trees, selection } = this.engine;
    return new MissingApi(
      await SourceTree.of(trees.base),
      selection.roles.head.source,
      selection.source,
      selection.tests,
      selection.roles.head.looksTestSide,
    );
  });

  constructor(private readonly engine: Engine) {}

  /** Does the parsing that the rows of these files will need. */
  async studyAhead(files: string[]): Promise<void> {
    const { selection, edits } = this.engine;
    const missingApi = await this.#missingApi();
    for (const file of files) {
      const script = await selection.roles.head.source.script(file);
      const [block] = script ? outlineOf(script) : [];
      await edits.wasWritten(file, block);
      await missingApi.importedBy(file);
      if (script && block) reachOf(script, [block.node]);
    }
    await missingApi.newNames();
  }

  async rowsFor(job: Job, pairs: Pair[], origin: TestRow["origin"]): Promise<TestRow[]> {
    const edited = new Set<Pair>();
    for (const pair of origin === "change" ? pairs : []) if (await this.#wasEdited(pair)) edited.add(pair);
    const failsEverywhere = pairs.filter(
      (pair) => !edited.has(pair) && isBad(pair.base) && isBad(pair.head) && !isOurTrouble(pair),
    );
    const alreadyFailing = new Set(
      origin === "change" ? await this.#failingBefore(job, failsEverywhere) : failsEverywhere,
    );
    const rows: TestRow[] = [];
    for (const pair of pairs)
      rows.push(
        await this.#rowFor(job, pair, { origin, alreadyFailing: alreadyFailing.has(pair), edited: edited.has(pair) }),
      );
    return rows;
  }

  async #rowFor(
    job: Job,
    pair: Pair,
    standing: Pick<TestRow, "origin" | "alreadyFailing" | "edited">,
  ): Promise<TestRow> {
    const { file, name, base, head, runs, block } = pair;
    const ranOnHead = head.outcome === "passed" || (head.outcome === "failed" && standing.edited);
    const missing = isBad(base) && ranOnHead ? await this.#missingFor(job, pair) : undefined;
    const row: Omit<TestRow, "classification"> = {
      file,
      name,
      line: block?.node.loc?.start.line,
      runner: job.suite.invocation.runner.name,
      base: base.outcome,
      head: head.outcome,
      baseFailure: missing ? "missing" : failureKindOf(base),
      baseProblem: base.problem ?? (this.#lacksGeneratedFile(base.failure) && !missing ? "setup" : undefined),
      headProblem: head.problem ?? (this.#lacksGeneratedFile(head.failure) ? "setup" : undefined),
      ...standing,
      runs,
      baseError: base.failure,
      headError: head.failure,
      missing,
      attachments: this.#keepAttachments(pair),
    };
    return { ...row, classification: classifyTest(row) };
  }

  #wasEdited({ file, identity, block }: Pair): Promise<boolean> | boolean {
    return identity === WHOLE_FILE
      ? this.engine.selection.testSide.includes(file)
      : this.engine.edits.wasWritten(file, block);
  }

  /** A changed fixture, helper or table edits a test without touching it. Only base as it was written can tell. */
  async #failingBefore(job: Job, pairs: Pair[]): Promise<Pair[]> {
    const { engine } = this;
    if (pairs.length === 0 || job.suite.invocation.runner.isBrowser) return pairs;
    const plainBase = engine.selection.roles.base.source.files;
    const pathOf = ({ file }: Pair) => engine.edits.pathOn("base", file);
    const seen = await (await engine.bench()).run(job, "base", plainBase, unique(pairs.map(pathOf)), {
      purpose: "as base wrote it",
    });
    return pairs.filter((pair) => {
      const before = seen.get(pathOf(pair));
      return before && isBad(sightingOf(before, pair.identity));
    });
  }

  async #missingFor({ suite }: Job, pair: Pair): Promise<string | undefined> {
    const missingApi = await this.#missingApi();
    const inTest = await missingApi.usedBy(pair);
    if (inTest || !suite.missingFor || !pair.base.result) return inTest;
    // A test application uses the source on its specs' behalf.
    for (const file of this.engine.selection.testSide.filter((each) => !this.engine.selection.tests.includes(each))) {
      const inApp = await missingApi.importedBy(file);
      if (inApp) return inApp;
    }
    return suite.missingFor(pair.base.result, (await this.engine.bench()).side, this.engine.selection.source);
  }

  /** A file that an install script would have made is missing through our doing, and not the change's. */
  #lacksGeneratedFile(failure: Failure | undefined): boolean {
    const isAboutGenerated =
      /(Cannot find|Could not (find|locate|resolve)|ENOENT|did not initialize).*(generated|\.prisma|@prisma|\.nuxt|\.svelte-kit|bindings|\.node\b)/is.test(
        failure?.message ?? "",
      );
    return (
      isAboutGenerated &&
      !this.engine.workbench.config.setupCommand &&
      skippedInstallScripts(this.engine.selection).length > 0
    );
  }

  #keepAttachments(pair: Pair): TestRow["attachments"] {
    const kept = (["base", "head"] as const).flatMap((side) =>
      (pair[side].result?.attachments ?? []).flatMap(({ kind, path: file }) => {
        const isWorthKeeping = isBad(pair.base) || isBad(pair.head) || pair.base.outcome === "flaky";
        const content = isWorthKeeping ? readBytes(file) : undefined;
        if (!content) return [];
        const name = `${kind}s/${side}-${sha256(content).slice(0, 12)}${path.extname(file)}`;
        this.attachments[name] = content;
        return { side, kind, path: name };
      }),
    );
    return kept.length > 0 ? kept : undefined;
  }
}

const isOurTrouble = ({ base, head }: Pair) =>
  [base, head].some(({ problem }) => problem === "side" || problem === "tampering");
