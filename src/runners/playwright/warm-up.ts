import type { Side } from "../../checkout/side.ts";
import { unique } from "../../support/collections.ts";
import { embedScript } from "../../support/embed.ts" with { type: "macro" };
import { bundledFolderOn, type PlaywrightProject } from "./project.ts";
import type { AppPlan } from "./server-plan.ts";

const SCRIPT = embedScript("runners/injected/playwright-warm-up.ts");
const MOST_PAGES = 6;

export async function pathsVisitedBy({ tree }: Side, specs: string[]): Promise<string[]> {
  const text = (await Promise.all(specs.map((file) => tree.text(file)))).join("\n");
  const paths = unique([...text.matchAll(/\.goto\(\s*["'`](\/(?!\/)[^"'`$]*)["'`]/g)].map((match) => match[1] ?? "/"));
  return paths.length > 0 ? paths.slice(0, MOST_PAGES) : ["/"];
}

/** A development server compiles each page when it is first asked for. No test on either side should pay for that. */
export async function warmUp(
  side: Side,
  { servers }: AppPlan,
  paths: string[],
  project: PlaywrightProject,
  chromium: string | undefined,
  loadedMark: string,
): Promise<void> {
  for (const { url, framework, serve } of servers) {
    if (!url || !framework || /\b(preview|start)\b/.test(serve.line)) continue;
    const urls = paths.map((path) => new URL(path, url).href);
    if (framework.reloadsWhenCold && chromium && (await side.sandbox.find("node"))) {
      const script = side.scratchFile("warm-up.cjs");
      const from = `${project.ownModule ? side.absolute(project.configFolder) : await bundledFolderOn(side)}/index.js`;
      script.write(
        `const WARM_UP = ${JSON.stringify({ from, module: project.ownModule ?? "playwright", chromium, urls, loadedMark })};\n${SCRIPT}`,
      );
      await side.run("tests", "warming up", { line: ["node", script.path], cwd: "" });
    } else {
      await side.workbench.activity.step("tests", side.name, "warming up", () =>
        Promise.all(urls.map((each) => side.sandbox.loopback.statusOf(each, 60_000))),
      );
    }
  }
}
