import type { Side } from "../../checkout/side.ts";
import { SideFailure } from "../../checkout/side-failure.ts";
import { runStep } from "../../checkout/steps.ts";
import { allFinished } from "../../support/collections.ts";
import type { Browsers } from "./browsers.ts";
import type { AppPlan } from "./server-plan.ts";
import type { ColdPage } from "./settings.ts";
import { Bundle } from "./vite/bundle.ts";
import { warmUp } from "./warm-up.ts";
import { WebServer } from "./web-server.ts";

/** The application on one side, for one checkout of it. It is built once, and may be started many times. */
export class App {
  #servers: WebServer[] = [];
  #starting: Promise<void> | undefined;
  #isWarm = false;
  #building: Promise<void> | undefined;
  /** A later start finds what the earlier ones have bundled. */
  #bundles: (Bundle | undefined)[] | undefined;

  constructor(
    private readonly side: Side,
    readonly plan: AppPlan,
    readonly browsers: Browsers,
    private readonly specs: string[],
  ) {}

  get needsBuild(): boolean {
    return this.plan.servers.some(({ once }) => once.length > 0);
  }

  /** What its servers have as `PORT`. */
  get port(): string | undefined {
    return (
      this.plan.servers.find(({ serve }) => serve.env.PORT)?.serve.env.PORT ?? this.side.workbench.executor.env.PORT
    );
  }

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
    this.#bundles ??= await allFinished(plan.servers.map((server) => Bundle.layOut(side, server)));
    for (const server of plan.servers) {
      const start = async () => this.#servers.push(await WebServer.start(side, server));
      await side.workbench.activity.step("servers", side.name, `starting ${server.serve.line}`, start);
    }
  }

  /** Warms it once for each start. Returns the pages that a browser has yet to open. */
  async warm(): Promise<ColdPage[]> {
    if (this.#isWarm) return [];
    this.#isWarm = true;
    return warmUp(this.side, this.plan, this.specs, this.browsers.chromium !== undefined);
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
    this.#isWarm = false;
  }

  /** Stops it for good. */
  async close(): Promise<void> {
    await this.stop();
    for (const bundle of this.#bundles ?? []) await bundle?.keep();
  }
}
