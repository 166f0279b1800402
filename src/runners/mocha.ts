import * as v from "valibot";
import { fieldsOf, lenient, looseJson, looseYaml, StringList } from "../source/data-files.ts";
import type { SourceTree } from "../source/source-tree.ts";
import { isScript } from "../source/syntax.ts";
import { embedScript } from "../support/embed.ts" with { type: "macro" };
import { folderOf, joinPath, relativeTo } from "../support/paths.ts";
import { declaresTests } from "./outline.ts";
import { calledAs, covers, flagPattern, isGlob, matchesGlob, valuesOf } from "./patterns.ts";
import { readOwnReport } from "./results.ts";
import type { Invocation, Runner } from "./runner.ts";

const REPORTER = embedScript("runners/injected/mocha-reporter.ts");
const isMocha = calledAs("mocha", "_mocha", "ts-mocha");
const OPTIONS = { spec: StringList, ignore: StringList, exclude: StringList, recursive: lenient(v.boolean()) };
const RC_FILES = ["cjs", "js", "mjs", "yaml", "yml", "jsonc", "json"].map((extension) => `.mocharc.${extension}`);

/** A config that is code is not run here, so its options are unknown. */
async function optionsOf({ cwd, flags }: Invocation, { files, packages }: SourceTree) {
  const candidates = [...valuesOf(flags, /^--config$/), ...RC_FILES].map((name) => joinPath(cwd, name));
  const file = candidates.find((candidate) => files.has(candidate));
  const text = file && (await files.text(file));
  const read = /\.ya?ml$/.test(file ?? "") ? looseYaml : looseJson;
  const written = file && !isScript(file) ? await read(text) : {};
  const options = { ...fieldsOf(OPTIONS, packages.at(cwd)?.manifest.mocha), ...fieldsOf(OPTIONS, written) };
  const legacy = (await files.text(joinPath(cwd, "test/mocha.opts"))) ?? "";
  return {
    ...options,
    recursive: options.recursive || flags.includes("--recursive") || legacy.includes("--recursive"),
    isUnknown: Boolean(file && isScript(file)),
  };
}

/** Which files Mocha loads, or undefined where only running its config would tell. */
async function specTestOf(invocation: Invocation, source: SourceTree) {
  const { spec = [], ignore = [], exclude = [], recursive, isUnknown } = await optionsOf(invocation, source);
  if (isUnknown && invocation.patterns.length === 0) return undefined;
  const specs = [...invocation.patterns, ...spec];
  const ignored = [...ignore, ...exclude, ...valuesOf(invocation.flags, /^--(ignore|exclude)$/)];
  const takes = (pattern: string, file: string) =>
    isGlob(pattern) || recursive || isUnknown
      ? covers(pattern, file)
      : [folderOf(file), file, file.replace(/\.\w+$/, "")].includes(joinPath(pattern));
  return (file: string) =>
    (specs.length > 0 ? specs : ["test"]).some((pattern) => takes(pattern, file)) &&
    !ignored.some((glob) => matchesGlob(glob, file));
}

/** Files that Mocha loads with the tests though they hold none, and that set up root hooks or globals. */
async function setupFilesOf(invocation: Invocation, source: SourceTree, selected: string[]): Promise<string[]> {
  const isSpec = await specTestOf(invocation, source);
  const kinds = new Set(selected.map((file) => file.split(".").at(-1)));
  const inProject = source.files.below(invocation.cwd).filter((file) => kinds.has(file.split(".").at(-1)));
  const others = inProject
    .map((file) => relativeTo(invocation.cwd, file))
    .filter((file) => isSpec?.(file) && !selected.includes(file));
  const texts = await Promise.all(
    others.map(async (file) => (await source.files.text(joinPath(invocation.cwd, file))) ?? ""),
  );
  const setsUp = /^(before|after|suiteSetup|setup|global(This)?\.|chai\.use|process\.env\.|require\(|import ["'])/m;
  return others.filter((_, index) => setsUp.test(texts[index] ?? "") && !declaresTests(texts[index] ?? ""));
}

/** nyc is left out, but projects use its config to load their compiler. */
async function preloadsOfNyc({ cwd }: Invocation, { files, packages }: SourceTree): Promise<string[]> {
  const manifest = packages.at(cwd)?.manifest;
  if (!/\bnyc\b/.test(manifest?.scripts?.test ?? "")) return [];
  const written = looseJson(
    (await files.text(joinPath(cwd, ".nycrc"))) ?? (await files.text(joinPath(cwd, ".nycrc.json"))),
  );
  return fieldsOf({ require: StringList }, written ?? manifest?.nyc).require ?? [];
}

export const mocha: Runner = {
  name: "mocha",
  packageName: "mocha",
  modules: /^mocha$/,
  hasGlobals: true,
  configFiles: /^(\.mocharc[\w.-]*|mocha\.opts)$/,
  manifestKey: "mocha",
  defaultCommand: () => "mocha",
  recognise(words) {
    const call = isMocha(words);
    // ts-mocha's own `-p` names a tsconfig, and Mocha's means parallel.
    const spell = (word: string) =>
      word === "-p" && words[0] === "ts-mocha" ? "--project" : word.replace(/^--spec(=|$)/, "");
    return call && { ...call, args: call.args.map(spell).filter(Boolean) };
  },
  valueFlags: flagPattern(
    "r require import loader config package opts file ignore exclude project g grep f fgrep R reporter O reporter-options? retries watch-.* j jobs",
  ),
  droppedFlags: flagPattern(
    "w watch.* R reporter O reporter-options? b bail retries p parallel j jobs exit forbid-only S sort inspect.*",
  ),
  mightCollect: async (invocation, file, source) => (await specTestOf(invocation, source))?.(file) ?? true,
  batching: "entangled",
  tellsHooksApart: true,
  async launch({ invocation, source, files, addReporter }) {
    const all = [...(await setupFilesOf(invocation, source, files)), ...files];
    const { spec, isUnknown } = await optionsOf(invocation, source);
    // A config's `spec` adds to the command's files. `--ignore` takes those out again, and spares each `--file`.
    const fileArgs =
      spec || isUnknown
        ? ["--ignore=**/*", "--ignore=/**/*", "--ignore=./**/*", ...all.map((file) => `--file=${file}`)]
        : all;
    const preloads = (await preloadsOfNyc(invocation, source)).map((module) => `--require=${module}`);
    const ours = ["--no-bail", "--no-parallel", "--no-watch", "--no-forbid-only", "--exit"];
    return { args: [...fileArgs, ...preloads, ...ours, "--reporter", addReporter("cjs", REPORTER)] };
  },
  read: ({ report }) => readOwnReport(report),
};
