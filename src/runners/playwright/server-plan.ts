import type { Side } from "../../checkout/side.ts";
import type { Config } from "../../config/schema.ts";
import type { Package } from "../../source/packages.ts";
import { SourceTree } from "../../source/source-tree.ts";
import { joinPath } from "../../support/paths.ts";
import { portOf } from "../../support/urls.ts";
import { baseURLsFor, loopbackUrl } from "./addresses.ts";
import { frameworkOf } from "./frameworks.ts";
import { type ServerCommand, type ShellCommand, takeApart } from "./server-command.ts";
import { type Survey, variablesSetBy } from "./survey.ts";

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
  /** A port that is this side's alone. */
  ownPort: number;
  configFolder: string;
  /** Packages that may be the application, best first. */
  candidates: string[];
  specs: string[];
}

const DEFAULT_TIMEOUT_MS = 120_000;

/** What planning one side's servers goes by. */
interface Site extends AppClues {
  side: Side;
  source: SourceTree;
  /** Variables that the project's config set. */
  variables: Record<string, string>;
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

const withPort = (text: string, port: number) => text.replaceAll("{port}", String(port));

/** What the project's config is given as `PORT`, before anything is known about it. */
export function portForConfig({ webServer }: Config, ownPort: number): number {
  const url = withPort(webServer?.url ?? "", ownPort);
  return URL.canParse(url) ? portOf(new URL(url)) : ownPort;
}

function configuredServer(
  { source, variables, ownPort }: Site,
  { command, url, timeoutMs }: NonNullable<Config["webServer"]>,
) {
  const address = loopbackUrl(withPort(url, ownPort));
  const env = { ...variables, PORT: String(portOf(address)) };
  return serverPlanOf(takeApart(withPort(command, ownPort), "", source.packages.at("")), address, env, timeoutMs);
}

async function projectServer(site: Site, entry: Survey["webServers"][number]) {
  const { side, source, survey, variables, configFolder, ownPort, moved } = site;
  const cwd = entry.cwd ? (side.relative(entry.cwd, configFolder) ?? "") : configFolder;
  const command = takeApart(entry.command ?? "", cwd, source.packages.at(cwd));
  const address = entry.url ?? (entry.port && `http://localhost:${entry.port}`);
  const url = address ? loopbackUrl(address) : undefined;
  const mayMove = url && portOf(url) !== ownPort && survey.webServers.length === 1;
  if (mayMove && command.onPort && !(await isNamedElsewhere(source, portOf(url), entry.env))) {
    moved.set(portOf(url), ownPort);
    url.port = String(ownPort);
    command.serve = command.onPort(ownPort);
  }
  const env = {
    ...variables,
    ...(url && portOf(url) === ownPort && { PORT: String(ownPort) }),
    ...Object.fromEntries(Object.entries(entry.env ?? {}).map(([name, value]) => [name, String(value)])),
  };
  return { ...serverPlanOf(command, url, env, entry.timeout), answersHttp: entry.url !== undefined };
}

async function detectedServers({ source, candidates, specs, variables, ownPort }: Site): Promise<ServerPlan[]> {
  const command = candidates
    .flatMap((folder) => source.packages.at(folder) ?? [])
    .map((owner) => developmentServerOf(owner, source))
    .find(Boolean);
  if (!command?.onPort) return [];
  const port = (await portWrittenIn(source, specs)) ?? ownPort;
  const env = { ...variables, PORT: String(port) };
  return [serverPlanOf({ ...command, serve: command.onPort(port) }, new URL(`http://localhost:${port}`), env)];
}

/** Our config's server, else the project's own entries, else the framework's development server. */
async function serversFor(site: Site, { webServer }: Config): Promise<ServerPlan[]> {
  if (webServer) return [configuredServer(site, webServer)];
  const entries = site.survey.webServers;
  return entries.length > 0 ? Promise.all(entries.map((entry) => projectServer(site, entry))) : detectedServers(site);
}

export async function planApp(side: Side, clues: AppClues): Promise<AppPlan> {
  const { config, executor } = side.workbench;
  const moved = new Map<number, number>();
  const variables = variablesSetBy(clues.survey, executor.env);
  const servers = await serversFor(
    { ...clues, side, source: await SourceTree.of(side.tree), variables, moved },
    config,
  );
  const urls = servers.flatMap(({ url }) => url ?? []);
  const baseURLs = baseURLsFor(clues.survey, urls, moved, config.webServer !== undefined);
  const ports = [...urls, ...Object.values(baseURLs).map((address) => new URL(address))].map(portOf);
  return { servers, baseURLs, fixedPorts: [...new Set(ports)].filter((port) => port !== clues.ownPort) };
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
