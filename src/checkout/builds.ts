import { dependenciesOf, type Package } from "../source/packages.ts";
import type { SourceTree } from "../source/source-tree.ts";
import { isDefined, unique } from "../support/collections.ts";
import { folderOf, joinPath, nameOf } from "../support/paths.ts";
import { escapeRegExp } from "../support/text.ts";
import { type Step, withoutRepeats } from "./steps.ts";

export interface BuildPlan {
  /** The tests plainly import the output of these. */
  certain: Step[];
  /** These run only if a test then misses a file. A side holds no old output, so a build that is needed shows itself. */
  possible: Step[];
  /** The folders of the packages whose code the tests reach. */
  reached: string[];
}

const BUILD_SCRIPTS = [
  "build",
  "compile",
  "bundle",
  "build:lib",
  "transpile",
  "prepack",
  "prepare",
  "prepublishOnly",
  "prepublish",
];
/** With any of these in its config, a runner may load a package's source in place of its output. */
const REDIRECTS = /alias|moduleNameMapper|onditions|tsconfig-?paths/i;

/** With any of these, a config may take its settings from somewhere that we do not read. */
const BORROWS_SETTINGS = /plugins|mergeConfig|extends|preset|projects|from ["'](?!vite|node:)/;
const COMMENT_LINE = /^\s*(\*|\/\/)\s/;

/**
 * Finds the workspace packages that must be built before these files can run.
 * `ignoresTsconfigPaths` says that the runner follows no alias of a tsconfig, unless its config makes it.
 */
export async function planBuilds(
  source: SourceTree,
  files: string[],
  cwd: string,
  ignoresTsconfigPaths = false,
): Promise<BuildPlan> {
  const [graph, settings] = await Promise.all([source.reachableFrom(files), runnerSettingsAt(source, cwd)]);
  const seesNoAliases = ignoresTsconfigPaths && !BORROWS_SETTINGS.test(settings);
  const builderOf = (specifier: string, importer: string) => {
    const linked = seesNoAliases ? source.packages.linked(specifier, folderOf(importer)) : undefined;
    return (
      source.resolve(specifier, importer).builtBy ?? (linked && hasUntrackedEntry(source, linked) ? linked : undefined)
    );
  };
  const imported = new Set<Package>();
  for (const file of graph.keys()) {
    for (const specifier of await source.specifiersOf(file)) {
      const builder = builderOf(specifier, file);
      if (builder && !imported.has(builder) && (await reallyLoads(source, file, specifier))) imported.add(builder);
    }
  }
  const owners = unique([...graph.keys()].map((file) => source.packages.owning(file))).filter(isDefined);
  const named = [...graph.values()].flat().flatMap(({ builtBy }) => builtBy ?? []);
  const all = stepsFor(
    source,
    [...imported, ...named, ...owners.filter((owner) => hasUntrackedEntry(source, owner))],
    owners,
  );
  const certain = REDIRECTS.test(settings) ? [] : stepsFor(source, [...imported], []);
  return { certain, possible: all, reached: owners.map(({ folder }) => folder) };
}

/** An application imports its workspace packages in ways that no test file shows. */
export function planBuildsForApp(source: SourceTree, folder: string): Step[] {
  return stepsFor(source, [], source.packages.around(folder).slice(0, 1));
}

/** Examples in comments often import their own package, and parsing is slow, so the lines are looked at first. */
async function reallyLoads(source: SourceTree, file: string, specifier: string): Promise<boolean> {
  const isQuoted = new RegExp(`["'\`]${escapeRegExp(specifier)}["'\`]`);
  const lines = ((await source.files.text(file)) ?? "").split("\n");
  if (!lines.some((line) => isQuoted.test(line) && !COMMENT_LINE.test(line))) return false;
  return (await source.script(file))?.bindings().some((binding) => binding.specifier === specifier) ?? false;
}

async function runnerSettingsAt({ files, packages }: SourceTree, cwd: string): Promise<string> {
  const configs = files.filesAbove(cwd).filter((file) => /^(vite|vitest|jest)\./.test(nameOf(file)));
  const texts = await Promise.all(configs.map((file) => files.text(file)));
  const manifest = packages.at(cwd)?.manifest;
  return [...texts, JSON.stringify([manifest?.jest, manifest?.scripts?.test])].join("\n");
}

function hasUntrackedEntry({ files }: SourceTree, { folder, manifest }: Package): boolean {
  const entries =
    JSON.stringify([manifest.main, manifest.module, manifest.exports, manifest.bin]).match(/[\w./-]+\.[cm]?js(?=")/g) ??
    [];
  const isExtensionless = manifest.main !== undefined && /^(\.\/)?(dist|lib|build|out)(\/|$)/.test(manifest.main);
  const hasOutput = (entry: string) => files.anyStartsWith(joinPath(folder, entry));
  return (
    entries.some((entry) => !files.has(joinPath(folder, entry))) || (isExtensionless && !hasOutput(manifest.main ?? ""))
  );
}

/** Builds `wanted`, each after the workspace packages that it or any of `users` depends on. */
function stepsFor(source: SourceTree, wanted: Package[], users: Package[]): Step[] {
  const ordered: Package[] = [];
  const seen = new Set<Package>();
  const visit = (item: Package, isDependency: boolean) => {
    if (!seen.has(item)) {
      seen.add(item);
      const names = Object.keys({ ...item.manifest.peerDependencies, ...dependenciesOf(item) });
      for (const dependency of names.map((name) => source.packages.linked(name, item.folder)))
        if (dependency) visit(dependency, true);
    }
    if (wanted.includes(item) || (isDependency && hasUntrackedEntry(source, item))) ordered.push(item);
  };
  for (const item of [...wanted, ...users]) visit(item, false);
  return withoutRepeats(
    ordered.flatMap((item) => buildStepOf(item) ?? buildStepOf(source.packages.rootOf(item)) ?? []),
  );
}

function buildStepOf({ folder, manifest: { scripts = {} } }: Package): Step | undefined {
  const script = BUILD_SCRIPTS.find(
    (name) => scripts[name] && (!name.startsWith("pre") || /build|tsc|compile|bundle|rollup|tsup/.test(scripts[name])),
  );
  return script ? { kind: "build", isGuess: true, cwd: folder, run: { script } } : undefined;
}
