import { setTimeout as sleep } from "node:timers/promises";
import type { Side } from "../../checkout/side.ts";
import { SideFailure } from "../../checkout/side-failure.ts";
import { withPackageManager } from "../../checkout/steps.ts";
import type { CommandResult, RunningCommand } from "../../executor/executor.ts";
import { howItEnded } from "../../executor/results.ts";
import { lastLines } from "../../support/text.ts";
import { portOf } from "../../support/urls.ts";
import type { ServerPlan } from "./server-plan.ts";

const POLL_MS = 25;
/** How long a server may go on answering with an error, or announcing another port, before we stop waiting. */
const PATIENCE_MS = { notFound: 2000, error: 15_000, otherPort: 3000 };
const QUIET = {
  BROWSER: "none",
  NEXT_TELEMETRY_DISABLED: "1",
  NUXT_TELEMETRY_DISABLED: "1",
  ASTRO_TELEMETRY_DISABLED: "1",
  ASTRO_DISABLE_UPDATE_CHECK: "true",
};
const ANNOUNCEMENT =
  /(?:listening|local|ready|running|started|serving|available).{0,40}?(?:(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\]):|\b(?:port|on) :?)(\d{4,5})\b/gi;

/** A server that we started, and that has answered. */
export class WebServer {
  #result: CommandResult | undefined;

  /** Throws a `SideFailure`, with the end of the log, where the server does not come up. */
  static async start(side: Side, plan: ServerPlan): Promise<WebServer> {
    const command = await withPackageManager(side, { ...plan.serve, env: { ...QUIET, ...plan.serve.env } });
    const server = new WebServer(side, plan, await side.start(command));
    try {
      if (plan.url) await server.#waitUntilReady(plan.url);
      return server;
    } catch (error) {
      await server.stop();
      throw error;
    }
  }

  private constructor(
    private readonly side: Side,
    private readonly plan: ServerPlan,
    private readonly running: RunningCommand,
  ) {
    void running.done.then((result) => {
      this.#result = result;
    });
  }

  #failure(what: string, hint: string): SideFailure {
    return new SideFailure(
      `the web server (${this.plan.serve.line}) ${what}`,
      this.side.scrub(this.running.outputSoFar()),
      hint,
    );
  }

  /** Whatever the tests saw after the server's end says nothing about the change. */
  async requireAlive(when: string): Promise<void> {
    const { url } = this.plan;
    if (!url || (!this.#result && (await this.side.sandbox.loopback.isListening(portOf(url))))) return;
    throw this.#failure(
      `${this.#result ? howItEnded(this.#result) : "closed its port"} ${when}`,
      "The end of its log shows why.",
    );
  }

  async #statusOf(url: URL, deadline: number): Promise<number | undefined> {
    const { loopback } = this.side.sandbox;
    if (this.plan.answersHttp) return loopback.statusOf(url.href, Math.ceil(Math.max(1, deadline - performance.now())));
    return (await loopback.isListening(portOf(url))) ? 200 : undefined;
  }

  #requireRightPort(url: URL, log: string, steadyMs: number): void {
    const announced = [...log.matchAll(ANNOUNCEMENT)].map((match) => Number(match[1]));
    const patienceMs = PATIENCE_MS.otherPort * (/concurrently|run-p|turbo|&/.test(this.plan.serve.line) ? 10 : 1);
    if (announced.length === 0 || announced.includes(portOf(url)) || steadyMs <= patienceMs) return;
    throw this.#failure(
      `listens on port ${announced.at(-1)}, and not on ${portOf(url)}`,
      'Have it read PORT, pass {port} in "webServer.command", or put its own port in "webServer.url".',
    );
  }

  async #waitUntilReady(url: URL): Promise<void> {
    const { timeoutMs } = this.plan;
    const deadline = performance.now() + timeoutMs;
    let seen = { state: "", since: 0 };
    while (performance.now() < deadline) {
      if (this.#result)
        throw this.#failure(
          `${howItEnded(this.#result)} before it answered`,
          'The end of its log shows why. "webServer" sets another command.',
        );
      const status = await this.#statusOf(url, deadline);
      if (status && status < 404) return;

      const state = String(status ?? lastLines(this.running.outputSoFar(), 40));
      if (state !== seen.state) seen = { state, since: performance.now() };
      const steadyMs = performance.now() - seen.since;
      if (!status) this.#requireRightPort(url, state, steadyMs);
      else if (status < 500 && steadyMs > PATIENCE_MS.notFound) return;
      else if (steadyMs > PATIENCE_MS.error)
        throw this.#failure(
          `answers ${url.href} with ${status}`,
          'The end of its log shows why. "webServer.url" sets another address to wait for.',
        );
      await sleep(status ? 10 * POLL_MS : POLL_MS, undefined, { signal: this.side.workbench.activity.signal });
    }
    throw this.#failure(
      `did not answer ${url.href} within ${Math.round(timeoutMs / 1000)} s`,
      'Check that it listens there, or raise "webServer.timeoutMs".',
    );
  }

  /** Resolves once the port is seen closed. */
  async stop(): Promise<void> {
    await this.running.stop();
    const { url } = this.plan;
    for (let tries = 0; url && tries < 80 && (await this.side.sandbox.loopback.isListening(portOf(url))); tries++)
      await sleep(POLL_MS);
  }
}
