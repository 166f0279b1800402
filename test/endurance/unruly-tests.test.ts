import { describe, expect, test } from "bun:test";
import { expectNoProcess, expectRunsToVerify } from "../support/campaign.ts";
import { expectVerdict, prove, rowNamed } from "../support/cli.ts";
import { withPackages } from "../support/packages.ts";
import { commit, makeRepo, newFolder } from "../support/repos.ts";
import { CATCHES, configWith, FIX, FIXED, fixWith, MANIFEST, SHOP } from "../support/shop.ts";
import { canMeasure, cappedCli, LONG_LINE, PROVE, printing } from "./caps.ts";

const PRINTS_TAP = `const ok = total(2, 3) === 6;
console.log(\`\${ok ? "" : "not "}ok 1 - multiplies\\n1..1\`);
process.exitCode = ok ? 0 : 1;`;

const PRINTS_JUNIT = `const ok = total(2, 3) === 6;
console.log(\`<testsuite><testcase name="multiplies">\${ok ? "" : "<failure/>"}\`);
console.log(\`<system-out>\${"a &lt; b".repeat(1e6)}</system-out></testcase></testsuite>\`);
process.exitCode = ok ? 0 : 1;`;

const changeWith = (body) => ({
  "src/total.js": FIXED,
  "test/total.test.js": `import { total } from "../src/total.js";\n${body}\n`,
});

const withCommand = (body) => makeRepo({ ...SHOP, ...configWith({ unitCommand: "node {files}" }) }, changeWith(body));

describe.if(canMeasure)("our memory stays under its cap when", () => {
  test("a test prints a gigabyte on each side", async () => {
    const repo = makeRepo(SHOP, fixWith(`${printing(LONG_LINE, 1000)}\n${CATCHES}`));
    expectVerdict(await cappedCli(repo, PROVE, { seconds: 200 }), "regression-proof");
  });

  test("a gigabyte comes before a printed report, which is then no evidence", async () => {
    const repo = withCommand(`${printing("x", 1000)}\n${PRINTS_TAP}`);
    expectVerdict(await cappedCli(repo, PROVE, { seconds: 200 }), "invalid");
  });

  test.each([
    ["TAP", "✓ 1%\r2%\n", PRINTS_TAP],
    ["TAP", "# a comment\n", PRINTS_TAP],
    ["JUnit", "x", PRINTS_JUNIT],
  ])("%s follows nearly as much as stdout may hold, of %j", async (_, text, report) => {
    const repo = withCommand(`${printing(text, 55)}\n${report}`);
    expectVerdict(await cappedCli(repo, PROVE, { seconds: 200 }), "regression-proof");
  });

  test("a test under tap prints a flood, and fails with a long diff", async () => {
    const body = `import tap from "tap";
tap.test("multiplies", async (t) => {
  console.log("---");
  ${printing(LONG_LINE, 6)}
  for (let count = 0; count < 150; count++) t.pass();
  t.equal(\`\${total(2, 3)}\\n\`.repeat(300), "6\\n".repeat(300));
});`;
    const manifest = { ...MANIFEST, scripts: { test: "tap" } };
    const repo = makeRepo([SHOP, withPackages({ tap: "16.3.10" }, manifest)], changeWith(body));
    const result = await cappedCli(repo, PROVE, { seconds: 200 });
    expectVerdict(result, "regression-proof");
    expect(rowNamed(result, "multiplies").baseError.message).toContain("+2");
  });
});

const STUBBORN = `import { spawn } from "node:child_process";
spawn("sh", ["-c", "trap '' TERM; sleep 600"], { detached: true, stdio: "inherit" }).unref();
process.on("SIGTERM", () => {});
for (;;);`;

const atExit = (code) => `${CATCHES}\nprocess.on("exit", () => { ${code} });`;

test.if(process.platform !== "win32").each([
  ["hangs, ignores SIGTERM and leaves a child that does too", STUBBORN, { commandTimeoutMs: 1500 }],
  ["deletes the folder that holds its own", atExit('fs.rmSync(process.cwd() + "/..", { recursive: true });'), {}],
  [
    "puts a file in its folder's place",
    atExit('const root = process.cwd(); fs.rmSync(root, { recursive: true }); fs.writeFileSync(root, "");'),
    {},
  ],
])("a test that %s is invalid, and the next run is right", async (_, body, config) => {
  const cache = newFolder("cache");
  const env = { CHANGEFORGE_CACHE_DIR: cache };
  const repo = makeRepo({ ...SHOP, ...configWith(config) }, fixWith(body));
  expectVerdict(await prove(repo, [], { env }), "invalid");
  await expectNoProcess(cache);
  await expectRunsToVerify(repo);
  commit(repo, { ...SHOP, ...configWith({}), "test/total.test.js": null });
  commit(repo, FIX);
  expectVerdict(await prove(repo, [], { env }), "regression-proof");
});
