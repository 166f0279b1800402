import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { ROOT } from "./release/binary.ts";

// Builds the binary, makes a repository whose last commit is the example's fix, and proves that commit.
// An argument names another binary to use.

const [given] = process.argv.slice(2);
if (!given) execFileSync(process.execPath, ["scripts/build.ts"], { cwd: ROOT, stdio: "inherit" });

const repository = fs.mkdtempSync(path.join(os.tmpdir(), "changeforge-example-"));
const settings = ["user.name=Example", "user.email=example@example.com", "commit.gpgSign=false", "core.hooksPath=none"];
const git = (...args: string[]) =>
  execFileSync("git", [...settings.flatMap((setting) => ["-c", setting]), ...args], { cwd: repository });
git("init", "--quiet", "--initial-branch=main");
for (const [folder, message] of Object.entries({ before: "Add a cart", fix: "Round totals to cents" })) {
  fs.cpSync(path.join(ROOT, "docs/example", folder), repository, { recursive: true });
  git("add", "--all");
  git("commit", "--quiet", "--message", message);
}

// A demonstration leaves the user's own cache alone.
const cache = fs.mkdtempSync(path.join(os.tmpdir(), "changeforge-cache-"));
console.log(`$ cd ${repository}\n$ changeforge prove --commit HEAD`);
const { status, error } = spawnSync(path.resolve(ROOT, given ?? "dist/changeforge"), ["prove", "--commit", "HEAD"], {
  cwd: repository,
  env: { ...process.env, CHANGEFORGE_CACHE_DIR: cache },
  stdio: "inherit",
});
fs.rmSync(cache, { recursive: true });
if (error) throw error;
process.exitCode = status ?? 1;
