import http from "node:http";
import https from "node:https";
import net from "node:net";
import { portOf } from "../../support/urls.ts";
import type { Loopback } from "../executor.ts";

const ADDRESSES = ["127.0.0.1", "::1"];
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
    const { protocol, host, hostname, pathname, search } = new URL(url);
    const port = portOf(new URL(url));
    for (const address of hostname.endsWith("localhost") ? ADDRESSES : [hostname.replace(/[[\]]/g, "")]) {
      if (!(await accepts(address, port))) continue;
      const client = protocol === "https:" ? https : http;
      // An agent of our own keeps a proxy from answering in the server's place.
      const agent = new client.Agent({ rejectUnauthorized: false });
      const request = {
        host: address,
        port,
        path: pathname + search,
        headers: { host, accept: "*/*" },
        agent,
      };
      return new Promise<number | undefined>((resolve) => {
        client
          .get({ ...request, signal: AbortSignal.timeout(timeoutMs) }, (response) =>
            resolve(response.on("error", () => {}).statusCode),
          )
          .on("error", () => resolve(undefined));
      }).finally(() => agent.destroy());
    }
    return undefined;
  },
};
