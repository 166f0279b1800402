// Usage: bun scripts/bench/first.ts CHECKOUT@COMMIT…
// Compares our own time in the first proof of a checkout, whose packages are installed, with one more install.
// That install has the package manager's cache to draw on, and runs no scripts.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { chooseManager } from "../../src/checkout/packages/managers.ts";
import { withChange } from "../../src/pipeline/session.ts";
import { SourceTree } from "../../src/source/source-tree.ts";
import { remove } from "../../src/support/files.ts";
import { measure, measureProof, parseTarget } from "./measure.ts";

const managerOf = (repo: string, commit: string) =>
  withChange({ repo, commit }, async ({ change }) => {
    const source = await SourceTree.of(await change.head());
    return (await chooseManager(source, source.packages.at("") ?? { folder: "", manifest: {} })).manager;
  });

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "changeforge-bench-"));

for (const [at, target] of process.argv.slice(2).entries()) {
  const { repo, commit } = parseTarget(target);
  const manager = await managerOf(repo, commit);
  const install = async (name: string) => {
    const copy = path.join(scratch, `${name}-${at}`);
    const isCopied = (file: string) => !/^(node_modules|\.git|\.?changeforge)$/.test(path.basename(file));
    fs.cpSync(repo, copy, { recursive: true, filter: isCopied });
    const isLocked = manager.lockfiles.some((lockfile) => fs.existsSync(path.join(copy, lockfile)));
    const run = (isFrozen: boolean) =>
      measure([manager.program, ...manager.install(isFrozen)], copy, { ...process.env, ...manager.env });
    if (!isLocked) await run(false);
    remove(path.join(copy, "node_modules"));
    execFileSync("sync");
    const { ms, exitCode, stderr } = await run(true);
    if (exitCode !== 0) throw new Error(stderr);
    return ms;
  };
  await install("warm-up");
  const installMs = await install("timed");
  execFileSync("sync");
  const env = { ...process.env, CHANGEFORGE_CACHE_DIR: path.join(scratch, `cache-${at}`) };
  const { ownMs, peakMb } = await measureProof(repo, commit, ["--repeat=1", "--no-related"], { env });
  const figures = `${Math.round(ownMs)} ms and ${Math.round(peakMb)} MB against ${Math.round(installMs)} ms`;
  console.log(`${path.basename(repo)}, ${manager.program}: ${(ownMs / installMs).toFixed(2)} (${figures})`);
}
remove(scratch);
