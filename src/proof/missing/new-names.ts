import { type Method, methodsOf } from "../../source/methods.ts";
import { readScript, type SourceTree } from "../../source/source-tree.ts";
import { isScript } from "../../source/syntax.ts";
import { escapeRegExp } from "../../support/text.ts";

/** The exports and methods that the changed source has on head, and not on base. */
export interface NewNames {
  exports: Set<string>;
  methods: Method[];
}

const BUILT_IN_OWNERS = [
  Object,
  Array,
  String,
  Number,
  Map,
  Set,
  Promise,
  Function,
  Date,
  RegExp,
  Error,
  EventTarget,
  URLSearchParams,
  Response,
];
const BUILT_IN = new Set(
  BUILT_IN_OWNERS.flatMap((owner) => [
    ...Object.getOwnPropertyNames(owner),
    ...Object.getOwnPropertyNames(owner.prototype),
  ]),
);

export const isBuiltInName = (name: string) => BUILT_IN.has(name);

const MOST_FILES_KEPT = 10;

async function namesIn(source: SourceTree, files: string[]) {
  const found: NewNames = { exports: new Set(), methods: [] };
  for (const file of files.filter(isScript)) {
    // A large change would fill the tree's cache, and so the memory, with syntax.
    const script = await (files.length > MOST_FILES_KEPT ? readScript(source.files, file) : source.script(file));
    for (const name of script?.exports().names ?? []) found.exports.add(name);
    found.methods.push(...(script ? methodsOf(script.program) : []));
  }
  return found;
}

/** All changed files count as one, so that what only moved is not new. */
export async function findNewNames(base: SourceTree, head: SourceTree, changed: string[]): Promise<NewNames> {
  const [before, after] = await Promise.all([namesIn(base, changed), namesIn(head, changed)]);
  const known = new Set(before.methods.map(({ owner, name }) => `${owner}.${name}`));
  return {
    exports: new Set([...after.exports].filter((name) => !before.exports.has(name))),
    methods: after.methods.filter(({ owner, name }) => !known.has(`${owner}.${name}`)),
  };
}

const MOST_FILES_SEARCHED = 200;

/** Whether the source uses a name at all, outside its comments. */
export async function isKnownIn(
  source: SourceTree,
  name: string,
  isSource: (file: string) => boolean,
): Promise<boolean> {
  const id = await source.files.id();
  const hits = await source.files.store.git.fields(["grep", "-lzIwF", "-e", name, id]).catch(() => []);
  const files = hits.map((hit) => hit.slice(id.length + 1)).filter((file) => isScript(file) && isSource(file));
  if (files.length > MOST_FILES_SEARCHED) return true;
  const texts = await Promise.all(files.map((file) => source.files.text(file)));
  const word = new RegExp(`\\b${escapeRegExp(name)}\\b`);
  return texts.some((text) => word.test(text?.replace(/\/\*[\s\S]*?\*\/|\/\/.*/g, "") ?? ""));
}
