import { usageError } from "../support/errors.ts";
import { escapeRegExp } from "../support/text.ts";

/** A deployment. */
export interface Site {
  /** Where its routes start. It ends in a slash. */
  url: URL;
  /** The headers that get past its protection, and the one origin that may see them. */
  pass: { variable: string; origin: string; headers: Record<string, string> };
}

const HEADER_VARIABLES = { preview: "CHANGEFORGE_PREVIEW_HEADER", "base-preview": "CHANGEFORGE_BASE_PREVIEW_HEADER" };

/** No message repeats the URL or a header, since either may hold a secret. */
export function siteOf(flag: keyof typeof HEADER_VARIABLES, given: string): Site {
  const variable = HEADER_VARIABLES[flag];
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw usageError(`--${flag} is not an HTTP or HTTPS URL.`, "Write it in full, as in https://preview.example.com.");
  if (url.username || url.password || url.search) {
    throw usageError(
      `--${flag} must hold no credentials and no query, since it is stored.`,
      `Put a secret in ${variable}, as "Name: value", and a query in --route.`,
    );
  }
  url.hash = "";
  url.pathname = url.pathname.replace(/(\/index\.html|\/)?$/, "/");
  return { url, pass: { variable, origin: url.origin, headers: headersIn(variable) } };
}

function headersIn(variable: string): Record<string, string> {
  const lines = (process.env[variable] ?? "").split(/\r?\n/).filter((line) => line.trim());
  const headers = lines.map((line) => {
    const [, name, value] = line.trim().match(/^([\w-]+): *([ -~]+)$/) ?? [];
    if (!name || !value) throw usageError(`${variable} is not a header.`, 'Write "Name: value", one header a line.');
    return [name.toLowerCase(), value];
  });
  return Object.fromEntries(headers);
}

export const urlOf = ({ url }: Site, route: string) => new URL(`.${route}`, url);

export const headersFor = ({ pass }: Site, url: URL) => (url.origin === pass.origin ? pass.headers : {});

/** Without its query, where sign-in pages keep their tokens. */
export const addressOf = (url: URL) => url.origin + url.pathname;

export const howToPass = ({ pass }: Site) =>
  Object.keys(pass.headers).length > 0
    ? `The header in ${pass.variable} was not accepted.`
    : `Set ${pass.variable} to the header that lets a robot in, such as "x-vercel-protection-bypass: …" or "Authorization: Basic …".`;

/** A shorter value, such as "true", is a switch and no secret. */
const SHORTEST_SECRET = 6;

/** Matches the sites' secrets, wherever a page echoes them. */
export function secretsOf(sites: Site[]): RegExp {
  // A page may echo a cookie without its name, or a token without its "Bearer".
  const partsOf = (value: string) => value.split(/; */).map((part) => part.replace(/^\w+ |^[\w-]+=(?=[^=])/, ""));
  const secrets = sites
    .flatMap(({ pass }) => Object.values(pass.headers))
    .flatMap((value) => [value, ...partsOf(value)])
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => [secret, encodeURIComponent(secret), encodeURI(secret)])
    // One secret may start with another.
    .sort((a, b) => b.length - a.length);
  return new RegExp(secrets.map(escapeRegExp).join("|") || "(?!)");
}

export const redact = (text: string, secrets: RegExp) => text.split(secrets).join("[redacted]");
