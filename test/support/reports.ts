import { cli, prove } from "./cli.ts";
import { scriptedCodex } from "./models.ts";
import { deploy, siteRepo, smoke } from "./previews.ts";
import { makeRepo } from "./repos.ts";
import { BUGGY, CATCHES, FIX, HOLLOW, SHOP, testFile } from "./shop.ts";

const HOSTILE = `</pre><img src="http://127.0.0.1:9/x" onerror="alert(1)"> ![x](http://127.0.0.1:9/y) @someone ]]> {0} \u001b[2J\u202E`;

/** A proof with something of everything: a bent test, a broken one, hunks, and hostile words and paths. */
export async function eventfulProof() {
  const hostile = `test(${JSON.stringify(HOSTILE)}, () => assert.equal(total(2, 3), 6, ${JSON.stringify(`\`\`\`\n${HOSTILE}\u0000`)}));`;
  const repo = makeRepo([SHOP, FIX, { "src/tax rate#1.js": "export const tax = 1;\n" }], {
    "src/total.js": `// ${HOSTILE}\n${BUGGY}`,
    "src/tax rate#1.js": "export const tax = 2;\n",
    "test/total.test.js": testFile(`${HOLLOW}\n${CATCHES.replace("6", "2")}\n${hostile}`),
  });
  return { repo, ...(await prove(repo, ["--hunks"])) };
}

export async function eventfulReview() {
  const finding = { severity: "high", confidence: 0.5, evidence: HOSTILE, suggestedValidation: HOSTILE };
  const findings = [
    { ...finding, title: HOSTILE, file: "src/total.js", line: 1, quote: "price * quantity" },
    { ...finding, title: "Nowhere in particular", evidence: "Anywhere.", file: null, line: null, quote: null },
  ];
  using codex = await scriptedCodex(() => ({ answer: { findings } }));
  const repo = makeRepo(SHOP, FIX);
  return { repo, ...(await cli(repo, ["run", "--commit", "HEAD"], { env: codex.env })) };
}

export async function eventfulSmoke() {
  const title = HOSTILE.replaceAll("<", "&lt;");
  using before = await deploy();
  using after = await deploy({
    "/shop": `<title>${title}</title><h1>Shop!</h1><script>throw new Error(document.title)</script>`,
  });
  const repo = siteRepo();
  return { repo, ...(await smoke(repo, after, ["--base-preview", before.url])) };
}
