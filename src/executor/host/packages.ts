import path from "node:path";
import { allFinished } from "../../support/collections.ts";
import { stageFailed } from "../../support/errors.ts";
import { listFolder, remove } from "../../support/files.ts";
import type { Install, InstallRecord, Sandbox } from "../executor.ts";
import type { Deliveries, Delivery } from "./deliveries.ts";
import { copyPackages, isStray } from "./package-files.ts";
import { type Stock, type Stockroom, withStock } from "./stock.ts";

type Recipient = Sandbox & { deliveries: Deliveries };

export interface Provision {
  record: InstallRecord;
  /** Must finish before anything runs in a sandbox but the first. It is apart, so that it can overlap the first one's tests. */
  finish(): Promise<void>;
}

/**
 * Keeps the copies from the last run if nothing has written to them, and otherwise copies anew. All sides always get
 * the same stock, since a package that was built in one and not in the other would look like an effect of the change.
 */
export async function providePackages(install: Install, all: Recipient[], stockroom: Stockroom): Promise<Provision> {
  const [first, ...others] = all;
  if (!first) throw new Error("An install needs a sandbox.");
  const earlier = all.map(({ deliveries }) => deliveries.of(install));
  const [last] = earlier;
  const areCurrent =
    !install.fresh && earlier.every((each) => each?.key === install.key && each.origin === last?.origin);
  if (last && areCurrent && (await first.deliveries.isIntact(install))) {
    for (const { root } of all) removeStrays(root, install);
    const finish = async () => {
      for (const other of others) await mend(install, other, first, last, stockroom);
    };
    return { record: last.record, finish };
  }

  for (const { deliveries } of all) deliveries.takeBack(install);
  const record = await withStock(install, first, stockroom, async (stock) => {
    await allFinished(all.map((recipient) => deliver(stock, recipient, install, stockroom.signal)));
    return stock.record;
  });
  return { record, finish: async () => {} };
}

/** Copies anew to a side whose packages were written to, from the very stock that the first side has. */
async function mend(install: Install, side: Recipient, first: Recipient, wanted: Delivery, stockroom: Stockroom) {
  if (await side.deliveries.isIntact(install)) return;
  const copyFrom = (stock: Stock) => {
    side.deliveries.takeBack(install);
    return deliver(stock, side, install, stockroom.signal);
  };
  const { root } = first;
  await copyFrom({
    root,
    installedAt: root,
    checkout: stockroom.checkout,
    digest: wanted.origin,
    record: wanted.record,
  });
  if (await first.deliveries.isIntact(install)) return;

  // The first side's tests have written to its packages meanwhile.
  side.deliveries.takeBack(install);
  const run = () => Promise.reject(packagesGone());
  await withStock({ ...install, run }, first, stockroom, (stock) =>
    stock.digest === wanted.origin ? copyFrom(stock) : run(),
  );
}

const packagesGone = () =>
  stageFailed(
    "PACKAGES_CHANGED",
    "The installed packages changed while the run needed them.",
    "Run the command again.",
  );

async function deliver(stock: Stock, { root, deliveries }: Recipient, install: Install, signal: AbortSignal) {
  const paths = await copyPackages(stock, root, install.folders, signal);
  deliveries.note(install, paths, stock.digest, stock.record);
}

function removeStrays(root: string, { folders }: Install): void {
  for (const folder of folders) {
    for (const { name } of listFolder(path.join(root, folder)))
      if (isStray(name)) remove(path.join(root, folder, name));
  }
}
