import { spawn } from "node:child_process";
import { cannotStart, diskFull, stageFailed, systemCodeOf } from "../support/errors.ts";
import { systemProgram } from "../support/programs.ts";

export interface GitOptions {
  input?: string | Uint8Array;
  env?: NodeJS.ProcessEnv;
  /** Latin-1 keeps every byte of a name that is to go back to Git. */
  encoding?: "latin1";
}

export const MAX_OUTPUT_BYTES = 2 ** 29;

/** Hooks and aliases export these. They would point any Git command, ours or a test's, at the user's repository. */
const REPOSITORY_VARIABLES =
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|PREFIX|NAMESPACE|GRAFT_FILE|SHALLOW_FILE|IMPLICIT_WORK_TREE|DIFF_OPTS|EXTERNAL_DIFF|\w+_PATHSPECS)$/;

export const withoutRepositoryVariables = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !REPOSITORY_VARIABLES.test(name)));

const READ_ONLY = {
  GIT_OPTIONAL_LOCKS: "0",
  // A partial clone fetches on demand, unless no transport is allowed.
  GIT_ALLOW_PROTOCOL: "none",
  GIT_NO_LAZY_FETCH: "1",
  GIT_NO_REPLACE_OBJECTS: "1",
  GIT_LITERAL_PATHSPECS: "1",
  GIT_TERMINAL_PROMPT: "0",
  LC_ALL: "C",
};

/** The `git` program, bound to one folder and environment. */
export class Git {
  constructor(
    private readonly cwd: string,
    private readonly env: NodeJS.ProcessEnv = {},
    private readonly settings: string[] = [],
  ) {}

  with(env: NodeJS.ProcessEnv, { cwd = this.cwd, settings = [] as string[] } = {}): Git {
    return new Git(cwd, { ...this.env, ...env }, [...this.settings, ...settings]);
  }

  spawn(args: string[], env?: NodeJS.ProcessEnv) {
    return spawn(systemProgram("git"), [...this.settings.flatMap((setting) => ["-c", setting]), ...args], {
      cwd: this.cwd,
      env: { ...withoutRepositoryVariables(process.env), ...READ_ONLY, ...this.env, ...env },
      windowsHide: true,
    });
  }

  bytes(args: string[], { input, env }: GitOptions = {}): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      const child = this.spawn(args, env);
      const chunks: Buffer[] = [];
      let size = 0;
      let complaint = "";
      child.stdout.on("data", (chunk: Buffer) => {
        size += chunk.length;
        if (size <= MAX_OUTPUT_BYTES) return void chunks.push(chunk);
        child.kill();
        reject(changeTooLarge());
      });
      child.stderr.on("data", (chunk) => {
        complaint += chunk;
      });
      child.on("error", (error) => reject(systemCodeOf(error) === "ENOENT" ? gitMissing() : error));
      child.on("close", (exitCode) => {
        if (exitCode === 0) resolve(Buffer.concat(chunks));
        else if (/No space left|Out of diskspace|unable to write/.test(complaint))
          reject(diskFull(`git ${args[0]}: ${complaint.trim()}`));
        else
          reject(
            stageFailed("GIT_FAILED", `git ${args[0]}: ${complaint.trim()}`, "Check the repository with `git fsck`."),
          );
      });
      // Git may exit before it has read its input, and then the exit code tells why.
      child.stdin.on("error", () => {}).end(input);
    });
  }

  async text(args: string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().replace(/\n$/, "");
  }

  /** The fields of a command that was given `-z`. */
  async fields(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.bytes(args, options)).toString(options?.encoding).split("\0").slice(0, -1);
  }

  /** For questions where failure means "no". */
  ask(args: string[]): Promise<string | undefined> {
    return this.text(args).catch(() => undefined);
  }
}

export const changeTooLarge = () =>
  cannotStart("CHANGE_TOO_LARGE", "The change is over 512 MiB.", "Leave the large files out of it.");

const gitMissing = () => cannotStart("GIT_MISSING", "The `git` program is not on the PATH.", "Install Git.");
