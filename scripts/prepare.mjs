// npm runs this before it packs, and to install from Git. It does not run for those who install the package.
import { spawnSync } from "node:child_process";

// `bun install` runs it too, where nothing needs building.
if (!process.env.npm_config_user_agent?.startsWith("bun/")) {
  // stdout belongs to `npm pack --json`.
  const { status } = spawnSync(process.execPath, ["scripts/with-bun.mjs", "scripts/build-library.ts"], {
    stdio: ["ignore", process.stderr, process.stderr],
  });
  process.exitCode = status ?? 1;
}
