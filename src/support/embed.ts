import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { filesBelow } from "./files.ts";

// These are Bun macros: they run while bundling, and only their results reach the binary and the library.

const readSource = (file: string) => fs.readFileSync(path.join(import.meta.dir, "..", file), "utf8");

/** A TypeScript file below `src`, as the JavaScript that a project's own runtime will load. */
export function embedScript(file: string): string {
  return new Bun.Transpiler({ loader: "ts", target: "node", deadCodeElimination: false }).transformSync(
    readSource(file),
  );
}

/** A TypeScript file below `src` and all that it imports, as one script. A macro may not call the bundler itself. */
export function embedBundle(file: string): string {
  const args = ["build", file, "--target=node", "--format=cjs", "--minify"];
  return execFileSync(process.execPath, args, { cwd: path.join(import.meta.dir, ".."), encoding: "utf8" });
}

/** Installed npm packages as one base64 text: a gzip of a line of JSON that lists each file, and then their bytes. */
export function embedPackages(names: string): string {
  const modules = path.join(import.meta.dir, "../../node_modules");
  const files = names
    .split(" ")
    .flatMap((name) => filesBelow(path.join(modules, name), `${name}/`))
    .filter((file) => !/\.(d\.ts|md)$/.test(file));
  const contents = files.map((file) => fs.readFileSync(path.join(modules, file)));
  const listing = JSON.stringify(files.map((file, index) => [file, contents[index]?.length]));
  return gzipSync(Buffer.concat([Buffer.from(`${listing}\n`), ...contents]), { level: 4 }).toString("base64");
}
