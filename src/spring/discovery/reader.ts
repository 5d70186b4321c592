import { fail } from "../../compiler/diagnostics/diagnostic.js";
import { parseUrl, publicUrl, withUrlCredentials } from "../../compiler/input/url.js";
import { isSpec } from "../../compiler/openapi/assemble.js";
import type { ReadOptions, Source } from "../../compiler/openapi/source.js";
import type { Reader } from "../../compiler/sources/reader.js";
import { chooseGroups } from "./groups.js";
import { contextPathOf, parentsOf, SPRING_DOCS } from "./locations.js";
import { failToFind, Prober } from "./prober.js";
import { type Finding, findingIn, searchPage, searchUnder } from "./search.js";
import { readGroups, readSpec } from "./specs.js";

/** Finds the spec of a running service from its base URL or its documentation page. */
export const reader: Reader = { read: discoverService };

async function discoverService(address: string, given: ReadOptions): Promise<Source> {
  const url = parseUrl(address);
  const name = publicUrl(url);
  const options = { ...given, headers: withUrlCredentials(url, given.headers) };
  const prober = new Prober(url.origin, options.headers);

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
