import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { text } from "node:stream/consumers";
import type { Summary } from "../../src/evidence/summary.ts";
import { readText } from "../../src/support/files.ts";

export function median(numbers: number[]): number {
  const sorted = numbers.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? Number.NaN) + (sorted[sorted.length >> 1] ?? Number.NaN)) / 2;
}

export async function medianMs(work: () => unknown, runs = 1): Promise<number> {
  const times: number[] = [];
  while (times.length < runs) {
    const startedAt = performance.now();
    await work();
    times.push(performance.now() - startedAt);
  }
  return median(times);
}

/** Reads `REPOSITORY@COMMIT`. */
export function parseTarget(target: string) {
  const [repo = "", commit = "HEAD"] = target.split(/@(?=[^@]*$)/);
  return { repo, commit };
}

/** A process's own peak memory, without its children's. It is read from /proc, so only on Linux. */
export function peakMbOf(pid: number | null | undefined): number {
  try {
    return Number(readText(`/proc/${pid}/status`)?.match(/VmHWM:\s+(\d+)/)?.[1] ?? 0) / 1024;
  } catch {
    return 0;
  }
}

/** Our own time is the whole, less the project's tests and builds, and the agent CLI. Servers start while their runner waits. */
export const ownMsOf = (ms: number, timings: Record<string, number> = {}) =>
  ["testsMs", "setupMs", "modelMs"].reduce((left, phase) => left - (timings[phase] ?? 0), ms);

export const showReading = ({ ownMs, peakMb }: { ownMs: number; peakMb: number }) =>
  `${Math.round(ownMs)} ms, ${Math.round(peakMb)} MB`;

/** Runs a program to its end. */
export async function measure([program = "", ...args]: string[], cwd: string, env = process.env) {
  const startedAt = performance.now();
  const child = spawn(program, args, { cwd, env });
  let peakMb = 0;
  const timer = setInterval(() => {
    peakMb = Math.max(peakMb, peakMbOf(child.pid));
  }, 10);
  const exited = once(child, "exit").then(() => clearInterval(timer));
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), exited]);
  return { stdout, stderr, peakMb, exitCode: child.exitCode, ms: performance.now() - startedAt };
}

export async function measureProof(
  repo: string,
  commit: string,
  flags: string[],
  { binary = "dist/changeforge", env = process.env } = {},
) {
  const { stdout, peakMb, ms } = await measure(
    [path.resolve(binary), "prove", "--commit", commit, "--json", ...flags],
    repo,
    env,
  );
  const summary: Summary = JSON.parse(stdout);
  if (!summary.differential) throw new Error(stdout);

  return { summary, peakMb, ms, ownMs: ownMsOf(ms, summary.timings) };
}

/** Makes a repository with one commit per map of files, and no working files. */
export function importHistory(folder: string, commits: Iterable<[path: string, content: string]>[]): void {
  const data = (content: string) => `data ${Buffer.byteLength(content)}\n${content}\n`;
  const commitOf = (files: Iterable<[string, string]>) =>
    `commit refs/heads/main\ncommitter Bench <bench@example.com> 0 +0000\n${data("Change")}${[...files].map(([file, content]) => `M 644 inline ${file}\n${data(content)}`).join("")}`;
  execFileSync("git", ["init", "-q", "-b", "main", folder]);
  execFileSync("git", ["-C", folder, "fast-import", "--quiet"], { input: commits.map(commitOf).join("") });
}
