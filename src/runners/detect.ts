import { dependenciesOf, type Package } from "../source/packages.ts";
import type { SourceTree } from "../source/source-tree.ts";
import { isDefined, once, remember } from "../support/collections.ts";
import { folderOf, foldersUpFrom, isWithin, nameOf, relativeTo } from "../support/paths.ts";
import { escapeRegExp } from "../support/text.ts";
import { compiledPathsOf } from "./compiled.ts";
import { customInvocation } from "./custom.ts";
import { nodeTest } from "./node-test.ts";
import { RUNNERS, runnerImportedAs } from "./registry.ts";
import type { Invocation, Runner } from "./runner.ts";
import { expandScript } from "./scripts/expand.ts";
import { invocationsOfCommand, invocationsOfScripts, underWorkspace } from "./scripts/invocations.ts";
import { stepsBefore } from "./scripts/preparation.ts";

const NO_PACKAGE: Package = { folder: "", manifest: {} };

/** Finds how the project would run each test file. */
export class Detector {
  readonly #scripts = new Map<Package, Invocation[]>();
  readonly #compiled = new Map<Invocation, Invocation>();
  readonly #defaults = new Map<string, Invocation[]>();

  constructor(
    private readonly source: SourceTree,
    private readonly unitCommand: string | undefined,
    private readonly isHelper: (file: string) => boolean,
  ) {}

  /** The invocations that might run a file, best first. */
  async candidatesFor(file: string): Promise<Invocation[]> {
    const imported = await this.runnerImportedBy(file);
    if (this.unitCommand && !imported?.isBrowser) return this.#configured().filter(({ cwd }) => isWithin(cwd, file));
    const around = this.source.packages.around(folderOf(file));
    const scripted = around.flatMap((owner) => this.#ofScripts(owner));
    const isFit = (runner: Runner) => (imported ? runner === imported : runner.hasGlobals);
    let fitting = scripted.filter(({ runner }) => isFit(runner));
    // Bun and Vitest run each other's tests, and any runner may get its `test` through a helper package.
    if (fitting.length === 0 && !imported?.isBrowser && (!imported || !this.#isInstalled(imported, around)))
      fitting = scripted.filter(({ runner }) => !runner.isBrowser);
    if (fitting.length === 0 || imported?.isBrowser) {
      const runner =
        imported ?? RUNNERS.find((each) => each.packageName && !each.isBrowser && this.#isInstalled(each, around));
      const fallback = runner ? this.#byDefault(runner, file) : [];
      if (fitting.length === 0) return fallback;
      fitting.push(...fallback);
    }
    const collecting = await Promise.all(fitting.map((each) => this.#ifCollects(each, file)));
    return collecting.filter(isDefined);
  }

  async #ifCollects(invocation: Invocation, file: string): Promise<Invocation | undefined> {
    const { runner, cwd, before } = invocation;
    const collects = async (each: string) =>
      isWithin(cwd, each) && runner.mightCollect(invocation, relativeTo(cwd, each), this.source);
    const { outDir } = this.source.tsconfigs.nearest(folderOf(file));
    const mayBeCompiled =
      outDir !== undefined && /\.[cm]?tsx?$/.test(file) && before.some(({ kind }) => kind === "build");
    const hasNoLoader =
      runner === nodeTest &&
      [...invocation.program, ...invocation.flags, ...invocation.patterns].every(
        (word) => !/ts|strip|import|loader|require|^-r/.test(word),
      );
    if (!(mayBeCompiled && hasNoLoader) && (await collects(file))) return invocation;
    if (!mayBeCompiled || !(await Promise.all(compiledPathsOf(file, outDir).map(collects))).includes(true))
      return undefined;
    return remember(this.#compiled, invocation, () => ({ ...invocation, outDir }));
  }

  /** The runner that a file imports, by itself or through its helpers. */
  async runnerImportedBy(file: string): Promise<Runner | undefined> {
    for (const each of (await this.source.reachableFrom([file], this.isHelper)).keys()) {
      const named = (await this.source.specifiersOf(each)).filter(runnerImportedAs);
      const opening = named.length > 0 ? ((await this.source.files.text(each)) ?? "").split("`", 1)[0] : "";
      // Tests of linters hold whole imports in their strings. Only a plain import near the top spares the parse.
      const isPlain = (name: string) =>
        new RegExp(`^(import|const|let|var|\\}).*["']${escapeRegExp(name)}["']`, "m").test(opening ?? "");
      const bindings = named.every(isPlain) ? undefined : (await this.source.script(each))?.bindings();
      const specifiers = bindings?.map(({ specifier }) => specifier) ?? named;
      const runner = specifiers.map(runnerImportedAs).find(isDefined);
      if (runner) return runner;
    }
    return undefined;
  }

  readonly #configured = once(() => {
    const command = this.unitCommand ?? "";
    const known = /\{(files|report)\}/.test(command)
      ? []
      : invocationsOfCommand(command, this.source.packages.at("") ?? NO_PACKAGE, this.source);
    return known.length > 0 ? known : [customInvocation(command)];
  });

  #ofScripts(owner: Package): Invocation[] {
    return remember(this.#scripts, owner, () =>
      invocationsOfScripts(owner, this.source).map((each) => this.#inWorkspace(each, owner)),
    );
  }

  #inWorkspace(invocation: Invocation, owner: Package): Invocation {
    const root = this.source.packages.rootOf(owner);
    return root === owner ? invocation : underWorkspace(invocation, root, this.source);
  }

  #isInstalled({ packageName }: Runner, around: Package[]): boolean {
    return !packageName || around.some((owner) => packageName in dependenciesOf(owner));
  }

  /** For a runner that no script calls directly: from the folder of its nearest config, with the `test` script's variables. */
  #byDefault(runner: Runner, file: string): Invocation[] {
    const { files, packages } = this.source;
    const owner = packages.owning(file) ?? NO_PACKAGE;
    const configFolders = new Set(
      files
        .filesAbove(folderOf(file))
        .filter((each) => runner.configFiles?.test(nameOf(each)) && /config|rc/.test(nameOf(each)))
        .map(folderOf),
    );
    const top = packages.rootOf(owner).folder;
    const cwd =
      foldersUpFrom(folderOf(file)).find((folder) => configFolders.has(folder) && isWithin(top, folder)) ??
      owner.folder;
    const command = runner.defaultCommand(file, packages.around(folderOf(file)));
    return remember(this.#defaults, `${cwd}\0${command}`, () => {
      const leaves = runner.isBrowser ? [] : expandScript(owner, "test");
      const last = leaves.at(-1);
      const before = last
        ? stepsBefore(
            last,
            leaves.filter(({ via }) => via.includes("pretest")),
            owner,
            this.source,
          )
        : [];
      const found = invocationsOfCommand(command, { folder: cwd, manifest: {} }, this.source);
      return found.map((each) => this.#inWorkspace({ ...each, env: { ...last?.env }, before }, owner));
    });
  }
}
