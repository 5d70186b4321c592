/** The keys of a dotted path. It passes through lists unmarked, so `items[*].id` and `$.items.id` are `items.id`. */
export function parsePath(path: string): string[] {
  return path
    .replace(/^\$\.|\[(?:\*|\d*)\]/g, "")
    .split(".")
    .filter(Boolean);
}

/**
 * What is left of a path below a field, or undefined if the path does not lead through it.
 * A field's name may hold dots of its own, as `@odata.count` does.
 */
export function pathBelow(path: readonly string[], field: string): string[] | undefined {
  if (path[0] === field) return path.slice(1);
  const keys = parsePath(field);
  const isPrefix = keys.length > 0 && keys.every((key, index) => path[index] === key);
  return isPrefix ? path.slice(keys.length) : undefined;
}

/** The value, inside one object for each key of the path. */
export function nestedAt(path: readonly string[], value: unknown): unknown {
  return path.reduceRight((inner, key) => ({ [key]: inner }), value);
}
