import http from "node:http";
import type Docker from "dockerode";
import { cannotStart, messageOf, systemCodeOf } from "../../../support/errors.ts";
import { resolveEndpoint } from "./endpoint.ts";
import { type LocalSocket, localSocketFor } from "./relay.ts";

const PATIENCE_MS = 30_000;

export interface Engine extends Disposable {
  docker: Docker;
  address: string;
  version: string;
  /** False for a rootless engine that was given no cgroups. */
  enforcesLimits: boolean;
  answers(): Promise<boolean>;
}

const unavailable = (problem: string) =>
  cannotStart(
    "DOCKER_UNAVAILABLE",
    `No container engine can be used: ${problem}.`,
    "Start Docker or Podman, and see that `docker info` answers.",
  );

export const statusCodeOf = (error: unknown) => (error as { statusCode?: number } | undefined)?.statusCode;

/** An answer that refuses, or a connection that broke. */
export const isFromEngine = (error: unknown) =>
  statusCodeOf(error) !== undefined || /^(ECONN\w+|EPIPE)$/.test(systemCodeOf(error) ?? "");

export async function connectToEngine(signal?: AbortSignal): Promise<Engine> {
  let address = "";
  let socket: LocalSocket | undefined;
  try {
    const endpoint = resolveEndpoint(process.env);
    address = endpoint.address.replace(/:[^:/@]*@/, "@");
    const opened = await localSocketFor(endpoint);
    socket = opened;
    const { default: Client } = await import("dockerode");
    const agent = new http.Agent({ keepAlive: true });
    // What is not set here, dockerode takes from the environment by rules of its own.
    const unset = { host: undefined, ca: undefined, cert: undefined, key: undefined, timeout: undefined };
    const docker = new Client({ ...unset, socketPath: opened.path, protocol: "http", ...{ agent } });
    const askForInfo = async () => {
      const abortSignal = AbortSignal.any([AbortSignal.timeout(PATIENCE_MS), ...(signal ? [signal] : [])]);
      return (await docker.info({ abortSignal } as never)) as unknown as Record<string, unknown>;
    };
    const info = await askForInfo();
    if (info.OSType !== "linux") throw new Error("it does not run Linux containers");
    return {
      docker,
      address,
      version: String(info.ServerVersion),
      enforcesLimits: info.MemoryLimit !== false && info.PidsLimit !== false,
      answers: () =>
        askForInfo().then(
          () => true,
          () => false,
        ),
      [Symbol.dispose]() {
        agent.destroy();
        opened[Symbol.dispose]();
      },
    };
  } catch (error) {
    socket?.[Symbol.dispose]();
    const cause = (socket?.complaint ?? messageOf(error)).trim().replace(/\.$/, "");
    throw unavailable(address ? `${address} failed (${cause})` : cause);
  }
}

/** For `doctor`. It throws what a run would. */
export async function describeEngine(): Promise<string> {
  using engine = await connectToEngine();
  const warning = engine.enforcesLimits ? "" : ", which cannot limit memory or processes";
  return `version ${engine.version} at ${engine.address}${warning}`;
}
