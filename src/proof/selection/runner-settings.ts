import type { TreeEntry } from "../../change/file-tree.ts";
import { RUNNERS } from "../../runners/registry.ts";
import { manifestPathOf } from "../../source/packages.ts";
import type { Script, SourceTree } from "../../source/source-tree.ts";
import { keyName, type Node, walk } from "../../source/syntax.ts";
import { folderOf, joinPath, nameOf } from "../../support/paths.ts";
import { isRunnerConfig } from "./conventions.ts";

// A test that fails on base for want of the runner's new settings proves nothing. Some of those settings share a file
// with the product's own, so base gets just that part of the file.

type Edit = [file: string, entry: TreeEntry | undefined];

const isViteConfig = (file: string) => /^vite\.config\.[cm]?[jt]s$/.test(nameOf(file));

/** The edits that give base the runner settings of these changed files. */
export async function runnerSettingsFor(changed: string[], base: SourceTree, head: SourceTree): Promise<Edit[]> {
  const edits = changed.map((file) => {
    if (nameOf(file) === "package.json") return manifestEdit(folderOf(file), base, head);
    return isViteConfig(file) ? viteConfigEdit(file, base, head) : undefined;
  });
  return (await Promise.all(edits)).filter((edit) => edit !== undefined);
}

async function manifestEdit(folder: string, base: SourceTree, head: SourceTree): Promise<Edit | undefined> {
  const [before, after] = [base.packages.at(folder), head.packages.at(folder)];
  if (!after) return undefined;
  const file = manifestPathOf(after);
  if (!before) {
    // A new package's tests need its manifest to start. In a folder that base has, a new one may be the fix.
    const isNewFolder = !base.files.anyStartsWith(folder && `${folder}/`);
    return isNewFolder ? [file, head.files.entry(file)] : undefined;
  }
  const keys = RUNNERS.flatMap(({ manifestKey }) => manifestKey ?? []);
  const differing = keys.filter((key) => JSON.stringify(before.manifest[key]) !== JSON.stringify(after.manifest[key]));
  if (differing.length === 0) return undefined;
  const merged = { ...before.manifest, ...Object.fromEntries(differing.map((key) => [key, after.manifest[key]])) };
  return [file, await base.files.entryWith(file, JSON.stringify(merged, null, 2))];
}

function findNode(root: Node | undefined, isIt: (node: Node) => boolean): Node | undefined {
  const found: Node[] = [];
  if (root) walk(root, (node) => void (isIt(node) && found.push(node)));
  return found[0];
}

const testSectionOf = (script: Script | undefined) =>
  findNode(
    script?.program,
    (node) => node.type === "ObjectProperty" && keyName(node.key) === "test" && node.value.type === "ObjectExpression",
  );

async function viteConfigEdit(file: string, base: SourceTree, head: SourceTree): Promise<Edit | undefined> {
  const [before, after] = await Promise.all([base.script(file), head.script(file)]);
  const [old, wanted] = [testSectionOf(before), testSectionOf(after)];
  if (!after || !wanted) return undefined;
  if (!before) return [file, head.files.entry(file)];
  const section = after.text.slice(wanted.start ?? 0, wanted.end ?? 0);
  const exported = before.program.body.find(({ type }) => type === "ExportDefaultDeclaration");
  const opening = findNode(exported, ({ type }) => type === "ObjectExpression")?.start;
  if (!old && typeof opening !== "number") return undefined;
  const [start, end] = old ? [old.start ?? 0, old.end ?? 0] : [(opening ?? 0) + 1, (opening ?? 0) + 1];
  const text = `${before.text.slice(0, start)}${section}${old ? "" : ","}${before.text.slice(end)}`;
  return text === before.text ? undefined : [file, await base.files.entryWith(file, text)];
}

const PRELOADS =
  /(?:\b(?:setupFiles\w*|globalSetup|globalTeardown|snapshotSerializers|testEnvironment|preload|require|file)["']?\s*[:=]\s*(\[[^\]]*\]|.*)|\s(?:-r|--require|--import|--preload)[ =](\S+))/g;

/** The files that a runner is told to load before the tests, by a config or a script at or above a folder. */
export async function preloadsAround(folder: string, source: SourceTree): Promise<Set<string>> {
  const isSettings = (file: string) => isRunnerConfig(file) || isViteConfig(file) || nameOf(file) === "bunfig.toml";
  const configs = source.files.filesAbove(folder).filter(isSettings);
  const texts = await Promise.all(configs.map(async (file) => [file, (await source.files.text(file)) ?? ""] as const));
  const manifests = source.packages.around(folder).map((owner) => {
    const scripts = Object.entries(owner.manifest.scripts ?? {}).filter(([name]) => /test|spec|unit/.test(name));
    const settings = RUNNERS.map(({ manifestKey = "" }) => owner.manifest[manifestKey]);
    return [
      manifestPathOf(owner),
      `${scripts.map(([, line]) => line).join("\n")}\n${JSON.stringify(settings, null, 1)}`,
    ] as const;
  });
  const preloads = [...texts, ...manifests].flatMap(([file, text]) =>
    [...text.matchAll(PRELOADS)]
      .flatMap((match) => (match[1] ?? match[2] ?? "").match(/[\w@./-]*[./][\w./-]+/g) ?? [])
      .flatMap((word) => source.resolve(`./${joinPath(word)}`, file).file ?? []),
  );
  return new Set(preloads);
}
