import { count, nameSome } from "../support/text.ts";
import type { Findings } from "./findings.ts";
import type { Journey } from "./receipt.ts";
import type { PlannedRoute } from "./route-plan.ts";
import { wasRedirected } from "./signs.ts";
import type { Visit } from "./visit.ts";

/** A problem without what differs between two builds: hosts, hashes in file names, and positions in bundles. */
const signatureOf = (problem: string, { site }: Visit) =>
  problem
    .replaceAll(site.url.href, "/")
    .replaceAll(site.url.pathname, "/")
    .replace(/[-.](?=[\w-]*[\dA-Z])[\w-]{8,}(?=\.(m?js|css)\b)/g, "")
    .replace(/\n +at .*/g, "");

export interface Side {
  visit: Visit;
  findings: Findings;
}

/** Base excuses only the very problems that it has too. */
export function judge(planned: PlannedRoute, head: Side, base: Side | undefined): Pick<Journey, "outcome" | "notes"> {
  const { obstacle, problems, absence } = head.findings;
  if (obstacle) return { outcome: "not-reached", notes: [obstacle] };
  if (absence && planned.mayBeAbsent) {
    return { outcome: "not-reached", notes: [`${absence} The application that is deployed may have no such page.`] };
  }
  const onBase = new Set(
    planned.isNew && absence ? [] : base?.findings.problems.map((it) => signatureOf(it, base.visit)),
  );
  const fresh = problems.filter((problem) => !onBase.has(signatureOf(problem, head.visit)));
  const shared = problems.filter((problem) => !fresh.includes(problem)).map((problem) => `Also on base: ${problem}`);
  const notes = [...fresh, ...shared, ...remarksOn(head.visit)];
  if (fresh.length > 0) return { outcome: "failed", notes };
  return { outcome: shared.length > 0 ? "already-failing" : "passed", notes };
}

function remarksOn(visit: Visit): string[] {
  const { blockedWrites, excusedRequests, foreignErrors } = visit.log;
  return [
    wasRedirected(visit) && `Redirected to ${visit.finalUrl.pathname}.`,
    !visit.isSettled && "The page never went idle, so it was judged as it stood.",
    blockedWrites.size > 0 && `Blocked: ${nameSome(blockedWrites)}`,
    excusedRequests.size > 0 && `Not held against the page: ${nameSome(excusedRequests)}`,
    foreignErrors.size > 0 && `${count(foreignErrors.size, "error")} from other parties: ${nameSome(foreignErrors, 3)}`,
  ].filter((remark) => remark !== false);
}
