import { isSpec } from "../../compiler/openapi/assemble.js";
import { type Group, groupsIn } from "./groups.js";
import { ACTUATOR, addressesIn, LISTS, PAGES, SPECS } from "./locations.js";
import type { Probe, Prober } from "./prober.js";

/** A list of specs, or one spec, and the context path that it was looked for under. */
export type Finding = { base: string; probe: Probe; groups?: Group[] };

/** The reply as a finding, if it is a spec or a list of specs. */
export function findingIn(probe: Probe, base: string): Finding | undefined {
  if (isSpec(probe.parsed?.value)) return { base, probe };
  const groups = groupsIn(probe, base);
  return groups.length > 0 ? { base, probe, groups } : undefined;
}

/** Tries the addresses that a documentation page loads. */
export async function searchPage(
  prober: Prober,
  page: URL,
  text: string | undefined,
  base: string,
): Promise<Finding | undefined> {
  const paths = addressesIn(page, text).map((url) => url.pathname + url.search);
  if (text?.includes("swagger-initializer.js")) {
    const script = await prober.get(new URL("swagger-initializer.js", page).pathname);
    paths.push(...addressesIn(script.url, script.text).map((url) => url.pathname + url.search));
  }
  return firstOf(prober, paths, base);
}

/** Looks in the usual places under one context path. Lists come first, as they name every group. */
export async function searchUnder(
  prober: Prober,
  base: string,
  group: string | undefined,
): Promise<Finding | undefined> {
  const under = (paths: string[]): string[] => paths.map((path) => base + path);
  const listed = await firstOf(prober, under(LISTS), base);
  if (listed) return listed;

  // Without Swagger UI there is no list, but a group that is asked for by name is still served.
  if (group !== undefined) {
    const id = encodeURIComponent(group);
    const paths = under([`/v3/api-docs/${id}`, `/v2/api-docs?group=${id}`]);
    const named = await firstOf(prober, paths, base);
    if (named) {
      const { path } = named.probe;
      const only = { name: group, aliases: [], paths: [path], listed: path, prefix: base };
      return { ...named, groups: [only] };
    }
  }

  const single = await firstOf(prober, under([...SPECS, ACTUATOR]), base);
  if (single) return single;
  for (const path of under(PAGES)) {
    const page = await prober.get(path);
    const found = await searchPage(prober, page.url, page.text, base);
    if (found) return found;
  }
  return undefined;
}

async function firstOf(
  prober: Prober,
  paths: string[],
  base: string,
): Promise<Finding | undefined> {
  for (const path of paths) {
    const found = findingIn(await prober.get(path), base);
    if (found) return found;
  }
  return undefined;
}
