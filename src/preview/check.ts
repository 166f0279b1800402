import type { PreviewConfig } from "../config/preview.ts";
import type { Activity } from "../support/activity.ts";
import { gap, type Limitation } from "../support/limitation.ts";
import { type Identification, identify, identityIn } from "./identity.ts";
import { journeyOf, type Recorder } from "./journey.ts";
import type { Side } from "./judge.ts";
import type { Obstacle } from "./knock.ts";
import type { Identity, Journey, Receipt } from "./receipt.ts";
import type { PlannedRoute } from "./route-plan.ts";
import { redact, type Site, secretsOf } from "./site.ts";
import type { Subject } from "./subject.ts";
import { tour } from "./tour.ts";
import { limitationsOf, verdictOf } from "./verdict.ts";

interface Check {
  subject: Subject;
  preview: Site;
  basePreview: Site | undefined;
  routes: PlannedRoute[];
  config: PreviewConfig;
  activity: Activity;
  keep: Recorder["keep"];
}

type Evidence = Pick<Receipt, "verdict" | "reason" | "preview" | "basePreview" | "journeys" | "runner" | "limitations">;

/** Identity, the journeys, and identity again. */
export async function checkPreview(check: Check): Promise<Evidence> {
  const { subject, preview, basePreview, routes, config, activity, keep } = check;
  const { headSha, dirty } = subject.resolved;
  const secrets = secretsOf(basePreview ? [preview, basePreview] : [preview]);
  const ask = (site: Site, expected: string[]) =>
    activity.step("identity", site.url.host, "reading its revision", () =>
      identify(site, expected, config.timeoutMs, activity.signal),
    );
  const [first, base] = await Promise.all([ask(preview, [headSha]), basePreview && ask(basePreview, subject.baseShas)]);

  const conclude = (seen: Identity, obstacle: Obstacle | undefined, journeys: Journey[], runner = {}): Evidence => {
    const { identity, evidence } = dirty && seen.identity === "verified" ? withUncommitted(seen) : seen;
    const { verdict, reason } = verdictOf(journeys, obstacle);
    const doubts = [
      ...doubtsAbout({ identity, evidence }, dirty),
      ...doubtsAboutBase(base),
      ...limitationsOf(journeys),
    ];
    const limitations = obstacle ? [gap(obstacle.code, obstacle.message)] : doubts;
    return {
      verdict,
      reason: redact(reason, secrets),
      preview: { url: preview.url.href, identity, evidence },
      basePreview: base ? { url: base.site.url.href, identity: base.identity, evidence: base.evidence } : null,
      journeys,
      runner,
      limitations: limitations.map((each) => ({ ...each, message: redact(each.message, secrets) })),
    };
  };
  if (first.obstacle) return conclude(first, first.obstacle, []);

  // A base of another revision still gives pictures.
  const sites = base && (!base.obstacle || base.identity === "mismatch") ? [first.site, base.site] : [first.site];
  const { sides, browser } = await tour(
    sites,
    routes.map(({ route }) => route),
    config,
    activity,
  );
  const [heads = [], bases = []] = sides;
  const last = await ask(preview, [headSha]);
  const baseExcuses = !base?.obstacle && identityOf(bases, subject.baseShas).identity !== "mismatch";
  const journeys: Journey[] = [];
  for (const [at, planned] of routes.entries()) {
    const head = heads[at];
    if (head)
      journeys.push(
        await journeyOf({ planned, number: at + 1, head, base: bases[at], baseExcuses }, { secrets, keep }),
      );
  }
  const { identity, obstacle } = identityThroughout(first, identityOf(heads, [headSha]), last);
  return conclude(identity, obstacle, journeys, { browser });
}

/** The deployment must be the same before the journeys, during them and after them. */
function identityThroughout(first: Identification, during: Identity, last: Identification) {
  const changedTo = (identity: Identity) => ({
    identity,
    obstacle: { code: "deployment-changed", message: `The deployment changed during the run: ${identity.evidence}.` },
  });
  const other = [during, last].find(({ identity }) => identity === "mismatch");
  if (other) return changedTo(other);
  const isLost = first.identity === "verified" && last.identity !== "verified";
  if (isLost && !last.obstacle) return changedTo(last);
  return { identity: isLost ? last : first, obstacle: last.obstacle };
}

/** What the pages themselves said, since a deployment may be replaced and restored between the two checks. */
function identityOf(sides: Side[], expected: string[]): Identity {
  const own = sides.filter(({ visit }) => visit.finalUrl.origin === visit.site.url.origin);
  // `Headers` throws on names and values that a browser lets through.
  const revisionHeaders = own.map(({ visit }) => {
    const entries = Object.entries(visit.log.document?.headers() ?? {});
    return new Headers(entries.filter(([name, value]) => /^x-[\w-]+$/.test(name) && /^[ -~]*$/.test(value)));
  });
  return identityIn(revisionHeaders, expected);
}

const withUncommitted = ({ evidence }: Identity): Identity => ({
  identity: "claimed",
  evidence: `${evidence}, but the change includes uncommitted work`,
});

function doubtsAbout({ identity, evidence }: Identity, dirty: boolean): Limitation[] {
  if (identity !== "claimed") return [];
  const remedy = dirty ? "Commit the uncommitted work and deploy it." : "Have it send its commit id in x-commit-sha.";
  return [gap("identity-claimed", `Nothing shows that the preview serves this change: ${evidence}. ${remedy}`)];
}

function doubtsAboutBase(base: Identification | undefined): Limitation[] {
  if (base?.obstacle) return [gap("base-preview-unusable", `Base excuses no error. ${base.obstacle.message}`)];
  if (base?.identity !== "claimed") return [];
  return [gap("base-identity-claimed", `Nothing shows that the base preview serves base: ${base.evidence}.`)];
}
