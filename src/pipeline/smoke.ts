import { redactAll } from "../agent/redaction.ts";
import { repositoryPathOf } from "../change/change.ts";
import type { ChangeOptions } from "../change/input.ts";
import { Routes } from "../config/preview.ts";
import { ARTIFACTS } from "../evidence/artifacts.ts";
import type { OpenRun } from "../evidence/run.ts";
import { checkPreview } from "../preview/check.ts";
import type { Receipt } from "../preview/receipt.ts";
import { planRoutes } from "../preview/route-plan.ts";
import { siteOf } from "../preview/site.ts";
import { subjectOf } from "../preview/subject.ts";
import { publishReports, REPORT } from "../report/publish.ts";
import { usageError } from "../support/errors.ts";
import { VERSION } from "../support/version.ts";
import { checked, type RepoOptions } from "./options.ts";
import { beginBareRun, beginRun, finishRun } from "./recording.ts";
import { withRepository } from "./session.ts";

export interface SmokeOptions extends RepoOptions, ChangeOptions {
  /** The URL of the change's deployment. It is required. */
  preview?: string | undefined;
  /** The URL of a deployment without the change. */
  basePreview?: string | undefined;
  /** Paths to visit beside those that the change affects. */
  route?: string | string[] | undefined;
  /** The folder of the deployed application, where the repository has several. */
  app?: string | undefined;
}

/** Checks a deployed preview against a change, read-only. Every verdict resolves, `no-confidence` too. */
export async function smokePreview(options: SmokeOptions): Promise<Receipt> {
  if (!options?.preview) throw usageError("--preview is missing.", "Give the URL at which the change is deployed.");
  const preview = siteOf("preview", options.preview);
  const basePreview = options.basePreview === undefined ? undefined : siteOf("base-preview", options.basePreview);
  if (basePreview?.url.href === preview.url.href)
    throw usageError("--base-preview is the same as --preview.", "Give the URL of a deployment without the change.");
  const given = checked("route", Routes, [options.route ?? []].flat()) ?? [];

  return withRepository(options, async ({ store, input, config, activity }) => {
    const subject = await activity.time("capture", () => subjectOf(store, input, activity.signal));
    const { change, changedTree, description, resolved, commits } = subject;
    const choices = {
      given: [...given, ...config.preview.routes],
      app: options.app === undefined ? undefined : repositoryPathOf(store.repository, options.app),
      maxRoutes: config.preview.maxRoutes,
    };
    const { routes, limitations } = await activity.time("plan", () => planRoutes(changedTree, choices));
    const plan = { smoke: { preview: preview.url.href, basePreview: basePreview?.url.href ?? null, routes } };
    using run = change
      ? await beginRun({ change, config, activity }, "smoke", plan)
      : beginBareRun({ config, activity }, { root: store.repository.root, description, resolved }, "smoke", plan);

    const keep = (name: string, picture: Buffer) => keepPicture(run, name, picture);
    const check = { subject, preview, basePreview, routes, config: config.preview, activity, keep };
    const evidence = await checkPreview(check).catch((error) => {
      if (activity.signal.aborted) run.save({ state: "interrupted" });
      else finishRun({ config }, run, "no-confidence");
      throw error;
    });
    const timings = activity.timings();
    const receipt = redactAll<Receipt>({
      schemaVersion: 1,
      runId: run.id,
      ...evidence,
      input,
      change: description,
      resolved,
      commits,
      changedPaths: changedTree.changed,
      routes: routes.map(({ route, reason }) => ({ route, reason })),
      runner: { changeforge: VERSION, platform: process.platform, ...evidence.runner },
      limitations: [...subject.limitations, ...limitations, ...evidence.limitations],
      report: `${run.docsPath}/${REPORT}`,
      timings,
      durationMs: timings.totalMs ?? 0,
      startedAt: run.manifest.startedAt,
    });
    run.putJson(ARTIFACTS.receipt, receipt);
    await publishReports(run, receipt, change);
    finishRun({ config }, run, receipt.verdict);
    return receipt;
  });
}

/** A picture is evidence, with a digest, and also a file for people. */
function keepPicture(run: OpenRun, name: string, picture: Buffer): string {
  run.put(`screenshot-${name}`, picture);
  run.publish({ [`screenshots/${name}`]: picture });
  return `${run.docsPath}/screenshots/${name}`;
}
