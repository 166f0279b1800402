import { redactAll } from "../agent/redaction.ts";
import { inert, paintFor } from "../report/terminal-text.ts";
import { explain, usageError } from "../support/errors.ts";
import { parseArguments, suggestion } from "./arguments.ts";
import type { Result } from "./command.ts";
import { COMMANDS } from "./commands/index.ts";
import { startProgress } from "./progress.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Resolves once the text has left the process, since a pipe takes only 64 KiB at a time. */
const print = (text: string) => new Promise((resolve) => process.stdout.write(`${text}\n`, resolve));

async function dispatch([name, ...args]: string[]): Promise<Result | undefined> {
  if (name === undefined || name === "help" || [name, ...args].some((arg) => arg === "--help" || arg === "-h")) {
    await print(await (await import("./help.ts")).helpFor(name === "help" ? args[0] : name));
    return undefined;
  }
  if (name.startsWith("-"))
    throw usageError(`${name} comes before any command.`, "Name the command first, and then its flags.");
  const load = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (!load)
    throw usageError(
      `"${name}" is not a command.`,
      suggestion(name, Object.keys(COMMANDS)) ?? "`changeforge --help` lists them.",
    );
  const command = (await load()).default;
  const values = parseArguments(command, args);
  const controller = new AbortController();
  // Further signals change nothing: ending every child takes only a moment, and must not be cut short.
  for (const signal of SIGNALS) process.on(signal, () => controller.abort());
  using progress = startProgress();
  return await command.run({
    ...values,
    signal: controller.signal,
    onEvent: (event) => progress.onEvent(redactAll(event)),
  });
}

/** The one error boundary. Returns the exit code. */
export async function runCli(argv: string[]): Promise<number> {
  const wantsJson = argv.includes("--json");
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  try {
    const result = await dispatch(argv);
    if (result) await print(wantsJson ? JSON.stringify(result.json, null, 2) : result.text(paintFor(process.stdout)));
    return result?.exitCode ?? 0;
  } catch (thrown) {
    const error = explain(thrown);
    if (wantsJson) await print(JSON.stringify({ ...error.summary, error }, null, 2));
    const paint = paintFor(process.stderr);
    const { createConsola } = await import("consola/core");
    const log = createConsola({
      level: process.env.CHANGEFORGE_DEBUG ? 4 : 3,
      reporters: [{ log: ({ args }) => console.error(...args) }],
    });
    log.error(`${paint.red(`✖ ${error.code}:`)} ${inert(error.message)}\n  ${paint.cyan("→")} ${inert(error.hint)}`);
    log.debug(error.cause ?? error);
    return error.exitCode;
  }
}
