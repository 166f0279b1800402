import fs from "node:fs";
import spawn from "cross-spawn";
import type { Agent } from "../agent/agent.ts";
import { findProgram } from "../agent/program.ts";
import { AGENTS } from "../agent/registry.ts";
import { loadPlaywright } from "../browser/bundled-playwright.ts";
import { findChromium, findOnThisMachine, noBrowser } from "../browser/find-browser.ts";
import { checkGh } from "../change/gh.ts";
import { openRepository, type Repository } from "../change/repository.ts";
import { CONFIG_FILE, findConfigFile, loadConfig } from "../config/load.ts";
import { cacheFolder } from "../support/cache.ts";
import { unique } from "../support/collections.ts";
import { cannotStart, explain } from "../support/errors.ts";
import { firstLine } from "../support/text.ts";
import type { RepoOptions } from "./options.ts";
import { surveyProject } from "./survey.ts";

export interface Check {
  name: string;
  /** Whether `prove` needs it. The others serve one feature each. */
  required: boolean;
  ok: boolean;
  detail: string;
  hint?: string;
}

/** `probe` describes what it found, or throws the error that a run would give. */
async function check(name: string, required: boolean, probe: () => string | Promise<string>): Promise<Check> {
  try {
    return { name, required, ok: true, detail: await probe() };
  } catch (error) {
    const { message, hint } = explain(error);
    return { name, required, ok: false, detail: message, hint };
  }
}

function versionOf(program: string, hint: string): string {
  const { status, stdout } = spawn.sync(program, ["--version"], {
    encoding: "utf8",
    timeout: 30_000,
    cwd: cacheFolder(),
  });
  if (status !== 0) throw cannotStart("PROGRAM_MISSING", `\`${program}\` is not on the PATH, or does not start.`, hint);
  return firstLine(stdout);
}

/** Whether it is logged in only shows in a real call, since a provider may take its key from any variable. */
function agentVersion(agent: Agent, checkout: string | undefined): string {
  const version = versionOf(findProgram(agent, checkout).file, `Run: npm install -g ${agent.npmPackage}`);
  return version.includes(agent.testedVersion) ? version : `${version} (tested with ${agent.testedVersion})`;
}

async function projectChecks(repository: Repository): Promise<Check[]> {
  const survey = await surveyProject(repository);
  const runners = unique(survey.runners.map(({ name }) => name));
  return Promise.all([
    check("config", true, () =>
      loadConfig(repository.root) && findConfigFile(repository.root) ? CONFIG_FILE : "none, so the defaults hold",
    ),
    ...survey.packageManagers.map((program) =>
      check(program, program === "npm", () =>
        versionOf(
          program,
          program === "npm" ? "Install Node.js, which brings it." : "A run fetches it from npm when it is needed.",
        ),
      ),
    ),
    check("test runner", false, () => {
      if (runners.length > 0) return runners.join(", ");
      throw cannotStart(
        "RUNNER_UNKNOWN",
        "No package script calls a runner that ChangeForge knows.",
        'Tests that import one still run. For any other, set "unitCommand".',
      );
    }),
  ]);
}

/** Checks every prerequisite. It runs none of the project's code. */
export async function checkPrerequisites(options: RepoOptions = {}): Promise<{ ok: boolean; checks: Check[] }> {
  const opening = openRepository(options.repo);
  const repository = await opening.catch(() => undefined);
  const checks = await Promise.all([
    check("git", true, () => versionOf("git", "Install Git.")),
    check("node", true, () => versionOf("node", "Install Node.js.")),
    check("cache", true, () => {
      fs.accessSync(cacheFolder(), fs.constants.W_OK);
      return cacheFolder();
    }),
    check("browser", false, async () => {
      const own = (await loadPlaywright()).chromium.executablePath();
      const setting = repository && loadConfig(repository.root).playwright.executablePath;
      return (await findChromium({ setting, own, find: findOnThisMachine })) ?? Promise.reject(noBrowser());
    }),
    ...Object.values(AGENTS).map((agent) => check(agent.name, false, () => agentVersion(agent, repository?.root))),
    check("gh", false, () => checkGh().then(() => versionOf("gh", "Install it."))),
    check("docker", false, async () => (await import("../executor/docker/engine/engine.ts")).describeEngine()),
    check("repository", true, async () => (await opening).root),
  ]);
  if (repository) checks.push(...(await projectChecks(repository)));
  return { ok: checks.every(({ ok, required }) => ok || !required), checks };
}
