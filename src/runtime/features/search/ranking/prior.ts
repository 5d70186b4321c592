import type { Profile } from "./profile.js";

const HUB_BONUS = 0.04;
const DEPTH_COST = 0.06;
const DEPRECATED = 0.7;

/**
 * How likely each tool is to be wanted, before any query. A basic operation has a short path, and
 * many others are built below it.
 */
export function priorsOf(profiles: Profile[]): number[] {
  const paths = profiles.map(({ route = "" }) =>
    route
      .replace(/\{[^}]*\}/g, "{}")
      .split("/")
      .slice(1),
  );
  const below = new Map<string, number>();
  for (const path of paths) {
    let prefix = "";
    for (const part of path) {
      prefix += `/${part}`;
      below.set(prefix, (below.get(prefix) ?? 0) + 1);
    }
  }
  return profiles.map(({ path: words, isDeprecated }, index) => {
    const own = `/${paths[index]?.join("/")}`.replace(/(?:\/\{\})+$/, "");
    const hub = 1 + HUB_BONUS * Math.log2(below.get(own) ?? 1);
    return (hub / (1 + DEPTH_COST * words.length)) * (isDeprecated ? DEPRECATED : 1);
  });
}
