import { randomUUID } from "node:crypto";
import { embedScript } from "../../../support/embed.ts" with { type: "macro" };
import type { Command, CommandResult, RunningCommand, SideFolders } from "../../executor.ts";
import { unlessMissing } from "../images/cache.ts";
import { PLACES } from "../layout.ts";
import type { Entry } from "../protocol.ts";
import { DockerSandbox, type SandboxContext } from "../sandbox.ts";
import { formatNpmrc, type Registries, secretsOf, yarnSettingsOf } from "./registries.ts";

const GUARD = embedScript("executor/docker/fetch/guard.ts");

/** The one container with a network and with credentials. It holds no project code, and runs only a package manager. */
export class FetchSandbox extends DockerSandbox {
  /** A `file:` dependency can copy any folder that it can name. */
  readonly #home = `${PLACES.unlisted}/${randomUUID()}`;

  constructor(
    context: SandboxContext,
    ours: SideFolders,
    packages: string[],
    private readonly registries: Registries,
  ) {
    super({ ...context, env: context.image.env }, ours);
    this.network = context.settings.fetchNetwork;
    this.packages.push(...packages);
  }

  /** Puts in these files, and the settings for the registries. */
  async fill(files: Map<string, Buffer>, isYarn: boolean): Promise<void> {
    const { addresses, access, certificates } = this.registries;
    const home = {
      ".npmrc": formatNpmrc(Object.entries({ ...addresses, ...access })),
      ...(isYarn && { ".yarnrc.yml": JSON.stringify(yarnSettingsOf(await this.#withDefaultRegistry())) }),
      "certificates.pem": certificates,
      "guard.cjs": `const GIT = ${JSON.stringify(await this.find("git"))};\n${GUARD}`,
    };
    await this.#write(this.#home, Object.entries(home));
    await this.#write(this.root, [...files]);
  }

  /** Nothing goes in that `fill` was not given. */
  override async push(): Promise<void> {}

  override start(command: Command): RunningCommand {
    const env = {
      ...command.env,
      HOME: this.#home,
      NODE_OPTIONS: `--require=${this.#home}/guard.cjs`,
      ...(this.registries.certificates.trim() && { NODE_EXTRA_CA_CERTS: `${this.#home}/certificates.pem` }),
      GIT_ALLOW_PROTOCOL: "https:http:git",
      GIT_TERMINAL_PROMPT: "0",
      // A Git dependency may hold a folder that looks like a repository, with settings that name programs.
      GIT_CONFIG_PARAMETERS: "'core.fsmonitor=false' 'core.hooksPath=/dev/null'",
      npm_config_ignore_scripts: "true",
      npm_config_ignore_pnpmfile: "true",
      YARN_IGNORE_PATH: "1",
    };
    const running = super.start({ ...command, env });
    const hide = (text: string) =>
      secretsOf(this.registries).reduce((rest, secret) => rest.replaceAll(secret, "[hidden]"), text);
    const done = running.done.then((result): CommandResult => {
      // A shortage is not the package manager's failure, and no other release of it is worth trying.
      this.live.container.requireSound();
      return { ...result, output: hide(result.output), stdout: hide(result.stdout) };
    });
    return { done, outputSoFar: () => hide(running.outputSoFar()), stop: () => running.stop().then(() => done) };
  }

  /** A tar archive of one folder of the project, if it exists. */
  async archiveOf(folder: string): Promise<NodeJS.ReadableStream | undefined> {
    const handle = await this.live.container.handle;
    return handle.getArchive({ path: `${this.root}/${folder}` }).catch(unlessMissing);
  }

  /** A package's own programs must not stand in for the package manager or for Git. */
  protected override programFolders(): string[] {
    return [];
  }

  /** Adds the registry that the image's npm would use, since Yarn may reach only the hosts that we name. */
  async #withDefaultRegistry(): Promise<Registries> {
    const { registries } = this;
    if (registries.addresses.registry) return registries;
    const { stdout } = await super.start({ line: ["npm", "config", "get", "registry"], cwd: "", keepsStdout: true })
      .done;
    const addresses = { ...registries.addresses, registry: stdout.trim() };
    return URL.canParse(stdout) ? { ...registries, addresses } : registries;
  }

  async #write(folder: string, files: [string, string | Buffer][]): Promise<void> {
    const contents = files.map(([, content]) => Buffer.from(content));
    const entries = files.map(
      ([path], index): Entry => ({
        kind: "file",
        path,
        size: contents[index]?.length ?? 0,
        mode: 0o755,
        mtimeMs: Date.now(),
      }),
    );
    await this.live.container.call("write", { folder, entries }, { body: Buffer.concat(contents) });
  }
}
