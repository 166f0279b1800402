/** Every failure that ChangeForge can explain: a stable code, the cause, and the remedy. */
export class ChangeForgeError extends Error {
  override readonly name = "ChangeForgeError";
  /** The summary so far, where a run had begun. */
  summary?: object;

  constructor(
    readonly code: string,
    message: string,
    readonly hint: string,
    readonly exitCode: number,
  ) {
    super(message);
  }

  toJSON() {
    return { code: this.code, message: this.message, hint: this.hint };
  }
}

/** Bad input or a missing prerequisite. */
export const cannotStart = (code: string, message: string, hint: string) =>
  new ChangeForgeError(code, message, hint, 2);

/** A stage that began and could not finish. */
export const stageFailed = (code: string, message: string, hint: string) =>
  new ChangeForgeError(code, message, hint, 1);

export const usageError = (message: string, hint = "Add --help to the command to see what it accepts.") =>
  cannotStart("USAGE", message, hint);

export const interrupted = () =>
  new ChangeForgeError("INTERRUPTED", "The run was interrupted.", "Run the command again.", 130);

export const diskFull = (message: string) =>
  stageFailed("DISK_FULL", message, "Free some space. `changeforge clean --cache` empties the cache.");

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

export const systemCodeOf = (error: unknown) => (error as NodeJS.ErrnoException | undefined)?.code;

export function explain(error: unknown): ChangeForgeError {
  if (error instanceof ChangeForgeError) return error;
  // When a clean-up fails too, the first failure is the one to tell.
  if (error instanceof Error && "suppressed" in error) return explain(error.suppressed);
  const message = messageOf(error);
  if (/ENOSPC|EDQUOT|No space left on device/.test(message)) return diskFull(message);
  if (/^(EACCES|EPERM|EROFS)$/.test(systemCodeOf(error) ?? "")) {
    return stageFailed("FILE_ACCESS", message, "Make that path writable. CHANGEFORGE_CACHE_DIR moves the cache.");
  }
  const unexpected = stageFailed("INTERNAL", message, "This is a bug. Set CHANGEFORGE_DEBUG=1 to see where it is.");
  unexpected.cause = error;
  return unexpected;
}

/** For reading what is not ours to refuse. */
export function unlessItThrows<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
