import { cached } from "./lazy.js";

/** Orders by code unit: `localeCompare` would make output depend on the machine. */
export function compareText(a: string, b: string): number {
  if (a === b) return 0;
  return a < b ? -1 : 1;
}

export function sortedBy<T>(items: Iterable<T>, key: (item: T) => string): T[] {
  return [...items].sort((a, b) => compareText(key(a), key(b)));
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, Key>(items: Iterable<T>, key: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) cached(groups, key(item), () => []).push(item);
  return groups;
}

export function sortedRecord<T>(entries: [string, T][]): Record<string, T> {
  return Object.fromEntries(sortedBy(entries, ([key]) => key));
}
