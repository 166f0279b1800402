import fs from "node:fs";
import os from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { BrowserType, PlaywrightTestConfig, Project } from "@playwright/test";
import type { Settings, Survey } from "../playwright/settings.ts";

// This runs inside Playwright, as a config beside the project's own, so that relative paths keep their meaning.

/** The project's config module. It is empty where the project has none. */
declare const PROJECT_CONFIG: { default?: unknown };
declare const PLAYWRIGHT: Record<"chromium" | "firefox" | "webkit", BrowserType>;

const settings: Settings = JSON.parse(process.env.CHANGEFORGE_PLAYWRIGHT ?? "{}");
const hasConfig = Object.keys(PROJECT_CONFIG).length > 0;
const defaultOf = (module: { default?: unknown }): object =>
  module.default ? defaultOf(module.default as object) : module;

type Use = NonNullable<PlaywrightTestConfig["use"]> & { defaultBrowserType?: string };
type FullProject = Omit<Project, "use"> & { use: Use };

const browserOf = (use: Use) => use.browserName ?? use.defaultBrowserType ?? "chromium";
const channelOf = ({ channel }: Use) => (channel === "chromium" ? undefined : channel);
const exactly = (file: string) => new RegExp(`^${file.replace(/[^\w/]/g, "\\$&").replaceAll("/", "[\\\\/]")}$`);
const { times = 1 } = settings;

function surveyOf(config: PlaywrightTestConfig, projects: FullProject[]): Survey {
  return {
    webServers: [config.webServer ?? []].flat(),
    projects: projects.map(({ name, use }) => ({
      name,
      browser: browserOf(use),
      channel: channelOf(use),
      executablePath: use.launchOptions?.executablePath,
      baseURL: use.baseURL,
    })),
    hasGlobalSetup: Boolean(config.globalSetup),
    hasGlobalTimeout: Boolean(config.globalTimeout),
    browsers: Object.fromEntries(
      (["chromium", "firefox", "webkit"] as const).map((name) => [name, PLAYWRIGHT[name].executablePath()]),
    ),
    env: process.env,
  };
}

function adapt({ use, ...project }: FullProject, kept: FullProject[], config: PlaywrightTestConfig): Project {
  const timeout = project.timeout ?? config.timeout ?? 30_000;
  const usesOurs = browserOf(use) === "chromium" && !channelOf(use) && !use.launchOptions?.executablePath;
  const { name = "" } = project;
  const isSupport = kept.some((other) => other.dependencies?.includes(name) || other.teardown === name);
  return {
    ...project,
    dependencies: project.dependencies?.filter((needed) => kept.some((other) => other.name === needed)),
    retries: 0,
    repeatEach: isSupport ? 1 : times,
    outputDir: settings.outputDir,
    use: {
      ...use,
      baseURL: settings.baseURLs?.[use.baseURL ?? ""] ?? use.baseURL,
      headless: true,
      // With no limit of its own, a click on what never appears would use up the test's time, and prove nothing.
      actionTimeout: use.actionTimeout || (hasConfig ? timeout / 2 : 5000),
      navigationTimeout: use.navigationTimeout || timeout * 0.8,
      screenshot: settings.htmlReport ? "on" : "off",
      trace: settings.htmlReport ? "retain-on-failure" : "off",
      video: "off",
      ...(usesOurs && {
        channel: undefined,
        launchOptions: { ...use.launchOptions, executablePath: settings.chromium },
      }),
    },
  };
}

async function takeOver(): Promise<object> {
  const config: PlaywrightTestConfig = await defaultOf(PROJECT_CONFIG);
  const projects = (config.projects ?? [{ name: config.name }]).map((project: Project) => ({
    ...project,
    use: { ...config.use, ...project.use },
  }));
  if (settings.surveyFile) fs.writeFileSync(settings.surveyFile, JSON.stringify(surveyOf(config, projects)));
  if (settings.gate && process.env.TEST_WORKER_INDEX) {
    fs.writeFileSync(`${settings.gate}.reached`, "");
    while (!fs.existsSync(settings.gate)) await sleep(5);
  }
  const kept = projects.filter((_, index) => !settings.leftOut?.includes(index));
  return {
    ...config,
    ...(!hasConfig && { testMatch: settings.files.map(exactly) }),
    webServer: undefined,
    // A failing assertion mostly waits, so its repeats wait together. Playwright's own default is half the cores.
    ...(times > 1 && { workers: config.workers ?? Math.max(2, os.cpus().length >> 1) }),
    projects: kept.map((project) => adapt(project, kept, config)),
    reporter: [
      [settings.reporter],
      ["line"],
      ...(settings.htmlReport ? [["html", { open: "never", outputFolder: settings.htmlReport }]] : []),
    ],
    forbidOnly: false,
    maxFailures: 0,
    shard: null,
    updateSnapshots: "none",
    preserveOutput: "always",
  };
}

// Playwright awaits a config, and so the project's may be a promise too.
export default takeOver();
