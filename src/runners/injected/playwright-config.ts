import fs from "node:fs";
import os from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { BrowserType, PlaywrightTestConfig, Project } from "@playwright/test";
import type { Orders, Settings } from "../playwright/settings.ts";
import type { Survey } from "../playwright/survey.ts";

// This runs inside Playwright, as a config beside the project's own, so that relative paths keep their meaning.

/** The project's config module. It is empty where the project has none. */
declare const PROJECT_CONFIG: { default?: unknown };
declare const PLAYWRIGHT: Record<"chromium" | "firefox" | "webkit", BrowserType>;
declare const warmUp: typeof import("./playwright-warm-up.ts").warmUp;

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
      baseURL: settings.orders?.baseURLs[use.baseURL ?? ""] ?? use.baseURL,
      headless: true,
      // With no limit of its own, a click on what never appears would use up the test's time, and prove nothing.
      actionTimeout: use.actionTimeout || (hasConfig ? timeout / 2 : 5000),
      navigationTimeout: use.navigationTimeout || timeout * 0.8,
      screenshot: settings.htmlReport ? "on" : "off",
      // Filming slows every test, and the trace has the page at each step anyway.
      trace: settings.htmlReport ? { mode: "retain-on-failure", screenshots: false } : "off",
      video: "off",
      ...(usesOurs && {
        channel: undefined,
        launchOptions: { ...use.launchOptions, executablePath: settings.orders?.chromium },
      }),
    },
  };
}

async function contentOnceMade(file: string): Promise<string> {
  while (!fs.existsSync(file)) await sleep(10);
  return fs.readFileSync(file, "utf8");
}

function awaitAnswer(file: string): Promise<string> {
  fs.writeFileSync(`${file}.awaited`, "");
  return contentOnceMade(file);
}

/** Runs in Playwright's main process, whose variables the workers inherit. */
async function getReady(config: PlaywrightTestConfig, projects: FullProject[]): Promise<void> {
  const { surveyFile, ordersFile, gate } = settings;
  if (surveyFile) fs.writeFileSync(surveyFile, JSON.stringify(surveyOf(config, projects)));
  const orders: Orders | undefined | null = ordersFile ? JSON.parse(await awaitAnswer(ordersFile)) : settings.orders;
  if (orders === null) process.exit();
  if (!orders) return;
  process.env.CHANGEFORGE_PLAYWRIGHT = JSON.stringify(Object.assign(settings, { orders, isReady: true }));
  if (orders.port) process.env.PORT = orders.port;
  else delete process.env.PORT;

  const { chromium, coldPages } = orders;
  // What goes wrong here is for the tests to find.
  const warming =
    chromium && coldPages.length > 0
      ? await warmUp(PLAYWRIGHT.chromium, chromium, coldPages, fs.writeFileSync).catch(() => {})
      : undefined;
  const warm = Promise.allSettled([warming?.settled]).then(() => gate && fs.writeFileSync(`${gate}.warm`, ""));
  // Where nothing of the project's comes before them, the workers start meanwhile, and they stop at the gate.
  if (gate && !config.globalSetup && !config.globalTimeout) return;
  await warm;
  await passGate();
}

async function passGate(): Promise<void> {
  if (!settings.gate) return;
  await contentOnceMade(`${settings.gate}.warm`);
  await awaitAnswer(settings.gate);
}

async function takeOver(): Promise<object> {
  const config: PlaywrightTestConfig = await defaultOf(PROJECT_CONFIG);
  const projects = (config.projects ?? [{ name: config.name }]).map((project: Project) => ({
    ...project,
    use: { ...config.use, ...project.use },
  }));
  if (!settings.isReady) await getReady(config, projects);
  else if (process.env.TEST_WORKER_INDEX) await passGate();
  const kept = projects.filter((_, index) => !settings.orders?.leftOut.includes(index));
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
