import { expect, setDefaultTimeout, test } from "bun:test";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { cleanRuns, inspectRun, listRuns } from "../../src/index.ts";
import { chances, expectRecovery, expectRunsToVerify, FAULTS, timed, victim } from "../support/campaign.ts";
import { cli, expectError, expectVerdict, prove, runCli } from "../support/cli.ts";
import { scriptedCodex } from "../support/models.ts";
import { git, newFolder, write } from "../support/repos.ts";
import { CATCHES, testFile } from "../support/shop.ts";

setDefaultTimeout(24_000 * FAULTS);

const mount = (...args) => spawnSync("mount", args).status === 0;
const canMount = (() => {
  const folder = newFolder();
  return (
    process.platform === "linux" && mount("-t", "tmpfs", "none", folder) && spawnSync("umount", [folder]).status === 0
  );
})();

test.if(process.platform !== "win32")(`${FAULTS} signals at random moments lose nothing`, async () => {
  const subject = victim();
  const { repo } = subject;
  const source = testFile(CATCHES, "../dist/total.js").replace('import fs from "node:fs";\n', "");
  using codex = await scriptedCodex(({ schema }) => ({
    answer: schema.properties.source ? { source } : { findings: [] },
  }));
  const env = {
    ...subject.env,
    ...codex.env,
    npm_config_cache: spawnSync("npm", ["config", "get", "cache"], { encoding: "utf8" }).stdout.trim(),
  };
  const plan = ["run", "--commit", "HEAD", "--generate", "--differential"];
  const commands = [
    ["prove", "--commit", "HEAD"],
    plan,
    ["execute"],
    ["apply"],
    ["clean", "--keep", "1"],
    ["prove", "--commit", "HEAD", "--install-deps"],
  ];

  const durations = [];
  for (const args of commands) {
    const { exit, stderr, ms } = await timed(() => runCli(repo, args, { env, writes: args[0] === "apply" }));
    expect(exit, stderr).toBe(0);
    durations.push(ms);
  }
  const applied = git(repo, "ls-files", "--others", "--exclude-standard");
  const whole = fs.readFileSync(path.join(repo, applied), "utf8");
  fs.rmSync(path.join(repo, applied));

  const signals = chances(FAULTS, 1);
  for (const [index, moment] of chances(FAULTS).entries()) {
    const args = commands[index % commands.length];
    if (args[0] === "execute") await runCli(repo, plan, { env });
    const onSpawn = (child) =>
      void setTimeout(
        () => child.kill(signals[index] < 0.5 ? "SIGINT" : "SIGKILL"),
        moment * durations[index % commands.length],
      );
    await runCli(repo, args, { env, onSpawn, writes: args[0] === "apply" });
    // `apply` writes its whole file or nothing.
    for (const file of git(repo, "ls-files", "--others", "--exclude-standard").split("\n").filter(Boolean)) {
      expect([file, fs.readFileSync(path.join(repo, file), "utf8")]).toEqual([applied, whole]);
      fs.rmSync(path.join(repo, file));
    }
    await expectRecovery(subject);
  }
});

test("a damaged manifest is named, spared and removed on request, and harms no other run", async () => {
  const subject = victim();
  const { repo, env } = subject;
  const damages = [
    (bytes, at) => bytes.subarray(0, at),
    (bytes, at) => bytes.with(at, bytes[at] ^ 0x40),
    (bytes, at) => bytes.fill(0, at),
    () => "null",
    () => null,
  ];
  await expectRecovery(subject);
  for (const [index, chance] of chances(Math.ceil(FAULTS / 2), 4).entries()) {
    const [{ runId }] = await listRuns({ repo });
    const file = `.changeforge/runs/${runId}/run-manifest.v1.json`;
    const bytes = fs.readFileSync(path.join(repo, file));
    write(repo, { [file]: damages[index % damages.length](bytes, Math.floor(chance * (bytes.length - 2))) });
    expect((await inspectRun({ repo })).integrityErrors).toEqual([expect.stringContaining("The manifest")]);
    expectError(await cli(repo, ["report"], { env }), "EVIDENCE_DAMAGED", 1);
    expectVerdict(await prove(repo, [], { env }), "regression-proof");
    expect((await cleanRuns({ repo, keep: 1 })).spared).toEqual([{ runId, reason: "damaged" }]);
    await cleanRuns({ repo, runId });
    await expectRunsToVerify(repo);
  }
});

test("damage to any file of the cache costs only time", async () => {
  const subject = victim();
  await expectRecovery(subject);
  for (const [index, chance] of chances(Math.ceil(FAULTS / 4), 2).entries()) {
    const files = fs
      .readdirSync(subject.cache, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile());
    for (const { parentPath, name } of files.filter((_, at) => at % 5 === Math.floor(chance * 5))) {
      const file = path.join(parentPath, name);
      fs.rmSync(file);
      if (index % 3 > 0) fs.writeFileSync(file, index % 3 === 1 ? "" : "[1]");
    }
    await expectRecovery(subject);
  }
});

test("a record of the cache that was damaged into other JSON is not believed", async () => {
  const subject = victim();
  await expectRecovery(subject);
  for (const damage of ["[1]", "[]"]) {
    const records = fs.readdirSync(subject.cache, { recursive: true }).filter((file) => file.endsWith("outputs"));
    expect(records).toHaveLength(2);
    for (const file of records) fs.writeFileSync(path.join(subject.cache, file), damage);
    await expectRecovery(subject);
  }
});

test("eight runs at once, with clean among them, each give the right verdict", async () => {
  const subject = victim();
  const { repo, env } = subject;
  let isBusy = true;
  const cleaning = (async () => {
    while (isBusy) expect((await cli(repo, ["clean", "--keep", "0"], { env })).json.error).toBeUndefined();
  })();
  const results = await Promise.all(Array.from({ length: 8 }, () => prove(repo, [], { env })));
  isBusy = false;
  await cleaning;
  for (const result of results) expectVerdict(result, "regression-proof");
  await expectRecovery(subject);
});

test.if(canMount)("a full or read-only disk is named, and is never a verdict", async () => {
  const subject = victim();
  const { repo, cache, env } = subject;
  mount("-t", "tmpfs", "-o", "size=4k", "none", cache);
  try {
    for (const chance of chances(Math.ceil(FAULTS / 3), 3)) {
      for (const name of fs.readdirSync(cache)) fs.rmSync(path.join(cache, name), { recursive: true });
      mount("-o", `remount,size=${4 + 4 * Math.floor(chance ** 2 * 400)}k`, cache);
      const { json } = await prove(repo, [], { env });
      expect(
        json.error?.code ?? json.differential.classification,
        JSON.stringify(json.error ?? json.differential),
      ).toMatch(/^(DISK_FULL|invalid|regression-proof)$/);
      mount("-o", "remount,size=64m", cache);
      await expectRecovery(subject);
    }
    mount("-o", "remount,ro", cache);
    expectError(await prove(repo, [], { env }), "FILE_ACCESS", 1);
    mount("-o", "remount,rw", cache);
    await expectRecovery(subject);
  } finally {
    spawnSync("umount", ["--lazy", cache]);
  }
});
