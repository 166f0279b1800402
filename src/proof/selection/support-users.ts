import { isScript } from "../../source/syntax.ts";
import { filterAsync, once, unique } from "../../support/collections.ts";
import { folderOf, foldersUpFrom, isWithin, nameOf } from "../../support/paths.ts";
import { escapeRegExp } from "../../support/text.ts";
import { isInFixtures, isRunnerConfig, isSnapshot } from "./conventions.ts";
import type { Roles } from "./roles.ts";

const TEST_ROOT = /^(tests?|specs?|e2e|__tests__|src|lib|packages|__mocks__)$/;

/** The tests that use these fixtures, snapshots and helpers. */
export async function testsUsing(supportFiles: string[], roles: Roles): Promise<string[]> {
  const { source } = roles;
  const texts = once(async () => {
    const scripts = source.files.matching((file) => isScript(file) && roles.looksTestSide(file) && !isInFixtures(file));
    return Promise.all(scripts.map(async (file) => ({ file, text: (await source.files.text(file)) ?? "" })));
  });
  const mentioners = new Map<string, string[]>();

  /** A file that is read from disk is named somewhere, or else its folder is. The most exact mention wins. */
  const mentionersOf = async (file: string) => {
    const home =
      source.packages.around(folderOf(file)).find(({ folder }) => !roles.looksTestSide(`${folder}/package.json`))
        ?.folder ?? "";
    const folders = foldersUpFrom(folderOf(file))
      .filter((folder) => folder !== home && isWithin(home, folder))
      .map(nameOf);
    for (const word of [
      nameOf(file),
      nameOf(file).replace(/(?<=.)\..*/, ""),
      ...folders.filter((name) => !TEST_ROOT.test(name)),
    ]) {
      const key = `${home}\0${word}`;
      const quoted = new RegExp(`["'\`/:]${escapeRegExp(word)}["'\`/]`);
      const found =
        mentioners.get(key) ??
        (await texts()).filter((each) => isWithin(home, each.file) && quoted.test(each.text)).map((each) => each.file);
      mentioners.set(key, found);
      if (word !== "index" && found.some((each) => each !== file)) return found;
    }
    return [];
  };

  const starts: string[] = [];
  for (const file of supportFiles.filter(
    (each) => !isRunnerConfig(each) && !/(^|\/)(readme\.md|\.gitignore|\.eslintrc[\w.]*|tsconfig[\w.]*)$/i.test(each),
  )) {
    const owner = isSnapshot(file) ? snapshotOwnerOf(file, roles) : undefined;
    if (owner) starts.push(owner);
    else if ((await roles.mayBeTest(file)) || (isScript(file) && (await source.importersOf(file)).length > 0))
      starts.push(file);
    else starts.push(file, ...(await mentionersOf(file)));
  }
  const users =
    starts.length > 0 ? await source.dependentsOf(unique(starts), roles.looksTestSide) : new Map<string, string>();
  return filterAsync([...users.keys()], (file) => roles.mayBeTest(file));
}

/** Every runner names a snapshot after its test, in a folder beside it or in a parallel tree. */
function snapshotOwnerOf(snapshot: string, { source }: Roles): string | undefined {
  const plain = snapshot.replace(/(^|\/)(__\w+__|tap-snapshots|snapshots)\/(?!.*(__snapshots__|snapshots)\/)/, "$1");
  const ends = [...plain.matchAll(/\.[cm]?[jt]sx?(?=[.\-/])/g)].map((match) => match.index + match[0].length);
  return ends.map((end) => plain.slice(0, end)).find((file) => source.files.has(file));
}
