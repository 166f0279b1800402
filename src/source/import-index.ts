import type { FileTree } from "../change/file-tree.ts";
import { groupBy, once } from "../support/collections.ts";
import { type Cabinet, cabinetFor, drawerOf, mentionsOn, newCabinet } from "./import-cache.ts";
import { EVERY_LEAD } from "./leads.ts";
import { type Mention, scan } from "./mentions.ts";

/** Finds a tree's mentions by their lead. Once the cache is warm, the cost follows the change and the answer. */
export class ImportIndex {
  readonly #opened = new Map<number, Map<string, Mention[]>>();

  constructor(private readonly tree: FileTree) {}

  #view = once(() => this.#viewOf(cabinetFor(this.tree)));

  async #viewOf(coming: Promise<Cabinet>) {
    const cabinet = await coming;
    const stale = new Set([...cabinet.stale, ...this.tree.edits.keys()]);
    const fresh: Mention[] = [];
    await scan(this.tree, [...stale], (mention) => fresh.push(mention));
    return { cabinet, stale, fresh: groupBy(fresh, ([lead]) => drawerOf(lead, cabinet.drawers)) };
  }

  async mentionsUnder(lead: string): Promise<Mention[]> {
    const view = this.#view;
    const { cabinet, stale, fresh } = await view();
    if (view !== this.#view) return this.mentionsUnder(lead);
    const { drawers } = cabinet;
    const wanted = lead === EVERY_LEAD ? Array.from({ length: drawers }, (_, at) => at) : [drawerOf(lead, drawers)];
    for (const drawer of wanted.filter((each) => !this.#opened.has(each))) {
      const lines = cabinet.open(drawer);
      if (lines === undefined) {
        this.#opened.clear();
        this.#view = once(() => this.#viewOf(newCabinet(this.tree)));
        return this.mentionsUnder(lead);
      }
      const current = [...mentionsOn(lines).filter(([, , file]) => !stale.has(file)), ...(fresh.get(drawer) ?? [])];
      this.#opened.set(
        drawer,
        groupBy(current, ([each]) => each),
      );
    }
    const byLead = wanted.flatMap((drawer) => this.#opened.get(drawer) ?? []);
    return byLead.flatMap((all) => (lead === EVERY_LEAD ? [...all.values()].flat() : (all.get(lead) ?? [])));
  }
}
