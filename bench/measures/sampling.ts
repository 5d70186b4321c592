export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

export async function millisecondsFor(work: () => unknown): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

export function mapValues<Key extends string, From, To>(
  record: Record<Key, From>,
  convert: (value: From) => To,
): Record<Key, To> {
  const entries = Object.entries<From>(record).map(([key, value]) => [key, convert(value)]);
  return Object.fromEntries(entries) as Record<Key, To>;
}

/**
 * Samples each subject in turn, round after round, so that a change in the machine's load falls
 * on all alike. Each round starts with the next subject. A first round warms up, and is dropped.
 */
export async function interleave<Key extends string, Sample>(
  rounds: number,
  samplers: Record<Key, () => Promise<Sample>>,
): Promise<Record<Key, Sample[]>> {
  const samples = mapValues(samplers, (): Sample[] => []);
  const keys = Object.keys(samplers) as Key[];
  for (let round = 0; round <= rounds; round++) {
    const first = round % keys.length;
    for (const key of [...keys.slice(first), ...keys.slice(0, first)]) {
      const sample = await samplers[key]();
      if (round > 0) samples[key].push(sample);
    }
  }
  return samples;
}

/** Each subject's median of one field. */
export function medians<Key extends string, Field extends string>(
  samples: Record<Key, Record<Field, number>[]>,
  field: Field,
): Record<Key, number> {
  return mapValues(samples, (each) => median(each.map((sample) => sample[field])));
}
