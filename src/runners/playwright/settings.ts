export interface ColdPage {
  url: string;
  /** Where to list the paths that the page asks for. */
  logFile?: string;
}

/** The settings that are known only once a side's servers have been planned. */
export interface Orders {
  /** The positions of the projects to leave out. */
  leftOut: number[];
  chromium: string | undefined;
  /** What each of the project's `baseURL`s becomes. "" stands for none. */
  baseURLs: Record<string, string>;
  /** The variable `PORT`, for the tests. */
  port: string | undefined;
  /** Pages to open once before any test. */
  coldPages: ColdPage[];
}

/** What we tell our config, through the variable `CHANGEFORGE_PLAYWRIGHT`. */
export interface Settings {
  /** Absolute paths of the selected specs. */
  files: string[];
  reporter: string;
  outputDir: string;
  /** Set where screenshots, traces and the HTML report are wanted. */
  htmlReport?: string | undefined;
  times?: number | undefined;
  /** Where to describe the project's config. */
  surveyFile?: string;
  /** Absent in a run that only lists the tests, and where they are to come in `ordersFile`. */
  orders?: Orders;
  /** The config makes `<ordersFile>.awaited`, and waits for this file. `null` in it ends the run. */
  ordersFile?: string;
  /** It is awaited in the same way, before any test or set-up of the project's. */
  gate?: string;
  /** The main process sets this for those that it starts. */
  isReady?: boolean;
}
