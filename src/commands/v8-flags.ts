import { setFlagsFromString } from "node:v8";

/** By major version of V8, since it complains of a flag that it does not know. */
const FLAGS: Record<string, string> = {
  11: "--semi-space-growth-factor=16 --always-sparkplug --interrupt-budget=400000",
  12: "--semi-space-growth-factor=16 --always-sparkplug --invocation-count-for-turbofan=20000",
  13: "--invocation-count-for-turbofan=30000",
};

/**
 * Tunes V8 for a short run in which little code is hot. By default it spends more time on
 * optimising than the whole run takes, and grows its young generation in many small steps.
 * Call it once modules have loaded: a change of flags voids Node's caches of compiled code.
 */
export function setV8Flags(): void {
  const flags = FLAGS[Number.parseInt(process.versions.v8)];
  if (flags) setFlagsFromString(flags);
}
