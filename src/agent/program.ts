import { randomUUID } from "node:crypto";
import { once } from "node:events";
import path from "node:path";
import spawn from "cross-spawn";
import which from "which";
import { withoutRepositoryVariables } from "../change/git.ts";
import { endProcesses, OWNER_VARIABLE } from "../executor/host/process-tree.ts";
import { OutputCollector } from "../executor/output.ts";
import { cannotStart } from "../support/errors.ts";
import { realPathOf } from "../support/files.ts";
import { pathInside } from "../support/paths.ts";
import type { Agent, AgentProgram } from "./agent.ts";
import { tooSlow } from "./failures.ts";

interface Installation {
  file: string;
  env: NodeJS.ProcessEnv;
}

/** Finds an agent's program. The checkout is never searched, since whatever lies there is project code. */
export function findProgram(agent: Agent, checkout: string | undefined): Installation {
  const isElsewhere = (folder: string) =>
    path.isAbsolute(folder) && (!checkout || pathInside(checkout, realPathOf(folder) ?? folder) === undefined);
  const PATH = (process.env.PATH ?? "").split(path.delimiter).filter(isElsewhere).join(path.delimiter);
  // On Windows the working folder is searched too.
  const found = which.sync(agent.name, { path: PATH || path.delimiter, all: true, nothrow: true });
  const file = found?.find((each) => isElsewhere(path.dirname(each)));
  if (!file) {
    throw cannotStart(
      "AGENT_MISSING",
      `\`${agent.name}\` is not on the PATH, outside this repository.`,
      `Run: npm install -g ${agent.npmPackage}`,
    );
  }
  const inherited = Object.entries(withoutRepositoryVariables(process.env)).filter(([name]) => !/^path$/i.test(name));
  return { file, env: { ...Object.fromEntries(inherited), PATH } };
}

interface Limits {
  folder: string;
  timeoutMs: number;
  signal: AbortSignal;
}

export function bindProgram(agent: Agent, { file, env }: Installation, limits: Limits): AgentProgram {
  const { folder, timeoutMs, signal } = limits;
  return {
    folder,
    async run(args, options = {}) {
      signal.throwIfAborted();
      const owner = randomUUID();
      const child = spawn(file, args, {
        cwd: folder,
        env: { ...env, ...options.env, PWD: folder, [OWNER_VARIABLE]: owner },
        windowsHide: true,
      });
      const [stdout, stderr] = [new OutputCollector(true), new OutputCollector()];
      child.stdout?.on("data", (chunk) => stdout.add("stdout", chunk));
      child.stderr?.on("data", (chunk) => stderr.add("stderr", chunk));
      // The program may exit before it has read the prompt, and then its output tells why.
      child.stdin?.on("error", () => {}).end(options.input ?? "");
      const deadline = AbortSignal.timeout(timeoutMs);
      try {
        const [exitCode] = await once(child, "close", { signal: AbortSignal.any([signal, deadline]) });
        return { exitCode, stdout: stdout.stdout, stderr: stderr.output };
      } catch (error) {
        await endProcesses(owner, child.pid);
        throw deadline.aborted ? tooSlow(agent, timeoutMs) : error;
      }
    },
  };
}
