import pLimit from "p-limit";
import type { Site } from "../../../executor/executor.ts";
import { keyOf } from "../../../support/digest.ts";
import { isBundledPackage } from "../frameworks.ts";
import { isOwnCode, type Link, type Links, linksInModule, linksInPage } from "./page-links.ts";

const AS_PAGE = { accept: "text/html" };
const AS_SCRIPT = { accept: "*/*", "sec-fetch-dest": "script" };
const AS_STYLE = { accept: "text/css" };
const REQUESTS_AT_ONCE = 8;
/** Only a browser knows which lazy imports the page needs. Past these limits, it is cheaper than compiling them all. */
const LAZY = { mostImports: 12, mostMs: 1500 };
/** A bundle's version, and the source map that quotes it. */
const DIFFERS_BY_START = /\?v=\w+|\/\/# sourceMappingURL=data:.*/g;

/** The paths that a browser asked for, when it last opened the page and the code that starts it had this digest. */
export type Recall = (digest: string) => string[] | undefined;

class Crawl {
  readonly #limit = pLimit(REQUESTS_AT_ONCE);
  readonly #asked = new Map<string, URL>();
  readonly #lazy = new Map<string, URL>();
  readonly #ownCode: string[] = [];
  #html = "";
  #deadline = Number.POSITIVE_INFINITY;

  constructor(private readonly site: Site) {}

  async run(page: URL, recall: Recall): Promise<void> {
    this.#html = await this.site.textAt(page, AS_PAGE);
    await this.#follow(linksInPage(this.#html, page));
    const taken = this.#lazy.size > LAZY.mostImports ? recall(keyOf(this.#ownCode.sort())) : undefined;
    if (!taken) this.#deadline = performance.now() + LAZY.mostMs;
    else for (const [href, { pathname }] of this.#lazy) if (!taken.includes(pathname)) this.#lazy.delete(href);

    for (const url of this.#lazy.values()) {
      if (this.#lazy.size > LAZY.mostImports) throw new Error("The page has many lazy imports.");
      await this.#request({ url, kind: "script" });
    }
    // Where Vite has bundled anew meanwhile, it refuses this. It may then have a reload in store for the next browser.
    const firstPackage = [...this.#asked.values()].find(isBundledPackage);
    if (firstPackage) await this.site.textAt(firstPackage, AS_SCRIPT);
  }

  async #follow(links: Links): Promise<void> {
    if (!links) throw new Error("The page loads more than it names.");
    for (const { url, kind } of links) if (kind === "lazy") this.#lazy.set(url.href, url);
    await Promise.all(links.filter(({ kind }) => kind !== "lazy").map((link) => this.#request(link)));
  }

  async #request({ url, kind }: Link): Promise<void> {
    // Packages of one version are bundled together, so one of them shows that all are ready.
    const key = isBundledPackage(url) ? url.search : url.href;
    if (this.#asked.has(key)) return;
    this.#asked.set(key, url);
    const text = await this.#limit(() => {
      if (performance.now() > this.#deadline) throw new Error("The page's lazy imports are slow to compile.");
      return this.site.textAt(url, kind === "style" ? AS_STYLE : AS_SCRIPT);
    });
    if (kind === "style") return;
    if (isOwnCode(url)) this.#ownCode.push(keyOf(url.pathname, text.replace(DIFFERS_BY_START, "")));
    await this.#follow(linksInModule(text, url, this.#html));
  }
}

/**
 * Asks a Vite server for all that a page may load, which compiles it at a fraction of a browser's cost.
 * It gives up, with false, at the first sign that a browser is needed.
 */
export const requestModulesOf = (page: URL, site: Site, recall: Recall): Promise<boolean> =>
  new Crawl(site).run(page, recall).then(
    () => true,
    () => false,
  );
