import { expect, test } from "bun:test";
import fs from "node:fs";
import path from "node:path";
import { loadConfig } from "../../src/config/load.ts";
import { newFolder, write } from "../support/repos.ts";

function load(content, name = "config.json") {
  const root = newFolder();
  write(root, { [`.changeforge/${name}`]: content, "real/keep": "" });
  fs.symlinkSync("real", path.join(root, "link"), "junction");
  return loadConfig(root);
}

const CLEAN = '{\n  "setupCommand": "echo é",\n  "copyFiles": ["a/b"]\n}\n';

test.each([
  ["a byte order mark and CRLF", `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`],
  ["UTF-16", Buffer.from(`\uFEFF${CLEAN}`, "utf16le")],
  ["comments and a trailing comma", `// mine\n${CLEAN.replace("]", "], /* more */")}`],
  ["a Windows path", CLEAN.replace("a/b", ".\\\\a\\\\b")],
])("a config with %s reads as a clean one does", (_, content) => {
  expect(load(content)).toEqual(load(CLEAN));
});

test("the file's letter case does not matter, and an empty file gives the defaults", () => {
  expect(load(CLEAN, "Config.JSON").setupCommand).toBe("echo é");
  expect(load("")).toMatchObject({ docsDir: "changeforge", keepRuns: 10, commandTimeoutMs: 600_000 });
});

test.each([
  [{ setupComand: "x" }, /"setupComand" is not a known key.*"setupCommand"/],
  [{ webServer: { Command: "x", url: "http://localhost" } }, /"webServer.Command".*"command"/],
  [{ webServer: { command: "x" } }, /"webServer.url" is missing/],
  [{ keepRuns: "3" }, /"keepRuns" must be a whole number/],
  [{ proof: [] }, /"proof" must be an object/],
  [{ docsDir: "/var/out" }, /"docsDir" must be relative/],
  [{ docsDir: "C:\\out" }, /"docsDir" must be relative/],
  [{ copyFiles: ["a/../../b"] }, /"copyFiles.0" must lead to a place inside/],
  [{ testsDir: "a/.GIT/hooks" }, /"testsDir" must not lead into/],
  [{ docsDir: "out", testsDir: "Out/e2e" }, /"testsDir" overlaps "docsDir"/],
  [{ docsDir: ".changeforge/docs" }, /"docsDir" overlaps/],
  [{ docsDir: "link/out" }, /"docsDir" leads through the link/],
  ['{ "keepRuns": 1, "keepRuns": 2 }', /"keepRuns" is set twice/],
  ["{\n“keepRuns”: 1 }", /line 2 is not JSON/],
  [Buffer.from(CLEAN, "latin1"), /"setupCommand" .*save the file as UTF-8/],
  [{ setupCommand: "make\0" }, /"setupCommand" must not hold a NUL/],
  ["[]", /one object/],
  ["[".repeat(100_000), /over 1000/],
  [" ".repeat(2 ** 20 + 1), /over 1 MiB/],
])("bad config %# is refused with its cause", (content, cause) => {
  const attempt = () => {
    try {
      return load(content);
    } catch (error) {
      return `${error.code} ${error.message} ${error.hint}`;
    }
  };
  expect(attempt()).toMatch(new RegExp(`^CONFIG_INVALID .*${cause.source}`));
});
