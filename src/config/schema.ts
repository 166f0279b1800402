import * as v from "valibot";
import { AgentSchema } from "./agent.ts";
import { DockerSchema } from "./docker.ts";
import { described, Flag, listOf, Milliseconds, RepositoryPath, section, Text, wholeNumber } from "./fields.ts";
import { PreviewSchema } from "./preview.ts";

export const DEFAULT_COMMAND_TIMEOUT_MS = 600_000;

export const Repeat = wholeNumber(1, 100);

const WebServerSchema = section({
  command: described("Starts the application. `{port}` becomes a free port, which is also given as `PORT`.", Text),
  url: described(
    "Where the application answers. `{port}` is replaced here too.",
    v.pipe(
      Text,
      v.check(
        (url) => /^https?:\/\//i.test(url) && URL.canParse(url.replaceAll("{port}", "1")),
        "must be an HTTP address",
      ),
    ),
  ),
  timeoutMs: described("How long the server may take to answer.", v.optional(Milliseconds, 120_000)),
});

const ProofSchema = section({
  repeat: described(
    "How many times a test that differs between the sides must give the same outcomes.",
    v.optional(Repeat, 3),
  ),
  related: described("Whether untouched unit tests that import the changed code run too.", v.optional(Flag, true)),
  testSide: described(
    "Globs of further files that belong to the tests, and so go to base with them.",
    v.optional(listOf(Text), []),
  ),
  source: described(
    "Globs of files that are source, though their place or name suggests a test.",
    v.optional(listOf(Text), []),
  ),
  hunksBudgetMs: described("How long `--hunks` may go on starting new hunks.", v.optional(Milliseconds, 300_000)),
});

const PlaywrightSchema = section({
  executablePath: described("The Chrome, Edge or Chromium program for browser tests.", v.optional(Text)),
});

export const ConfigSchema = section({
  $schema: described("The address of this schema, for editors.", v.optional(Text)),
  setupCommand: described(
    "A shell command that runs on each side, after the install and before the tests.",
    v.optional(Text),
  ),
  unitCommand: described(
    "A shell command that runs unit tests, in place of the detected one. For a runner that ChangeForge does not know, `{files}` becomes the test files, and the command prints TAP or JUnit, or writes either to `{report}`.",
    v.optional(Text),
  ),
  playwrightCommand: described("A shell command that `run --execute` uses in place of Playwright.", v.optional(Text)),
  webServer: described("The application that browser tests visit.", v.optional(WebServerSchema)),
  commandTimeoutMs: described(
    "How long any one command may run.",
    v.optional(Milliseconds, DEFAULT_COMMAND_TIMEOUT_MS),
  ),
  copyFiles: described(
    "Ignored files or folders that both sides need, such as `.env.test`.",
    v.optional(listOf(RepositoryPath), []),
  ),
  docsDir: described("Where reports go.", v.optional(RepositoryPath, "changeforge")),
  testsDir: described(
    "Where `apply` writes. By default beside the nearest test, else in `e2e` or `test`.",
    v.optional(RepositoryPath),
  ),
  keepRuns: described("How many finished runs are kept.", v.optional(wholeNumber(1, 10_000), 10)),
  agent: v.optional(AgentSchema, {}),
  docker: v.optional(DockerSchema, {}),
  preview: v.optional(PreviewSchema, {}),
  proof: v.optional(ProofSchema, {}),
  playwright: v.optional(PlaywrightSchema, {}),
});

export type Config = v.InferOutput<typeof ConfigSchema>;
