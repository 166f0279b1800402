import path from "node:path";
import { nearestFirst } from "../agent/context/nearness.ts";
import type { Change } from "../change/change.ts";
import { pathsOf } from "../change/snapshot.ts";
import type { Config } from "../config/schema.ts";
import { isTooling } from "../proof/selection/conventions.ts";
import { Roles } from "../proof/selection/roles.ts";
import { Detector } from "../runners/detect.ts";
import { nodeTest } from "../runners/node-test.ts";
import { configFilesIn, playwright } from "../runners/playwright/runner.ts";
import { invocationsOfScripts } from "../runners/scripts/invocations.ts";
import type { Package } from "../source/packages.ts";
import { SourceTree } from "../source/source-tree.ts";
import { isScript } from "../source/syntax.ts";
import { unique } from "../support/collections.ts";
import { statOf } from "../support/files.ts";
import { folderOf, joinPath, nameOf } from "../support/paths.ts";
import type { TestKind } from "./generated-test.ts";

const MOST_EXAMPLES_TRIED = 200;

/** The test to ask for, and where it is to live. */
export interface Target {
  finding: string | null;
  kind: TestKind;
  runner: string;
  path: string;
  /** Its name in the run's docs folder, which no runner or compiler collects. */
  copy: string;
  /** A test of the project's own, whose style it should follow. */
  example: string | undefined;
}

interface Place {
  runner: string;
  folder: string;
  /** Such as `.test.ts`. */
  suffix: string;
}

/** Puts the test beside the project's nearest one of its kind, so that the same runner and config take it. */
export async function chooseTarget(
  change: Change,
  config: Config,
  { kind, finding, subjects }: Pick<Target, "kind" | "finding"> & { subjects: string[] },
): Promise<Target> {
  const source = await SourceTree.of(await change.head());
  const roles = new Roles(source, config);
  const subject = subjects.find((file) => isScript(file) && !roles.looksTestSide(file)) ?? subjects[0] ?? "";
  const example = await findExample(roles, config, { kind, subject, changed: pathsOf(change.snapshot.files) });
  const { runner, folder, suffix } = await (kind === "browser" ? browserPlace : unitPlace)(source, subject, example);
  const stem = finding ? `test-finding-${finding.toLowerCase()}` : "test-edge-cases";
  const isTaken = (file: string) => source.files.has(file) || statOf(path.join(change.store.repository.root, file));
  const pathFor = (name: string) => joinPath(config.testsDir ?? folder, name + suffix);
  let file = pathFor(stem);
  for (let number = 2; isTaken(file); number++) file = pathFor(`${stem}-${number}`);
  return { finding, kind, runner, path: file, copy: `${stem}${suffix}.txt`, example: example?.file };
}

type Example = { file: string; runner: string } | undefined;

/** Tests that import the subject come first, and then those that the change holds. */
async function findExample(
  roles: Roles,
  { unitCommand }: Config,
  { kind, subject, changed }: { kind: TestKind; subject: string; changed: string[] },
): Promise<Example> {
  const { source } = roles;
  const detector = new Detector(source, unitCommand, roles.looksTestSide);
  // Another package's tests may have another runner, and cannot import this one's files.
  const homes = new Set<Package | undefined>(source.packages.around(folderOf(subject)));
  const isForeign = (file: string) => homes.size > 0 && !homes.has(source.packages.owning(file));
  const candidates = source.files.matching(
    (file) => isScript(file) && roles.looksTestSide(file) && (isTooling(subject) || !isTooling(file)),
  );
  const likely =
    kind === "browser" ? candidates.filter((file) => /e2e|playwright/.test(file)) : await source.importersOf(subject);
  const ranked = [likely, changed, candidates].flatMap((files) =>
    nearestFirst(files.filter(roles.looksTestSide), subject),
  );
  const eligible = unique(ranked).filter((file) => kind === "browser" || !isForeign(file));
  for (const file of eligible.slice(0, MOST_EXAMPLES_TRIED)) {
    if (!(await roles.mayBeTest(file))) continue;
    const [invocation] = await detector.candidatesFor(file);
    if (invocation && Boolean(invocation.runner.isBrowser) === (kind === "browser"))
      return { file, runner: invocation.runner.name };
  }
  return undefined;
}

const suffixOf = (file: string) => nameOf(file).match(/([._-](test|spec|e2e|unit|pw))*\.\w+$/)?.[0] ?? ".js";

async function browserPlace({ files }: SourceTree, subject: string, example: Example): Promise<Place> {
  const [configFile] = nearestFirst(configFilesIn(files), example?.file ?? subject);
  const settings = (configFile && (await files.text(configFile))) ?? "";
  // Only a `testDir` that is written out, and stays below the config.
  const testDir = settings.match(/\btestDir\s*:\s*["'`]((?!\/|.*\.\.)[^"'`$]*)["'`]/)?.[1] ?? "e2e";
  return {
    runner: playwright.name,
    folder: example ? folderOf(example.file) : joinPath(folderOf(configFile ?? ""), testDir),
    suffix: example && /\btestMatch\b/.test(settings) ? suffixOf(example.file) : ".spec.ts",
  };
}

async function unitPlace(source: SourceTree, subject: string, example: Example): Promise<Place> {
  if (example) return { runner: example.runner, folder: folderOf(example.file), suffix: suffixOf(example.file) };
  const around = source.packages.around(folderOf(subject));
  const scripted = around
    .flatMap((owner) => invocationsOfScripts(owner, source))
    .find(({ runner }) => !runner.isBrowser);
  const runner = scripted?.runner ?? nodeTest;
  const needsMjs = runner === nodeTest && around[0]?.manifest.type !== "module";
  const plain = needsMjs ? "mjs" : "js";
  const extension = /\.[cm]?tsx?$/.test(subject) ? "ts" : plain;
  const home = source.packages.owning(subject)?.folder ?? "";
  return { runner: runner.name, folder: joinPath(home, "test"), suffix: `.test.${extension}` };
}
