import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { devDependencies, repository, version } from "../package.json";
import { configJsonSchema, SCHEMA_FILE } from "../src/config/json-schema.ts";
import { sha256 } from "../src/support/digest.ts";
import { listFolder, writeFile } from "../src/support/files.ts";
import { writeArchive } from "./release/archive.ts";
import { compileBinary, ROOT } from "./release/binary.ts";
import { formulaFor } from "./release/formula.ts";
import { withoutSignature } from "./release/mach-o.ts";
import { NOTICES_FILE, packageNotices, runtimeNotice } from "./release/notices.ts";
import { archiveName, isWindows, runtimeFor, TARGETS, type Target } from "./release/targets.ts";

// Writes the files of a release into one folder, and publishes nothing.

const { values } = parseArgs({
  options: {
    outdir: { type: "string", default: path.join(ROOT, "dist/release", version) },
    target: { type: "string", multiple: true, default: [...TARGETS] },
    "base-url": { type: "string", default: `${repository}/releases/download/v${version}` },
  },
});
const outdir = path.resolve(values.outdir);
const targets = TARGETS.filter((target) => values.target.includes(target));

function refuse(problem: string): never {
  console.error(problem);
  process.exit(2);
}

if (targets.length < new Set(values.target).size) refuse(`--target must be one of ${TARGETS.join(", ")}.`);
if (listFolder(outdir).length > 0) refuse(`${outdir} is not empty. Remove it, or give another --outdir.`);
// Bytecode fits only the version of Bun that made it.
if (Bun.version !== devDependencies.bun) refuse(`This needs Bun ${devDependencies.bun}. Run: npm run release`);

async function writeTarget(target: Target, notices: string): Promise<void> {
  const folder = fs.mkdtempSync(path.join(outdir, `${target}-`));
  try {
    const name = isWindows(target) ? "changeforge.exe" : "changeforge";
    const outfile = path.join(folder, name);
    await compileBinary({ outfile, target: `bun-${target}`, executablePath: await runtimeFor(target, folder) });
    const binary = fs.readFileSync(outfile);
    await writeArchive(path.join(outdir, archiveName(target)), {
      [name]: target === "darwin-x64" ? withoutSignature(binary) : binary,
      LICENSE: fs.readFileSync(path.join(ROOT, "LICENSE")),
      [NOTICES_FILE]: Buffer.from(notices),
    });
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

function digestsSoFar(): Map<string, string> {
  const names = fs.readdirSync(outdir).sort();
  return new Map(names.map((name) => [name, sha256(fs.readFileSync(path.join(outdir, name)))]));
}

const write = (name: string, content: string) => writeFile(path.join(outdir, name), content);

const notices = (await packageNotices()) + runtimeNotice();
write(NOTICES_FILE, notices);
write(SCHEMA_FILE, `${JSON.stringify(await configJsonSchema(), null, 2)}\n`);
for (const installer of ["install.sh", "install.ps1"]) {
  const script = fs.readFileSync(path.join(ROOT, "scripts", installer), "utf8");
  write(installer, script.replace(/(repository ?= ?)""/i, `$1"${repository}"`));
}
for (const target of targets) {
  console.log(archiveName(target));
  await writeTarget(target, notices);
}
write("changeforge.rb", formulaFor(values["base-url"].replace(/\/$/, ""), digestsSoFar()));
write("SHA256SUMS", [...digestsSoFar()].map(([name, digest]) => `${digest}  ${name}\n`).join(""));
console.log(`The release is in ${outdir}`);
