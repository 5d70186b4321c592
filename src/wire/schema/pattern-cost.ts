/** About a millisecond's worth of backtracking. */
const QUICK_STEPS = 1e6;
/** Even a pattern that takes exponential time is quick on a text this short. */
const ALWAYS_QUICK = 16;

/** How long matching may take before it is stopped. */
export const PATTERN_TIME_MS = 250;

/**
 * The longest text on which a pattern is sure to be quick. Each open repeat may multiply the work
 * by the text's length, and so may the search for a place to start.
 */
export function longestQuickText({ source, flags }: { source: string; flags: string }): number {
  const syntax = source.replace(/\\[^]|\[(?:\\[^]|[^\]\\])*\]/g, "a");
  if (/\)(?:[*+]|\{\d+,|\{\d\d)/.test(syntax)) return ALWAYS_QUICK;
  const repeats = syntax.match(/[*+]|\{\d+,(?:\d\d+)?\}/g)?.length ?? 0;
  const isAnchored = syntax.startsWith("^") && !syntax.includes("|") && !flags.includes("m");
  const degree = repeats + Number(!isAnchored);
  return degree <= 1 ? Infinity : Math.max(ALWAYS_QUICK, Math.floor(QUICK_STEPS ** (1 / degree)));
}
