import fs from "node:fs";
import path from "node:path";
import { filesBelow } from "../../src/support/files.ts";
import { withSlashes } from "../../src/support/paths.ts";
import { ROOT, WITHOUT_ADDONS } from "./binary.ts";

export const NOTICES_FILE = "THIRD-PARTY-NOTICES.txt";

const ENTRIES = ["src/main.ts", "src/index.ts", "src/executor/docker/agent/main.ts"];
/** A macro embeds these whole, so the bundler does not see them. */
const EMBEDDED = ["playwright", "playwright-core", "@playwright/test"];
/** Such as LICENSE, NOTICE.md or bundle.js.LICENSE, and not a script such as license.js. */
const LEGAL_FILE =
  /(^|\/)(un)?(licen[cs]e|copying|notice|ThirdPartyNotices)([-._][^/]*)?(?<!\.[cm]?[jt]s)$|\.LICENSE$/i;

const read = (...parts: string[]) => fs.readFileSync(path.join(...parts), "utf8").trim();
const installed = (name: string) => path.join(ROOT, "node_modules", name);
const section = (title: string, texts: string[]) => [`${"=".repeat(80)}\n${title}`, ...texts].join("\n\n");

async function bundledFolders(): Promise<string[]> {
  const entrypoints = ENTRIES.map((entry) => path.join(ROOT, entry));
  const { metafile } = await Bun.build({
    entrypoints,
    target: "node",
    splitting: true,
    metafile: true,
    plugins: [WITHOUT_ADDONS],
  });
  return Object.keys(metafile?.inputs ?? {}).flatMap(
    (input) => withSlashes(path.resolve(input)).match(/^.*\/node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
  );
}

function noticeFor(folder: string): string {
  const { name, version, license, licenses, author } = JSON.parse(read(folder, "package.json"));
  const files = filesBelow(folder).filter((file) => LEGAL_FILE.test(file) && !file.includes("node_modules/"));
  const texts = files.sort().map((file) => `--- ${file}\n${read(folder, file)}`);
  const terms = license ?? licenses?.[0]?.type;
  if (!terms && texts.length === 0) throw new Error(`${name} states no licence, so it cannot be shipped.`);
  const credit = `By ${author?.name ?? author ?? "its authors"}. The package holds no licence text.`;
  return section(`${name} ${version} (${terms ?? "see below"})`, texts.length > 0 ? texts : [credit]);
}

/** The licences of all the packages that are built in. */
export async function packageNotices(): Promise<string> {
  const folders = new Set([...(await bundledFolders()), ...EMBEDDED.map(installed)]);
  const notices = new Set([...folders].map(noticeFor));
  return `ChangeForge includes the following software.\n\n${[...notices].sort().join("\n\n")}\n`;
}

/** The binary also holds Bun. Of Bun's npm packages, only that of its types has the notice. */
export function runtimeNotice(): string {
  const page = read(installed("bun-types"), "docs/project/license.mdx").replace(/^---.*?---\s*/s, "");
  return `\n${section(`Bun ${Bun.version} (MIT, with the parts below)`, [page.replace(/ {2,}|-{4,}/g, " ")])}\n`;
}
