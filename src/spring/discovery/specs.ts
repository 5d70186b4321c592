import { isDeepStrictEqual } from "node:util";
import { freeName, pascalCase } from "../../base/case.js";
import {
  isObject,
  type JsonObject,
  ownMember,
  pointerKeys,
  pointerTo,
  valueAtPointer,
  entriesOf,
} from "../../base/json.js";
import { type Diagnostic, KilnError } from "../../compiler/diagnostics/diagnostic.js";
import { isUnder } from "../../compiler/input/url.js";
import { assembleSource, isSpec } from "../../compiler/openapi/assemble.js";
import type { OpenApiDocument } from "../../compiler/openapi/document.js";
import { setParameters } from "../../compiler/openapi/objects.js";
import { renameComponents } from "../../compiler/openapi/schemas.js";
import type { ReadOptions, Source } from "../../compiler/openapi/source.js";
import { operationsOf, parametersOf } from "../../compiler/openapi/walk.js";
import { SPRING_DOCS } from "../dialect/detect.js";
import type { Group } from "./groups.js";
import { ACTUATOR, basePathOf, dropPathMapping, rewritePaths, serverPathOf } from "./locations.js";
import { failToFind, type Probe, type Prober } from "./prober.js";

/** Makes a source of a reply, with the base URL that follows from where it was found. */
export async function readSpec(
  probe: Probe,
  prefix: string,
  options: ReadOptions,
): Promise<Source> {
  const { origin, pathname, href } = probe.url;
  if (!probe.parsed) failToFind(href, [probe]);
  const source = await assembleSource(probe.parsed, { kind: "service", location: href }, options);
  if (pathname.endsWith(ACTUATOR))
    return { ...source, dialectEvidence: { spring: "its actuator address" } };

  const isSpring = SPRING_DOCS.test(pathname);
  const notes = dropPathMapping(source.document, prefix, origin + prefix);
  const serverPath = serverPathOf(source.document);
  // A documentation page that has been moved says nothing of the context path.
  const isMoved = !isSpring && serverPath !== "" && isUnder(prefix, serverPath);
  return {
    ...source,
    diagnostics: [...source.diagnostics, ...notes],
    baseUrl: origin + (isMoved ? serverPath : basePathOf(source.document, prefix, isSpring)),
    ...(isSpring && { dialectEvidence: { spring: "its api-docs address" } }),
  };
}

/** Merges the groups that can be read, and warns of the others. */
export async function readGroups(
  prober: Prober,
  groups: Group[],
  name: string,
  options: ReadOptions,
): Promise<Source> {
  const parts: Part[] = [];
  const unread: Diagnostic[] = [];
  const seen = new Set<Probe>();
  for (const group of groups) {
    const probe = await fetchGroup(prober, group);
    if (!probe || !isSpec(probe.parsed?.value)) unread.push(unreadGroup(group, probe, name));
    else if (!seen.has(probe)) {
      seen.add(probe);
      parts.push({ name: group.name, source: await readSpec(probe, group.prefix, options) });
    }
  }

  const [first, ...others] = underOneBase(parts, prober.origin);
  if (!first) {
    const [problem] = unread;
    if (problem && groups.every(({ paths }) => paths.length === 0))
      throw new KilnError([{ ...problem, severity: "error" }]);
    failToFind(name, prober.tried);
  }
  const source = others.length === 0 ? first.source : mergeGroups(first, others);
  return { ...source, diagnostics: [...unread, ...source.diagnostics] };
}

/** The reply that is the group's spec, or else the first that was not. */
async function fetchGroup(prober: Prober, { paths }: Group): Promise<Probe | undefined> {
  let failed: Probe | undefined;
  for (const path of paths) {
    const probe = await prober.get(path);
    if (isSpec(probe.parsed?.value)) return probe;
    failed ??= probe;
  }
  return failed;
}

function unreadGroup(group: Group, probe: Probe | undefined, file: string): Diagnostic {
  const cause = probe ? `${probe.path} gave ${probe.outcome}` : "it is on another origin";
  return {
    severity: "warning",
    code: "group-not-read",
    message: `The group "${group.name}" was not read: ${cause}.`,
    fix: probe
      ? `Check that ${probe.url.origin}${probe.path} gives a spec, or give the folder of the service's Java source instead.`
      : `To use it, give its own address as the source: ${group.listed}`,
    location: { file },
  };
}

/** Where the parts answer at different base URLs, moves each one's base path into its paths. */
function underOneBase(parts: Part[], origin: string): Part[] {
  if (new Set(parts.map(({ source }) => source.baseUrl)).size <= 1) return parts;
  for (const { source } of parts) {
    const prefix = source.baseUrl?.slice(origin.length) ?? "";
    rewritePaths(source.document, (path) => prefix + path);
    source.document.servers = [{ url: origin }];
    source.baseUrl = origin;
  }
  return parts;
}

interface Part {
  /** The group's name. */
  name: string;
  source: Source;
}

/** Joins groups into one source. A route that several groups have is taken from the first. */
function mergeGroups(first: Part, others: Part[]): Source {
  const document = structuredClone(first.source.document);
  const diagnostics: Diagnostic[] = [...first.source.diagnostics];
  for (const { name, source } of others) {
    renameClashes(source.document, document, pascalCase(name));
    addOperations(source.document, document);
    addComponents(source.document, document);
    diagnostics.push(...source.diagnostics);
  }

  const sources = [first, ...others].map(({ source }) => source);
  return {
    ...first.source,
    document,
    diagnostics,
    locate(pointer) {
      const owner = pointerTo("", ...pointerKeys(pointer).slice(0, 3));
      const source = sources.find((each) => valueAtPointer(each.document, owner) !== undefined);
      return (source ?? first.source).locate(pointer);
    },
  };
}

/** Renames each component that differs from one of the same name in an earlier group. */
function renameClashes(added: OpenApiDocument, merged: OpenApiDocument, suffix: string): void {
  // A rename changes whatever refers to it, which may then differ too.
  for (let isSettled = false; !isSettled;) {
    isSettled = true;
    for (const [section, own] of entriesOf(added.components)) {
      const theirs = ownMember(merged.components, section);
      if (section === "securitySchemes" || !isObject(own) || !isObject(theirs)) continue;
      const names = new Map<string, string>();
      for (const [name, value] of Object.entries(own)) {
        if (!Object.hasOwn(theirs, name) || isDeepStrictEqual(theirs[name], value)) continue;
        const isTaken = (candidate: string): boolean =>
          Object.hasOwn(theirs, candidate) ||
          Object.hasOwn(own, candidate) ||
          [...names.values()].includes(candidate);
        names.set(name, freeName(name + suffix, isTaken));
      }
      renameComponents(added, section, names);
      if (names.size > 0) isSettled = false;
    }
  }
}

function addOperations(added: OpenApiDocument, merged: OpenApiDocument): void {
  const isSecuredAlike = isDeepStrictEqual(added.security, merged.security);
  for (const entry of operationsOf(added)) {
    if (!isSecuredAlike) entry.operation.security ??= added.security ?? [];
  }
  // A path's own parameters must not reach the methods that another group gives it.
  for (const document of [added, merged]) {
    for (const entry of operationsOf(document)) {
      if (entry.pathItem.parameters) setParameters(document, entry, parametersOf(document, entry));
    }
  }
  for (const [path, item] of Object.entries(added.paths)) {
    merged.paths[path] = { ...item, ...merged.paths[path] };
  }

  const tags = [...(merged.tags ?? []), ...(added.tags ?? [])];
  const distinct = tags.filter((tag) => tags.find(({ name }) => name === tag.name) === tag);
  if (distinct.length > 0) merged.tags = distinct;
}

function addComponents(added: OpenApiDocument, merged: OpenApiDocument): void {
  const sections = new Map(entriesOf(merged.components));
  for (const [section, own] of entriesOf(added.components)) {
    if (isObject(own)) sections.set(section, { ...own, ...(sections.get(section) as JsonObject) });
  }
  merged.components = Object.fromEntries(sections);
}
