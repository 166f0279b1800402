import { expect, test } from "bun:test";
import fs from "node:fs";
import path from "node:path";
import { writeArchive } from "../../scripts/release/archive.ts";
import { archiveName, thisMachine } from "../../scripts/release/targets.ts";
import { TOKEN_VARIABLES } from "../../src/action/isolation.ts";
import { sha256 } from "../../src/support/digest.ts";
import { filesBelow } from "../../src/support/files.ts";
import { BINARY } from "../support/cli.ts";
import { pullRequest } from "../support/events.ts";
import { checkOut, runAction, scriptedGitHub, TOKEN } from "../support/github.ts";
import { answering, FINDING, scriptedClaude } from "../support/models.ts";
import { deploy } from "../support/previews.ts";
import { git, newFolder, read, write } from "../support/repos.ts";
import { BUGGY, CATCHES, configWith, FIX, fixWith, HOLLOW, SHOP, testFile, WEB_FIX, webShop } from "../support/shop.ts";

async function open(...args) {
  const event = pullRequest(...args);
  const github = Object.assign(await scriptedGitHub(event.origin), { head: event.head });
  const workspace = checkOut(github, event.sha);
  const run = (inputs = {}, env = {}) => runAction(github, event, workspace, { inputs, env });
  return Object.assign(github, { event, workspace, run });
}

test("the Action installs its own release, and calls that", async () => {
  const [release, name] = [newFolder("release"), archiveName(thisMachine())];
  await writeArchive(path.join(release, name), { changeforge: Buffer.from(`#!/bin/sh\nexec "${BINARY}" "$@"\n`) });
  write(release, { SHA256SUMS: `${sha256(fs.readFileSync(path.join(release, name)))}  ${name}\n` });
  using github = await open();
  const { outputs, log } = await github.run({ binary: "", "base-url": `file://${release}` });
  expect(outputs.status, log).toBe("passed");
});

test("one comment is kept up to date, among those of others", async () => {
  using github = await open(fixWith(HOLLOW));
  const user = { login: "someone", type: "User" };
  github.comments = Array.from({ length: 120 }, (_, at) => ({
    id: at + 1,
    user,
    body: "<!-- changeforge: default -->",
  }));
  const ours = () => github.comments.slice(120).map(({ body }) => body);

  const job = await github.run();
  expect(job, job.log).toMatchObject({ exit: 0, outputs: { status: "partial", classification: "no-discrimination" } });
  expect(job.summary).toStartWith("### ⚠️ Not proven");
  expect(ours()).toEqual([expect.stringContaining(job.summary)]);
  expect(filesBelow(job.outputs.report).sort()).toEqual(["changeforge.sarif", "prove/index.html", "summary.md"]);

  expect((await github.run({ "fail-on-partial": "true" })).exit).toBe(1);
  expect(ours()).toEqual([expect.stringContaining("❌")]);
  github.head = "1".repeat(40);
  await github.run();
  expect(ours()).toEqual([expect.stringContaining("❌")]);
});

test("a regression fails the job, and its name stays text in the annotation", async () => {
  const named = CATCHES.replace("multiplies", String.raw`50%, @everyone\n::warning::x`);
  using github = await open({ "src/total.js": BUGGY }, { start: [SHOP, fixWith(named)] });
  const { exit, log, outputs } = await github.run();
  expect([exit, outputs.status, outputs.classification]).toEqual([1, "failed", "regression-detected"]);
  expect(log.split("\n").filter((line) => line.trim().startsWith("::"))).toEqual([
    expect.stringMatching(/^::error title=50%25%2C @everyone[^:,]+,file=test\/total.test.js,line=5::A test passes/),
  ]);
  expect(github.comments[0].body).not.toContain("@everyone");
  expect(JSON.parse(read("", outputs.sarif)).runs[0].results).toMatchObject([{ ruleId: "regression-detected" }]);
});

test.skipIf(process.platform !== "linux")("the tests get no secret, and cannot steer later steps", async () => {
  const seen = path.join(newFolder(), "seen");
  const looks = `const parent = (pid) => fs.readFileSync(\`/proc/\${pid}/status\`, "utf8").match(/PPid:\\s+(\\d+)/)[1];
fs.appendFileSync(${JSON.stringify(`${seen}-own`)}, JSON.stringify(process.env));
for (let pid = process.ppid; pid != ${process.pid}; pid = parent(pid)) {
  const started = fs.readFileSync(\`/proc/\${pid}/environ\`, "utf8");
  fs.appendFileSync(${JSON.stringify(seen)}, started);
  for (const [, file] of started.matchAll(/GITHUB_(?:ENV|PATH|OUTPUT)=([^\\0]+)/g)) fs.appendFileSync(file, "planted=1\\n");
}`;
  using github = await open(fixWith(`${looks}\n${CATCHES}`));
  const env = Object.fromEntries(TOKEN_VARIABLES.map((name) => [name, TOKEN]));
  const job = await github.run({ "api-key": TOKEN, "preview-header": TOKEN }, env);
  expect(job.outputs.status, job.log).toBe("passed");
  expect(read("", seen)).toContain("CHANGEFORGE_JOB");
  const kept = [...filesBelow(job.temp).map((file) => read(job.temp, file)), read(github.workspace, ".git/config")];
  const holdsToken = (text) => text.includes(TOKEN) || text.includes(btoa(`x-access-token:${TOKEN}`));
  expect([read("", seen), read("", `${seen}-own`), job.log, ...kept].some(holdsToken)).toBe(false);
  expect(read("", `${seen}-own`).match(/GITHUB_(ENV|PATH|OUTPUT|STEP_SUMMARY)\b/)).toBeNull();
  expect(Object.values(job.files).join()).not.toContain("planted");
});

test("a token that the workflow left within reach stops the job before any test runs", async () => {
  using github = await open();
  const expectRefusal = ({ exit, log }, words) =>
    expect([exit, log]).toEqual([
      2,
      expect.stringMatching(new RegExp(`^::error title=ACTION_TOKEN_EXPOSED.*${words}`)),
    ]);
  expectRefusal(await github.run({}, { NODE_AUTH_TOKEN: TOKEN }), "NODE_AUTH_TOKEN");

  // Newer releases of actions/checkout keep the header in a file that the config includes.
  const folder = newFolder();
  write(folder, { credentials: `[http "${github.url}/"]\nextraheader = AUTHORIZATION: basic eDp5\n` });
  const included = [`includeIf.gitdir:${github.workspace}/.git.path`, path.join(folder, "credentials")];
  for (const [key, value] of [[`http.${github.url}/.extraheader`, "AUTHORIZATION: basic eDp5"], included]) {
    git(github.workspace, "config", key, value);
    expectRefusal(await github.run(), "persist-credentials: false");
    git(github.workspace, "config", "--unset", key);
  }
});

test("a fork is proven, its review shows as skipped, and the comment that it cannot write fails nothing", async () => {
  using github = await open(FIX, { from: "stranger/shop" });
  github.mayWrite = false;
  const { exit, outputs, summary, log } = await github.run({ review: "codex" });
  expect([exit, outputs.status], log).toEqual([0, "passed"]);
  expect(summary).toMatch(/Proven.*Review: skipped/s);
  expect(log).toContain("::notice title=The comment was not written::GitHub answered 403");
});

test("a review and a preview join the proof, each with its own secret", async () => {
  using github = await open();
  using model = await scriptedClaude(answering([FINDING]));
  const isOpen = ({ headers }) => headers["x-bypass"] === "open-sesame";
  using site = await deploy({
    "/": (request, response) =>
      response.writeHead(isOpen(request) ? 200 : 401, { "content-type": "text/html" }).end("<h1>Shop</h1>"),
  });
  const inputs = {
    review: "claude",
    "api-key": "dummy",
    preview: site.url,
    routes: "/\n/shop\n",
    "preview-header": "x-bypass: open-sesame",
  };
  const { exit, outputs, summary, log } = await github.run(inputs, { ...model.env, ANTHROPIC_API_KEY: undefined });
  expect([exit, outputs.status], log + summary).toEqual([0, "passed"]);
  expect(summary).toMatch(/Proven.*1 finding.*Passed, with limits/s);
  expect(JSON.parse(read("", outputs.sarif)).runs).toMatchObject([
    { results: expect.arrayContaining([expect.objectContaining({ ruleId: "finding" })]) },
  ]);

  const locked = await github.run({ prove: "false", preview: site.url, routes: "/" });
  expect([locked.exit, locked.outputs.status]).toEqual([1, "failed"]);
});

test("traces stay out of the upload unless they are asked for", async () => {
  using github = await open(WEB_FIX, { start: webShop() });
  const archivesIn = ({ outputs }) => filesBelow(outputs.report).filter((file) => file.endsWith(".zip"));
  write(github.workspace, configWith({ ...webShop()[".changeforge/config.json"], proof: { repeat: 1 } }));
  const job = await github.run();
  expect([job.outputs.status, archivesIn(job)], job.summary).toEqual(["passed", []]);
  expect(archivesIn(await github.run({ traces: "true" }))).not.toEqual([]);
});

test("shards leave the verdict to a job that has no checkout", async () => {
  using github = await open({ ...FIX, "test/later.test.js": testFile('test.skip("later", () => {});') });
  const downloads = newFolder();
  const merge = (event = github.event) => runAction(github, event, downloads, { inputs: { merge: "." } });
  for (const index of [1, 2]) {
    expect(await merge()).toMatchObject({ exit: 1, log: expect.stringContaining("SHARD_MISSING") });
    const before = github.requests.filter((request) => request.includes("/api/"));
    const { exit, outputs } = await github.run({ shard: `${index}/2` });
    expect([exit, github.requests.filter((request) => request.includes("/api/"))]).toEqual([0, before]);
    fs.cpSync(outputs.report, path.join(downloads, `shard-${index}`), { recursive: true });
  }
  const merged = await merge();
  expect(merged).toMatchObject({ exit: 0, outputs: { status: "passed" } });
  expect(read(merged.outputs.report, "prove/index.html")).toContain("<h1>Proven</h1>");
  expect(github.comments).toMatchObject([{ body: expect.stringContaining("Proven") }]);
  expect(await merge(pullRequest(fixWith(HOLLOW)))).toMatchObject({
    exit: 1,
    log: expect.stringContaining("SHARD_FOREIGN"),
  });
});
