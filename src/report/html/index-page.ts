import fs from "node:fs";
import path from "node:path";
import type { Manifest } from "../../evidence/manifest.ts";
import { StoredRun } from "../../evidence/run.ts";
import type { RunStore } from "../../evidence/run-store.ts";
import { firstLinkOn, PARTIAL_SUFFIX, readText, remove, statOf, writeAtomically } from "../../support/files.ts";
import { toneOf } from "../wording.ts";
import { html, linkTo } from "./markup.ts";
import { badge, GENERATOR_TAG, page, table } from "./page.ts";

/** It names only our own files, since the folder may hold the user's too. */
const IGNORE_RULES = `# Written by ChangeForge\n/.gitignore\n/index.html\n/*${PARTIAL_SUFFIX}\n`;
/** Keeps the cost of a run the same, however many are kept. */
const MOST_RUNS = 200;

function rowFor({ runId, status, command, change, startedAt }: Manifest) {
  return [
    badge(toneOf(status?.replace("-with-limits", "") ?? ""), status ?? ""),
    html`<a href="${linkTo(`${runId}/index.html`)}">${change}</a>`,
    command,
    `${startedAt.slice(0, 16).replace("T", " ")} UTC`,
  ];
}

/** Lists the kept runs in `<docsDir>/index.html`, unless that or the `.gitignore` beside it is the user's own. */
export function refreshIndex(store: RunStore, docsDir: string): void {
  const [index = "", ignore = ""] = ["index.html", ".gitignore"].map((name) => path.join(store.root, docsDir, name));
  if (["index.html", ".gitignore"].some((name) => firstLinkOn(store.root, `${docsDir}/${name}`))) return;
  const rules = readText(ignore);
  // An empty file is what a kill in mid-write leaves.
  if (rules && rules !== IGNORE_RULES) return;
  const isOurs = !statOf(index) || readText(index)?.includes(GENERATOR_TAG);
  const manifests = store
    .ids()
    .slice(0, MOST_RUNS)
    .map((id) => store.read(id))
    .flatMap((run) => (run instanceof StoredRun ? run.manifest : []))
    .filter(
      (manifest) =>
        manifest.docsDir === docsDir && manifest.state === "finished" && manifest.published.includes("index.html"),
    );
  if (!isOurs || manifests.length === 0) {
    if (isOurs) remove(index);
    if (rules) remove(ignore);
    return;
  }
  if (!statOf(path.dirname(index))) return;
  if (!rules) fs.writeFileSync(ignore, IGNORE_RULES);
  const body = html`<h1>Runs</h1><div class="card">${table(["Status", "Change", "Command", "Started"], manifests.map(rowFor), "wide-second")}</div>`;
  writeAtomically(index, page("Runs", "", body));
}
