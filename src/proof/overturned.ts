import { hunksBetween } from "../change/diff.ts";
import { type Block, blockOf, outlineOf } from "../runners/outline.ts";
import { SourceTree } from "../source/source-tree.ts";
import { holdsLine, isScript } from "../source/syntax.ts";
import { filterAsync, unique } from "../support/collections.ts";
import { clip } from "../support/text.ts";
import type { Pair } from "./comparison/pairs.ts";
import { isBad, WHOLE_FILE } from "./comparison/sightings.ts";
import type { Overturned, TestRow } from "./differential.ts";
import { sourceOf, withoutStyle } from "./edits.ts";
import type { Engine } from "./engine.ts";
import type { Job } from "./jobs.ts";
import { isRunnerConfig } from "./selection/conventions.ts";
import { Roles } from "./selection/roles.ts";
import { testsUsing } from "./selection/support-users.ts";

const MAX_SOURCE_LENGTH = 2000;

/** Base's test files that the change rewrote or removed, by themselves or through a snapshot, fixture or helper. */
export async function findRewrittenTests(engine: Engine): Promise<string[]> {
  const { testSide, roles, source } = engine.selection;
  // With the source unchanged, base's tests give on head what they gave on base.
  if (source.length === 0) return [];
  const onBase = testSide.filter((file) => roles.base.source.files.has(file) && !isRunnerConfig(file));
  const rewritten = await filterAsync(onBase, async (file) => !(await onlyGrew(engine, file)));
  const tests = await filterAsync(rewritten, (file) => roles.base.mayBeTest(file));
  return unique([
    ...tests,
    ...(await testsUsing(
      rewritten.filter((file) => !tests.includes(file)),
      roles.base,
    )),
  ]).sort();
}

async function onlyGrew({ selection: { roles }, edits }: Engine, file: string): Promise<boolean> {
  const [base, head] = [roles.base.source, roles.head.source];
  const fileOnHead = edits.pathOn("head", file);
  const [before = "", after] = await Promise.all([base.files.text(file), head.files.text(fileOnHead)]);
  if (after === undefined) return false;
  const [old, current] = isScript(file) ? await Promise.all([base.script(file), head.script(fileOnHead)]) : [];
  const isImport = (line: number) => old?.bindings().some(({ node }) => holdsLine(node, line)) ?? false;
  const hunks = hunksBetween(before, after, 0);
  const keepsEveryLine = hunks?.every(({ lines, oldStart }) => {
    const added = withoutStyle(
      lines
        .filter((line) => line.startsWith("+"))
        .map((line) => line.slice(1))
        .join(""),
    );
    return lines
      .filter((line) => line.startsWith("-"))
      .every(
        (line, index) => isImport(oldStart + index) || added.includes(withoutStyle(line.slice(1)).replace(/,$/, "")),
      );
  });
  if (!keepsEveryLine || !old || !current) return keepsEveryLine === true && !isScript(file);
  // A line that is only added, such as an early `return`, a hook or a mock, can bend a test too.
  const addsMock =
    (after.match(/\b(vi|jest)\.mock\(|mock\.module\(/g)?.length ?? 0) >
    (before.match(/\b(vi|jest)\.mock\(|mock\.module\(/g)?.length ?? 0);
  const oldBlocks = outlineOf(old).filter(({ kind }) => kind !== "group");
  const hasOldTests = ({ parent }: Block) => !parent || outlineOf(old).some(({ title }) => title === parent.title);
  const setups = outlineOf(current).filter((block) => block.kind === "setup" && hasOldTests(block));
  const kept = await Promise.all([
    ...oldBlocks.map((block) => edits.isOnBothSides("base", file, block)),
    ...setups.map((block) => edits.isOnBothSides("head", fileOnHead, block)),
  ]);
  return !addsMock && kept.every(Boolean);
}

/** Runs base's version of these tests against head. `rows` are the results of head's own version. */
export async function findOverturned(engine: Engine, files: string[], rows: TestRow[]): Promise<Overturned[]> {
  const { roles, testSide } = engine.selection;
  const plainBase = roles.base.source.files;
  const headWithOldTests = engine.trees.head.edited(
    plainBase.pick(testSide.filter((file) => plainBase.has(file) && !isRunnerConfig(file))),
  );
  const trees = { base: plainBase, head: headWithOldTests };
  const overturned: Overturned[] = [];
  const work = async (job: Job) => {
    const only = job.suite.canNarrow && (await linesOfRewritten(engine, job.files));
    if (only?.size === 0) return job.files;
    const options = { order: "head-first", purpose: "base's version", trees, only } as const;
    const { pairs, collected } = await engine.compare(only ? { ...job, files: [...only.keys()] } : job, options);
    for (const pair of pairs.filter(
      ({ base, head }) => base.outcome === "passed" && isBad(head) && head.problem !== "side",
    )) {
      overturned.push(...(await describe(engine, pair, rows)));
    }
    return only ? job.files : collected;
  };
  await engine.forEachJob(files, work, new Roles(await SourceTree.of(headWithOldTests), engine.workbench.config));
  return overturned;
}

async function linesOfRewritten({ selection, edits }: Engine, files: string[]): Promise<Map<string, number[]>> {
  const only = new Map<string, number[]>();
  for (const file of files) {
    const script = await selection.roles.base.source.script(file);
    const tests = script ? outlineOf(script).filter(({ kind }) => kind === "test") : [];
    const rewritten = await filterAsync(tests, async (block) => !(await edits.isOnBothSides("base", file, block)));
    if (rewritten.length > 0)
      only.set(
        file,
        rewritten.map(({ node }) => node.loc?.start.line ?? 0),
      );
  }
  return only;
}

async function describe({ selection: { roles }, edits }: Engine, pair: Pair, rows: TestRow[]): Promise<Overturned[]> {
  const { file, name, head, base, identity } = pair;
  const fileOnHead = edits.pathOn("head", file);
  const [old, current] = await Promise.all([roles.base.source.script(file), roles.head.source.script(fileOnHead)]);
  const titles = base.result?.titles ?? [];
  const [oldBlock, newBlock] = [old, current].map((script) => script && blockOf(outlineOf(script), titles));
  const now = rows.find((row) => row.file === fileOnHead && row.name === name);
  const isUnchanged = oldBlock !== undefined && (await edits.isOnBothSides("base", file, oldBlock));
  const wasMoved = !now && rows.some((row) => row.name === name && row.head === "passed");
  // A test that still fails is told as such. One whose file only failed to load has had its import or its place changed.
  if (
    identity === WHOLE_FILE ||
    now?.head === "failed" ||
    (head.problem && ((isUnchanged && now?.head === "passed") || wasMoved))
  )
    return [];
  const textOf = (script: typeof old, block: Block | undefined) =>
    script && block ? clip(sourceOf(script, block), MAX_SOURCE_LENGTH) : null;
  const fateOfKept = now?.head === "skipped" ? "skipped" : "rewritten";
  return [
    {
      file,
      name,
      fate: now ? fateOfKept : "removed",
      before: textOf(old, oldBlock),
      after: now ? textOf(current, newBlock) : null,
      error: head.failure,
    },
  ];
}
