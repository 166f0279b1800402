import { parseArgs } from "node:util";

// Usage: bun scripts/campaign.ts [--seed N] [--faults N]
// The long fault campaign. `npm test` runs a quick slice of the same tests.

const { values } = parseArgs({
  options: { seed: { type: "string", default: "1" }, faults: { type: "string", default: "200" } },
});

process.exitCode = Bun.spawnSync(
  [process.execPath, "test", `--timeout=${24_000 * Number(values.faults)}`, "test/endurance/"],
  {
    cwd: `${import.meta.dir}/..`,
    env: { ...process.env, CAMPAIGN_SEED: values.seed, CAMPAIGN_FAULTS: values.faults },
    stdio: ["ignore", "inherit", "inherit"],
  },
).exitCode;
