import { ancestorsOf, type Block, contains, hooksOf, outlineOf } from "../../runners/outline.ts";
import type { Failure } from "../../runners/results.ts";
import type { Binding } from "../../source/bindings.ts";
import type { Script, SourceTree } from "../../source/source-tree.ts";
import { holdsLine, isCall, type Node } from "../../source/syntax.ts";
import { once, remember } from "../../support/collections.ts";
import { nameOf } from "../../support/paths.ts";
import type { Pair } from "../comparison/pairs.ts";
import { missingByMessage } from "./messages.ts";
import { findNewNames, isBuiltInName, isKnownIn } from "./new-names.ts";
import { declaredAs, type Reach, reachOf } from "./reach.ts";

/** Of a larger change, only the files that the tests import are searched for new names. */
const MOST_FILES_PARSED = 300;
const NOT_THE_SUBJECT =
  /^(expect|assert|t|vi|jest|test|it|console|JSON|Math|Object|Array|Promise|process|document|window)$/;

/**
 * Finds what a test uses that base lacks. Runners show that in different ways, and some as a plain failed assertion,
 * so the syntax is asked first and the error message second.
 */
export class MissingApi {
  readonly newNames = once(async () => {
    const reached =
      this.changedSource.length > MOST_FILES_PARSED ? await this.head.reachableFrom(this.tests) : undefined;
    return findNewNames(
      this.base,
      this.head,
      this.changedSource.filter((file) => !reached || reached.has(file) || !this.head.files.has(file)),
    );
  });
  readonly #known = new Map<string, Promise<boolean>>();

  constructor(
    /** Base with the test-side files. */
    private readonly base: SourceTree,
    private readonly head: SourceTree,
    private readonly changedSource: string[],
    private readonly tests: string[],
    private readonly isHelper: (file: string) => boolean,
  ) {}

  /** Names the module, export or method, for a test that did not pass on base. */
  async usedBy({ file, block, base }: Pair): Promise<string | undefined> {
    const script = await this.head.script(file);
    const neverLoaded = !base.result && base.problem !== undefined && base.problem !== "setup";
    if (!script) return undefined;
    const reach = reachOf(
      script,
      block && !neverLoaded
        ? codeOf(script, block)
        : this.#surroundingsOf(script, file, neverLoaded ? undefined : base.failure),
    );
    const byImport = neverLoaded ? await this.importedBy(file) : undefined;
    // Where nothing ran, a method cannot be the cause unless a compiler or a crash names it.
    const bySyntax = byImport ?? (neverLoaded ? undefined : await this.#inReach(file, script, reach, new Set()));
    return bySyntax ?? this.#fileNamedIn(reach) ?? (base.failure && (await this.#inMessage(file, reach, base.failure)));
  }

  /** The first missing module or export that a file or its helpers import. */
  async importedBy(file: string): Promise<string | undefined> {
    for (const each of (await this.head.reachableFrom([file], this.isHelper)).keys()) {
      for (const binding of (await this.head.script(each))?.bindings() ?? []) {
        const missing = await this.#lacks(each, binding, binding.imported);
        if (missing) return missing;
      }
    }
    return undefined;
  }

  /** A test may run or read a new file by its path, and import nothing. */
  #fileNamedIn({ strings }: Reach): string | undefined {
    const added = this.changedSource.filter((file) => !this.base.files.has(file));
    const words =
      added.length > 0 ? [...strings].flatMap((text) => text.slice(0, 500).match(/[\w@./-]+\.\w+/g) ?? []) : [];
    for (const ending of words.map((word) => `/${word.replace(/^(\.*\/)+/, "")}`)) {
      const isIt = (file: string) => `/${file}`.endsWith(ending);
      if (added.some(isIt) && !this.base.files.containing(ending.slice(1)).some(isIt)) return added.find(isIt);
    }
    return undefined;
  }

  /** For a test with no block of its own: the statement that its stack names, or else the whole file. */
  #surroundingsOf({ program }: Script, file: string, failure: Failure | undefined): Node[] {
    const line = Number(
      failure?.stack
        ?.split(`${nameOf(file)}:`)
        .at(-1)
        ?.match(/^\d+/)?.[0],
    );
    const statement = program.body.find((each) => holdsLine(each, line));
    return statement ? [statement] : program.body.filter(({ type }) => type !== "ImportDeclaration");
  }

  async #lacks(importer: string, { specifier }: Binding, name: string): Promise<string | undefined> {
    const [onHead, onBase] = [this.head.resolve(specifier, importer), this.base.resolve(specifier, importer)];
    if (onHead.file && !onBase.file && !onBase.external) return onHead.file;
    if (name === "*" || onHead.external) return undefined;
    const [inHead, inBase] =
      onHead.file && onBase.file
        ? await Promise.all([this.head.hasExport(onHead.file, name), this.base.hasExport(onBase.file, name)])
        : [];
    if (inBase || inHead === false || (name === "default" && inBase === undefined)) return undefined;
    if (inHead && inBase === false) return name;
    const { exports, methods } = await this.newNames();
    const isNew = exports.has(name) || methods.some((method) => method.name === name);
    return isNew && (inBase === false || !(await this.#isKnownToBase(name))) ? name : undefined;
  }

  #isKnownToBase(name: string): Promise<boolean> {
    return remember(this.#known, name, () => isKnownIn(this.base, name, (file) => !this.isHelper(file)));
  }

  async #inReach(file: string, script: Script, reach: Reach, seen: Set<string>): Promise<string | undefined> {
    for (const binding of script.bindings()) {
      const target = this.head.resolve(binding.specifier, file);
      for (const name of namesTakenFrom(binding, reach)) {
        const missing =
          (await this.#lacks(file, binding, name)) ?? (target.file && (await this.#inHelper(target.file, name, seen)));
        if (missing) return missing;
      }
    }
    return this.#newMethodIn(file, script, reach);
  }

  async #newMethodIn(file: string, script: Script, reach: Reach): Promise<string | undefined> {
    // These two hand the project's own objects back.
    const isForeign = ({ specifier }: Binding) =>
      /^(?!@testing-library|supertest)./.test(this.head.resolve(specifier, file).external ?? "");
    const foreign = new Set(
      script
        .bindings()
        .filter(isForeign)
        .map(({ local }) => local),
    );
    const { methods } = await this.newNames();
    for (const { root, name } of reach.members) {
      if (foreign.has(root) || NOT_THE_SUBJECT.test(root) || name in Object.prototype) continue;
      for (const { owner } of methods.filter((method) => method.name === name)) {
        const isNewToOwner =
          reach.names.has(owner) &&
          /^[A-Z]/.test(owner) &&
          !methods.some((method) => method.owner === owner && method.inherits);
        const wasAbsent = isBuiltInName(name) ? false : !(await this.#isKnownToBase(name));
        if (wasAbsent || (isNewToOwner && reach.members.some((member) => member.name === name && member.isDirect)))
          return `${owner ? `${owner}.` : ""}${name}`;
      }
    }
    return undefined;
  }

  async #inHelper(file: string, name: string, seen: Set<string>): Promise<string | undefined> {
    if (!this.isHelper(file) || seen.has(`${file}#${name}`)) return undefined;
    seen.add(`${file}#${name}`);
    const script = await this.head.script(file);
    if (!script || name === "*") return undefined;
    const own = declaredAs(script, name);
    return this.#inReach(
      file,
      script,
      reachOf(script, own.length > 0 ? own : this.#surroundingsOf(script, file, undefined)),
      seen,
    );
  }

  async #inMessage(file: string, reach: Reach, failure: Failure): Promise<string | undefined> {
    const files = [...(await this.head.reachableFrom([file], this.isHelper)).keys()];
    const scripts = await Promise.all(files.map((each) => this.head.script(each)));
    return missingByMessage(failure, {
      files,
      specifiers: (await Promise.all(files.map((each) => this.head.specifiersOf(each)))).flat(),
      imported: scripts.flatMap((script) => script?.bindings() ?? []).map(({ imported }) => imported),
      members: reach.members.map(({ name }) => name),
      newMethods: (await this.newNames()).methods.map(({ name }) => name),
    });
  }
}

/** The exports that the code in reach uses through one binding. */
function namesTakenFrom({ local, imported, node }: Binding, { names, nodes, members }: Reach): string[] {
  const isUsed = local === undefined ? nodes.some((each) => contains(each, node)) : names.has(local);
  if (!isUsed) return [];
  if (imported !== "*" && imported !== "default") return [imported];
  return [imported, ...members.filter(({ root, isDirect }) => isDirect && root === local).map(({ name }) => name)];
}

/** A test's own code, its hooks, and the tables of the groups around it. */
function codeOf(script: Script, test: Block): Node[] {
  const tables = ancestorsOf(test).flatMap(({ node }) => (isCall(node) ? node.callee : []));
  return [test.node, ...hooksOf(outlineOf(script), test, "setup").map(({ node }) => node), ...tables];
}
