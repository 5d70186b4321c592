/** Runs `create` on first need and keeps what it gave. */
export function lazy<Value>(create: () => Value): () => Value {
  let made: { value: Value } | undefined;
  return () => (made ??= { value: create() }).value;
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
  return (key) => {
    if (!values.has(key)) values.set(key, create(key));
    return values.get(key) as Value;
  };
}
