import fs from "node:fs";
import os from "node:os";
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
const config: PlaywrightTestConfig = defaultOf(PROJECT_CONFIG);
const projects = (config.projects ?? [{ name: config.name }]).map((project: Project) => ({
  ...project,
  use: { ...config.use, ...project.use },
}));
type Use = (typeof projects)[number]["use"] & { defaultBrowserType?: string };
const browserOf = (use: Use) => use.browserName ?? use.defaultBrowserType ?? "chromium";
const channelOf = ({ channel }: Use) => (channel === "chromium" ? undefined : channel);

if (settings.surveyFile) {
  const survey: Survey = {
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
  fs.writeFileSync(settings.surveyFile, JSON.stringify(survey));
}

if (settings.gate && process.env.TEST_WORKER_INDEX) {
  fs.writeFileSync(`${settings.gate}.reached`, "");
  // A config has no way to wait but to block.
  while (!fs.existsSync(settings.gate)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
}

const { times = 1 } = settings;
const isSupport = (name = "") =>
  projects.some((other) => other.dependencies?.includes(name) || other.teardown === name);

function adapt({ use, ...project }: (typeof projects)[number]): Project {
  const timeout = project.timeout ?? config.timeout ?? 30_000;
  const usesOurs = browserOf(use) === "chromium" && !channelOf(use) && !use.launchOptions?.executablePath;
  return {
    ...project,
    dependencies: project.dependencies?.filter((name) => kept.some((other) => other.name === name)),
    retries: 0,
    repeatEach: isSupport(project.name) ? 1 : times,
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

const kept = projects.filter((_, index) => !settings.leftOut?.includes(index));
const exactly = (file: string) => new RegExp(`^${file.replace(/[^\w/]/g, "\\$&").replaceAll("/", "[\\\\/]")}$`);

export default {
  ...config,
  ...(!hasConfig && { testMatch: settings.files.map(exactly) }),
  webServer: undefined,
  // A failing assertion mostly waits, so its repeats wait together. Playwright's own default is half the cores.
  ...(times > 1 && { workers: config.workers ?? Math.max(2, os.cpus().length >> 1) }),
  projects: kept.map(adapt),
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
