import { expect } from "bun:test";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { cli } from "../support/cli.ts";

const MOST_MEGABYTES = 300;

export const PROVE = ["prove", "--commit", "HEAD", "--repeat", "1"];

export const LONG_LINE = `${"x".repeat(99_999)}\n`;

/** Code for a test file. It waits for the pipe, so that the test itself holds nothing back. */
export const printing = (text, megabytes) => `const block = Buffer.alloc(1e6, ${JSON.stringify(text)});
for (let count = 0; count < ${megabytes}; count++) await new Promise((sent) => process.stdout.write(block, sent));
console.log();`;

/** Only Linux tells a process's own peak memory apart from its children's. */
export const canMeasure = process.platform === "linux";

function peakKilobytesOf(pid) {
  try {
    return Number(fs.readFileSync(`/proc/${pid}/status`, "latin1").match(/^VmHWM:\s*(\d+)/m)[1]);
  } catch {
    return 0;
  }
}

/** Like `cli`, but the binary is killed, and the test fails, once it passes the cap on memory or on time. */
export async function cappedCli(cwd, args, { env = {}, seconds = 20 } = {}) {
  let [megabytes, isLate] = [0, false];
  const onSpawn = async (child) => {
    const deadline = Date.now() + seconds * 1000;
    for (; child.exitCode === null && child.signalCode === null; await sleep(5)) {
      megabytes = Math.max(megabytes, peakKilobytesOf(child.pid) / 1000);
      isLate = Date.now() > deadline;
      if (isLate || megabytes > MOST_MEGABYTES) child.kill("SIGKILL");
    }
  };
  const result = await cli(cwd, args, { env, onSpawn });
  expect(megabytes).toBeWithin(1, MOST_MEGABYTES);
  expect(isLate, `It took over ${seconds} s.`).toBe(false);
  return result;
}
