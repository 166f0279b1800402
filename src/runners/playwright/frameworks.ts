import { dependenciesOf, type Package } from "../../source/packages.ts";
import { programNameOf } from "../patterns.ts";

export interface Framework {
  packageName: string;
  /** Its development server. */
  command: string[];
  /** Matches the commands that serve, by the program and its subcommand. */
  serves: RegExp;
  /** Makes it use this port or none. */
  portFlags(port: number): string[];
  /**
   * The least that has it compile a page: a request for the page, one for each module too, or a visit.
   * Vite finds dependencies as their importers are asked for, and then reloads the page.
   */
  warmsBy: "page" | "modules" | "browser";
  /** Where, in the application's package, Vite keeps the packages that it has bundled. */
  bundleFolder?: string;
}

const port = (number: number) => ["--port", String(number)];

/** SvelteKit, Remix and the like are served by Vite itself. */
const FRAMEWORKS: Framework[] = [
  {
    packageName: "next",
    command: ["next", "dev"],
    serves: /^next (dev|start|-.*)?$/,
    portFlags: port,
    warmsBy: "page",
  },
  {
    packageName: "nuxt",
    command: ["nuxt", "dev"],
    serves: /^nux[ti] (dev|preview)$/,
    portFlags: port,
    warmsBy: "browser",
    bundleFolder: "node_modules/.cache/vite",
  },
  {
    packageName: "astro",
    command: ["astro", "dev"],
    serves: /^astro (dev|preview)$/,
    portFlags: port,
    warmsBy: "browser",
    bundleFolder: "node_modules/.vite",
  },
  {
    packageName: "vite",
    command: ["vite", "dev"],
    serves: /^vite (?!build|optimize).*$/,
    portFlags: (number) => [...port(number), "--strictPort"],
    warmsBy: "modules",
    bundleFolder: "node_modules/.vite",
  },
];

export const frameworkServedBy = ([program, subcommand = ""]: string[]) =>
  FRAMEWORKS.find(({ serves }) => serves.test(`${programNameOf(program)} ${subcommand}`));

export const frameworkOf = (owner: Package) =>
  FRAMEWORKS.find(({ packageName }) => packageName in dependenciesOf(owner));

/** Whether this is where Vite serves a package that it has bundled. */
export const isBundledPackage = ({ pathname, searchParams }: URL) =>
  /\/deps\/[^/]+\.js$/.test(pathname) && searchParams.has("v");
