import os from "node:os";
import path from "node:path";
import querystring from "node:querystring";
import { readText } from "../../../support/files.ts";

/** How packages are reached. Only the user and base have a say in it. */
export interface Registries {
  /** `registry` and each `@scope:registry`. */
  addresses: Record<string, string>;
  /** Credentials, each for one host, and how to connect. They are never part of a cache key. */
  access: Record<string, string>;
  certificates: string;
}

const ADDRESS = /^(@[\w.~-]+:)?registry$/;
const CREDENTIAL = /^\/\/\S+:(_authToken|_auth|_password|username)$/;
const CONNECTION = /^(proxy|https-proxy|noproxy|strict-ssl|always-auth)$/;

export function parseNpmrc(text = ""): [key: string, value: string][] {
  return [...text.matchAll(/^[ \t]*([^\s#;=][^\s=]*)[ \t]*=(.*)/gm)].map(([, key = "", value = ""]) => [
    key,
    value.trim().replace(/^(["'])(.*)\1$/, "$2"),
  ]);
}

export const formatNpmrc = (settings: [string, string][]) =>
  settings.map(([key, value]) => `${key}=${value}\n`).join("");

const credentialKey = (address: string, name: string) =>
  `${address.replace(/^https?:/, "").replace(/\/?$/, "/")}:${name}`;

/** Reads the user's own npm settings, then base's `.npmrc`, and then the environment. The last has its way. */
export function readRegistries(baseNpmrc: string | undefined, env: NodeJS.ProcessEnv): Registries {
  const variable = (name: string) => env[name.toLowerCase()] || env[name.toUpperCase()];
  const expand = (text: string) => text.replace(/\$\{(\w+)\??\}/g, (_, name) => env[name] ?? "").replace(/[\r\n]/g, "");
  const userFile = variable("npm_config_userconfig") ?? path.join(os.homedir(), ".npmrc");
  const own = parseNpmrc(readText(userFile));
  const given: [string, string | undefined][] = [
    ["proxy", variable("http_proxy")],
    ["https-proxy", variable("https_proxy")],
    ["noproxy", variable("no_proxy")],
    ...own,
    ...parseNpmrc(baseNpmrc),
    ["registry", variable("npm_config_registry")],
  ];
  const settings = given.map(([key, value = ""]) => [expand(key), expand(value)] as const).filter(([, value]) => value);
  const access = Object.fromEntries(settings.filter(([key]) => CREDENTIAL.test(key) || CONNECTION.test(key)));
  const addresses: Registries["addresses"] = {};
  for (const [key, value] of settings.filter(([name, address]) => ADDRESS.test(name) && URL.canParse(address))) {
    // Package managers record a registry's address among the packages, so a password must not stay in it.
    const { origin, pathname, username, password } = new URL(value);
    addresses[key] = origin + pathname;
    const login = Buffer.from(querystring.unescape(`${username}:${password}`));
    if (username) access[credentialKey(origin + pathname, "_auth")] = login.toString("base64");
  }
  const files = [Object.fromEntries(own).cafile, variable("npm_config_cafile"), env.NODE_EXTRA_CA_CERTS];
  return { addresses, access, certificates: files.map((file) => (file && readText(expand(file))) || "").join("\n") };
}

/** The values that must not appear in a log. */
export const secretsOf = ({ access }: Registries): string[] =>
  Object.entries(access).flatMap(([key, value]) => {
    if (/:_\w+$/.test(key)) return value;
    return (key.endsWith("proxy") && value.match(/:([^:/@]+)@/)?.[1]) || [];
  });

/** The same settings as Yarn 2 and later take them, since those read no `.npmrc`. */
export function yarnSettingsOf({ addresses, access }: Registries): object {
  const { registry, ...scopes } = addresses;
  const all = Object.values(addresses);
  const logins = all.flatMap((address) => {
    const [npmAuthToken, npmAuthIdent] = ["_authToken", "_auth"].map((name) => access[credentialKey(address, name)]);
    return npmAuthToken || npmAuthIdent ? [[address, { npmAlwaysAuth: true, npmAuthToken, npmAuthIdent }]] : [];
  });
  const hosts = all.map((address) => new URL(address).hostname);
  return {
    npmRegistryServer: registry,
    npmScopes: Object.fromEntries(
      Object.entries(scopes).map(([key, address]) => [key.slice(1, key.indexOf(":")), { npmRegistryServer: address }]),
    ),
    npmRegistries: Object.fromEntries(logins),
    unsafeHttpWhitelist: hosts,
    httpProxy: access.proxy,
    httpsProxy: access["https-proxy"],
    // A lockfile can name any address for a package, and Yarn would take the registry's credentials there.
    enableNetwork: logins.length === 0,
    networkSettings: Object.fromEntries(hosts.map((host) => [host, { enableNetwork: true }])),
  };
}
