import type { Api, ApiOperation } from "../api/api.js";
import { asRoute, parseSelector, selectorsOf } from "../api/selector.js";
import type { Report } from "../diagnostics/diagnostic.js";
import { suggest } from "../diagnostics/suggest.js";
import type { Draft, DraftedEntry } from "../manifest/print.js";
import { sortedBy } from "../../base/order.js";
import { draftFeed } from "./capabilities/slow-replies.js";
import { draftEffects, isReadOnly } from "./effects/effects.js";
import { reportEffects } from "./effects/explain.js";
import { groupTag } from "./naming/file-names.js";
import { nameEntries } from "./naming/entry-names.js";
import { draftCuration, reportCuration } from "./curation.js";
import { sharedPrefix } from "./naming/shared-prefix.js";
import type { Section } from "./server.js";
import type { JsonObject } from "../../base/json.js";
import { draftEncoding } from "./arguments/base64.js";
import { nameSlots } from "./arguments/naming.js";
import { originOf, slotsOf } from "./arguments/slots.js";

/** Which operations a new server exposes, and as what. Each list holds selectors. */
export interface Selection {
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

/** Gives every operation a place in a new manifest: under a section, or under `skip` with the reason. */
export function assignOperations(
  api: Api,
  selection: Selection,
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
  const exposed = api.operations.filter((operation) => {
    if (excluded.has(operation)) return false;
    const isWanted =
      !selection.include?.length ||
      [included, resources, prompts].some((set) => set.has(operation));
    const isNamed =
      named.has(operation.route) || named.has(operation.operationId ?? operation.route);
    const reason = isWanted ? reasonToSkip(operation, isNamed) : "not included";
    if (reason) skip.push({ selector: operation.route, reason });
    return !reason;
  });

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
    });
    return "tools";
  };
  reportEffects(exposed, report);
  const isExposed = new Set(exposed);
  reportCuration(
    api.operations.filter((each) => !isExposed.has(each)),
    exposed,
    report,
  );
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

/** A deprecated or hidden operation is exposed only when it is asked for by name. */
export function reasonToSkip(
  { unsupported, deprecated, curation }: ApiOperation,
  isNamed = false,
): string | undefined {
  if (unsupported) return `unsupported: ${unsupported}`;
  if (isNamed) return undefined;
  return curation?.hiddenBy ?? (deprecated ? "deprecated" : undefined);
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
  const aliases = nameSlots(slots);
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
