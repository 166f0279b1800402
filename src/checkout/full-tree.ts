import path from "node:path";
import { type FileTree, SUBMODULE_MODE, type TreeEntry } from "../change/file-tree.ts";
import { readBytes, readText, statOf } from "../support/files.ts";

// A tree can point at content that it does not hold. Each function here fills what the machine has, and names the rest.

export interface FilledTree {
  tree: FileTree;
  /** Paths whose content is not on this machine. */
  unfilled: string[];
}

export async function fillTree(tree: FileTree): Promise<FilledTree> {
  const { commonFolder, gitFolder } = tree.store.repository;
  const withSubmodules = await fillSubmodules(tree, "", [gitFolder, commonFolder]);
  const withLargeFiles = await fillLargeFiles(withSubmodules.tree);
  return { tree: withLargeFiles.tree, unfilled: [...withSubmodules.unfilled, ...withLargeFiles.unfilled] };
}

/** For a partial clone. It reads every object's header, so it is worth doing only once a checkout has failed. */
export async function withoutMissingBlobs(tree: FileTree): Promise<FilledTree> {
  const files = tree.matching((file) => tree.entry(file)?.mode !== SUBMODULE_MODE);
  const { missing } = await tree.store.weigh(files.flatMap((file) => tree.blobId(file) ?? []));
  const unfilled = files.filter((file) => missing.has(tree.blobId(file) ?? ""));
  return { tree: tree.edited(new Map(unfilled.map((file) => [file, undefined]))), unfilled };
}

async function fillSubmodules(tree: FileTree, prefix: string, gitFolders: string[]): Promise<FilledTree> {
  const { store } = tree;
  const edits = new Map<string, TreeEntry | undefined>();
  const unfilled: string[] = [];
  for (const folder of tree.submodules()) {
    const id = tree.blobId(folder) ?? "";
    const checkout = path.join(store.repository.root, prefix, folder);
    const pointer = readText(path.join(checkout, ".git"))?.match(/^gitdir: (.*)/)?.[1] ?? ".git";
    const homes = [
      path.resolve(checkout, pointer),
      ...gitFolders.map((parent) => path.join(parent, "modules", folder)),
    ];
    const found = homes.filter((home) => statOf(path.join(home, "objects")));
    for (const home of found) await store.borrow(path.join(home, "objects"));
    if (!(await store.read(id))) {
      unfilled.push(prefix + folder);
      continue;
    }
    const inner = await fillSubmodules(await store.tree(id), `${prefix}${folder}/`, found);
    edits.set(folder, undefined);
    for (const [file, entry] of inner.tree.pick(inner.tree.below(""))) edits.set(`${folder}/${file}`, entry);
    unfilled.push(...inner.unfilled);
  }
  return { tree: tree.edited(edits), unfilled };
}

async function fillLargeFiles(tree: FileTree): Promise<FilledTree> {
  const attributes = await Promise.all(tree.named(".gitattributes").map((file) => tree.text(file)));
  if (!attributes.some((text) => text?.includes("filter=lfs"))) return { tree, unfilled: [] };
  const { store } = tree;
  const { commonFolder, git } = store.repository;
  const storages = [store.folder, commonFolder].map((folder) => path.join(folder, "lfs"));
  storages.push(path.resolve(commonFolder, (await git.ask(["config", "lfs.storage"])) ?? "lfs"));
  const id = await tree.id();
  const hits = await store.git.fields(["grep", "-lzaE", "^oid sha256:[0-9a-f]{64}$", id]).catch(() => []);
  const edits = new Map<string, TreeEntry>();
  const unfilled: string[] = [];
  for (const file of hits.map((hit) => hit.slice(id.length + 1))) {
    const oid = (await tree.text(file))?.match(/^version \S+\noid sha256:(\w+)\nsize \d+\n$/)?.[1];
    if (!oid) continue;
    const stored = storages
      .map((storage) => path.join(storage, "objects", oid.slice(0, 2), oid.slice(2, 4), oid))
      .find(statOf);
    const content = stored && readBytes(stored);
    if (content) edits.set(file, await tree.entryWith(file, content));
    else unfilled.push(file);
  }
  return { tree: tree.edited(edits), unfilled };
}
