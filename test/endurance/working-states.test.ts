import { expect, test } from "bun:test";
import fs from "node:fs";
import fc from "fast-check";
import { Sides } from "../../src/checkout/sides.ts";
import { withChange } from "../../src/pipeline/session.ts";
import { openWorkbench } from "../../src/pipeline/workbench.ts";
import { FAULTS, SEED } from "../support/campaign.ts";
import { checkoutState, git, makeRepo } from "../support/repos.ts";

const NAMES = [
  "a",
  "A",
  "b c",
  "-f",
  'q"r',
  "x\ny",
  "t\t",
  "é",
  "e\u0301",
  "[x]",
  "*",
  ":(top)",
  "\\",
  "日本",
  "__proto__",
];

const name = fc.oneof(fc.constantFrom("a", "b c"), fc.constantFrom(...NAMES));
const content = fc.oneof(
  fc.uint8Array({ maxLength: 32 }).map((bytes) => Buffer.from(bytes).toString("latin1")),
  fc.constantFrom("", "one\r\ntwo\r\n", "one\ntwo\r\n\r", "$Id$\n"),
);
const entry = fc.oneof(
  fc.record({ kind: fc.constantFrom("file", "program"), content }),
  fc.record({ kind: fc.constant("link"), content: fc.constantFrom("a", "b c/a", ".", "nowhere") }),
  fc.record({ kind: fc.constant("deleted") }),
);
const edits = fc.array(fc.tuple(fc.array(name, { minLength: 1, maxLength: 3 }), entry), { maxLength: 8 });

const statOf = (file) => fs.lstatSync(file, { throwIfNoEntry: false });

/** Whatever is in an entry's way goes, so files become folders and links, and back. */
function applyEdits(root, list) {
  for (const [names, { kind, content }] of list) {
    let file = root;
    for (const part of names) {
      if (statOf(file)?.isDirectory() === false) fs.rmSync(file);
      fs.mkdirSync(file, { recursive: true });
      file = `${file}/${part}`;
    }
    fs.rmSync(file, { recursive: true, force: true });
    if (kind === "link") fs.symlinkSync(content, file);
    else if (kind !== "deleted")
      fs.writeFileSync(file, content, { encoding: "latin1", mode: kind === "program" ? 0o755 : 0o644 });
  }
}

function entriesBelow(root, prefix = "") {
  const names = fs.readdirSync(`${root}/${prefix}`).filter((each) => each !== ".git");
  return names.sort().flatMap((each) => {
    const [place, file] = [prefix + each, `${root}/${prefix}${each}`];
    const stats = statOf(file);
    if (stats.isDirectory()) return entriesBelow(root, `${place}/`);
    if (stats.isSymbolicLink()) return [[place, "link", fs.readlinkSync(file)]];
    return [[place, stats.mode & 0o100 ? "program" : "file", fs.readFileSync(file, "latin1")]];
  });
}

// One repository serves every case, so that each also starts from the sides that the last one left.
test.if(process.platform === "linux")("any working state is laid out byte for byte in the sides", async () => {
  const repo = makeRepo({});
  const holds = async (committed, staged, unstaged, litter) => {
    applyEdits(repo, committed);
    git(repo, "add", "-A");
    git(repo, "commit", "--allow-empty", "-qm", "base");
    const base = entriesBelow(repo);
    applyEdits(repo, staged);
    git(repo, "add", "-A");
    applyEdits(repo, unstaged);
    const [head, before] = [entriesBelow(repo), checkoutState(repo)];

    const layOut = async (session) => {
      await using workbench = await openWorkbench(session, {});
      await using sides = new Sides(workbench);
      const opened = await sides.both;
      const both = [opened.base, opened.head];
      await sides.install([]);
      expect(both.map(({ files }) => entriesBelow(files.root))).toEqual([base, head]);
      for (const { files } of both) applyEdits(files.root, litter);
    };
    await withChange({ repo, workingTree: true }, layOut, { allowEmpty: true });
    expect([entriesBelow(repo), checkoutState(repo)]).toEqual([head, before]);
  };
  await fc.assert(fc.asyncProperty(edits, edits, edits, edits, holds), {
    seed: SEED,
    numRuns: 2 * FAULTS,
    endOnFailure: true,
  });
});
