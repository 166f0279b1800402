import path from "node:path";
import type { Side } from "../../checkout/side.ts";
import { embedScript } from "../../support/embed.ts" with { type: "macro" };
import { joinPath, pathInside } from "../../support/paths.ts";
import { escapeRegExp } from "../../support/text.ts";
import { runFiles } from "../invoke.ts";
import { type FileRuns, type Report, readOwnReport } from "../results.ts";
import type { Invocation, Runner } from "../runner.ts";
import type { SuiteRunOptions } from "../suite.ts";
import { type PlaywrightProject, takeOver } from "./project.ts";
import type { Settings } from "./settings.ts";

const REPORTER = embedScript("runners/injected/playwright-reporter.ts");

export interface LaunchOptions extends SuiteRunOptions {
  settings: Partial<Settings>;
  onlyLists?: boolean;
  /** Given to the config as `PORT`. */
  port: number;
}

/** Playwright reads each argument as a regular expression, and then perhaps a line. */
function filtersFor(file: string, lines: number[] | undefined): string[] {
  const pattern = `${escapeRegExp(`/${file}`).replaceAll("\\/", "[/\\\\]")}$`;
  return lines?.map((line) => `${pattern}:${line}`) ?? [pattern];
}

/** Runs Playwright under our config. */
export async function launch(
  side: Side,
  original: Invocation,
  project: PlaywrightProject,
  files: string[],
  { settings, port, onlyLists, ...options }: LaunchOptions,
): Promise<FileRuns> {
  const invocation = await takeOver(original, project, side);
  const { NO_PROXY, no_proxy = NO_PROXY } = side.workbench.executor.env;
  const direct = ["localhost", "127.0.0.1", no_proxy].filter(Boolean).join();
  const runner: Runner = {
    ...invocation.runner,
    launch(call) {
      const specs = call.files.map((file) => joinPath(invocation.cwd, file));
      const all: Settings = {
        files: specs.map((file) => side.absolute(file)),
        reporter: call.addReporter("cjs", REPORTER),
        outputDir: side.scratchFile("output").path,
        ...settings,
      };
      return {
        args: [...specs.flatMap((file) => filtersFor(file, options.only?.get(file))), ...(onlyLists ? ["--list"] : [])],
        env: {
          CHANGEFORGE_PLAYWRIGHT: JSON.stringify(all),
          NO_PROXY: direct,
          no_proxy: direct,
          PLAYWRIGHT_HTML_OPEN: "never",
          ...(all.htmlReport && { PLAYWRIGHT_HTML_OUTPUT_DIR: all.htmlReport }),
          PORT: String(port),
        },
      };
    },
    read: ({ report }) => withLocalAttachments(readOwnReport(report), side),
  };
  return runFiles({ ...invocation, runner }, side, files, options);
}

/** Paths that the side names are trusted only inside its scratch folder. */
function withLocalAttachments(report: Report | undefined, { sandbox, files }: Side): Report | undefined {
  for (const test of report?.tests ?? []) {
    test.attachments = test.attachments?.flatMap(({ kind, path: saved }) => {
      const inside = pathInside(sandbox.scratch, saved);
      return inside ? { kind, path: path.join(files.scratch, inside) } : [];
    });
  }
  return report;
}
