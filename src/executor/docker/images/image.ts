import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import type Docker from "dockerode";
import type { Activity } from "../../../support/activity.ts";
import { keyOf } from "../../../support/digest.ts";
import { cannotStart, messageOf } from "../../../support/errors.ts";
import { lastLines } from "../../../support/text.ts";
import type { Platform } from "../../executor.ts";
import { embedDockerfile } from "../embed.ts" with { type: "macro" };
import { PLACES, USER } from "../layout.ts";
import { firstFileIn, packArchive } from "./archives.ts";
import { addLayer, CACHE_LABEL, cachedName, type Filler, inspectImage, unlessMissing } from "./cache.ts";

const DOCKERFILE = embedDockerfile();
const USUAL_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/** The user's own image, or the one on which to build ours. */
type ImageChoice = { own: string } | { base: string };

export interface Image {
  /** Of the chosen image with our folders added. */
  id: string;
  name: string;
  /** Of the chosen image itself. */
  digest: string;
  env: NodeJS.ProcessEnv;
  platform: Platform;
}

interface Progress {
  stream?: string;
  status?: string;
  error?: string;
}

/** Shows a pull or a build as it goes. The engine reports a failure as one more event. */
async function follow(docker: Docker, activity: Activity, title: string, stream: NodeJS.ReadableStream) {
  let log = "";
  const show = ({ stream: line, status }: Progress) => {
    log = (log + (line ?? "")).slice(-4000);
    if (line?.startsWith("Step ") || status?.startsWith("Pulling from"))
      activity.note(`${title}: ${lastLines(line ?? status ?? "", 1).slice(0, 100)}`);
  };
  const events = await new Promise<Progress[]>((resolve, reject) =>
    docker.modem.followProgress(stream, (error, all) => (error ? reject(error) : resolve(all)), show),
  );
  const failure = events.find(({ error }) => error)?.error;
  if (failure) throw new Error(lastLines(`${log}\n${failure}`, 12));
}

async function pull(docker: Docker, activity: Activity, name: string): Promise<void> {
  try {
    await follow(docker, activity, name, await docker.pull(name, { abortSignal: activity.signal }));
  } catch (error) {
    const message = `The image ${name} is not on the engine, and could not be pulled: ${messageOf(error).trim()}`;
    throw cannotStart("IMAGE_UNAVAILABLE", message, "Check its name. If it is private, run `docker pull` first.");
  }
}

async function build(docker: Docker, activity: Activity, name: string, base: string, networkmode: string) {
  activity.note(`Building the default image on ${base}. Later runs reuse it.`);
  try {
    const context = Readable.from(await packArchive([{ name: "Dockerfile", content: DOCKERFILE }]));
    const options = { t: name, buildargs: { BASE: base }, labels: { [CACHE_LABEL]: "default" }, forcerm: true };
    const stream = await docker.buildImage(context, { ...options, networkmode, abortSignal: activity.signal });
    await follow(docker, activity, "Building", stream);
  } catch (error) {
    const hint =
      "The build needs Debian's and npm's registries. \"docker.baseImage\" sets its base, and --image skips it.";
    throw cannotStart(
      "IMAGE_BUILD_FAILED",
      `The default image could not be built on ${base}:\n${messageOf(error)}`,
      hint,
    );
  }
}

/** Adds our folders, and a name for our user, without which `os.userInfo()` throws. */
async function furnish(container: Docker.Container): Promise<void> {
  const archive = await container.getArchive({ path: "/etc/passwd" }).catch(unlessMissing);
  const users = (archive && (await firstFileIn(archive))) ?? "";
  const isKnown = new RegExp(`^[^:]*:[^:]*:${USER.uid}:`, "m").test(users);
  const content = `${users.trimEnd()}\nchangeforge:x:${USER.uid}:${USER.gid}::${PLACES.home}:/bin/sh\n`.trimStart();
  const folders = Object.values(PLACES).map((place) => ({
    ...USER,
    name: place.slice(1),
    type: "directory" as const,
    mode: place === PLACES.unlisted ? 0o311 : 0o755,
  }));
  const entries = [
    { name: "changeforge", type: "directory" as const, mode: 0o755 },
    ...folders,
    ...(isKnown ? [] : [{ name: "etc/passwd", mode: 0o644, content }]),
  ];
  await container.putArchive(await packArchive(entries), { path: "/" });
}

const FURNISHER: Filler = {
  fill: furnish,
  confirm: async (container) => buffer(await container.getArchive({ path: PLACES.home })),
};

export async function readyImage(
  docker: Docker,
  activity: Activity,
  choice: ImageChoice,
  network: string,
): Promise<Image> {
  const name = "own" in choice ? choice.own : cachedName(keyOf(DOCKERFILE, choice.base));
  let found = await inspectImage(docker, name).catch(() => undefined);
  if (!found) {
    await activity.step("image", "both", "own" in choice ? `pulling ${name}` : "building the default image", () =>
      "own" in choice ? pull(docker, activity, name) : build(docker, activity, name, choice.base, network),
    );
    found = await docker.getImage(name).inspect();
  }
  const layer = { parent: found.Id, key: keyOf(found.Id, PLACES, USER), labels: { [CACHE_LABEL]: "folders" } };
  const variables = (found.Config?.Env ?? []).map((variable) => variable.split(/=(.*)/s, 2));
  return {
    id: (await inspectImage(docker, cachedName(layer.key)))?.Id ?? (await addLayer(docker, layer, FURNISHER)),
    name,
    digest: found.RepoDigests?.[0]?.split("@")[1] ?? found.Id,
    env: { PATH: USUAL_PATH, ...Object.fromEntries(variables), HOME: PLACES.home },
    platform: { os: "linux", cpu: found.Architecture === "amd64" ? "x64" : found.Architecture },
  };
}
