import { createHash } from "node:crypto";
import fs from "node:fs";

export interface Fingerprint {
  digest: string;
  bytes: number;
  /** When a package's own file was last written. */
  newestMs: number;
}

/**
 * Changes with any write to these paths. A folder's time moves when it gains or loses an entry, so none has to be read.
 * `ctimeMs` cannot be forged, but it also moves when a package store adds a hard link.
 */
export function fingerprintOf(root: string, paths: string[], clock: "ctimeMs" | "mtimeMs" = "ctimeMs"): Fingerprint {
  const marks = new Float64Array(2 * paths.length);
  let [bytes, newestMs] = [0, 0];
  for (const [at, file] of paths.entries()) {
    const stats = fs.lstatSync(`${root}/${file}`, { throwIfNoEntry: false });
    if (!stats) continue;
    marks[2 * at] = stats.size;
    marks[2 * at + 1] = stats[clock];
    bytes += Math.max(4096, stats.size);
    const isNewest = stats.mtimeMs > newestMs && !stats.isDirectory();
    if (isNewest && !/\/\.[^/]*$|\/\.bin\/|lock\.yaml$/.test(file)) newestMs = stats.mtimeMs;
  }
  return { digest: createHash("sha1").update(paths.join("\0")).update(marks).digest("hex"), bytes, newestMs };
}

/** The digest of the paths that a file lists. It is empty where one of them cannot even be looked at. */
export function digestOfListed(root: string, listFile: string): string {
  try {
    return fingerprintOf(root, fs.readFileSync(listFile, "utf8").split("\0").filter(Boolean)).digest;
  } catch {
    return "";
  }
}
