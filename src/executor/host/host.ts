import path from "node:path";
import which from "which";
import { once } from "../../support/collections.ts";
import { keyOf } from "../../support/digest.ts";
import { foldersUpFrom } from "../../support/paths.ts";
import type { Command, Executor, Install, RunningCommand, Sandbox, SideFolders } from "../executor.ts";
import { Deliveries } from "./deliveries.ts";
import { hostEnvironment, nodeIdentity } from "./environment.ts";
import { hostLoopback } from "./loopback.ts";
import { providePackages } from "./packages.ts";
import { startProcess } from "./process.ts";
import { endProcesses } from "./process-tree.ts";

/** Runs project code on this machine, with the user's rights, right in the side's folders. */
export async function hostExecutor(checkout: string, signal: AbortSignal): Promise<Executor> {
  const env = await hostEnvironment(checkout);
  const platform = keyOf(nodeIdentity(env));
  return {
    description: { kind: "host", platform: `${process.platform}-${process.arch}` },
    isolatesSides: false,
    identity: platform,
    env,
    async open(folders) {
      const sandbox = new HostSandbox(folders, env, signal);
      // A run that was killed could not end what it had started here.
      await sandbox.endAll();
      sandbox.deliveries.checkAhead();
      return sandbox;
    },
    async provide(install, given) {
      const sandboxes = given.filter((each) => each instanceof HostSandbox);
      const forThisPlatform = { ...install, key: keyOf(install.key, platform) };
      const { record, finish } = await providePackages(forThisPlatform, sandboxes, { checkout, signal });
      const finishOnce = once(finish);
      for (const [index, sandbox] of sandboxes.entries()) {
        sandbox.installs.push(forThisPlatform);
        (index === 0 ? sandbox.chores : sandbox.prerequisites).push(finishOnce);
      }
      return record;
    },
    async [Symbol.asyncDispose]() {},
  };
}

class HostSandbox implements Sandbox {
  readonly root: string;
  readonly scratch: string;
  readonly loopback = hostLoopback;
  readonly deliveries: Deliveries;
  readonly installs: Install[] = [];
  /** What must be done before a command starts here. */
  readonly prerequisites: (() => Promise<void>)[] = [];
  /** Another sandbox's prerequisites, which are done while a command runs here. */
  readonly chores: (() => Promise<void>)[] = [];
  readonly #owner: string;
  readonly #running = new Set<RunningCommand>();
  #choresDone: Promise<unknown> = Promise.resolve();
  #started = 0;
  #hasServices = false;

  constructor(
    { root, scratch }: SideFolders,
    private readonly env: NodeJS.ProcessEnv,
    private readonly signal: AbortSignal,
  ) {
    this.root = root;
    this.scratch = scratch;
    this.deliveries = new Deliveries(root);
    this.#owner = `${keyOf(root)}-`;
  }

  get packageBytes(): number {
    return this.installs.reduce((sum, install) => sum + (this.deliveries.of(install)?.bytes ?? 0), 0);
  }

  start(command: Command): RunningCommand {
    this.deliveries.forgetChecks();
    const cwd = path.join(this.root, command.cwd);
    const bins = foldersUpFrom(command.cwd).map((folder) => path.join(this.root, folder, "node_modules", ".bin"));
    const PATH = [...bins, ...(command.tools ?? []), this.env.PATH].join(path.delimiter);
    const env = { ...this.env, PWD: cwd, ...command.env, PATH };
    const running = startProcess(command, {
      cwd,
      env,
      owner: `${this.#owner}${this.#started++}.`,
      signal: this.signal,
    });
    this.#hasServices ||= command.leavesServices ?? false;
    this.#running.add(running);
    void running.done.then(() => this.#running.delete(running));
    // A failure is for the sandbox that needs the chore to report.
    this.#choresDone = Promise.allSettled(this.chores.map((chore) => chore()));
    return running;
  }

  async push() {
    await Promise.all(this.prerequisites.map((prerequisite) => prerequisite()));
  }

  async pull() {}

  async packagesChanged() {
    return (await Promise.all(this.installs.map((install) => this.deliveries.isIntact(install)))).includes(false);
  }

  async share(folder: string) {
    return folder;
  }

  async find(program: string) {
    return which.sync(program, { path: this.env.PATH ?? "", nothrow: true }) ?? undefined;
  }

  endAll(): Promise<void> {
    return endProcesses(this.#owner);
  }

  async [Symbol.asyncDispose]() {
    await Promise.all([...this.#running].map((running) => running.stop()));
    await this.#choresDone;
    if (this.#hasServices) await this.endAll();
  }
}
