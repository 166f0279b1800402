import { isDeepStrictEqual } from "node:util";
import type { FileTree } from "../change/file-tree.ts";
import { CONFIG_FILE, parseConfig, STATE_FOLDER } from "../config/load.ts";
import type { Config } from "../config/schema.ts";
import type { Session } from "./session.ts";

/** The keys that decide what a container is given, and for how long. */
const WIDENING_KEYS = ["docker", "copyFiles", "commandTimeoutMs"] as const;
const LINK_MODE = "120000";

const isConfig = (file: string) => [CONFIG_FILE, STATE_FOLDER].includes(file.toLowerCase());

const configsIn = (tree: FileTree) => tree.startingWith(".").filter(isConfig);

/** The defaults, where the tree has no config that can be used. */
async function configIn(tree: FileTree): Promise<Config> {
  const file = configsIn(tree)[0];
  const text = file && (await tree.text(file));
  try {
    return parseConfig(text);
  } catch {
    return parseConfig();
  }
}

/** The session's config, with base's word on these keys where the change edits the config. */
export async function containedConfig(
  { change, config, activity }: Session,
  keys: readonly (keyof Config)[] = WIDENING_KEYS,
): Promise<Config> {
  const head = await change.head();
  // Through a link, an edit to any file could be an edit to the config.
  const isLink = configsIn(head).some((file) => head.entry(file)?.mode === LINK_MODE);
  const versions = change.snapshot.files.flatMap((file) => [file.base, file.head]);
  if (!isLink && !versions.some((version) => version && isConfig(version.path))) return config;
  const trusted = await configIn(await change.base());
  const overruled = keys.filter((key) => !isDeepStrictEqual(config[key], trusted[key]));
  if (overruled.length > 0)
    activity.note(`The change edits ${CONFIG_FILE}, so these keys are read from base: ${overruled.join(", ")}.`);
  return { ...config, ...Object.fromEntries(overruled.map((key) => [key, trusted[key]])) };
}
