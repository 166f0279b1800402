import type { Change } from "../../change/change.ts";
import { unique } from "../../support/collections.ts";
import { escapeRegExp } from "../../support/text.ts";

/** A single-page application answers every path, so only its source shows which pages are new. */
export async function pageAddedBy(change: Change, sourceFiles: string[], paths: string[]): Promise<string | undefined> {
  const [base, head] = await Promise.all([change.base(), change.head()]);
  const [before = "", after = ""] = await Promise.all(
    [base, head].map(async (tree) => (await Promise.all(sourceFiles.map((file) => tree.text(file)))).join("\n")),
  );
  return unique(paths).find((path) => {
    const name = escapeRegExp(path.replace(/^\/|\/$|\.html$/g, ""));
    if (!name) return false;
    const asFile = new RegExp(
      `(^|/)(${name}(/index)?\\.html|(pages|routes|app)/(\\([^/]+\\)/)*${name}(/(index|\\+?page))?\\.\\w+)$`,
    );
    const asRoute = new RegExp(`(path(name)?\\s*(=|:|===?)\\s*\\{?|route\\(|case )["'\`]/?${name}/?["'\`]`);
    return (
      sourceFiles.some((file) => asFile.test(file) && !base.has(file)) || (asRoute.test(after) && !asRoute.test(before))
    );
  });
}
