import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import tls from "node:tls";
import ssh2 from "ssh2";
import { sh } from "./packages.ts";
import { newFolder, read, write } from "./repos.ts";

// Doors on this machine, in front of a real engine.

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { port: server.address().port, [Symbol.dispose]: () => server.close() };
}

/** A socket in front of the engine. Before a request that matches, it calls `strike`, or else vanishes for good. */
export async function ambushing({ address }, request, strike = undefined) {
  const file = path.join(newFolder("door"), "socket");
  const sockets = [];
  const vanish = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  const server = net.createServer((client) => {
    const engine = net.connect(address.replace("unix://", ""));
    sockets.push(...[client, engine].map((socket) => socket.on("error", () => {})));
    client.on("data", (chunk) => {
      const match = chunk.toString("latin1", 0, 400).match(request);
      if (match) (strike ?? vanish)(match);
    });
    client.pipe(engine).pipe(client);
    engine.on("close", () => client.end());
  });
  await once(server.listen(file), "listening");
  return { address: `unix://${file}`, [Symbol.dispose]: vanish };
}

/** A folder as DOCKER_CERT_PATH wants it. The one certificate is its own authority. */
export function certificates() {
  const folder = newFolder("certificates");
  const subject = ["-subj", "/CN=engine", "-addext", "subjectAltName=IP:127.0.0.1"];
  sh(
    folder,
    "openssl",
    "req",
    "-x509",
    "-newkey",
    "rsa:2048",
    "-nodes",
    "-keyout",
    "key.pem",
    "-out",
    "cert.pem",
    ...subject,
  );
  fs.copyFileSync(path.join(folder, "cert.pem"), path.join(folder, "ca.pem"));
  return folder;
}

export function behindTls({ address }, folder) {
  const [ca, cert, key] = ["ca", "cert", "key"].map((name) => read(folder, `${name}.pem`));
  return listening(
    tls.createServer({ ca, cert, key, requestCert: true }, (client) => {
      const engine = net.connect(address.replace("unix://", ""));
      client
        .on("error", () => {})
        .pipe(engine.on("error", () => {}))
        .pipe(client);
    }),
  );
}

/** `PATH` has an `ssh` that knows the server as `builder`, and as `stranger` without its host key. */
export async function behindSsh({ address }) {
  const folder = newFolder("ssh");
  sh(folder, "ssh-keygen", "-q", "-t", "ecdsa", "-N", "", "-f", "key");
  const serve = (accept, _reject, { command }) => {
    const channel = accept();
    const child = spawn("sh", ["-c", `exec ${command}`], { env: { ...process.env, DOCKER_HOST: address } });
    channel.pipe(child.stdin.on("error", () => {}));
    child.stdout.pipe(channel);
    channel.on("close", () => child.kill());
  };
  const server = await listening(
    new ssh2.Server({ hostKeys: [read(folder, "key")] }, (client) => {
      client.on("error", () => {}).on("authentication", (attempt) => attempt.accept());
      client.on("session", (accept) => accept().on("exec", serve));
    }),
  );
  write(folder, {
    known: `builder ${read(folder, "key.pub")}`,
    config: `HostName 127.0.0.1\nPort ${server.port}\nBatchMode yes\nUserKnownHostsFile ${folder}/known\nCiphers aes128-ctr\nHost builder\nHostKeyAlias builder\n`,
    ssh: `#!/bin/sh\nexec ${Bun.which("ssh")} -F ${folder}/config "$@"\n`,
  });
  fs.chmodSync(path.join(folder, "ssh"), 0o755);
  return { ...server, PATH: `${folder}:${process.env.PATH}` };
}
