import { shortId } from "../support/text.ts";
import { knock, type Obstacle } from "./knock.ts";
import type { Identity } from "./receipt.ts";
import type { Answer } from "./request.ts";
import { addressOf, howToPass, type Site } from "./site.ts";

const REVISION_HEADERS = [
  "x-commit-sha",
  "x-git-commit",
  "x-git-sha",
  "x-vercel-git-commit-sha",
  "x-codevetter-revision",
  "x-changeforge-revision",
];
/** Git's own least length for a short id. Fewer digits can rule a commit out, but not in. */
const SHORTEST_ID = 7;

/** What the headers of some answers say about the deployed commit. Any of `expected` will do. */
export function identityIn(answers: Headers[], expected: string[]): Identity {
  const claims = answers.flatMap((headers) =>
    REVISION_HEADERS.flatMap((name) =>
      (headers.get(name)?.toLowerCase().split(",") ?? []).flatMap((value) => {
        const id = value.match(/^\s*"?([0-9a-f]{4,64})"?\s*$/)?.[1];
        return id ? { name, id } : [];
      }),
    ),
  );
  const other = claims.find(({ id }) => !expected.some((sha) => sha.startsWith(id)));
  if (other)
    return { identity: "mismatch", evidence: `${other.name} is ${other.id}, and not ${shortId(expected[0] ?? "")}` };
  const match = claims.find(({ id }) => id.length >= SHORTEST_ID);
  if (match) return { identity: "verified", evidence: `${match.name} is ${match.id}` };
  return { identity: "claimed", evidence: "no header names a commit" };
}

export interface Identification extends Identity {
  /** The site, at the origin where it turned out to live. */
  site: Site;
  obstacle: Obstacle | undefined;
}

/** The same host, give or take `www` and an upgrade to HTTPS. */
const isSameHost = (a: URL, b: URL) => a.host.replace(/^www\./, "") === b.host.replace(/^www\./, "");

/** Asks a site which commit it serves, and whether it lets us in. */
export async function identify(
  site: Site,
  expected: string[],
  timeoutMs: number,
  signal: AbortSignal,
): Promise<Identification> {
  const { chain, obstacle } = await knock(site, site.url, timeoutMs, signal);
  const last = chain.at(-1);
  // Another host is the site only if it names the commit. Otherwise it is most likely a sign-in page.
  const isAlias =
    last && (isSameHost(last.url, site.url) || identityIn([last.headers], expected).identity === "verified");
  const own = chain.filter(({ url }) => isSameHost(url, site.url) || (isAlias && url.origin === last.url.origin));
  const identity = identityIn(
    own.map(({ headers }) => headers),
    expected,
  );
  if (obstacle || !last) return { ...identity, site, obstacle };
  if (!isAlias) {
    const message = `${site.url} redirects to ${addressOf(last.url)}, which is a login wall or another site. ${howToPass(site)}`;
    return { ...identity, site, obstacle: { code: "login-wall", message } };
  }
  const url = new URL(last.url.origin + site.url.pathname);
  return { ...identity, site: { ...site, url }, obstacle: obstacleIn(last, site, identity) };
}

function obstacleIn({ status, headers }: Answer, site: Site, { identity, evidence }: Identity): Obstacle | undefined {
  if (identity === "mismatch") {
    const message = `${site.url} serves another revision: ${evidence}. Wait for the deployment, or check the URL.`;
    return { code: "other-revision", message };
  }
  if (status === 401 || status === 403) {
    return {
      code: "login-wall",
      message: `${site.url} answers ${status}, so it is behind a login wall. ${howToPass(site)}`,
    };
  }
  // These come from what stands in front of a deployment, unless the commit's own header is on them.
  const isGateway = [429, 502, 503, 504].includes(status) || headers.get("x-vercel-error")?.startsWith("DEPLOYMENT_");
  if (!isGateway || identity === "verified") return undefined;
  return { code: "no-answer", message: `${site.url} answers ${status}, so the deployment is not being served.` };
}
