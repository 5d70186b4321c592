import type { JsonObject } from "../../base/json.js";
import { sortedBy, groupBy } from "../../base/order.js";
import { someOf } from "../../base/plural.js";
import type { Api, ApiOperation } from "../api/api.js";
import { asRoute, parseSelector, routePathOf, selectorsOf } from "../api/selector.js";
import type { Report } from "../diagnostics/diagnostic.js";
import { suggest } from "../diagnostics/suggest.js";
import type { Draft, DraftedEntry } from "../manifest/print.js";
import { draftEncoding } from "./arguments/base64.js";
import { nameSlots } from "./arguments/naming.js";
import { originOf, slotsOf } from "./arguments/slots.js";
import { draftFeed } from "./capabilities/reading.js";
import { secondKey } from "./edits/keys.js";
import { updateOf } from "./edits/updates.js";
import { isCallback, managesSession } from "./effects/acts.js";
import { draftEffects, isReadOnly, reportEffects, isClearWrite } from "./effects/effects.js";
import { groupTag } from "./naming/file-names.js";
import { sharedPrefix } from "./naming/name-words.js";
import { nameEntries } from "./naming/names.js";
import type { Section } from "./server.js";

/** Which operations a new server exposes, and as what. Each list holds selectors. */
export interface OperationSelection {
  /** Only these. Everything when absent. */
  include?: string[];
  exclude?: string[];
  /** Resources instead of tools. */
  resource?: string[];
  /** Prompts instead of tools. */
  prompt?: string[];
  /** Put before every name. */
  prefix?: string;
}

/** Fewer may share a prefix by chance, and the next operation would not. */
const MANY_TOOLS = 10;
/** With more lines than this for what `--include` left out, one catch-all reads better. */
const MAX_SKIP_LINES = 12;

/** Gives every operation a place in a new manifest: under a section, or under `skip` with the reason. */
export function assignOperations(
  api: Api,
  selection: OperationSelection,
  report: Report,
): Pick<Draft, Section | "skip" | "builtins"> {
  const matching = (flag: "include" | "exclude" | "resource" | "prompt"): Set<ApiOperation> =>
    new Set((selection[flag] ?? []).flatMap((selector) => select(api, flag, selector, report)));
  const [included, excluded, resources, prompts] = [
    matching("include"),
    matching("exclude"),
    matching("resource"),
    matching("prompt"),
  ];
  const named = new Set(
    [selection.include, selection.resource, selection.prompt].flatMap((list = []) =>
      list.map((each) => asRoute(each) ?? each),
    ),
  );

  const skip = (selection.exclude ?? [])
    .filter((selector) => api.operations.some(parseSelector(selector)))
    .map((selector) => ({ selector, reason: "excluded" }));
  const isWanted = (operation: ApiOperation): boolean =>
    !selection.include?.length || [included, resources, prompts].some((set) => set.has(operation));
  const candidates = api.operations.filter((operation) => !excluded.has(operation));
  const exposed = candidates.filter(isWanted).filter((operation) => {
    const isNamed =
      named.has(operation.route) || named.has(operation.operationId ?? operation.route);
    const reason = reasonToSkip(operation, isNamed);
    if (reason) skip.push({ selector: operation.route, reason });
    return !reason;
  });
  const isExposed = new Set(exposed);
  const leftOut = api.operations.filter((each) => !isExposed.has(each));
  const unwanted = candidates.filter((each) => !isWanted(each));
  const covering = coveringSelectors(api.operations, unwanted, leftOut);
  const rest = covering.length > MAX_SKIP_LINES ? ["/**"] : covering;
  skip.push(...rest.map((selector) => ({ selector, reason: "not included" })));

  const sectionOf = (operation: ApiOperation): Section => {
    const section = resources.has(operation)
      ? "resources"
      : prompts.has(operation)
        ? "prompts"
        : "tools";
    if (section === "tools" || isReadOnly(operation)) return section;
    report({
      severity: "warning",
      code: "write-stays-a-tool",
      message: `${operation.route} changes something, so it stays a tool.`,
      fix: "Give --resource and --prompt only reads. If it is one, move it in mcp.yaml with `readOnly: true`.",
    });
    return "tools";
  };
  reportEffects(exposed, report);
  reportCuration(leftOut, exposed, report);
  const names = nameEntries(exposed, {
    prefix: selection.prefix,
    without: exposed.length >= MANY_TOOLS ? sharedPrefix(exposed) : undefined,
  });
  const sections: Record<Section, DraftedEntry[]> = { tools: [], resources: [], prompts: [] };
  for (const operation of sortedBy(
    exposed,
    (each) => `${groupTag(each).toLowerCase()}\0${groupTag(each)}`,
  )) {
    const section = sectionOf(operation);
    sections[section].push({
      name: names.get(operation.route) ?? "",
      tag: groupTag(operation),
      value: draftEntry(operation, api, section),
    });
  }
  const hasRead = exposed.some((operation) => isReadOnly(operation));
  return { ...sections, skip, builtins: hasRead ? ["call_read_tool"] : undefined };
}

/** Why an operation is left out. Unless it cannot be called, asking for it by name exposes it. */
export function reasonToSkip(operation: ApiOperation, isNamed = false): string | undefined {
  const { unsupported, deprecated, curation } = operation;
  if (unsupported) return `unsupported: ${unsupported}`;
  if (isNamed) return undefined;
  if (curation?.hiddenBy ?? deprecated) return curation?.hiddenBy ?? "deprecated";
  if (isCallback(operation)) return "a callback, which another system calls";
  return managesSession(operation) ? "signs in or out, or refreshes a session" : undefined;
}

/**
 * Few selectors that match all of `wanted`, and besides them only what is in `mayMatch`: tags and
 * the starts of paths, the widest first, and then routes.
 */
export function coveringSelectors(
  all: readonly ApiOperation[],
  wanted: readonly ApiOperation[],
  mayMatch: readonly ApiOperation[] = wanted,
): string[] {
  const groups = new Map<string, ApiOperation[]>();
  for (const operation of all) {
    const parts = routePathOf(operation.route).split("/").slice(1);
    const starts = parts.map((_, index) => `/${parts.slice(0, index + 1).join("/")}`);
    const paths = starts.filter((it) => !/[*\s]/.test(it)).map((start) => `${start}/**`);
    for (const key of [...operation.tags.map((tag) => `tag:${tag}`), ...paths]) {
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key)?.push(operation);
    }
  }
  const [allowed, left] = [new Set(mayMatch), new Set(wanted)];
  const selectors: string[] = [];
  for (const [selector, members] of [...groups].sort(([, a], [, b]) => b.length - a.length)) {
    const gained = members.filter((each) => left.has(each));
    if (gained.length < (selector.startsWith("tag:") ? 1 : 2)) continue;
    if (!members.every((each) => allowed.has(each))) continue;
    // Tags match in any case, so a selector may reach further than its group.
    if (!all.filter(parseSelector(selector)).every((each) => allowed.has(each))) continue;
    selectors.push(selector);
    for (const each of gained) left.delete(each);
  }
  return [...selectors, ...[...left].map((each) => exactSelector(each, all))];
}

/** A route with a `*` in it would match others too. */
function exactSelector({ route, operationId }: ApiOperation, all: readonly ApiOperation[]): string {
  if (!route.includes("*") || operationId === undefined) return route;
  return all.filter(parseSelector(operationId)).length === 1 ? operationId : route;
}

function select(api: Api, flag: string, selector: string, report: Report): ApiOperation[] {
  const matches = api.operations.filter(parseSelector(selector));
  if (matches.length === 0) {
    const known = selectorsOf(api.operations);
    report({
      severity: flag === "exclude" ? "warning" : "error",
      code: "unmatched-selector",
      message: `--${flag} "${selector}" matches no operation.`,
      fix: `${suggest(selector, known) ?? ""} A selector is tag:pets, "GET /pets/**", /admin/** or an operationId.`.trim(),
    });
  }
  return matches;
}

/** An operation's manifest entry: the short form, unless an alias or a setting must be written down. */
export function draftEntry(
  operation: ApiOperation,
  api: Api,
  section: Section = "tools",
): string | JsonObject {
  const { slots } = slotsOf(operation, api.schemas);
  // An update's second id is no argument, so it needs no alias.
  const second = updateOf(api, operation) && secondKey({ source: operation, slots });
  const aliases = nameSlots(slots.filter((slot) => slot !== second));
  const args = draftEncoding(slots, api.schemas);
  for (const { name, slot } of aliases) args[name] = { from: originOf(slot), ...args[name] };
  const settings = {
    ...draftEffects(operation),
    ...draftCuration(operation, section),
    ...(Object.keys(args).length > 0 && { args }),
    ...draftFeed(operation),
  };
  return Object.keys(settings).length > 0
    ? { operation: operation.route, ...settings }
    : operation.route;
}

/** The settings that a spec's own extensions give to a new entry. */
function draftCuration(operation: ApiOperation, section: Section): JsonObject {
  const { readOnly, destructive, idempotent, ...shared } = operation.curation?.settings ?? {};
  if (section !== "tools") return shared;
  // Only loosenings are written down, and a hint must not get a write past MCP_READ_ONLY.
  const reads = readOnly === true && destructive !== true && !isClearWrite(operation);
  return {
    ...shared,
    ...(reads && { readOnly }),
    ...(destructive === false && { destructive }),
    ...(idempotent === true && { idempotent }),
  };
}

/** Says which extensions decided what is hidden, and what is named or described. */
function reportCuration(
  skipped: readonly ApiOperation[],
  exposed: readonly ApiOperation[],
  report: Report,
): void {
  const routesOf = (operations: ApiOperation[]): string => someOf(operations.map((it) => it.route));
  const hidden = skipped.filter(({ curation }) => curation?.hiddenBy);
  for (const [extension, operations] of groupBy(hidden, (it) => it.curation?.hiddenBy ?? "")) {
    report({
      severity: "info",
      code: "curated-skip",
      message: `Put under skip, as ${extension} in the spec asks: ${routesOf(operations)}.`,
      fix: "To expose one, move it to tools in mcp.yaml.",
    });
  }
  const described = exposed.filter(({ curation }) => curation?.sources.length);
  if (described.length === 0) return;
  const extensions = new Set(described.flatMap(({ curation }) => curation?.sources ?? []));
  report({
    severity: "info",
    code: "curated-entry",
    message: `Took names, descriptions and hints from ${[...extensions].join(" and ")}: ${routesOf(described)}.`,
    fix: "They are in mcp.yaml now, and are yours to change.",
  });
}
