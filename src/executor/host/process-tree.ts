import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { systemProgram } from "../../support/programs.ts";

/** Descendants inherit this variable, so it finds even those that left their parent and its process group. */
export const OWNER_VARIABLE = "CHANGEFORGE_PROCESS_OWNER";
const GRACE_MS = 1500;

interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  environment: string;
}

function readProcFile(pid: string, name: string): string {
  try {
    return fs.readFileSync(`/proc/${pid}/${name}`, "latin1");
  } catch {
    return "";
  }
}

function listProcesses(): ProcessInfo[] {
  if (process.platform === "linux") {
    return fs.readdirSync("/proc").flatMap((pid) => {
      const [, state, parent, group] =
        (/^\d/.test(pid) && readProcFile(pid, "stat").match(/^.*\) (\S) (\d+) (\d+)/s)) || [];
      // Kernel threads have no group, and a zombie has already ended.
      if (!Number(group) || state === "Z") return [];
      return {
        pid: Number(pid),
        parent: Number(parent),
        group: Number(group),
        environment: readProcFile(pid, "environ"),
      };
    });
  }
  const { stdout } = spawnSync("ps", ["-axEww", "-o", "pid=,ppid=,pgid=,stat=,command="], {
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  return [...(stdout ?? "").matchAll(/^\s*(\d+)\s+(\d+)\s+(\d+)\s+[^Z\s]\S*\s(.*)$/gm)].map(
    ([, pid, parent, group, rest]) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      environment: rest ?? "",
    }),
  );
}

function findOwned(owner: string, leader: number | undefined, known: number[]): number[] {
  const all = listProcesses();
  const isOwned = ({ pid, group, environment }: ProcessInfo) =>
    group === leader || known.includes(pid) || environment.includes(`${OWNER_VARIABLE}=${owner}`);
  const owned = new Set(all.filter(isOwned).map(({ pid }) => pid));
  for (const ancestor of owned) for (const { pid, parent } of all) if (parent === ancestor) owned.add(pid);
  owned.delete(process.pid);
  return [...owned];
}

function signal(pids: number[], name: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, name);
    } catch {
      // It has just ended by itself.
    }
  }
}

/**
 * Ends every process whose owner starts with `owner`, the process group of `leader`, and all their descendants.
 * `asked` gathers those that were asked to end. A second signal would cut short their clean-up, and leave their locks.
 */
export async function endProcesses(owner: string, leader?: number, asked = new Set<number>()): Promise<void> {
  if (process.platform === "win32") {
    if (leader) spawnSync(systemProgram("taskkill"), ["/pid", String(leader), "/T", "/F"], { windowsHide: true });
    return;
  }
  let living = findOwned(owner, leader, []);
  signal(
    living.filter((pid) => !asked.has(pid)),
    "SIGTERM",
  );
  for (const pid of living) asked.add(pid);
  for (const since = performance.now(); living.length > 0 && performance.now() - since < 3 * GRACE_MS; ) {
    await sleep(10);
    living = findOwned(owner, leader, living);
    if (performance.now() - since > GRACE_MS) signal(living, "SIGKILL");
  }
}
