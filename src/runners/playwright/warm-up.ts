import path from "node:path";
import * as v from "valibot";
import { entryForBuild } from "../../checkout/build-cache.ts";
import type { Side } from "../../checkout/side.ts";
import { unique } from "../../support/collections.ts";
import { readJsonIfSound } from "../../support/files.ts";
import type { AppPlan } from "./server-plan.ts";
import type { ColdPage } from "./settings.ts";

const MOST_PAGES = 6;
const COMPILE_MS = 60_000;

async function pathsVisitedBy({ tree }: Side, specs: string[]): Promise<string[]> {
  const text = (await Promise.all(specs.map((file) => tree.text(file)))).join("\n");
  const paths = unique([...text.matchAll(/\.goto\(\s*["'`](\/(?!\/)[^"'`$]*)["'`]/g)].map((match) => match[1] ?? "/"));
  return paths.length > 0 ? paths.slice(0, MOST_PAGES) : ["/"];
}

/** Returns the page where a browser is needed after all. What that browser loads may spare the next one. */
async function warmByModules(side: Side, page: URL): Promise<ColdPage | undefined> {
  const cold: ColdPage = { url: page.href };
  const site = await side.sandbox.loopback.connect?.(page, COMPILE_MS);
  if (!site) return cold;
  const recall = (digest: string) => {
    const entry = entryForBuild(side, [page.pathname, page.search, page.hash, digest]);
    entry.complete();
    cold.logFile = path.join(entry.folder, "requests.json");
    const paths = side.workbench.installDeps ? undefined : readJsonIfSound(cold.logFile);
    return v.is(v.array(v.string()), paths) ? paths : undefined;
  };
  const { requestModulesOf } = await import("./vite/page-modules.ts");
  return (await requestModulesOf(page, site, recall).finally(() => site.close())) ? undefined : cold;
}

/**
 * A development server compiles each page when it is first asked for. No test on either side should pay for that.
 * Returns the pages for which a request is not enough. Our config opens them, since it has Playwright loaded anyway.
 */
export async function warmUp(side: Side, { servers }: AppPlan, specs: string[], hasChromium: boolean) {
  const paths = await pathsVisitedBy(side, specs);
  const forBrowser: ColdPage[] = [];
  for (const { url, framework, serve } of servers) {
    if (!url || !framework || /\b(preview|start)\b/.test(serve.line)) continue;
    const warm = async (page: URL) => {
      const cold = framework.warmsBy === "modules" ? await warmByModules(side, page) : { url: page.href };
      if (!cold) return;
      if (framework.warmsBy !== "page" && hasChromium) forBrowser.push(cold);
      else await side.sandbox.loopback.statusOf(page.href, COMPILE_MS);
    };
    const warmAll = () => Promise.all(paths.map((each) => warm(new URL(each, url))));
    await side.workbench.activity.step("tests", side.name, "warming up", warmAll);
  }
  return forBrowser;
}
