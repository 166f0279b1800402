import http from "node:http";
import https from "node:https";
import net from "node:net";
import { text } from "node:stream/consumers";
import { portOf } from "../../support/urls.ts";
import type { Loopback, Site } from "../executor.ts";

const ADDRESSES = ["127.0.0.1", "::1"];
const IS_TEXT = /html|javascript|css/;
/** A port stays free until its server starts, so the system could offer it twice. */
const handedOut = new Set<number>();

function accepts(host: string, port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = net.connect({ host, port, timeout: 1000 });
    const answer = (accepted: boolean) => () => {
      socket.destroy();
      resolve(accepted);
    };
    socket.on("connect", answer(true)).on("error", answer(false)).on("timeout", answer(false));
  });
}

class Connection implements Site {
  readonly #open = new Set<http.ClientRequest>();
  #isClosed = false;
  readonly #timer;
  readonly #client;
  readonly #agent;

  constructor(
    private readonly address: string,
    { protocol }: URL,
    timeoutMs: number,
  ) {
    this.#timer = setTimeout(() => this.close(), timeoutMs);
    this.#client = protocol === "https:" ? https : http;
    // An agent of our own keeps a proxy from answering in the server's place.
    this.#agent = new this.#client.Agent({ rejectUnauthorized: false, keepAlive: true });
  }

  get(url: URL, headers: Record<string, string>): Promise<http.IncomingMessage> {
    const request = {
      host: this.address,
      port: portOf(url),
      path: url.pathname + url.search,
      headers: { ...headers, host: url.host },
      agent: this.#agent,
    };
    return new Promise((resolve, reject) => {
      if (this.#isClosed) throw new Error("The connection is closed.");
      const sent = this.#client.get(request, (response) => resolve(response.on("error", () => {})));
      this.#open.add(sent.on("error", reject).on("close", () => this.#open.delete(sent)));
    });
  }

  async textAt(url: URL, headers: Record<string, string>): Promise<string> {
    const response = await this.get(url, headers);
    if (response.statusCode === 200 && IS_TEXT.test(response.headers["content-type"] ?? "")) return text(response);
    throw new Error(`${url} answered ${response.statusCode}, or with no text.`);
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#isClosed = true;
    for (const request of this.#open) request.destroy();
    this.#agent.destroy();
  }
}

async function connect(url: URL, timeoutMs: number): Promise<Connection | undefined> {
  for (const address of url.hostname.endsWith("localhost") ? ADDRESSES : [url.hostname.replace(/[[\]]/g, "")])
    if (await accepts(address, portOf(url))) return new Connection(address, url, timeoutMs);
  return undefined;
}

export const hostLoopback: Loopback = {
  async freePort() {
    const server = net.createServer();
    await new Promise<void>((resolve, reject) => server.on("error", reject).listen(0, "127.0.0.1", resolve));
    const { port } = server.address() as net.AddressInfo;
    await new Promise((resolve) => server.close(resolve));
    if (handedOut.has(port)) return this.freePort();
    handedOut.add(port);
    setTimeout(() => handedOut.delete(port), 120_000).unref();
    return port;
  },

  async isListening(port) {
    return (await Promise.all(ADDRESSES.map((host) => accepts(host, port)))).includes(true);
  },

  async statusOf(url, timeoutMs) {
    const site = await connect(new URL(url), timeoutMs);
    const response = await site?.get(new URL(url), { accept: "*/*" }).catch(() => undefined);
    site?.close();
    return response?.statusCode;
  },

  connect,
};
