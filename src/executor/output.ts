import { StringDecoder } from "node:string_decoder";
import { TapSieve } from "../support/tap-sieve.ts";

const TAIL_BYTES = 256 * 1024;
/** Past this, stdout is sifted as it comes, since both sides' whole output would not fit in our memory. */
const VERBATIM_BYTES = 4 * 2 ** 20;
const MAX_STDOUT_BYTES = 64 * 2 ** 20;

/** Collects a command's output in bounded memory, however much it prints. */
export class OutputCollector {
  readonly #tail: Buffer[] = [];
  readonly #stdout: Buffer[] = [];
  readonly #decoder = new StringDecoder();
  readonly #sieve = new TapSieve("<testsuite");
  #tailBytes = 0;
  #stdoutBytes = 0;

  constructor(private readonly keepsStdout = false) {}

  add(stream: "stdout" | "stderr", chunk: Buffer): void {
    this.#tail.push(chunk);
    this.#tailBytes += chunk.length;
    while (this.#tailBytes - (this.#tail[0]?.length ?? 0) > TAIL_BYTES)
      this.#tailBytes -= this.#tail.shift()?.length ?? 0;
    if (stream === "stderr" || !this.keepsStdout) return;
    this.#stdoutBytes += chunk.length;
    if (this.#stdoutBytes > MAX_STDOUT_BYTES) return;
    this.#stdout.push(chunk);
    if (this.#stdoutBytes > VERBATIM_BYTES)
      for (const held of this.#stdout.splice(0)) this.#sieve.add(this.#decoder.write(held));
  }

  get output(): string {
    const isCut = this.#stdoutBytes > MAX_STDOUT_BYTES;
    return (
      Buffer.concat(this.#tail).toString() +
      (isCut ? "\nError: stdout is over 64 MiB, so it is not read as a report.\n" : "")
    );
  }

  get stdout(): string {
    // Part of a report could pass for a whole one.
    if (this.#stdoutBytes > MAX_STDOUT_BYTES) return "";
    return this.#stdoutBytes > VERBATIM_BYTES ? this.#sieve.end() : Buffer.concat(this.#stdout).toString();
  }
}
