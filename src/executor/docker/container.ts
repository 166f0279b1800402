import type Docker from "dockerode";
import * as v from "valibot";
import type { DockerSettings } from "../../config/docker.ts";
import { embedBundle } from "../../support/embed.ts" with { type: "macro" };
import { type ChangeForgeError, interrupted, messageOf } from "../../support/errors.ts";
import { briefly } from "./engine/grace.ts";
import { ownerLabel, removeContainer } from "./engine/ownership.ts";
import { containerFailed, isDiskFull, outOf, outOfTime, withoutNode } from "./failures.ts";
import { encodeFrame, frameReader, START_MARK, streamsReader } from "./frames.ts";
import { USER } from "./layout.ts";
import { MAX_PULLED_FILE_BYTES } from "./mirror.ts";
import { AgentMessageSchema, type Method, REPLIES, type Reply, type Requests } from "./protocol.ts";

const AGENT = embedBundle("executor/docker/agent/main.ts");
const MAX_FRAME_BYTES = 2 * MAX_PULLED_FILE_BYTES;
/** How long the agent may take over an answer, beyond the time that the request itself allows. */
const PATIENCE_MS = 120_000;

export interface ContainerContext {
  docker: Docker;
  settings: DockerSettings;
  signal: AbortSignal;
  /** As the user knows it. */
  imageName: string;
}

function optionsFor(settings: DockerSettings, image: string, network: string): Docker.ContainerCreateOptions {
  const memory = settings.memoryMb * 2 ** 20;
  return {
    Image: image,
    Entrypoint: ["node"],
    Cmd: ["-e", AGENT],
    Env: ["NODE_OPTIONS="],
    User: `${USER.uid}:${USER.gid}`,
    WorkingDir: "/",
    Labels: ownerLabel(settings.lifetimeMs),
    Healthcheck: { Test: ["NONE"] },
    AttachStdin: true,
    OpenStdin: true,
    StdinOnce: true,
    HostConfig: {
      NetworkMode: network,
      CapDrop: ["ALL"],
      SecurityOpt: ["no-new-privileges"],
      Init: true,
      Memory: memory,
      MemorySwap: memory,
      // Shared memory counts as memory, so Chromium can run out of it in only one way, which we see.
      ShmSize: memory,
      PidsLimit: settings.processes,
      Ulimits: [{ Name: "core", Soft: 0, Hard: 0 }],
      // The streams carry the project's files.
      LogConfig: { Type: "none", Config: {} },
    },
  };
}

/** A throwaway container, and the connection to its agent. After its first failure, every call rejects with that. */
export class Container implements AsyncDisposable {
  /** The end of what each running command has printed, by its name. */
  readonly outputs = new Map<number, string>();
  readonly handle: Promise<Docker.Container>;
  readonly #stream: Promise<NodeJS.ReadWriteStream>;
  readonly #waiting = new Map<number, { resolve(reply: [unknown, Buffer]): void; reject(error: Error): void }>();
  readonly #lifetime: NodeJS.Timeout;
  #calls = 0;
  #hasAnswered = false;
  #stderr = "";
  #failure: ChangeForgeError | undefined;
  #removal: Promise<void> | undefined;

  constructor(
    private readonly context: ContainerContext,
    image: string,
    network: string,
  ) {
    const { docker, settings, signal } = context;
    signal.throwIfAborted();
    signal.addEventListener("abort", this.#onAbort);
    this.#lifetime = setTimeout(() => this.#fail(outOfTime(settings)), settings.lifetimeMs);
    this.handle = docker.createContainer(optionsFor(settings, image, network));
    this.#stream = this.#start();
    this.#stream.catch((error) => this.#failWith(messageOf(error)));
  }

  requireSound(): void {
    if (this.#failure) throw this.#failure;
  }

  /** `allowedMs` is how long the request may rightly take. */
  async call<Name extends Method>(
    method: Name,
    request: Requests[Name],
    { body, allowedMs = 0 }: { body?: Buffer; allowedMs?: number } = {},
  ): Promise<{ reply: Reply<Name>; body: Buffer }> {
    this.requireSound();
    const id = this.#calls++;
    const answered = new Promise<[unknown, Buffer]>((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
    const limitMs = Math.min(allowedMs + PATIENCE_MS, this.context.settings.lifetimeMs);
    const timer = setTimeout(() => this.#failWith("it stopped answering."), limitMs);
    this.#stream.then((stream) => stream.write(encodeFrame({ id, method, request }, body))).catch(() => {});
    const [result, bytes] = await answered.finally(() => clearTimeout(timer));
    const checked = v.safeParse(REPLIES[method], result);
    if (!checked.success) throw this.#failWith("it sent an answer that makes no sense.");
    return { reply: checked.output as Reply<Name>, body: bytes };
  }

  async #start(): Promise<NodeJS.ReadWriteStream> {
    const handle = await this.handle;
    // Left to itself, dockerode also sends these as a body, which would reach stdin.
    const attachment = { hijack: true, _query: { stream: true, stdin: true, stdout: true, stderr: true }, _body: {} };
    const stream = await handle.attach(attachment);
    const read = streamsReader(
      frameReader((header, body) => this.#receive(header, body), MAX_FRAME_BYTES),
      (text) => {
        this.#stderr = (this.#stderr + text).slice(-4000);
      },
    );
    stream.on("data", (chunk: Buffer) => {
      try {
        if (!this.#failure) read(chunk);
      } catch (error) {
        this.#failWith(`it sent what could not be read (${messageOf(error)}).`);
      }
    });
    stream.on("error", () => {}).once("close", () => void this.#explainEnd(handle));
    stream.once("end", () => stream.end());
    await handle.start();
    stream.write(Buffer.of(START_MARK));
    return stream;
  }

  #receive(header: unknown, body: Buffer): void {
    const message = v.parse(AgentMessageSchema, header);
    this.#hasAnswered = true;
    if (message.type === "shortage") this.#fail(outOf(message.of, this.context.settings));
    if (message.type === "error") this.#failWith(message.message);
    if (message.type === "output" && this.outputs.has(message.name)) this.outputs.set(message.name, message.output);
    if (message.type !== "reply") return;
    this.#waiting.get(message.id)?.resolve([message.result, body]);
    this.#waiting.delete(message.id);
  }

  async #explainEnd(handle: Docker.Container): Promise<void> {
    if (this.#failure) return;
    const { settings, imageName } = this.context;
    const ended = handle.wait({ abortSignal: AbortSignal.timeout(5000) }).then(() => handle.inspect());
    const state = (await ended.catch(() => undefined))?.State;
    if (state?.OOMKilled) this.#fail(outOf("memory", settings));
    else if (!this.#hasAnswered && this.#stderr) this.#fail(withoutNode(imageName, this.#stderr));
    else
      this.#failWith(
        `${state?.Error || `it ended early, with code ${state?.ExitCode ?? "unknown"}.`}\n${this.#stderr}`,
      );
  }

  readonly #onAbort = () => this.#fail(interrupted());

  #failWith(problem: string): ChangeForgeError {
    return this.#fail(isDiskFull(problem) ? outOf("disk", this.context.settings) : containerFailed(problem));
  }

  #fail(failure: ChangeForgeError): ChangeForgeError {
    this.#failure ??= failure;
    clearTimeout(this.#lifetime);
    this.context.signal.removeEventListener("abort", this.#onAbort);
    for (const { reject } of this.#waiting.values()) reject(this.#failure);
    this.#waiting.clear();
    this.#removal ??= briefly(this.#remove());
    return this.#failure;
  }

  async #remove(): Promise<void> {
    const stream = await this.#stream.catch(() => undefined);
    await this.handle.then(removeContainer, () => {});
    stream?.end();
  }

  async [Symbol.asyncDispose]() {
    this.#failWith("it was used after its removal.");
    await this.#removal;
  }
}
