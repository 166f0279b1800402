import { expect, setDefaultTimeout, test } from "bun:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chances, expectRecovery, FAULTS, timed } from "../support/campaign.ts";
import { expectError, expectVerdict, prove } from "../support/cli.ts";
import { engineForTests } from "../support/engine.ts";
import { packed } from "../support/registry.ts";
import { ambushing } from "../support/remote-engine.ts";
import { makeRepo, newFolder } from "../support/repos.ts";
import { waitUntil } from "../support/servers.ts";
import { CATCHES, fixWith, MANIFEST, SHOP } from "../support/shop.ts";
import { cappedCli, LONG_LINE, PROVE, printing } from "./caps.ts";

setDefaultTimeout(24_000 * FAULTS);

const { describeEngine, engine, daemon, image, ourContainers } = await engineForTests(["node"]);

/** A change whose proof fetches packages, makes an image of them, and runs both sides. */
function victim() {
  const base = {
    ...SHOP,
    "package.json": { ...MANIFEST, dependencies: { rate: "file:rate.tgz" } },
    "rate.tgz": packed({ name: "rate", version: "1.0.0" }, { "index.js": "" }),
  };
  const cache = newFolder("cache");
  return {
    repo: makeRepo(base, fixWith(`import "rate";\n${CATCHES}`)),
    cache,
    env: { CHANGEFORGE_CACHE_DIR: cache, DOCKER_HOST: engine.address },
    args: ["--executor", "docker", "--image", image],
  };
}

/** Strikes at seeded moments of a proof. Half of the proofs fetch their packages anew. */
async function campaign(amount, salt, strike, check) {
  const subject = victim();
  const { repo, env, args } = subject;
  const kinds = [[...args, "--install-deps"], args];
  const durations = [];
  for (const kind of kinds) {
    const result = await timed(() => prove(repo, kind, { env }));
    expectVerdict(result, "regression-proof");
    durations.push(result.ms);
  }
  for (const [index, moment] of chances(Math.ceil(amount), salt).entries()) {
    const kind = Math.floor(index / 2) % 2;
    const onSpawn = (child) => sleep(moment * durations[kind]).then(() => strike(child, index));
    await check(await prove(repo, kinds[kind], { env, onSpawn }), index);
    await expectRecovery(subject);
    expect(ourContainers()).toEqual([]);
  }
}

const noneIsRunning = () => waitUntil(() => engine.docker("ps", "--quiet") === "", 20_000);

/** A fault may come too late to matter, but it never changes the verdict. */
function expectProofOr(codes, result) {
  if (!result.json.error) return expectVerdict(result, "regression-proof");
  expect(codes, result.json.error.message).toContain(result.json.error.code);
}

describeEngine("in containers", () => {
  test("signals at random moments leave no container", () =>
    campaign(
      FAULTS / 3,
      5,
      (child, index) => child.kill(index % 2 ? "SIGINT" : "SIGKILL"),
      async (result, index) => {
        if (result.json) expectProofOr(["INTERRUPTED"], result);
        if (index % 2) expect(ourContainers()).toEqual([]);
        await noneIsRunning();
      },
    ));

  test("an engine that crashes or shuts down at a random moment is named, and is never a verdict", () =>
    campaign(
      FAULTS / 5,
      6,
      (_, index) => daemon.end(index % 2 ? "SIGTERM" : "SIGKILL"),
      async (result) => {
        await daemon.restart();
        expectProofOr(["DOCKER_UNAVAILABLE", "CONTAINER_FAILED"], result);
      },
    ));

  test.each([
    ["an image is looked up", /^GET \/images\/shop/],
    ["the packages' image has been made", /^DELETE/],
  ])("an engine that goes when %s is not taken for anything else", async (_, last) => {
    const { repo, env, args } = victim();
    using door = await ambushing(engine, last);
    const result = await prove(repo, [...args, "--install-deps"], { env: { ...env, DOCKER_HOST: door.address } });
    expectError(result, "CONTAINER_FAILED", 1);
    expect(result.json.error.message).toContain("the engine no longer answers");
    await noneIsRunning();
  });

  test("a fetch that is removed before its packages are copied leaves no empty image for the next run", async () => {
    const subject = victim();
    const { repo, env, args } = subject;
    const copying = /^GET \/containers\/(\w+)\/archive\S+node_modules/;
    using door = await ambushing(engine, copying, ([, id]) => engine.docker("rm", "--force", id));
    const result = await prove(repo, [...args, "--install-deps"], { env: { ...env, DOCKER_HOST: door.address } });
    expectError(result, "CONTAINER_FAILED", 1);
    await expectRecovery(subject);
  });

  test("a gigabyte of output, and a file as large, stay there", async () => {
    const { env, args } = victim();
    const huge = 'fs.writeFileSync("huge", "");\nfs.truncateSync("huge", 2 ** 30);';
    const repo = makeRepo(SHOP, fixWith(`${printing(LONG_LINE, 1000)}\n${huge}\n${CATCHES}`));
    expectVerdict(await cappedCli(repo, [...PROVE, ...args], { env, seconds: 200 }), "regression-proof");
  });

  test("an engine that stops answering does not hold up an interrupt", async () => {
    const subject = victim();
    const onSpawn = async (child) => {
      await waitUntil(() => engine.docker("ps", "--quiet") !== "");
      daemon.signal("SIGSTOP");
      child.kill("SIGINT");
      await waitUntil(() => child.exitCode !== null, 30_000).finally(() => daemon.signal("SIGCONT"));
    };
    expectError(await prove(subject.repo, subject.args, { env: subject.env, onSpawn }), "INTERRUPTED", 130);
    await expectRecovery(subject);
    expect(ourContainers()).toEqual([]);
  });
});
