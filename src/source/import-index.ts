import type { FileTree } from "../change/file-tree.ts";
import { groupBy, once, remember } from "../support/collections.ts";
import { type Cabinet, cabinetFor, drawerOf, mentionsLedBy, mentionsOn, newCabinet } from "./import-cache.ts";
import { EVERY_LEAD } from "./leads.ts";
import { type Mention, scan } from "./mentions.ts";

/** Finds a tree's mentions by their lead. Once the cache is warm, the cost follows the change and the answer. */
export class ImportIndex {
  constructor(private readonly tree: FileTree) {}

  #view = once(() => this.#viewOf(cabinetFor(this.tree)));

  async #viewOf(coming: Promise<Cabinet>) {
    const cabinet = await coming;
    const stale = new Set([...cabinet.stale, ...this.tree.edits.keys()]);
    const fresh: Mention[] = [];
    await scan(this.tree, stale, (mention) => fresh.push(mention));
    return { cabinet, stale, fresh: groupBy(fresh, ([lead]) => lead), opened: new Map<number, string | undefined>() };
  }

  async mentionsUnder(lead: string): Promise<Mention[]> {
    const view = this.#view;
    const { cabinet, stale, fresh, opened } = await view();
    if (view !== this.#view) return this.mentionsUnder(lead);
    const { drawers } = cabinet;
    const isEvery = lead === EVERY_LEAD;
    const found: Mention[][] = [];
    for (const drawer of isEvery ? Array(drawers).keys() : [drawerOf(lead, drawers)]) {
      const lines = remember(opened, drawer, () => cabinet.open(drawer));
      if (lines === undefined) {
        this.#view = once(() => this.#viewOf(newCabinet(this.tree)));
        return this.mentionsUnder(lead);
      }
      found.push((isEvery ? mentionsOn(lines) : mentionsLedBy(lead, lines)).filter(([, , file]) => !stale.has(file)));
    }
    return [...found, ...(isEvery ? fresh.values() : [fresh.get(lead) ?? []])].flat();
  }
}
