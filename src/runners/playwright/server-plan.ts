import type { Side } from "../../checkout/side.ts";
import type { Config } from "../../config/schema.ts";
import type { Package } from "../../source/packages.ts";
import { SourceTree } from "../../source/source-tree.ts";
import { joinPath } from "../../support/paths.ts";
import { baseURLsFor, loopbackUrl, portOf } from "./addresses.ts";
import { frameworkOf } from "./frameworks.ts";
import { type ServerCommand, type ShellCommand, takeApart } from "./server-command.ts";
import type { Survey } from "./settings.ts";

export interface ServerPlan extends Pick<ServerCommand, "once" | "serve" | "framework"> {
  /** Undefined for a process that serves nothing, such as a watcher. */
  url: URL | undefined;
  /** An entry that names only a port is ready once that is open. */
  answersHttp: boolean;
  timeoutMs: number;
}

/** One side's servers. */
export interface AppPlan {
  servers: ServerPlan[];
  /** What each of the project's `baseURL`s becomes. "" stands for none. */
  baseURLs: Record<string, string>;
  /** Ports that the other side needs too. */
  fixedPorts: number[];
}

export interface AppClues {
  survey: Survey;
  /** The side that the survey ran on. */
  surveyed: Side;
  /** The port that the config was given as `PORT` during the survey. */
  surveyPort: number;
  /** Variables that the config set, which Playwright would pass on to its servers. */
  env: Record<string, string>;
  configFolder: string;
  /** Packages that may be the application, best first. */
  candidates: string[];
  specs: string[];
}

const DEFAULT_TIMEOUT_MS = 120_000;

/** What planning one side's servers goes by. */
interface Site {
  source: SourceTree;
  clues: AppClues;
  ownPort: number;
  /** Ports that the project's config names, and what each becomes on this side. */
  moved: Map<number, number>;
}

function serverPlanOf(
  { once, serve, framework }: ServerCommand,
  url: URL | undefined,
  env: Record<string, string>,
  timeoutMs = DEFAULT_TIMEOUT_MS,
): ServerPlan {
  const withEnv = (command: ShellCommand) => ({ ...command, env: { ...env, ...command.env } });
  return { once: once.map(withEnv), serve: withEnv(serve), framework, url, answersHttp: true, timeoutMs };
}

function configuredServer(
  { source, clues, ownPort }: Site,
  { command, url, timeoutMs }: NonNullable<Config["webServer"]>,
) {
  const fill = (text: string) => text.replaceAll("{port}", String(ownPort));
  const address = loopbackUrl(fill(url));
  const env = { ...clues.env, PORT: String(portOf(address)) };
  return serverPlanOf(takeApart(fill(command), "", source.packages.at("")), address, env, timeoutMs);
}

async function projectServer({ source, clues, ownPort, moved }: Site, entry: Survey["webServers"][number]) {
  const fill = (text: unknown) => String(text).replaceAll(String(clues.surveyPort), String(ownPort));
  const cwd = entry.cwd ? (clues.surveyed.relative(entry.cwd, clues.configFolder) ?? "") : clues.configFolder;
  const command = takeApart(fill(entry.command ?? ""), cwd, source.packages.at(cwd));
  const address = entry.url ?? (entry.port && `http://localhost:${entry.port}`);
  const url = address ? loopbackUrl(fill(address)) : undefined;
  const mayMove = url && portOf(url) !== ownPort && clues.survey.webServers.length === 1;
  if (mayMove && command.onPort && !(await isNamedElsewhere(source, portOf(url), entry.env))) {
    moved.set(portOf(url), ownPort);
    url.port = String(ownPort);
    command.serve = command.onPort(ownPort);
  }
  const env = {
    ...clues.env,
    ...(url && portOf(url) === ownPort && { PORT: String(ownPort) }),
    ...Object.fromEntries(Object.entries(entry.env ?? {}).map(([name, value]) => [name, fill(value)])),
  };
  return { ...serverPlanOf(command, url, env, entry.timeout), answersHttp: entry.url !== undefined };
}

async function detectedServers({ source, clues, ownPort }: Site): Promise<ServerPlan[]> {
  const command = clues.candidates
    .flatMap((folder) => source.packages.at(folder) ?? [])
    .map((owner) => developmentServerOf(owner, source))
    .find(Boolean);
  if (!command?.onPort) return [];
  const port = (await portWrittenIn(source, clues.specs)) ?? ownPort;
  const env = { ...clues.env, PORT: String(port) };
  return [serverPlanOf({ ...command, serve: command.onPort(port) }, new URL(`http://localhost:${port}`), env)];
}

/** Our config's server, else the project's own entries, else the framework's development server. */
async function serversFor(site: Site, { webServer }: Config): Promise<ServerPlan[]> {
  if (webServer) return [configuredServer(site, webServer)];
  const entries = site.clues.survey.webServers;
  return entries.length > 0 ? Promise.all(entries.map((entry) => projectServer(site, entry))) : detectedServers(site);
}

export async function planApp({ tree, sandbox, workbench: { config } }: Side, clues: AppClues): Promise<AppPlan> {
  const ownPort = await sandbox.loopback.freePort();
  const moved = new Map([[clues.surveyPort, ownPort]]);
  const servers = await serversFor({ source: await SourceTree.of(tree), clues, ownPort, moved }, config);
  const urls = servers.flatMap(({ url }) => url ?? []);
  const baseURLs = baseURLsFor(clues.survey, urls, moved, config.webServer !== undefined);
  const ports = [...urls, ...Object.values(baseURLs).map((address) => new URL(address))].map(portOf);
  return { servers, baseURLs, fixedPorts: [...new Set(ports)].filter((port) => port !== ownPort) };
}

function developmentServerOf(owner: Package, source: SourceTree): ServerCommand | undefined {
  const scripted = ["dev", "start", "serve"]
    .filter((name) => owner.manifest.scripts?.[name])
    .map((name) => takeApart(`npm run ${name}`, owner.folder, owner));
  const framework = frameworkOf(owner);
  // Vite is also a dependency of many libraries, which have no page to serve.
  const hasPages =
    framework?.packageName !== "vite" ||
    ["index.html", "src/app.html"].some((file) => source.files.has(joinPath(owner.folder, file)));
  return (
    scripted.find(({ onPort }) => onPort) ??
    (framework && hasPages ? takeApart(framework.command.join(" "), owner.folder, owner) : undefined)
  );
}

/** A server can move to another port only if no code expects it on its own. */
async function isNamedElsewhere({ files }: SourceTree, port: number, env: object | undefined): Promise<boolean> {
  const hits = await files.store.git
    .fields(["grep", "-lzIE", `(localhost|127\\.0\\.0\\.1):${port}`, await files.id()])
    .catch(() => []);
  const isCode = (hit: string) =>
    /\.([cm]?[jt]sx?|vue|svelte|astro|html|json)$|\.env/.test(hit) &&
    !/playwright[^/]*config[^/]*$|package\.json$|\.vscode\//.test(hit);
  return hits.some(isCode) || JSON.stringify(env ?? {}).includes(`:${port}`);
}

async function portWrittenIn({ files }: SourceTree, specs: string[]): Promise<number | undefined> {
  const texts = await Promise.all(specs.map((file) => files.text(file)));
  return Number(texts.join().match(/goto\(\s*["'`]http:\/\/localhost:(\d+)/)?.[1]) || undefined;
}
