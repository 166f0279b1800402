import fs from "node:fs";
import path from "node:path";
import type { FileTree } from "../change/file-tree.ts";
import type { Command, CommandResult, RunningCommand, Sandbox } from "../executor/executor.ts";
import { showCommand } from "../executor/results.ts";
import { remember } from "../support/collections.ts";
import { diskFull } from "../support/errors.ts";
import { firstLinkOn, readText, remove, statOf, writeFile } from "../support/files.ts";
import { pathInside, withoutRoot, withSlashes } from "../support/paths.ts";
import type { ChosenManager } from "./packages/managers.ts";
import { type KnownVersions, toolsFor } from "./packages/tools.ts";
import { SideFailure } from "./side-failure.ts";
import type { SideFiles } from "./side-files.ts";
import type { SideName, Workbench } from "./workbench.ts";

const MAX_REPORT_BYTES = 128 * 2 ** 20;
const LEAST_FREE_BYTES = 2 ** 20;
const LOGGED_OUTPUT_LENGTH = 32_000;

const versions = new WeakMap<Workbench, KnownVersions>();

/** One revision, laid out and able to run commands. */
export class Side {
  /** Identifies what the folder was given beside its tree: packages and copied files. */
  supplies: unknown;
  hasRunSteps = false;
  /** Folders for the PATH, by the program that each brings. */
  readonly #tools = new Map<string, string[]>();
  #scratchFiles = 0;

  constructor(
    readonly name: SideName,
    /** What the folder holds now. */
    public tree: FileTree,
    readonly files: SideFiles,
    readonly sandbox: Sandbox,
    readonly workbench: Workbench,
  ) {}

  /** Puts a package manager on the PATH of later commands, from npm if the machine has none that suits. */
  async equip(chosen: ChosenManager, cwd: string): Promise<void> {
    if (this.#tools.has(chosen.manager.program)) return;
    const known = remember(versions, this.workbench, () => new Map());
    const { value } = await toolsFor(chosen, this.sandbox, cwd, this.workbench.activity.signal, known).next();
    this.#tools.set(chosen.manager.program, value?.tools ?? []);
  }

  async start(command: Command): Promise<RunningCommand> {
    await this.sandbox.push();
    const running = this.sandbox.start({
      ...command,
      tools: [...[...this.#tools.values()].flat(), ...(command.tools ?? [])],
    });
    void running.done.then(({ end, exitCode, durationMs, output }) => {
      const result = { end, exitCode, durationMs: Math.round(durationMs), output: output.slice(-LOGGED_OUTPUT_LENGTH) };
      this.workbench.commands.push({ side: this.name, command: showCommand(command), cwd: command.cwd, ...result });
    });
    return running;
  }

  /** Runs a command to its end, shows `message` meanwhile, and counts the time towards `phase`. */
  run(phase: string, message: string, command: Command): Promise<CommandResult> {
    const { activity, config } = this.workbench;
    return activity.step(phase, this.name, message, async () => {
      const result = await (await this.start({ ...command, timeoutMs: command.timeoutMs ?? config.commandTimeoutMs }))
        .done;
      activity.signal.throwIfAborted();
      // Whatever a command did on a full disk says nothing about the change.
      const { bavail, bsize, blocks } = fs.statfsSync(path.dirname(this.files.root));
      if (blocks > 0 && bavail * bsize < LEAST_FREE_BYTES)
        throw diskFull(`The disk that holds ${this.files.root} is full.`);
      await this.sandbox.pull();
      return result;
    });
  }

  /** A new place in the scratch folder, so that an old report can never pass for a new one. */
  scratchFile(name: string) {
    const unique = `${this.#scratchFiles++}-${name}`;
    const local = path.join(this.files.scratch, unique);
    return {
      local,
      /** Its path for commands. */
      path: withSlashes(path.join(this.sandbox.scratch, unique)),
      write: (content: string) => writeFile(local, content),
      read: () => readReport(local),
    };
  }

  /** Reads a report that a command wrote into the project, and removes it so that it is never read twice. */
  takeOutput(file: string): string | undefined {
    if (firstLinkOn(this.files.root, file)) return undefined;
    const text = readReport(path.join(this.files.root, file));
    remove(path.join(this.files.root, file));
    return text;
  }

  /** A repository path, as commands see it. */
  absolute(file: string): string {
    return withSlashes(path.join(this.sandbox.root, file));
  }

  /** The repository path of a file that a command named. */
  relative(reported: string, cwd: string): string | undefined {
    return pathInside(this.sandbox.root, path.resolve(this.sandbox.root, cwd, reported));
  }

  /** Takes the side's own location out of a message, so that both sides say the same thing. */
  scrub(text: string): string {
    return withoutRoot(text, this.sandbox.root);
  }
}

function readReport(file: string): string | undefined {
  const stats = statOf(file);
  if (!stats?.isFile()) return undefined;
  if (stats.size > MAX_REPORT_BYTES)
    throw new SideFailure("a report is over 128 MiB", "", "Have the tests print less.");
  return readText(file);
}
