import * as v from "valibot";

/** What we tell our config, through the variable `CHANGEFORGE_PLAYWRIGHT`. */
export interface Settings {
  /** Absolute paths of the selected specs. */
  files: string[];
  reporter: string;
  outputDir: string;
  /** Where to describe the project's config, in a run that only lists tests. */
  surveyFile?: string;
  /** Set where screenshots, traces and the HTML report are wanted. */
  htmlReport?: string | undefined;
  /** The positions of the projects to leave out. */
  leftOut?: number[];
  chromium?: string | undefined;
  times?: number | undefined;
  /** Workers make `<gate>.reached`, and then wait for this file. */
  gate?: string | undefined;
  /** What each of the project's `baseURL`s becomes. "" stands for none. */
  baseURLs?: Record<string, string>;
}

const optionalText = v.optional(v.string());

/** What the project's config turned out to hold, once it was run. */
export const SurveySchema = v.object({
  webServers: v.array(
    v.object({
      command: optionalText,
      url: optionalText,
      port: v.optional(v.union([v.number(), v.string()])),
      cwd: optionalText,
      timeout: v.optional(v.number()),
      env: v.optional(v.record(v.string(), v.unknown())),
    }),
  ),
  projects: v.array(
    v.object({
      name: optionalText,
      browser: v.string(),
      channel: optionalText,
      executablePath: optionalText,
      baseURL: optionalText,
    }),
  ),
  hasGlobalSetup: v.boolean(),
  hasGlobalTimeout: v.boolean(),
  /** Where this Playwright expects each browser. */
  browsers: v.record(v.string(), v.string()),
  /** The variables after the config has loaded, and perhaps read a `.env` file. */
  env: v.record(v.string(), optionalText),
});

export type Survey = v.InferOutput<typeof SurveySchema>;
