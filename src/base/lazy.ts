/** Runs `create` on first need and keeps what it gave. */
export function lazy<Value>(create: () => Value): () => Value {
  let made: { value: Value } | undefined;
  return () => (made ??= { value: create() }).value;
}

/** What a map holds under a key. `create` makes it when the map has nothing there. */
export function cached<Key, Value>(
  map: Pick<Map<Key, Value>, "has" | "get"> & { set(key: Key, value: Value): unknown },
  key: Key,
  create: (key: Key) => Value,
): Value {
  if (!map.has(key)) map.set(key, create(key));
  return map.get(key) as Value;
}

const MOST_REMEMBERED = 50_000;

/** Remembers what a pure function gave for each text, and starts afresh once that is too much. */
export function memoizeByText<Value>(create: (text: string) => Value): (text: string) => Value {
  const values = new Map<string, Value>();
  return (text) => {
    let value = values.get(text);
    if (value === undefined) {
      if (values.size >= MOST_REMEMBERED) values.clear();
      values.set(text, (value = create(text)));
    }
    return value;
  };
}

/** Runs `create` once for each key, and keeps the value for as long as the key lives. */
export function memoize<Key extends object, Value>(
  create: (key: Key) => Value,
): (key: Key) => Value {
  const values = new WeakMap<Key, Value>();
  return (key) => cached(values, key, create);
}
