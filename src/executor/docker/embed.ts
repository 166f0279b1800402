import fs from "node:fs";
import path from "node:path";

// A Bun macro: it runs while bundling, and only its result reaches the binary and the library.

export function embedDockerfile(): string {
  return fs.readFileSync(path.join(import.meta.dir, "../../../docker/Dockerfile"), "utf8");
}
