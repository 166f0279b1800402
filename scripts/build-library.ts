import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { dependencies } from "../package.json";
import { configJsonSchema, SCHEMA_FILE } from "../src/config/json-schema.ts";
import { ROOT, WITHOUT_ADDONS, WITHOUT_BUILD_PATHS } from "./release/binary.ts";
import { NOTICES_FILE, packageNotices } from "./release/notices.ts";

// Builds what the npm package holds: the library and the command for Node, with all but `dependencies` bundled in,
// their types, the config's schema, and the notices.

const { values } = parseArgs({ options: { outdir: { type: "string", default: path.join(ROOT, "dist/library") } } });
const outdir = path.resolve(values.outdir);

for (const stale of ["index.js", "main.js", "chunks", "types"])
  fs.rmSync(path.join(outdir, stale), { recursive: true, force: true });

await Bun.build({
  entrypoints: [path.join(ROOT, "src/index.ts"), path.join(ROOT, "src/main.ts")],
  outdir,
  target: "node",
  format: "esm",
  splitting: true,
  define: WITHOUT_BUILD_PATHS,
  naming: { chunk: "chunks/[name]-[hash].[ext]" },
  external: Object.keys(dependencies),
  plugins: [
    WITHOUT_ADDONS,
    {
      // Its default build loads its own files in a way that no bundler can follow.
      name: "jsonc-parser as ESM",
      setup: (build) =>
        void build.onResolve({ filter: /^jsonc-parser$/ }, () => ({
          path: Bun.resolveSync("jsonc-parser/lib/esm/main.js", ROOT),
        })),
    },
  ],
});

const declarations = ["--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--rootDir", ROOT];
execFileSync(process.execPath, ["x", "tsc", ...declarations, "--outDir", path.join(outdir, "types")], {
  cwd: ROOT,
  stdio: "inherit",
});
fs.rmSync(path.join(outdir, "types/scripts"), { recursive: true });

fs.writeFileSync(path.join(outdir, SCHEMA_FILE), `${JSON.stringify(await configJsonSchema(), null, 2)}\n`);
fs.writeFileSync(path.join(outdir, NOTICES_FILE), await packageNotices());
