import * as v from "valibot";

const optionalText = v.optional(v.string());

/** What the project's config turned out to hold, once Playwright had run it. Nothing else can read that config. */
const SurveySchema = v.object({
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
  /** Where this Playwright expects each browser. */
  browsers: v.record(v.string(), v.string()),
  /** The variables after the config has loaded, and perhaps read a `.env` file. */
  env: v.record(v.string(), optionalText),
});

export type Survey = v.InferOutput<typeof SurveySchema>;

export function readSurvey(text: string | undefined): Survey | undefined {
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), SurveySchema), text);
  return parsed.success ? parsed.output : undefined;
}

const NOT_FROM_THE_CONFIG =
  /^(PATH|PWD|PORT|_|SHLVL|NODE_(OPTIONS|PATH)|BUN_BE_BUN|(PW|PLAYWRIGHT|CHANGEFORGE|npm)_?.*)$/i;

/** The variables that the config set, which Playwright would pass on to its servers. */
export function variablesSetBy({ env }: Survey, inherited: NodeJS.ProcessEnv): Record<string, string> {
  const added = Object.entries(env).filter(
    ([name, value]) => value !== inherited[name] && !NOT_FROM_THE_CONFIG.test(name),
  );
  return Object.fromEntries(added.map(([name, value = ""]) => [name, value]));
}
