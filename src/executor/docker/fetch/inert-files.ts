import { fieldsOf, looseJson, looseYaml } from "../../../source/data-files.ts";
import { nameOf } from "../../../support/paths.ts";
import { decodeText } from "../../../support/text.ts";
import { formatNpmrc, parseNpmrc } from "./registries.ts";

// A package manager's settings can name programs, plugins and places to send things. The fetch gets only those that
// decide which packages come and how they are laid out, so a setting that we have never heard of is left out too.

const LAYOUT_SETTINGS = new Set(
  `legacyPeerDeps strictPeerDeps strictPeerDependencies installLinks installStrategy preferDedupe lockfileVersion
  autoInstallPeers dedupePeerDependents dedupeDirectDeps dedupeInjectedDeps dedupePeers resolvePeersFromWorkspaceRoot
  hoist hoistPattern publicHoistPattern shamefullyHoist hoistWorkspacePackages nodeLinker resolutionMode
  linkWorkspacePackages preferWorkspacePackages injectWorkspacePackages excludeLinksFromLockfile peersSuffixMaxLength
  packages catalog catalogs overrides packageExtensions patchedDependencies peerDependencyRules allowUnusedPatches
  allowNonAppliedPatches ignoredOptionalDependencies supportedArchitectures minimumReleaseAge minimumReleaseAgeExclude
  nmHoistingLimits nmSelfReferences compressionLevel enableTransparentWorkspaces defaultProtocol`.split(/\s+/),
);

const ACTIVE_FIELDS = ["scripts", "packageManager", "devEngines", "volta"];
const LEFT_OUT = /^(\.pnpmfile\.\w+|pnpmfile\.\w+|\.yarnrc|\.corepack\.env|\.env(\..*)?)$/i;

const isLayout = ([key, value]: [string, unknown]) =>
  LAYOUT_SETTINGS.has(key.replace(/\[\]$/, "").replace(/-(\w)/g, (_, letter) => letter.toUpperCase())) &&
  !JSON.stringify(value).includes("${");

const layoutOf = (settings: unknown) => Object.fromEntries(Object.entries(fieldsOf({}, settings)).filter(isLayout));

function inertManifest(text: string): string {
  const fields = Object.entries(fieldsOf({}, looseJson(text)))
    .filter(([name]) => !ACTIVE_FIELDS.includes(name))
    .map(([name, value]) => [name, name === "pnpm" ? layoutOf(value) : value]);
  return JSON.stringify(Object.fromEntries(fields), null, 2);
}

/** Undefined for a file that has no harmless part. */
async function inertContent(file: string, content: Uint8Array): Promise<string | Uint8Array | undefined> {
  const name = nameOf(file).toLowerCase();
  if (name === "package.json") return inertManifest(decodeText(content));
  if (name === ".npmrc") return formatNpmrc(parseNpmrc(decodeText(content)).filter(isLayout));
  // JSON is YAML too.
  if (name === ".yarnrc.yml" || name === "pnpm-workspace.yaml")
    return JSON.stringify(layoutOf(await looseYaml(decodeText(content))));
  if (name === "bunfig.toml") {
    const linker = decodeText(content).match(/^[ \t]*linker\s*=\s*["'](\w+)["']/m)?.[1];
    return linker && `[install]\nlinker = "${linker}"\n`;
  }
  return LEFT_OUT.test(name) || /(^|\/)node_modules\//.test(file) ? undefined : content;
}

/** An install's files, with nothing left in them that could act. */
export async function inertFiles(files: Map<string, Uint8Array>): Promise<Map<string, Buffer>> {
  const inert = new Map<string, Buffer>();
  for (const [file, content] of files) {
    const kept = await inertContent(file, content);
    if (kept !== undefined) inert.set(file, Buffer.from(kept));
  }
  return inert;
}
