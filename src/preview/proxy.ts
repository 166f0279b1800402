import { portOf } from "../support/urls.ts";

// The proxies that the environment names, read in one way for the browser and for our own requests.

const variable = (name: string) => process.env[name] || process.env[name.toUpperCase()] || "";

/** A proxy cannot reach this machine's loopback. */
const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

/** A name, an address or `*`, with or without a port. */
const HOST = /^(\*|[\w.-]+|\[[\da-f:]+\])(:\d+)?$/;

export function proxyOf(scheme: "http" | "https"): URL | undefined {
  const given = variable(`${scheme}_proxy`);
  const address = given.includes("://") ? given : `http://${given}`;
  return /^https?:/.test(address) && URL.canParse(address) ? new URL(address) : undefined;
}

/** The hosts that are reached without a proxy. Each stands for its subdomains too. */
export function directHosts(): string[] {
  const entries = variable("no_proxy")
    .toLowerCase()
    .split(/[\s,]+/);
  return [...LOOPBACK, ...entries.map((entry) => entry.replace(/^\*?\./, "")).filter((entry) => HOST.test(entry))];
}

export function proxyFor(url: URL): URL | undefined {
  const names = [`.${url.hostname}`, `.${url.hostname}:${portOf(url)}`];
  const isDirect = directHosts().some((host) => host === "*" || names.some((name) => name.endsWith(`.${host}`)));
  return isDirect ? undefined : proxyOf(url.protocol === "https:" ? "https" : "http");
}
