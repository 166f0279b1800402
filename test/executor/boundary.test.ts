import { expect, test } from "bun:test";
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { inertFiles } from "../../src/executor/docker/fetch/inert-files.ts";
import { readRegistries } from "../../src/executor/docker/fetch/registries.ts";
import { encodeFrame, frameReader } from "../../src/executor/docker/frames.ts";
import { nodeVersionOf } from "../../src/executor/docker/images/node-version.ts";
import { Intake } from "../../src/executor/docker/intake.ts";
import { Mirror } from "../../src/executor/docker/mirror.ts";
import { withChange } from "../../src/pipeline/session.ts";
import { expectError, prove } from "../support/cli.ts";
import { makeRepo, newFolder, read, write } from "../support/repos.ts";
import { CATCHES, FIX, fixWith, SHOP } from "../support/shop.ts";

// What stands between a container and this machine. None of it needs an engine.

const fileAt = (path, text = "x") => ({
  entries: [{ kind: "file", path, size: text.length, mode: 0o104755, mtimeMs: 1 }],
  body: Buffer.from(text),
});

test("without an engine, nothing runs on this machine", async () => {
  const mark = path.join(newFolder(), "ran");
  const repo = makeRepo(SHOP, fixWith(`fs.writeFileSync(${JSON.stringify(mark)}, ""); ${CATCHES}`));
  for (const DOCKER_HOST of [`unix://${mark}.socket`, "ftp://engine"])
    expectError(await prove(repo, ["--executor", "docker"], { env: { DOCKER_HOST } }), "DOCKER_UNAVAILABLE");
  expect(fs.existsSync(mark)).toBe(false);
});

test.each([
  "../up",
  "/absolute",
  "a/../../up",
  "a//b",
  ".",
  "",
  ".git/config",
  "a/.GIT/x",
  ".g\u200cit",
  "node_modules/x",
])("the path %j does not come out", (file) =>
  expect(() => new Intake(["node_modules"]).admit(fileAt(file))).toThrow("not safe"),
);

test("what comes out is bounded in bytes and in number", () => {
  for (const file of ["a".repeat(801), `${"a/".repeat(100)}b`])
    expect(() => new Intake().admit(fileAt(file))).toThrow("not safe");
  const intake = new Intake([], { bytes: 10, entries: 2 });
  for (const text of ["12345678", "87654321"]) intake.admit(fileAt("rewritten", text));
  expect(() => intake.admit(fileAt("another", "123"))).toThrow("MiB");
  const counting = new Intake([], { bytes: 10, entries: 1 });
  counting.admit(fileAt("one"));
  expect(() => counting.admit(fileAt("two"))).toThrow("1 files");
  expect(() => new Intake().admit({ ...fileAt("short"), body: Buffer.alloc(0) })).toThrow("sizes");
  expect(() => frameReader(() => {}, 100)(encodeFrame({}, Buffer.alloc(200)).subarray(0, 8))).toThrow("bytes");
});

test("no link comes out, and nothing is written or removed through a tracked one", () => {
  const [root, outside] = [newFolder(), newFolder()];
  write(outside, { kept: "mine" });
  for (const name of ["first", "second"]) fs.symlinkSync(outside, path.join(root, name));
  fs.symlinkSync(path.join(outside, "kept"), path.join(root, "third"));
  const [mirror, intake] = [new Mirror(root), new Intake()];
  const entries = [
    { kind: "deleted", path: "first/kept" },
    { kind: "link", path: "made", target: outside },
  ];
  for (const batch of [{ entries, body: Buffer.alloc(0) }, fileAt("second/kept"), fileAt("third")])
    mirror.apply(intake.admit(batch));
  expect([fs.readdirSync(outside), read(outside, "kept")]).toEqual([["kept"], "mine"]);
  expect(fs.lstatSync(path.join(root, "made")).isFile()).toBe(true);
  expect(fs.statSync(path.join(root, "third")).mode & 0o7000).toBe(0);
});

test("only differences travel", () => {
  const [ours, theirs] = [new Mirror(newFolder()), new Mirror(newFolder())];
  write(ours.folder, { "a/one": "1", "a/two": "2", ".git/HEAD": "" });
  for (const batch of ours.changes()) theirs.apply(batch);
  expect([...ours.changes(), ...theirs.changes()]).toEqual([]);
  write(theirs.folder, { "a/two": "3" });
  expect([...theirs.changes()].flatMap(({ entries }) => entries.map((entry) => entry.path))).toEqual(["a/two"]);
  expect(fs.readdirSync(theirs.folder)).toEqual(["a"]);
});

test("frames survive any division into chunks", () => {
  const property = fc.property(
    fc.array(fc.tuple(fc.string(), fc.uint8Array())),
    fc.integer({ min: 1, max: 64 }),
    (sent, size) => {
      const stream = Buffer.concat(sent.map(([text, body]) => encodeFrame({ text }, body)));
      const received = [];
      const take = frameReader(({ text }, body) => received.push([text, new Uint8Array(body)]));
      for (let offset = 0; offset < stream.length; offset += size) take(stream.subarray(offset, offset + size));
      expect(received).toEqual(sent);
    },
  );
  fc.assert(property, { seed: 1 });
});

test("the fetch gets a project's layout settings, and nothing that can act", async () => {
  const files = {
    "package.json": JSON.stringify({
      name: "a",
      scripts: { prepare: "x" },
      pnpm: { overrides: {}, configDependencies: {} },
    }),
    ".npmrc": `legacy-peer-deps = true\npublic-hoist-pattern[]=*lint*\nscript-shell=./x\nnode-linker=$\{SECRET}`,
    ".yarnrc": 'yarn-path "./x"',
    ".yarnrc.yml": "yarnPath: x\nnmHoistingLimits: workspaces",
    "bunfig.toml": 'preload = ["./x"]\n[install.security]\nscanner = "./x"',
    "local/node_modules/.bin/git": "x",
  };
  const inert = await inertFiles(new Map(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)])));
  expect(Object.fromEntries([...inert].map(([name, bytes]) => [name, String(bytes).replace(/\s/g, "")]))).toEqual({
    "package.json": '{"name":"a","pnpm":{"overrides":{}}}',
    ".npmrc": "legacy-peer-deps=truepublic-hoist-pattern[]=*lint*",
    ".yarnrc.yml": '{"nmHoistingLimits":"workspaces"}',
  });
});

test("each credential is tied to its registry, and is no part of an address", () => {
  const folder = newFolder();
  write(folder, { npmrc: "_authToken=for-anyone\n@shop:registry=https://me:secret@packages.example.com/npm" });
  const { addresses, access } = readRegistries(undefined, { npm_config_userconfig: path.join(folder, "npmrc") });
  expect(addresses).toEqual({ "@shop:registry": "https://packages.example.com/npm" });
  expect(access).toEqual({ "//packages.example.com/npm/:_auth": btoa("me:secret") });
});

test.each([
  [{}, "24"],
  [{ ".node-version": "v22.11.0\n" }, "22.11.0"],
  [{ ".tool-versions": "python 3.12\nnodejs 20.19" }, "20.19"],
  [{ ".nvmrc": "lts/*", "package.json": { engines: { node: "^18 || ^20" } } }, "20"],
  [{ "package.json": { volta: { node: "22.1.0" } } }, "22.1.0"],
  [{ ".nvmrc": "20@sha256:0/another-image" }, "20"],
])("%j asks for Node %s", (files, version) =>
  withChange({ repo: makeRepo({ ...SHOP, ...files }, FIX), commit: "HEAD" }, async ({ change }) =>
    expect(await nodeVersionOf(await change.head())).toBe(version),
  ),
);
