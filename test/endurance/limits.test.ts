import { describe, expect, test } from "bun:test";
import fs from "node:fs";
import path from "node:path";
import { expectError, expectVerdict } from "../support/cli.ts";
import { git, makeRepo, write } from "../support/repos.ts";
import { configWith, FIX, SHOP } from "../support/shop.ts";
import { canMeasure, cappedCli, PROVE } from "./caps.ts";

// Each input is far over a limit in the manual, so reading it before refusing it would break the cap.

const GIGABYTE = 2 ** 30;
const CONFIG = ".changeforge/config.json";
const SMOKE = ["smoke", "--commit", "HEAD", "--preview", "http://127.0.0.1:9"];

/** It takes no space on the disk. */
const hugeFile = (name) => (repo) => {
  write(repo, { [name]: "" });
  fs.truncateSync(path.join(repo, name), GIGABYTE);
};

const linkedConfig = (target) => (repo) => {
  fs.mkdirSync(path.join(repo, ".changeforge"));
  fs.symlinkSync(target, path.join(repo, CONFIG));
};

const copiesData = (repo) => write(repo, configWith({ copyFiles: ["dist"] }));
const routes = Array.from({ length: 201 }, (_, index) => `--route=/${index}`);

describe.if(canMeasure)("under a cap on memory and time", () => {
  test.each([
    ["a config", [hugeFile(CONFIG)], PROVE, "CONFIG_INVALID", "over 1 MiB"],
    ["a linked config", [hugeFile("dist/a"), linkedConfig("../dist/a")], PROVE, "CONFIG_INVALID", "over 1 MiB"],
    ["a config without end", [linkedConfig("/dev/zero")], PROVE, "CONFIG_INVALID", "not a file"],
    ["copyFiles", [hugeFile("dist/a"), copiesData], PROVE, "CONFIG_INVALID", "over 256 MiB"],
    ["a shard", [hugeFile("dist/a.json")], ["merge", "dist"], "SHARD_INVALID", "over 256 MiB"],
    ["--route", [], [...SMOKE, ...routes], "USAGE", "at most 200"],
    ["--attempts", [], ["run", "--commit", "HEAD", "--generate", "--attempts", "11"], "USAGE", "to 10"],
  ])("%s is refused", async (_, steps, args, code, words) => {
    const repo = makeRepo(SHOP, FIX);
    for (const step of steps) step(repo);
    const result = await cappedCli(repo, args);
    expectError(result, code);
    expect(result.json.error.message).toContain(words);
  });

  test("a report file is no evidence", async () => {
    const harness = `import fs from "node:fs";
import { total } from "./src/total.js";
const ok = total(2, 3) === 6;
fs.writeFileSync(process.argv[2], \`\${ok ? "" : "not "}ok 1 - multiplies\\n1..1\\n\`);
fs.truncateSync(process.argv[2], ${GIGABYTE});
process.exitCode = ok ? 0 : 1;`;
    const base = { ...SHOP, "harness.js": harness, ...configWith({ unitCommand: "node harness.js {report}" }) };
    const result = await cappedCli(makeRepo(base, FIX), PROVE);
    expectVerdict(result, "invalid");
    expect(result.json.differential.reason).toContain("over 128 MiB");
  });

  test("a change is refused before it is read", async () => {
    const repo = makeRepo(SHOP, FIX);
    // Git is asked only for the object's size on the disk, and never reads the padding.
    const id = git(repo, "rev-parse", "HEAD:src/total.js");
    const object = path.join(repo, ".git/objects", id.slice(0, 2), id.slice(2));
    fs.chmodSync(object, 0o644);
    fs.truncateSync(object, GIGABYTE);
    expectError(await cappedCli(repo, PROVE), "CHANGE_TOO_LARGE");
  });

  test("uncommitted work is refused before it is compressed, unless --file leaves the large files out", async () => {
    const repo = makeRepo(SHOP);
    write(repo, FIX);
    for (const name of ["a.dump", "b.dump", "c.dump"]) hugeFile(name)(repo);
    const refused = await cappedCli(repo, ["prove", "--working-tree"]);
    expectError(refused, "CHANGE_TOO_LARGE");
    expect(refused.json.error.message).toContain("a.dump");
    const { json } = await cappedCli(repo, ["context", "--file", "src/total.js"]);
    expect(json.files.map((file) => file.path)).toEqual(["src/total.js"]);
  });

  test("a script is not parsed, and is left out of a review", async () => {
    const repo = makeRepo(SHOP, { ...FIX, "src/table.js": "export const rate = [1, 2, 3];\n".repeat(300_000) });
    expectVerdict(await cappedCli(repo, PROVE), "regression-proof");
    const { json } = await cappedCli(repo, ["context", "--commit", "HEAD"]);
    expect(json.files).toContainEqual(expect.objectContaining({ path: "src/table.js", state: "left-out" }));
  });
});
