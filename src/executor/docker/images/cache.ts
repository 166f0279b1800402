import type Docker from "dockerode";
import { connectToEngine, statusCodeOf } from "../engine/engine.ts";
import { ownerLabel, removeAbandoned, removeContainer } from "../engine/ownership.ts";

// What we cache on an engine is images. A container writes to a layer of its own, so no run can alter one.

export const CACHE_LABEL = "changeforge.cache";
const REPOSITORY = "changeforge-cache";
const MAX_PACKAGE_IMAGES = 20;
const BUILD_LIFETIME_MS = 60 * 60 * 1000;

export const cachedName = (key: string) => `${REPOSITORY}:${key}`;

export const unlessMissing = (error: unknown): undefined => {
  if (statusCodeOf(error) !== 404) throw error;
};

export const inspectImage = (docker: Docker, name: string) => docker.getImage(name).inspect().catch(unlessMissing);

export interface Filler {
  fill(container: Docker.Container): Promise<void>;
  /** Throws if the image may be incomplete. An engine that is shutting down loses files, and reports success. */
  confirm(container: Docker.Container): Promise<unknown>;
}

/** Caches `parent` with whatever is copied in. The container that takes the files never starts. */
export async function addLayer(
  docker: Docker,
  { parent, key, labels }: { parent: string; key: string; labels: Record<string, string> },
  { fill, confirm }: Filler,
): Promise<string> {
  const container = await docker.createContainer({
    Image: parent,
    Cmd: ["node"],
    Labels: { ...labels, ...ownerLabel(BUILD_LIFETIME_MS) },
    HostConfig: { NetworkMode: "none" },
  });
  try {
    await fill(container);
    const { Id } = await container.commit({ _query: { container: container.id }, _body: {} });
    await confirm(container);
    // Later runs find an image only by its name.
    await docker.getImage(Id).tag({ repo: REPOSITORY, tag: key });
    return Id;
  } finally {
    await removeContainer(container);
  }
}

const imagesLabelled = (docker: Docker, label: string) => docker.listImages({ filters: { label: [label] } });

/** The engine refuses to remove an image that a container or another image uses. */
async function tryRemoving(docker: Docker, { Id, RepoTags, Labels }: Docker.ImageInfo): Promise<boolean> {
  // An image that the user built on one of ours inherits the label.
  if (RepoTags?.some((tag) => !tag.includes(`${REPOSITORY}:`) && tag !== "<none>:<none>")) return false;
  // Beneath our folders lies the user's image, which may have no name.
  const removal = docker.getImage(Id).remove({ noprune: Labels[CACHE_LABEL] === "folders" });
  return removal.then(
    () => true,
    () => false,
  );
}

export async function trimPackageImages(docker: Docker): Promise<void> {
  const newestFirst = (await imagesLabelled(docker, `${CACHE_LABEL}=packages`)).sort((a, b) => b.Created - a.Created);
  for (const image of newestFirst.slice(MAX_PACKAGE_IMAGES)) await tryRemoving(docker, image);
}

/** For `clean --cache`. Returns how many images it removed, which is none where no engine answers. */
export async function removeCachedImages(): Promise<number> {
  using engine = await connectToEngine().catch(() => undefined);
  if (!engine) return 0;
  await removeAbandoned(engine.docker);
  let removed = 0;
  // Each round frees the images beneath those that it removed.
  for (let before = -1; removed > before; ) {
    before = removed;
    for (const image of await imagesLabelled(engine.docker, CACHE_LABEL))
      if (await tryRemoving(engine.docker, image)) removed++;
  }
  return removed;
}
