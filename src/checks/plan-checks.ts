import type { Config } from "../config/schema.ts";
import { showCommand } from "../executor/results.ts";
import { Planner } from "../proof/jobs.ts";
import { isInFixtures } from "../proof/selection/conventions.ts";
import type { Selection } from "../proof/selection/selection.ts";
import { Detector } from "../runners/detect.ts";
import { invocationsOfScripts } from "../runners/scripts/invocations.ts";
import type { SourceTree } from "../source/source-tree.ts";
import { filterAsync, unique } from "../support/collections.ts";
import { count } from "../support/text.ts";
import type { Suites } from "./check.ts";

/** One suite: test files for the runners that we know, or a shell command that is judged by its exit code. */
export interface PlannedSuite {
  kind: keyof Suites;
  files: string[];
  shell: string | undefined;
}

export async function planSuites(config: Config, selection: Selection, suites: Suites): Promise<PlannedSuite[]> {
  const roles = selection.roles.head;
  const { files, packages } = roles.source;
  // Examples and other projects that install for themselves are not this project's tests.
  const rootOf = (file: string) => packages.rootAbove(file);
  const roots = new Set(["package.json", ...selection.source, ...selection.testSide].map(rootOf));
  const candidates = files.matching((file) => roles.looksTestSide(file) && roots.has(rootOf(file)));
  const tests = await filterAsync(candidates, (file) => roles.mayBeTest(file));
  const detector = new Detector(roles.source, config.unitCommand, roles.looksTestSide);
  const specs = new Set(
    await filterAsync(tests, async (file) => Boolean((await detector.runnerImportedBy(file))?.isBrowser)),
  );
  const planned: PlannedSuite[] = [
    { kind: "unit", files: tests.filter((file) => !specs.has(file)), shell: unitShellOf(config, roles.source) },
    { kind: "playwright", files: [...specs], shell: config.playwrightCommand },
  ];
  return planned.filter(({ kind }) => suites[kind]).map((suite) => (suite.shell ? { ...suite, files: [] } : suite));
}

/** The user's command, or a `test` script whose runner we do not know. */
function unitShellOf({ unitCommand }: Config, source: SourceTree): string | undefined {
  if (unitCommand) return /\{(files|report)\}/.test(unitCommand) ? undefined : unitCommand;
  const projects = source.packages.all.filter(({ folder }) => !isInFixtures(`${folder}/`));
  const known = projects.flatMap((owner) => invocationsOfScripts(owner, source));
  const { pretest, test } = source.packages.at("")?.manifest.scripts ?? {};
  const isKnown = known.some(({ runner, env }) => !runner.isBrowser || env.npm_lifecycle_event === "test");
  if (isKnown || !test || test.includes("no test specified")) return undefined;
  return pretest ? `${pretest} && ${test}` : test;
}

/** The commands that would run these suites, for a person to read first. */
export async function commandsOf(config: Config, selection: Selection, suites: PlannedSuite[]): Promise<string[]> {
  const { source } = selection.roles.head;
  const { jobs } = await new Planner({ config }, selection.roles.head).plan(suites.flatMap(({ files }) => files));
  const within = (cwd: string, line: string | undefined) => (line ? line + (cwd && ` (in ${cwd})`) : []);
  const ofJobs = jobs.flatMap(({ steps, files, suite: { invocation } }) => {
    const { runner, cwd, preamble, program, flags } = invocation;
    const call = runner.name === "unitCommand" ? config.unitCommand : showCommand({ line: [...program, ...flags] });
    const named = files.length === 1 ? files[0] : `<${count(files.length, "test file")}>`;
    const server = config.webServer?.command ?? "<the project's own web server>";
    return [
      ...steps.map(({ cwd: folder, run }) =>
        within(folder, "shell" in run ? run.shell : source.packages.at(folder)?.manifest.scripts?.[run.script]),
      ),
      runner.isBrowser ? server : [],
      within(cwd, [...preamble, `${call} ${named}`].join(" && ")),
    ].flat();
  });
  return unique([config.setupCommand ?? [], ofJobs, suites.flatMap(({ shell }) => shell ?? [])].flat());
}
