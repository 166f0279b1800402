export const unique = <T>(items: Iterable<T>): T[] => [...new Set(items)];

export const isDefined = <T>(value: T | undefined | null): value is T => value !== undefined && value !== null;

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) remember(groups, keyOf(item), () => []).push(item);
  return groups;
}

type Memory<K, V> = Pick<Map<K, V>, "has" | "get"> & { set(key: K, value: V): unknown };

/** The value under `key`, made on first use. */
export function remember<K, V>(known: Memory<K, V>, key: K, make: () => V): V {
  if (!known.has(key)) known.set(key, make());
  return known.get(key) as V;
}

/** A function that does its work on the first call only. */
export function once<T>(make: () => T): () => T {
  const known = new Map<true, T>();
  return () => remember(known, true, make);
}

/** Like `Promise.all`, but nothing is still running when it rejects, so the caller can clean up safely. */
export async function allFinished<T extends readonly unknown[] | []>(work: T) {
  await Promise.allSettled(work);
  return Promise.all(work);
}

export async function filterAsync<T>(items: T[], keeps: (item: T) => Promise<boolean>): Promise<T[]> {
  const verdicts = await Promise.all(items.map(keeps));
  return items.filter((_, index) => verdicts[index]);
}
