import type { FileTree } from "../change/file-tree.ts";
import type { ObjectStore } from "../change/object-store.ts";
import { once, remember, unique } from "../support/collections.ts";
import { type Binding, bindingsOf } from "./bindings.ts";
import { type Exports, exportsOf } from "./exports.ts";
import { ImportIndex } from "./import-index.ts";
import { leadsIn, leadsOfImport } from "./leads.ts";
import { canImport, modulesNamedIn } from "./mentions.ts";
import { Packages } from "./packages.ts";
import { type Resolution, Resolver } from "./resolver.ts";
import { type Program, parseScript } from "./syntax.ts";
import { Tsconfigs } from "./tsconfigs.ts";

export interface Script {
  text: string;
  program: Program;
  bindings: () => Binding[];
  exports: () => Exports;
}

export const scriptOf = (text: string, program: Program): Script => ({
  text,
  program,
  bindings: once(() => bindingsOf(program)),
  exports: once(() => exportsOf(program)),
});

export async function readScript(files: FileTree, file: string): Promise<Script | undefined> {
  const text = await files.text(file);
  const program = text === undefined ? undefined : parseScript(file, text);
  return program && scriptOf(text ?? "", program);
}

/** By path and blob id, so that the trees of a change parse only once what they share. */
const scripts = new WeakMap<ObjectStore, Map<string, Promise<Script | undefined>>>();
const sources = new WeakMap<FileTree, Promise<SourceTree>>();

/** A tree's files understood as code: its packages, syntax and import graph. */
export class SourceTree {
  readonly #resolver: Resolver;
  readonly #index: ImportIndex;
  readonly #leadsOf: (file: string) => string[];
  readonly #importers = new Map<string, Promise<Map<string, string[]>>>();
  readonly #specifiers = new Map<string, Promise<string[]>>();

  static of(files: FileTree): Promise<SourceTree> {
    return remember(
      sources,
      files,
      async () => new SourceTree(files, ...(await Promise.all([Packages.of(files), Tsconfigs.of(files)]))),
    );
  }

  private constructor(
    readonly files: FileTree,
    readonly packages: Packages,
    readonly tsconfigs: Tsconfigs,
  ) {
    this.#resolver = new Resolver(files, packages, tsconfigs);
    this.#index = new ImportIndex(files);
    this.#leadsOf = leadsIn(packages, tsconfigs);
  }

  resolve(specifier: string, importer: string): Resolution {
    return this.#resolver.resolve(specifier, importer);
  }

  /** Undefined where the file is absent or does not parse. */
  script(file: string): Promise<Script | undefined> {
    const known = remember(scripts, this.files.store, () => new Map());
    return remember(known, `${this.files.blobId(file)} ${file}`, () => readScript(this.files, file));
  }

  /** The modules that a file names. This may include some that it never loads. */
  specifiersOf(file: string): Promise<string[]> {
    return remember(this.#specifiers, file, async () =>
      canImport(file) ? modulesNamedIn(file, (await this.files.text(file)) ?? "") : [],
    );
  }

  async importsOf(file: string): Promise<Resolution[]> {
    return (await this.specifiersOf(file)).map((specifier) => this.resolve(specifier, file));
  }

  /** These files and all that they import, directly or not, each with its imports. */
  async reachableFrom(files: string[], follows = (_file: string) => true): Promise<Map<string, Resolution[]>> {
    const reached = new Map<string, Resolution[]>();
    const visit = async (file: string | undefined): Promise<void> => {
      if (!file || reached.has(file)) return;
      reached.set(file, []);
      const imports = await this.importsOf(file);
      reached.set(file, imports);
      await Promise.all(imports.map((next) => (next.file && follows(next.file) ? visit(next.file) : undefined)));
    };
    await Promise.all(files.map(visit));
    return reached;
  }

  /** In the order of their paths. */
  async importersOf(file: string): Promise<string[]> {
    const found = await Promise.all(this.#leadsOf(file).map((lead) => this.#importersUnder(lead)));
    return unique(found.flatMap((byTarget) => byTarget.get(file) ?? [])).sort();
  }

  /** The files that name any of these modules, in the order of their paths. */
  async filesNaming(specifiers: string[]): Promise<string[]> {
    const leads = unique(specifiers.flatMap((specifier) => leadsOfImport(specifier, "")));
    const mentions = (await Promise.all(leads.map((lead) => this.#index.mentionsUnder(lead)))).flat();
    return unique(mentions.flatMap(([, specifier, file]) => (specifiers.includes(specifier) ? file : []))).sort();
  }

  #importersUnder(lead: string): Promise<Map<string, string[]>> {
    return remember(this.#importers, lead, async () => {
      const byTarget = new Map<string, string[]>();
      for (const [, specifier, importer] of await this.#index.mentionsUnder(lead)) {
        const { file } = this.resolve(specifier, importer);
        if (file && file !== importer) remember(byTarget, file, () => []).push(importer);
      }
      return byTarget;
    });
  }

  /**
   * These files and all that import them, nearest first. Each maps to the file through which it was reached.
   * The search goes on only from files that `continuesFrom` accepts.
   */
  async dependentsOf(files: string[], continuesFrom = (_file: string) => true): Promise<Map<string, string>> {
    const reached = new Map(files.map((file) => [file, file]));
    for (const file of reached.keys()) {
      if (!continuesFrom(file)) continue;
      for (const importer of await this.importersOf(file)) if (!reached.has(importer)) reached.set(importer, file);
    }
    return reached;
  }

  /** Whether a module has an export, or undefined where its syntax does not tell. */
  async hasExport(file: string, name: string, seen = new Set<string>()): Promise<boolean | undefined> {
    if (seen.has(file)) return false;
    const script = await this.script(file);
    if (!script) return undefined;
    const { names, forwarded, isOpen } = script.exports();
    if (names.has(name)) return true;
    let answer: false | undefined = isOpen ? undefined : false;
    for (const specifier of forwarded) {
      const target = this.resolve(specifier, file).file;
      const inner = target ? await this.hasExport(target, name, seen.add(file)) : undefined;
      if (inner) return true;
      if (inner === undefined) answer = undefined;
    }
    return answer;
  }
}
