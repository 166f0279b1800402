import { clip } from "../support/text.ts";
import { differenceOf } from "./difference.ts";
import { judge, type Side } from "./judge.ts";
import type { Journey } from "./receipt.ts";
import type { PlannedRoute } from "./route-plan.ts";
import { addressOf, redact } from "./site.ts";

const LONGEST_TEXT = 600;

export interface Recorder {
  secrets: RegExp;
  /** Keeps a picture under this name, and returns its path. */
  keep(name: string, picture: Buffer): string;
}

interface Sighting {
  planned: PlannedRoute;
  /** From 1. */
  number: number;
  head: Side;
  base: Side | undefined;
  /** False where the base preview is not known to be without the change. */
  baseExcuses: boolean;
}

/** One route's entry in the receipt. All that a page wrote passes through here, and loses its secrets. */
export async function journeyOf(sighting: Sighting, { secrets, keep }: Recorder): Promise<Journey> {
  const { planned, number, head, base, baseExcuses } = sighting;
  const { log, finalUrl, site, state, screenshot, durationMs } = head.visit;
  const safe = (text: string) => clip(redact(text, secrets), LONGEST_TEXT);
  const { outcome, notes } = judge(planned, head, baseExcuses ? base : undefined);
  const slug = planned.route.toLowerCase().match(/[a-z0-9]+/g) ?? ["root"];
  const name = `${number}-${slug.join("-").slice(0, 60)}`;
  const before = base?.findings.obstacle ? undefined : base?.visit.screenshot;
  const difference = before && screenshot && (await differenceOf(before, screenshot));
  return {
    route: planned.route,
    outcome,
    notes: notes.map(safe),
    status: log.document?.status() ?? null,
    finalUrl: safe(finalUrl.origin === site.url.origin ? finalUrl.href : addressOf(finalUrl)),
    title: safe(state?.title ?? ""),
    consoleErrors: [...log.consoleErrors].map(safe),
    exceptions: [...log.exceptions].map(safe),
    failedRequests: [...log.failedRequests].map(safe),
    screenshot: screenshot ? keep(`${name}.png`, screenshot) : null,
    comparison: difference
      ? {
          before: keep(`${name}.before.png`, before),
          difference: keep(`${name}.difference.png`, difference.picture),
          changedPixels: difference.changedPixels,
        }
      : null,
    durationMs,
  };
}
