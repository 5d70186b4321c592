/** Runs `create` on first need and keeps what it gave. */
export function lazy<Value>(create: () => Value): () => Value {
  let made: { value: Value } | undefined;
  return () => (made ??= { value: create() }).value;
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
