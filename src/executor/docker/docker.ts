import type { Change } from "../../change/change.ts";
import type { DockerSettings } from "../../config/docker.ts";
import type { Activity } from "../../support/activity.ts";
import { keyOf } from "../../support/digest.ts";
import { ChangeForgeError, messageOf } from "../../support/errors.ts";
import type { Executor } from "../executor.ts";
import { connectToEngine, isFromEngine } from "./engine/engine.ts";
import { briefly, untilInterrupted } from "./engine/grace.ts";
import { removeAbandoned } from "./engine/ownership.ts";
import { containerFailed, isDiskFull, outOf } from "./failures.ts";
import { readyImage } from "./images/image.ts";
import { nodeVersionOf } from "./images/node-version.ts";
import { providePackages } from "./packages.ts";
import { DockerSandbox } from "./sandbox.ts";

interface DockerOptions {
  change: Change;
  settings: DockerSettings;
  activity: Activity;
}

/** Runs project code in throwaway containers, one for each side. */
export async function dockerExecutor({ change, settings, activity }: DockerOptions): Promise<Executor> {
  const { signal } = activity;
  const engine = await connectToEngine(signal);
  const { docker } = engine;
  const sweeping = briefly(removeAbandoned(docker));
  const sandboxes: DockerSandbox[] = [];
  const close = async () => {
    await Promise.all([sweeping, ...sandboxes.map((sandbox) => sandbox[Symbol.asyncDispose]())]);
    engine[Symbol.dispose]();
  };
  const explain = async (error: unknown): Promise<never> => {
    signal.throwIfAborted();
    // Each step has its own words for a failure, and none of them fits an engine that is gone.
    if (!(await engine.answers())) throw containerFailed("the engine no longer answers.");
    if (!(error instanceof ChangeForgeError || isFromEngine(error))) throw error;
    if (isDiskFull(messageOf(error))) throw outOf("disk", settings);
    throw error instanceof ChangeForgeError ? error : containerFailed(messageOf(error));
  };
  const onEngine = <T>(work: Promise<T>) => untilInterrupted(signal, work.catch(explain));

  try {
    if (!engine.enforcesLimits) activity.note("This engine cannot limit a container's memory or processes.");
    const choice = settings.image
      ? { own: settings.image }
      : { base: settings.baseImage.replaceAll("{node}", await nodeVersionOf(await change.head())) };
    const image = await onEngine(readyImage(docker, activity, choice, settings.fetchNetwork));
    const named = settings.env.filter((name) => name in process.env).map((name) => [name, process.env[name]]);
    const env = { ...image.env, ...Object.fromEntries(named) };
    const context = { docker, settings, signal, image, imageName: image.name, env };
    return {
      description: {
        kind: "docker",
        platform: `${image.platform.os}-${image.platform.cpu}`,
        engine: engine.version,
        image: image.name,
        imageDigest: image.digest,
      },
      isolatesSides: true,
      identity: keyOf("docker", image.digest),
      env,
      async open(folders) {
        const sandbox = new DockerSandbox(context, folders);
        sandboxes.push(sandbox);
        return sandbox;
      },
      async provide(install, given) {
        const [first, ...others] = given.filter((sandbox) => sandbox instanceof DockerSandbox);
        if (!first) throw new Error("An install needs a sandbox.");
        return onEngine(providePackages(context, await change.base(), install, [first, ...others]));
      },
      [Symbol.asyncDispose]: close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
