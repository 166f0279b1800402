import { expect, test } from "bun:test";
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { strToU8, zipSync } from "fflate";
import { verifyKeptObjects } from "../../src/change/kept-objects.ts";
import { parsePullRequestUrl } from "../../src/change/pull-request-url.ts";
import { lockedVersions } from "../../src/checkout/packages/lockfiles.ts";
import { parseConfig } from "../../src/config/load.ts";
import { isDamaged, parseManifest } from "../../src/evidence/manifest.ts";
import { inertFiles } from "../../src/executor/docker/fetch/inert-files.ts";
import { readRegistries } from "../../src/executor/docker/fetch/registries.ts";
import { encodeFrame, frameReader } from "../../src/executor/docker/frames.ts";
import { ChangeForgeError, parseFindings } from "../../src/index.ts";
import { redactPlaywrightFiles } from "../../src/report/playwright-files.ts";
import { parseJunit } from "../../src/runners/formats/junit.ts";
import { parseTap, testsIn } from "../../src/runners/formats/tap.ts";
import { readOwnReport } from "../../src/runners/results.ts";
import { expandScript } from "../../src/runners/scripts/expand.ts";
import { readShard } from "../../src/shards/shard-files.ts";
import { looseJson } from "../../src/source/data-files.ts";
import { modulesNamedIn } from "../../src/source/mentions.ts";
import { parseScript } from "../../src/source/syntax.ts";
import { FAULTS, SEED } from "../support/campaign.ts";
import { FINDING } from "../support/models.ts";
import { newFolder } from "../support/repos.ts";

// Random text rarely gets past a parser's first check, so each case is a sound input with some damage done to it.

/** No sound parser comes near this, and one that takes quadratic time goes far past it. */
const MOST_MS = 3000;
const LONG = 300_000;

const RUN_ID = "20270102-110904-553fb12";
const RUN = path.join(import.meta.dir, "../evidence/format-1", RUN_ID);
const artifact = (name) => {
  const folder = path.join(RUN, "artifacts/immutable", name);
  return fs.readFileSync(path.join(folder, fs.readdirSync(folder)[0]));
};

const TAP = `TAP version 13
1%\r2%
# Subtest: a
    not ok 1 - b # time=1ms
      ---
      message: "c"
      actual: &d { e: *d }
      expected: [1]
      ...
    1..1
not ok 1 - a
1..1
`;

const JUNIT = `<?xml version="1.0"?><testsuites><testsuite name="a"><!-- b -->
<testcase name="c &amp; d"><failure message="e"><![CDATA[f]]></failure></testcase></testsuite></testsuites>`;

const TRACE = zipSync({ "test.trace": strToU8('{"text":"a"}\n'.repeat(9)), "notes.md": strToU8("b") }, { mtime: 1e12 });
const IDENTITY = { version: "a", trees: "b", options: "c", config: "d", division: "e" };
const SHARD = { ...JSON.parse(String(artifact("summary"))), shard: { index: 1, count: 2, identity: IDENTITY } };
const shardFile = path.join(newFolder(), "shard.json");

const leavesOf = (scripts) => expandScript({ folder: "", manifest: { scripts } }, "test");
const lockfile = (name, sample) => [name, sample, (bytes) => lockedVersions(name, String(bytes)).has("@a/b")];

function readFrames(bytes) {
  const headers = [];
  try {
    frameReader((header) => headers.push(header), 2 ** 20)(bytes);
  } catch (error) {
    // The container turns these two into its own failure.
    if (!(error instanceof SyntaxError) && !error.message.startsWith("a message of")) throw error;
  }
  return headers.length === 2;
}

/** A name, a sound input, and a reader whose result is truthy for that input. */
const PARSERS = [
  [
    "a workspace's YAML",
    "a: &b c\npackages:\n  - *b\n",
    async (bytes) => (await inertFiles(new Map([["pnpm-workspace.yaml", bytes]]))).size,
  ],
  ["a project's JSON", '// a\n{ "b": [1,] }', (bytes) => looseJson(String(bytes))],
  ["TAP", TAP, async (bytes) => testsIn(await parseTap(String(bytes)))[0]?.failure],
  ["JUnit", JUNIT, async (bytes) => (await parseJunit(String(bytes)))?.[0]?.failure],
  [
    "a report of ours",
    '{"tests":[{"titles":["a"],"outcome":"passed"}],"problems":[]}',
    (bytes) => readOwnReport(String(bytes)),
  ],
  [
    "a shell script",
    `cd . && A="$(b)" cross-env C=1 run-s 'unit*' || { pnpm run '/^(unit)$/' | cat; }`,
    (bytes) => leavesOf({ test: String(bytes), unit: "jest" }).length === 2,
  ],
  lockfile("package-lock.json", '"node_modules/c/node_modules/@a/b": {\n  "version": "1.0.0"'),
  lockfile("pnpm-lock.yaml", "packages:\n  '@a/b@1.0.0':\n"),
  lockfile("yarn.lock", '"c@npm:@a/b@^1", "d@1":\n  version "1.0.0"\n'),
  lockfile("bun.lock", '"@a/b": ["@a/b@1.0.0", ""]'),
  ["a config", '// a\n{ "copyFiles": ["b/c"], "docker": { "image": "d:1" } }', (bytes) => parseConfig(String(bytes))],
  [
    "a manifest",
    fs.readFileSync(path.join(RUN, "run-manifest.v1.json")),
    (bytes) => !isDamaged(parseManifest(String(bytes), RUN_ID)),
  ],
  ["findings", JSON.stringify({ findings: [FINDING] }), (bytes) => parseFindings(String(bytes))],
  ["a pull request's URL", "https://example.com/a/b/pull/1/files", (bytes) => parsePullRequestUrl(String(bytes))],
  [
    "a shard",
    JSON.stringify(SHARD),
    (bytes) => {
      fs.writeFileSync(shardFile, bytes);
      return readShard(shardFile);
    },
  ],
  [
    "a pack",
    artifact("git-objects"),
    async (bytes) => (await verifyKeptObjects(JSON.parse(String(artifact("snapshot"))), bytes)).length === 0,
  ],
  ["frames", Buffer.concat([encodeFrame({ id: 1 }, Buffer.from("a")), encodeFrame({ id: 2 })]), readFrames],
  ["a trace", TRACE, (bytes) => redactPlaywrightFiles({ "trace.zip": bytes })["trace.zip"]],
  [
    "an .npmrc",
    `# a\nregistry = "https://b:c%40@example.com/d" \n//example.com/:_authToken=$\{E}\n`,
    (bytes) => readRegistries(String(bytes), { npm_config_userconfig: newFolder() }).addresses.registry,
  ],
  [
    "a bunfig.toml",
    '[install]\n\n linker = "hoisted"',
    async (bytes) => (await inertFiles(new Map([["bunfig.toml", bytes]]))).size,
  ],
  [
    "a script",
    'import a, { b } from "./c";\n/* d */ export const e = [require(`./f`), import("g")];',
    (bytes) => modulesNamedIn("a.ts", String(bytes)).includes("./c") && parseScript("a.ts", String(bytes)),
  ],
];

const place = fc.noBias(fc.nat(9999));
const damage = fc.oneof(
  fc.record({ place, removed: fc.nat(3), added: fc.uint8Array({ maxLength: 4 }) }),
  fc.record({
    place,
    removed: fc.nat(1),
    added: fc.constantFrom(..."\"'<>&%*([{\\\r\n").map((mark) => Buffer.from(mark)),
  }),
  fc.record({ place, removed: fc.constant(Number.POSITIVE_INFINITY) }),
  fc.record({ place, repeated: fc.integer({ min: 1, max: 16 }) }),
);

function damaged(bytes, { place, removed = 0, added = Buffer.alloc(0), repeated }) {
  const at = place % (bytes.length + 1);
  const unit = bytes.subarray(at, at + repeated);
  const middle = unit.length > 0 ? Buffer.alloc(LONG - (LONG % unit.length), unit) : added;
  return Buffer.concat([bytes.subarray(0, at), middle, bytes.subarray(at + removed)]);
}

/** The time is this process's own, so that a busy machine adds none. */
async function expectAnswer(read) {
  const before = process.cpuUsage();
  try {
    await read();
  } catch (error) {
    if (!(error instanceof ChangeForgeError)) throw error;
  }
  expect(process.cpuUsage(before).user / 1000).toBeLessThan(MOST_MS);
}

test.each(PARSERS)("%s, however damaged, gives a result or a clear error in time", async (_, sample, read) => {
  const sound = Buffer.from(sample);
  expect(await read(sound)).toBeTruthy();
  const property = fc.asyncProperty(fc.array(damage, { minLength: 1, maxLength: 2 }), (damages) =>
    expectAnswer(() => read(damages.reduce(damaged, sound))),
  );
  await fc.assert(property, { seed: SEED, numRuns: 15 * FAULTS, endOnFailure: true });
});

const readerOf = (name) => PARSERS.find(([each]) => each === name)[2];

test.each([
  ["TAP", `${"    ".repeat(LONG / 4)}ok 1\n`],
  ["JUnit", "<testsuite ".repeat(LONG / 10)],
  ["a shell script", "pnpm run '/(/'"],
  ["a shell script", `run-s '${"+(".repeat(9000)}'`],
  ["a shell script", "A=$b;".repeat(LONG / 2)],
  ["yarn.lock", "a@npm:".repeat(LONG / 6)],
  ["a manifest", `{"a":${"[".repeat(LONG)}${"]".repeat(LONG)}}`],
  ["an .npmrc", `a=b${" ".repeat(LONG)}c`],
  ["an .npmrc", "registry=https://a:100%@example.com\n@b:registry=https://c:€@example.com"],
  ["a bunfig.toml", "\n".repeat(LONG)],
  ["a workspace's YAML", "packages: [*a]"],
  ["a workspace's YAML", "packages: &a [*a]"],
  ["a project's JSON", "[".repeat(LONG)],
])("so does %s in a form that chance seldom finds (%#)", (name, text) =>
  expectAnswer(() => readerOf(name)(Buffer.from(text))),
);

test("scripts that all call each other are written out in time", () => {
  const names = [..."abcdefghijkl", "test"];
  return expectAnswer(() => leavesOf(Object.fromEntries(names.map((name) => [name, "run-s *"]))));
});
