import type { Change } from "../change/change.ts";
import type { Config } from "../config/schema.ts";
import { type AffectedPage, changedTreeOf, reachOf } from "../preview/affected-pages.ts";
import { frameworkOf } from "../runners/playwright/frameworks.ts";
import { configFilesIn } from "../runners/playwright/runner.ts";
import { invocationsOfScripts } from "../runners/scripts/invocations.ts";
import { SourceTree } from "../source/source-tree.ts";
import type { TestKind } from "./generated-test.ts";

/** A browser test where the change can be seen on a page that can be served, and else a unit test. */
export async function chooseKind(
  change: Change,
  changed: string[],
  { webServer, playwrightCommand, unitCommand }: Config,
): Promise<{ kind: TestKind; pages: AffectedPage[] }> {
  const source = await SourceTree.of(await change.head());
  const { apps, pages } = await reachOf({ ...(await changedTreeOf(change)), changed });
  const hasPlaywright = configFilesIn(source.files).length > 0;
  const isConfigured = Boolean(webServer || playwrightCommand);
  const canServe = isConfigured || hasPlaywright || source.packages.all.some(frameworkOf);
  const hasUnitRunner =
    unitCommand !== undefined ||
    source.packages.all.some((owner) => invocationsOfScripts(owner, source).some(({ runner }) => !runner.isBrowser));
  const serverWords = webServer?.command.split(/\s+(?:\.\/)?/) ?? [];
  const changesServer = [...(await source.dependentsOf(changed)).keys()].some((file) => serverWords.includes(file));

  const isVisible = changesServer || (pages.length > 0 && (canServe || !hasUnitRunner));
  // A server that writes its own HTML has pages that no file shows.
  const mayBeVisible = apps.length === 0 && (isConfigured || (hasPlaywright && !hasUnitRunner));
  return { kind: isVisible || mayBeVisible ? "browser" : "unit", pages };
}
