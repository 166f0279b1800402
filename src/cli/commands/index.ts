import type { CommandTable } from "../catalog.ts";

/** Each command is loaded only when it is asked for. */
export const COMMANDS: CommandTable = {
  prove: () => import("./prove.ts"),
  run: () => import("./run.ts"),
  smoke: () => import("./smoke.ts"),
  context: () => import("./context.ts"),
  merge: () => import("./merge.ts"),

  runs: () => import("./runs.ts"),
  inspect: () => import("./inspect.ts"),
  report: () => import("./report.ts"),
  execute: () => import("./execute.ts"),
  apply: () => import("./apply.ts"),
  clean: () => import("./clean.ts"),

  init: () => import("./init.ts"),
  login: () => import("./login.ts"),
  doctor: () => import("./doctor.ts"),
  completions: async () => ({ default: (await import("./completions.ts")).completionsOf(COMMANDS) }),
  schema: () => import("./schema.ts"),
  mcp: () => import("./mcp.ts"),
  action: () => import("./action.ts"),
};
