import { fail } from "../../compiler/diagnostics/diagnostic.js";
import { parseUrl, publicUrl, withUrlCredentials } from "../../compiler/input/url.js";
import { isSpec } from "../../compiler/openapi/assemble.js";
import type { ReadOptions, Source } from "../../compiler/openapi/source.js";
import type { Reader } from "../../compiler/sources/reader.js";
import { chooseGroups, type Group, groupsIn } from "./groups.js";
import {
  contextPathOf,
  parentsOf,
  ACTUATOR,
  addressesIn,
  LISTS,
  PAGES,
  SPECS,
} from "./locations.js";
import { SPRING_DOCS } from "../dialect/detect.js";
import { failToFind, Prober, type Probe } from "./prober.js";
import { readGroups, readSpec } from "./specs.js";

/** Finds the spec of a running service from its base URL or its documentation page. */
export const serviceReader: Reader = { read: discoverService };

async function discoverService(address: string, given: ReadOptions): Promise<Source> {
  const url = parseUrl(address);
  const name = publicUrl(url);
  const options = { ...given, headers: withUrlCredentials(url, given.headers) };
  const prober = new Prober(url.origin, options.headers, options.otherCharset);

  const found = (await find(prober, url, options.group)) ?? failToFind(name, prober.tried);
  if (!found.groups && options.group !== undefined) {
    fail({
      code: "unknown-group",
      message: `This service has one spec, and no group named "${options.group}".`,
      fix: "Leave out --group, or api.group in mcp.yaml.",
      location: { file: name },
    });
  }
  const source = found.groups
    ? await readGroups(prober, chooseGroups(found.groups, name, options), name, options)
    : await readSpec(found.probe, found.base, options);

  if (found.base.length < contextPathOf(url).length) {
    source.diagnostics.push({
      severity: "warning",
      code: "spec-found-above",
      message: `There is no spec under ${contextPathOf(url)}, so the one under ${found.base || "/"} was taken.`,
      fix: "If that is another application, give the address of the right one's spec.",
      location: { file: name },
    });
  }
  return source;
}

async function find(prober: Prober, url: URL, group?: string): Promise<Finding | undefined> {
  const path = url.pathname.replace(/\/+$/, "");
  const base = contextPathOf(url);
  const page = await prober.get(url.pathname + url.search);
  // The reply counts if it is a spec and no group was asked for, or if it is a list of specs below
  // the context path. An API's front page may have a `url` field too, but lists no specs.
  const isAnswer = isSpec(page.parsed?.value) ? group === undefined : path !== base;
  const found =
    (isAnswer ? findingIn(page, base) : undefined) ??
    (await searchPage(prober, page.url, page.text, base)) ??
    (await searchUnder(prober, base, group)) ??
    // `/docs` is usually a page, but may be a context path.
    (path.endsWith("/docs") ? await searchUnder(prober, path, group) : undefined);
  // A service that asks for a login exists, so another under a parent path must not be taken for it.
  if (found || prober.tried.some((probe) => probe.refusal && SPRING_DOCS.test(probe.path))) {
    return found;
  }
  for (const parent of parentsOf(base)) {
    const above = await searchUnder(prober, parent, group);
    if (above) return above;
  }
  return undefined;
}

/** A list of specs, or one spec, and the context path that it was looked for under. */
type Finding = { base: string; probe: Probe; groups?: Group[] };

/** The reply as a finding, if it is a spec or a list of specs. */
function findingIn(probe: Probe, base: string): Finding | undefined {
  if (isSpec(probe.parsed?.value)) return { base, probe };
  const groups = groupsIn(probe, base);
  return groups.length > 0 ? { base, probe, groups } : undefined;
}

/** Tries the addresses that a documentation page loads. */
async function searchPage(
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
async function searchUnder(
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
