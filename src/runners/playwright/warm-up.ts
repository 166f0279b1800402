import type { Side } from "../../checkout/side.ts";
import { unique } from "../../support/collections.ts";
import type { AppPlan } from "./server-plan.ts";

const MOST_PAGES = 6;

async function pathsVisitedBy({ tree }: Side, specs: string[]): Promise<string[]> {
  const text = (await Promise.all(specs.map((file) => tree.text(file)))).join("\n");
  const paths = unique([...text.matchAll(/\.goto\(\s*["'`](\/(?!\/)[^"'`$]*)["'`]/g)].map((match) => match[1] ?? "/"));
  return paths.length > 0 ? paths.slice(0, MOST_PAGES) : ["/"];
}

/**
 * A development server compiles each page when it is first asked for. No test on either side should pay for that.
 * Returns the pages for which a request is not enough. Our config opens them, since it has Playwright loaded anyway.
 */
export async function warmUp(side: Side, { servers }: AppPlan, specs: string[], hasChromium: boolean) {
  const paths = await pathsVisitedBy(side, specs);
  const forBrowser: string[] = [];
  for (const { url, framework, serve } of servers) {
    if (!url || !framework || /\b(preview|start)\b/.test(serve.line)) continue;
    const urls = paths.map((path) => new URL(path, url).href);
    const askForAll = () => Promise.all(urls.map((each) => side.sandbox.loopback.statusOf(each, 60_000)));
    if (framework.reloadsWhenCold && hasChromium) forBrowser.push(...urls);
    else await side.workbench.activity.step("tests", side.name, "warming up", askForAll);
  }
  return forBrowser;
}
