import type { Limitation } from "../support/limitation.ts";

// Only an executor starts project code. Stages work on a side's folders on this machine, and the executor mirrors
// them to wherever commands run: files go in with `push`, a command runs, and files come out with `pull`.

export interface Command {
  /** A program and its arguments, or a trusted shell string. */
  line: string[] | string;
  /** From the project's root. Every `node_modules/.bin` from here up to that root is on the PATH. */
  cwd: string;
  env?: Record<string, string> | undefined;
  /** Further folders for the front of the PATH, as `Sandbox.share` returned them. */
  tools?: string[] | undefined;
  timeoutMs?: number | undefined;
  /** On the host, for a command that we keep waiting: the `performance.now` from which its time limit runs. */
  busySince?: (() => number) | undefined;
  /** Keeps all of stdout, for a report that is printed. */
  keepsStdout?: boolean | undefined;
  /** Lets what the command leaves running, such as a database, live until the sandbox closes. */
  leavesServices?: boolean | undefined;
}

export interface CommandResult {
  /** Only after `exited` can the command's report be believed. */
  end: "exited" | "killed" | "timed-out" | "not-started";
  exitCode: number | null;
  /** The end of stdout and stderr together. */
  output: string;
  stdout: string;
  durationMs: number;
}

export interface RunningCommand {
  /** Settles once the command and all that it started have ended. */
  done: Promise<CommandResult>;
  outputSoFar(): string;
  stop(): Promise<CommandResult>;
}

/** A connection to one server on the loopback network. */
export interface Site {
  /** Rejects unless the answer is text, with status 200. */
  textAt(url: URL, headers: Record<string, string>): Promise<string>;
  /** Also ends the requests that are under way. */
  close(): void;
}

/** The loopback network, as commands see it. */
export interface Loopback {
  freePort(): Promise<number>;
  isListening(port: number): Promise<boolean>;
  /** The HTTP status, or undefined where nothing answers in time. */
  statusOf(url: string, timeoutMs: number): Promise<number | undefined>;
  /** Only where requests are cheap. Undefined where nothing listens. The time limit is for all requests together. */
  connect?(url: URL, timeoutMs: number): Promise<Site | undefined>;
}

export interface SideFolders {
  /** The project's files. */
  root: string;
  /** Reporters, reports and other files of ours. */
  scratch: string;
}

/** In the words of a manifest's `os` and `cpu`. */
export interface Platform {
  os: string;
  cpu: string;
}

/** Where one side's commands run. `root` and `scratch` are that side's folders as commands see them. */
export interface Sandbox extends Readonly<SideFolders>, AsyncDisposable {
  readonly loopback: Loopback;
  /** Absent where commands run on this machine. */
  readonly platform?: Platform;
  /** The disk space that installed packages take in our folders, for the cache's limit. */
  readonly packageBytes: number;
  start(command: Command): RunningCommand;
  /** Makes the sandbox's folders equal to ours, installed packages aside. */
  push(): Promise<void>;
  /** Makes our folders show what commands did, installed packages aside. */
  pull(): Promise<void>;
  /** Whether commands have written to the installed packages. */
  packagesChanged(): Promise<boolean>;
  /** Lets commands read a folder of ours, and returns its path for them. */
  share(folder: string): Promise<string>;
  /** The path of a program on the PATH. */
  find(program: string): Promise<string | undefined>;
}

/** What an install learned. It is cached with the packages, so that a warm run says what a cold one did. */
export interface InstallRecord {
  limitations: Limitation[];
  /** The lockfile that it made, for a project that keeps none. */
  resolvedLockfile?: string | undefined;
}

/** All that an install reads, for an executor that runs it away from the project's code. */
export interface InstallInputs {
  /** Where the package manager runs, from the project's root. */
  folder: string;
  /** Changes with the package manager and its arguments. */
  tool: string;
  files: Map<string, Uint8Array>;
}

/** One package manager's install. The executor caches the result by `key`. */
export interface Install {
  key: string;
  /** The `node_modules` folders that it may fill, from the project's root. */
  folders: string[];
  /** Forbids all reuse. */
  fresh: boolean;
  /** Whether the packages in the user's checkout are what this install would give. */
  matchesCheckout(): Promise<boolean>;
  inputs(): Promise<InstallInputs>;
  /** Fetches and links the packages. It runs none of the project's code. */
  run(sandbox: Sandbox, folders: SideFolders): Promise<InstallRecord>;
}

export interface Executor extends AsyncDisposable {
  /** Recorded with the run. */
  readonly description: { kind: "host" | "docker"; [detail: string]: string };
  /** Whether the sandboxes share no ports, files or services, and so can always run together. */
  readonly isolatesSides: boolean;
  /** Changes with the platform and its Node, so that what was built for one is not used on another. */
  readonly identity: string;
  /** The variables that commands inherit. */
  readonly env: NodeJS.ProcessEnv;
  open(folders: SideFolders): Promise<Sandbox>;
  /** Gives each of these sandboxes a private copy of the same packages. */
  provide(install: Install, sandboxes: Sandbox[]): Promise<InstallRecord>;
}
