import { setTimeout as sleep } from "node:timers/promises";
import spawn from "cross-spawn";
import type { Command, CommandResult, RunningCommand } from "../executor.ts";
import { OutputCollector } from "../output.ts";
import { endProcesses, OWNER_VARIABLE } from "./process-tree.ts";

interface Launch {
  /** An absolute path. */
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Names this command among all others on the machine. */
  owner: string;
  signal: AbortSignal;
}

const isWindows = process.platform === "win32";

export function startProcess(command: Command, { cwd, env, owner, signal }: Launch): RunningCommand {
  const startedAt = performance.now();
  const collector = new OutputCollector(command.keepsStdout);
  const [program = "", ...args] = [command.line].flat();
  const child = spawn(program, args, {
    cwd,
    env: { ...env, [OWNER_VARIABLE]: owner },
    shell: typeof command.line === "string",
    stdio: ["ignore", "pipe", "pipe"],
    // Its own session, so that it can neither prompt on the user's terminal nor miss our clean-up.
    detached: !isWindows,
    windowsHide: true,
  });
  child.stdout?.on("data", (chunk) => collector.add("stdout", chunk));
  child.stderr?.on("data", (chunk) => collector.add("stderr", chunk));

  let forcedEnd: CommandResult["end"] | undefined;
  const asked = new Set<number>();
  const force = (end: CommandResult["end"]) => {
    forcedEnd ??= end;
    if (child.exitCode === null && child.signalCode === null) void endProcesses(owner, child.pid, asked);
  };
  const onAbort = () => force("killed");
  let timer: NodeJS.Timeout | undefined;
  const watchLimit = (limitMs: number) => {
    const leftMs = Math.max(startedAt, command.busySince?.() ?? 0) + limitMs - performance.now();
    if (leftMs > 0) timer = setTimeout(watchLimit, leftMs, limitMs);
    else force("timed-out");
  };
  if (command.timeoutMs) watchLimit(command.timeoutMs);
  signal.addEventListener("abort", onAbort);
  if (signal.aborted) onAbort();

  const closed = new Promise((resolve) => child.on("close", resolve));
  const done = new Promise<number | null>((resolve) => {
    child.on("exit", resolve).on("error", (error) => {
      forcedEnd = "not-started";
      collector.add("stderr", Buffer.from(error.message));
      resolve(null);
    });
  }).then(async (exitCode): Promise<CommandResult> => {
    const durationMs = performance.now() - startedAt;
    clearTimeout(timer);
    signal.removeEventListener("abort", onAbort);
    // On Windows only a living parent leads to its children, and a dead one's id may be another's by now.
    if (!isWindows && (!command.leavesServices || forcedEnd)) await endProcesses(owner, child.pid, asked);
    // A service that was left running holds the pipes open.
    if (child.pid) await Promise.race([closed, sleep(command.leavesServices ? 100 : 2000, undefined, { ref: false })]);
    const end = forcedEnd ?? (exitCode === null ? "killed" : "exited");
    return { end, exitCode, output: collector.output, stdout: collector.stdout, durationMs };
  });

  return {
    done,
    outputSoFar: () => collector.output,
    stop() {
      force("killed");
      return done;
    },
  };
}
