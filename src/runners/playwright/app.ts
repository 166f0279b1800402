import type { Side } from "../../checkout/side.ts";
import { SideFailure } from "../../checkout/side-failure.ts";
import { runStep } from "../../checkout/steps.ts";
import type { AppPlan } from "./server-plan.ts";
import { WebServer } from "./web-server.ts";

/** The application on one side, for one checkout of it. It is built once, and may be started many times. */
export class App {
  #servers: WebServer[] = [];
  #starting: Promise<void> | undefined;
  #warming: { loadedMark: string; done: Promise<void> } | undefined;
  #building: Promise<void> | undefined;

  constructor(
    private readonly side: Side,
    readonly plan: AppPlan,
    /** Makes the file that it is given once the pages have loaded, and then only waits for them to settle. */
    private readonly warmUp: (loadedMark: string) => Promise<void>,
  ) {}

  build(): Promise<void> {
    this.#building ??= (async () => {
      for (const { line, cwd, env } of this.plan.servers.flatMap(({ once }) => once))
        await runStep(this.side, { kind: "pretest", cwd, env, run: { shell: line } });
    })();
    return this.#building;
  }

  /** A failed start is remembered, so that nothing waits for it twice. */
  start(): Promise<void> {
    this.#starting ??= this.#start();
    return this.#starting;
  }

  async #start(): Promise<void> {
    const { side, plan } = this;
    for (const port of plan.fixedPorts) {
      if (!(await side.sandbox.loopback.isListening(port))) continue;
      throw new SideFailure(
        `something else is listening on port ${port}`,
        "",
        `Stop what listens on port ${port}, or use {port} in "webServer".`,
      );
    }
    await this.build();
    for (const server of plan.servers) {
      const start = async () => this.#servers.push(await WebServer.start(side, server));
      await side.workbench.activity.step("servers", side.name, `starting ${server.serve.line}`, start);
    }
  }

  /** Once for each start. */
  warm() {
    const mark = this.side.scratchFile("loaded");
    this.#warming ??= { loadedMark: mark.local, done: this.warmUp(mark.path) };
    return this.#warming;
  }

  async requireAlive(): Promise<void> {
    for (const server of this.#servers) await server.requireAlive("during the tests");
  }

  async stop(): Promise<void> {
    const hasStarted = await this.#starting?.then(
      () => true,
      () => false,
    );
    await Promise.all(this.#servers.splice(0).map((server) => server.stop()));
    if (hasStarted) this.#starting = undefined;
    this.#warming = undefined;
  }
}
