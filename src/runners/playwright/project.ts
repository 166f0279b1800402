import fs from "node:fs";
import path from "node:path";
import { unpackPlaywright } from "../../browser/bundled-playwright.ts";
import type { Side } from "../../checkout/side.ts";
import { dependenciesOf } from "../../source/packages.ts";
import type { SourceTree } from "../../source/source-tree.ts";
import { filterAsync, unique } from "../../support/collections.ts";
import { embedScript } from "../../support/embed.ts" with { type: "macro" };
import { readText, remove, statOf, writeFile } from "../../support/files.ts";
import { folderOf, joinPath, nameOf, withSlashes } from "../../support/paths.ts";
import { valuesOf } from "../patterns.ts";
import type { Invocation } from "../runner.ts";
import { frameworkOf } from "./frameworks.ts";

const CONFIG = embedScript("runners/injected/playwright-config.ts");
const WARM_UP = embedScript("runners/injected/playwright-warm-up.ts");
const LAUNCHER = embedScript("runners/injected/playwright-launcher.ts");
const CONFIG_FLAG = /^(-c|--config)$/;

/** What the files alone say about a Playwright project. */
export interface PlaywrightProject {
  configFile: string | undefined;
  configFolder: string;
  /** What the project's code imports it as. Undefined where the project has none, and ours stands in. */
  ownModule: string | undefined;
  /** Packages that may be the application, best first. */
  candidates: string[];
  /** Specs whose tests build on each other, and so must run whole. */
  serialSpecs: string[];
}

export async function readProject(
  { cwd, flags }: Invocation,
  specs: string[],
  { files, packages }: SourceTree,
): Promise<PlaywrightProject> {
  const place = joinPath(cwd, valuesOf(flags, CONFIG_FLAG)[0] ?? "");
  const usual = ["ts", "js", "mts", "mjs", "cts", "cjs"].map((extension) =>
    joinPath(place, `playwright.config.${extension}`),
  );
  const configFile = [place, ...usual].find((file) => files.has(file));
  const configFolder = configFile ? folderOf(configFile) : cwd;
  const around = unique([
    ...specs.flatMap((spec) => packages.around(folderOf(spec))),
    ...packages.around(configFolder),
  ]);
  const text = (configFile && (await files.text(configFile))) ?? "";
  const named = packages.all.filter(
    ({ folder, manifest }) =>
      folder &&
      [folder, manifest.name].some(
        (name) =>
          name && new RegExp(`[\\s"'/=]${name.replace(/\W/g, "\\$&")}[\\s"'/]`).test(text.split("webServer")[1] ?? ""),
      ),
  );
  const apps = around[0] ? packages.membersOf(packages.rootOf(around[0])).filter((member) => frameworkOf(member)) : [];
  return {
    configFile,
    configFolder,
    serialSpecs: await filterAsync(specs, async (spec) => /\bserial\b/.test((await files.text(spec)) ?? "")),
    ownModule: ["@playwright/test", "playwright"].find((name) =>
      packages.around(configFolder).some((owner) => name in dependenciesOf(owner)),
    ),
    candidates: unique(
      [
        ...named,
        ...around.filter((owner) => owner === around[0] || owner === packages.around(configFolder)[0]),
        ...(apps.length === 1 ? apps : []),
      ].map(({ folder }) => folder),
    ),
  };
}

const bundledFolderOn = async ({ sandbox, workbench }: Side) =>
  withSlashes(await sandbox.share(await unpackPlaywright(workbench.activity.signal)));

/** Puts our config into a side, and gives the invocation that uses it. */
export async function takeOver(
  invocation: Invocation,
  { configFile, configFolder, ownModule }: PlaywrightProject,
  side: Side,
): Promise<Invocation> {
  // A dot file, so that the project's compiler and linter pass over it.
  const ours = joinPath(configFolder, `.changeforge.config.${/\.m[jt]s$/.test(configFile ?? "") ? "mts" : "ts"}`);
  const imports = [
    configFile
      ? `import * as PROJECT_CONFIG from ${JSON.stringify(`./${nameOf(configFile)}`)};`
      : "const PROJECT_CONFIG = {};",
    `import * as PLAYWRIGHT from "${ownModule ?? "@playwright/test"}";`,
  ];
  const [target, text] = [path.join(side.files.root, ours), [...imports, WARM_UP, CONFIG].join("\n")];
  // The change may have put a link at this path, and a write must not follow it.
  if (!statOf(target)?.isFile() || readText(target) !== text) {
    remove(target);
    writeFile(target, text);
  }
  const { flags: given } = invocation;
  const flags = given.filter(
    (flag, index) => !CONFIG_FLAG.test(flag.split("=")[0] ?? "") && !CONFIG_FLAG.test(given[index - 1] ?? ""),
  );
  const adapted = { ...invocation, flags: [...flags, `--config=${side.absolute(ours)}`] };
  if (ownModule) return adapted;

  const launcher = side.scratchFile("playwright.cjs");
  const places = { modules: `${await bundledFolderOn(side)}/node_modules`, link: side.absolute("../node_modules") };
  launcher.write(`const PLACES = ${JSON.stringify(places)};\n${LAUNCHER}`);
  // On a machine with no Node, the binary is a runtime too.
  const usesOurRuntime = process.versions.bun !== undefined && !(await side.sandbox.find("node"));
  // Bun lists folders once, as it starts, and would miss a link that the launcher makes.
  if (usesOurRuntime && !statOf(places.link)) fs.symlinkSync(places.modules, places.link, "junction");
  const env = { ...invocation.env, ...(usesOurRuntime && { BUN_BE_BUN: "1" }) };
  return { ...adapted, env, program: [usesOurRuntime ? process.execPath : "node", launcher.path, "test"] };
}
