import path from "node:path";
import type { TreeEdits } from "../change/file-tree.ts";
import { SideFailure } from "../checkout/side-failure.ts";
import { Sides } from "../checkout/sides.ts";
import { type Step, withPackageManager } from "../checkout/steps.ts";
import type { Workbench } from "../checkout/workbench.ts";
import { howItEnded, succeeded } from "../executor/results.ts";
import type { Bench } from "../proof/comparison/bench.ts";
import { isBad } from "../proof/comparison/sightings.ts";
import { Engine } from "../proof/engine.ts";
import { selectTests } from "../proof/selection/selection.ts";
import { filesBelow, readBytes } from "../support/files.ts";
import { aboutEach, caveat, gap, type Limitation } from "../support/limitation.ts";
import { clip, count, lastLines } from "../support/text.ts";
import type { CheckResult, Suites } from "./check.ts";
import { type PlannedSuite, planSuites } from "./plan-checks.ts";

const NAMES = { unit: "unit test", playwright: "Playwright test" };
/** How node:test, Jest, Vitest, Playwright and Mocha say that they found no test. */
const RAN_NOTHING = /^(#|ℹ) tests 0$|^(Error: )?No test(s| files) found|^\s*0 passing/m;
const MOST_FAILURES = 50;

export interface Checks {
  results: CheckResult[];
  limitations: Limitation[];
  /** For the run's docs folder, by their paths from it. */
  files: Record<string, Buffer>;
}

/** Runs the setup, unit and Playwright commands on head. `added` are files that the change does not hold. */
export async function runChecks(workbench: Workbench, suites: Suites, added: TreeEdits): Promise<Checks> {
  const { change, config } = workbench;
  const selection = await selectTests(change, config, [], added);
  const planned = await planSuites(config, selection, suites);
  await using sides = new Sides(workbench);
  await using engine = new Engine(sides, selection, 1);
  const checks: Checks = { results: [], limitations: [], files: {} };
  const isNeeded = config.setupCommand || planned.some(({ shell }) => shell);
  const setupFailure = isNeeded ? await setUp(await engine.bench()) : undefined;
  if (setupFailure) checks.results.push(setupFailure);
  // A shell command may leave anything behind, so the runners whose files are watched go first.
  const inOrder = setupFailure ? [] : planned.toSorted((a, b) => Number(!!a.shell) - Number(!!b.shell));
  for (const suite of inOrder) {
    const { kind, shell } = suite;
    const result = shell ? await runShell(engine, kind, shell, checks) : await runFiles(engine, suite, added, checks);
    checks.results.push(result);
  }
  const empty = checks.results.filter(({ kind, outcome }) => kind === "unit" && outcome === "empty");
  return {
    results: checks.results.toSorted((a, b) => Number(a.kind === "playwright") - Number(b.kind === "playwright")),
    limitations: [
      ...checks.limitations,
      ...empty.map(({ detail }) => caveat("empty-suite", detail)),
      ...engine.limitations,
    ],
    files: { ...engine.reports, ...checks.files },
  };
}

/** Installs the packages and runs the setup command, unless that is done. Returns the failure, if any. */
async function setUp({ sides, side: { head }, preparation }: Bench): Promise<CheckResult | undefined> {
  const { setupCommand } = sides.workbench.config;
  const steps: Step[] = setupCommand ? [{ kind: "setup", cwd: "", run: { shell: setupCommand } }] : [];
  try {
    if (await sides.install([""])) preparation.forget(head);
    await preparation.run([head], steps, false);
    const failure = preparation.failureOf(head, steps);
    if (failure) throw failure;
    return undefined;
  } catch (error) {
    if (!(error instanceof SideFailure)) throw error;
    const detail = `Head could not be made ready, because ${error.message}. ${error.hint}`;
    return {
      kind: "setup",
      outcome: "failed",
      detail,
      failures: [{ file: null, name: "setup", message: lastLines(error.output) }],
    };
  }
}

async function runFiles(
  engine: Engine,
  { kind, files }: PlannedSuite,
  added: TreeEdits,
  checks: Checks,
): Promise<CheckResult> {
  const failures: CheckResult["failures"] = [];
  let passed = 0;
  const unclaimed = await engine.forEachJob(files, async (job) => {
    const sightings = await (await engine.bench()).run(job, "head", engine.trees.head, job.files);
    for (const [file, { tests, whole }] of sightings) {
      const rows = [...tests.values()].map((test) => ({ ...test, name: test.result.titles.join(" > ") }));
      passed += rows.filter(({ outcome, result }) => outcome === "passed" && !result.isGroup).length;
      for (const row of [{ ...whole, name: "(the whole file)" }, ...rows]) {
        const isHollow = added.has(file) && (row.outcome === "skipped" || tests.size === 0);
        const message = clip(row.failure?.message ?? (isHollow ? "It did not run." : row.outcome), 4000);
        if (isBad(row) || row.outcome === "flaky" || isHollow) failures.push({ file, name: row.name, message });
      }
    }
    return [...sightings.keys()];
  });
  const uncollected = unclaimed.filter((file) => added.has(file));
  checks.limitations.push(
    ...aboutEach(uncollected, (names) => gap("not-collected", `No test script runs ${names}. Set "testsDir".`)),
  );
  if (failures.length > 0) {
    const detail = `${count(failures.length, NAMES[kind])} failed on head.`;
    const addedFirst = failures.toSorted((a, b) => Number(added.has(b.file ?? "")) - Number(added.has(a.file ?? "")));
    return { kind, outcome: "failed", detail, failures: addedFirst.slice(0, MOST_FAILURES) };
  }
  if (passed === 0) return { kind, outcome: "empty", detail: `The project has no ${NAMES[kind]} that runs.`, failures };
  return { kind, outcome: "passed", detail: `${count(passed, NAMES[kind])} passed on head.`, failures };
}

async function runShell(engine: Engine, kind: keyof Suites, line: string, checks: Checks): Promise<CheckResult> {
  const { head } = (await engine.bench()).side;
  const html = head.scratchFile("html");
  const env = { PLAYWRIGHT_HTML_OUTPUT_DIR: html.path, PLAYWRIGHT_HTML_OPEN: "never" };
  const command = await withPackageManager(head, { line, cwd: "", env: kind === "playwright" ? env : {} });
  const result = await head.run("tests", `running ${line}`, command);
  // The trace viewer is JavaScript, which the user's linter and compiler would collect.
  for (const file of filesBelow(html.local).filter((each) => !each.startsWith("trace/"))) {
    const content = readBytes(path.join(html.local, file));
    if (content) checks.files[`playwright-report/${file}`] = content;
  }
  const output = head.scrub(lastLines(result.output, 40));
  // A command that goes on to fail for another reason has more to say than that.
  const isEmpty = result.end === "exited" && RAN_NOTHING.test(output) && (succeeded(result) || !/fail/i.test(output));
  if (isEmpty) return { kind, outcome: "empty", detail: `\`${line}\` found no ${NAMES[kind]}.`, failures: [] };
  if (succeeded(result)) return { kind, outcome: "passed", detail: `\`${line}\` passed on head.`, failures: [] };
  const detail = `\`${line}\` ${howItEnded(result)} on head.`;
  return { kind, outcome: "failed", detail, failures: [{ file: null, name: line, message: output }] };
}
