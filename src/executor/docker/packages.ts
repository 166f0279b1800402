import path from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import type Docker from "dockerode";
import * as v from "valibot";
import type { FileTree } from "../../change/file-tree.ts";
import { temporaryFolder } from "../../support/cache.ts";
import { allFinished, isDefined, unique } from "../../support/collections.ts";
import { keyOf, sha256 } from "../../support/digest.ts";
import { aboutEach, caveat, LimitationSchema } from "../../support/limitation.ts";
import { folderOf, foldersUpFrom, joinPath } from "../../support/paths.ts";
import type { Install, InstallRecord } from "../executor.ts";
import { inertFiles } from "./fetch/inert-files.ts";
import { readRegistries } from "./fetch/registries.ts";
import { FetchSandbox } from "./fetch/sandbox.ts";
import { movedBelow, packArchive } from "./images/archives.ts";
import { addLayer, CACHE_LABEL, cachedName, type Filler, inspectImage, trimPackageImages } from "./images/cache.ts";
import { PLACES, USER } from "./layout.ts";
import type { DockerSandbox, SandboxContext } from "./sandbox.ts";

const RECORD_LABEL = "changeforge.install";

const RecordSchema = v.pipe(
  v.string(),
  v.transform((label) => gunzipSync(Buffer.from(label, "base64")).toString()),
  v.parseJson(),
  v.object({ limitations: v.array(LimitationSchema), resolvedLockfile: v.optional(v.string()) }),
);

interface Stock {
  imageId: string;
  record: InstallRecord;
}

async function cachedStock(docker: Docker, key: string): Promise<Stock | undefined> {
  const image = await inspectImage(docker, cachedName(key));
  const record = v.safeParse(RecordSchema, image?.Config.Labels?.[RECORD_LABEL]);
  return image && record.success ? { imageId: image.Id, record: record.output } : undefined;
}

/** Only the package folders leave the fetch's container, so its credentials and caches reach no image. */
async function copyPackages(from: FetchSandbox, folders: string[], to: Docker.Container): Promise<void> {
  for (const folder of folders) {
    const archive = await from.archiveOf(folder);
    if (!archive) continue;
    const parent = joinPath(path.posix.basename(from.root), folderOf(folder));
    const above = foldersUpFrom(parent).filter(Boolean).reverse();
    const skeleton = await packArchive(above.map((name) => ({ ...USER, name, type: "directory", mode: 0o755 })));
    await to.putArchive(skeleton, { path: PLACES.side });
    // The engine refuses a link that leaves the folder into which it unpacks, as those of a workspace would.
    await to.putArchive(movedBelow(`${PLACES.side.slice(1)}/${parent}`, archive), { path: "/" });
  }
}

/** Gives each sandbox an image with the packages in place, so that a warm run copies none. */
export async function providePackages(
  context: SandboxContext,
  base: FileTree,
  install: Install,
  sandboxes: [DockerSandbox, ...DockerSandbox[]],
): Promise<InstallRecord> {
  const { docker } = context;
  const [{ root }] = sandboxes;
  const inputs = await install.inputs();
  const files = await inertFiles(inputs.files);
  const registries = readRegistries(await base.text(joinPath(inputs.folder, ".npmrc")), process.env);
  // Every byte that the fetch sees is in the key, so one change cannot prepare the packages that another will get.
  const digests = [...files].map(([file, content]) => [file, sha256(content)]);
  const keyOn = (parent: string) => keyOf(parent, root, inputs.tool, install.folders, digests, registries.addresses);
  const parents = unique(sandboxes.map(({ imageId }) => imageId));

  async function fetchStocks(): Promise<Stock[]> {
    using temporary = await temporaryFolder();
    const ours = {
      root: path.join(temporary.folder, "side", path.basename(root)),
      scratch: path.join(temporary.folder, "scratch"),
    };
    await using fetcher = new FetchSandbox(context, ours, install.folders, registries);
    await fetcher.fill(files, inputs.tool.startsWith("yarn "));
    const record = await install.run(fetcher, ours);
    const labels = { [CACHE_LABEL]: "packages", [RECORD_LABEL]: gzipSync(JSON.stringify(record)).toString("base64") };
    const filler: Filler = {
      fill: (container) => copyPackages(fetcher, install.folders, container),
      // A shutdown ends running containers first, and a removed one reads as if it had no packages.
      confirm: () => fetcher.find("node"),
    };
    const imageIds = await allFinished(
      parents.map((parent) => addLayer(docker, { parent, key: keyOn(parent), labels }, filler)),
    );
    await trimPackageImages(docker);
    return imageIds.map((imageId) => ({ imageId, record }));
  }

  const cached = install.fresh ? [] : await Promise.all(parents.map((parent) => cachedStock(docker, keyOn(parent))));
  const stocks = cached.length > 0 && cached.every(isDefined) ? cached : await fetchStocks();
  const stockOf = ({ imageId }: DockerSandbox) => stocks[parents.indexOf(imageId)] as Stock;
  const { record } = stockOf(sandboxes[0]);
  await allFinished(sandboxes.map((sandbox) => sandbox.moveTo(stockOf(sandbox).imageId, install.folders)));
  const hooks = [...inputs.files.keys()].filter((file) => file.endsWith("pnpmfile.cjs"));
  const unused = aboutEach(hooks, (names) =>
    caveat(
      "install-hooks-skipped",
      `Packages were fetched without ${names}, since no project code runs with the network on.`,
    ),
  );
  return { ...record, limitations: [...record.limitations, ...unused] };
}
