/** Runs `work` when its turn comes, unless `signal` has aborted by then. */
export type Turns = <Value>(
  key: string,
  signal: AbortSignal,
  work: () => Promise<Value>,
) => Promise<Value>;

/** Bounds the work in progress, in all and for each key, so that one key leaves room for others. */
export function createTurns(total: number, forEachKey = total): Turns {
  const running: string[] = [];
  const waiting = new Set<{ key: string; start: () => void }>();

  function admit(): void {
    for (const next of waiting) {
      if (running.length >= total) return;
      if (running.filter((key) => key === next.key).length >= forEachKey) continue;
      waiting.delete(next);
      running.push(next.key);
      next.start();
    }
  }

  return async (key, signal, work) => {
    await new Promise<void>((start) => {
      waiting.add({ key, start });
      admit();
    });
    try {
      signal.throwIfAborted();
      return await work();
    } finally {
      running.splice(running.indexOf(key), 1);
      admit();
    }
  };
}
