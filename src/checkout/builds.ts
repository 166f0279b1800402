import { dependenciesOf, type Package } from "../source/packages.ts";
import type { SourceTree } from "../source/source-tree.ts";
import { isDefined, unique } from "../support/collections.ts";
import { joinPath, nameOf } from "../support/paths.ts";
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

/** Finds the workspace packages that must be built before these files can run. */
export async function planBuilds(source: SourceTree, files: string[], cwd: string): Promise<BuildPlan> {
  const graph = await source.reachableFrom(files);
  const imported = new Set<Package>();
  for (const [file, imports] of graph) {
    if (imports.every(({ builtBy }) => !builtBy || imported.has(builtBy))) continue;
    for (const { specifier } of (await source.script(file))?.bindings() ?? []) {
      const { builtBy } = source.resolve(specifier, file);
      if (builtBy) imported.add(builtBy);
    }
  }
  const owners = unique([...graph.keys()].map((file) => source.packages.owning(file))).filter(isDefined);
  const named = [...graph.values()].flat().flatMap(({ builtBy }) => builtBy ?? []);
  const all = stepsFor(
    source,
    [...imported, ...named, ...owners.filter((owner) => hasUntrackedEntry(source, owner))],
    owners,
  );
  const certain = (await mayRedirect(source, cwd)) ? [] : stepsFor(source, [...imported], []);
  return { certain, possible: all, reached: owners.map(({ folder }) => folder) };
}

/** An application imports its workspace packages in ways that no test file shows. */
export function planBuildsForApp(source: SourceTree, folder: string): Step[] {
  return stepsFor(source, [], source.packages.around(folder).slice(0, 1));
}

async function mayRedirect({ files, packages }: SourceTree, cwd: string): Promise<boolean> {
  const configs = files.filesAbove(cwd).filter((file) => /^(vite|vitest|jest)\./.test(nameOf(file)));
  const texts = await Promise.all(configs.map((file) => files.text(file)));
  const manifest = packages.at(cwd)?.manifest;
  return REDIRECTS.test(JSON.stringify([texts, manifest?.jest, manifest?.scripts?.test]));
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
