import { parsePath, pathBelow } from "../../base/dotted-path.js";
import type { Api, ApiOperation } from "../api/api.js";
import { asRoute, hasId, parseSelector, selectorsOf } from "../api/selector.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { suggest } from "../diagnostics/suggest.js";
import type { ArgumentOverride } from "../manifest/fields.js";
import { type CapabilityEntry, ENTRY_SCHEMAS, type Section } from "../manifest/manifest.js";
import type { ParsedManifest } from "../manifest/parse.js";
import type { KeyPath } from "../manifest/yaml-tree.js";
import { nameSlots } from "./arguments/naming.js";
import { rewriteProperty } from "./arguments/keywords.js";
import { originOf, slotsOf } from "./arguments/slots.js";

/** Keys of an argument that each say where its value comes from, so one replaces the others. */
const VALUE_KEYS: readonly string[] = ["value", "env", "fallback", "hidden"];

type Args = Record<string, ArgumentOverride>;

/** The manifest with its `rules` written into the entries that they match. */
export function applyRules(parsed: ParsedManifest, api: Api | undefined): ParsedManifest {
  const { manifest } = parsed;
  if (!manifest.rules?.length) return parsed;
  const operations = api?.operations ?? [];
  const byRoute = new Map(operations.map((operation) => [operation.route, operation]));
  const rules = manifest.rules.map(({ match, args = {}, ...settings }, index) => {
    const selectors = [match].flat().map((text) => ({ text, test: parseSelector(text), hits: 0 }));
    return { index, selectors, settings, args, usedArgs: new Set<string>() };
  });
  /** The rule behind each setting that an entry does not state, by the setting's path. */
  const origins = new Map<string, number>();

  function withRules<Entry extends CapabilityEntry>(
    section: Section,
    name: string,
    entry: Entry,
  ): Entry {
    const { operation: reference = "" } = entry;
    const operation =
      byRoute.get(asRoute(reference) ?? "") ?? operations.find((each) => hasId(each, reference));
    if (!operation || !api) return entry;
    const merged: Record<string, unknown> = {};
    let args: Args = {};
    const cameFrom = (index: number, ...path: string[]): void =>
      void origins.set(JSON.stringify([section, name, ...path]), index);

    for (const rule of rules) {
      const hits = rule.selectors.filter(({ test }) => test(operation));
      if (hits.length === 0) continue;
      for (const hit of hits) hit.hits++;
      for (const [key, value] of Object.entries(rule.settings)) {
        if (!(key in ENTRY_SCHEMAS[section].shape) || key in entry) continue;
        merged[key] = value;
        cameFrom(rule.index, key);
      }
      for (const [key, override] of Object.entries(rule.args)) {
        if (!hasArgument(api, operation, key, override, entry.args)) continue;
        rule.usedArgs.add(key);
        const own = ownKey(key, entry.args);
        args = layered(args, { [own]: override });
        if (!entry.args?.[own]) cameFrom(rule.index, "args", own);
      }
    }
    args = layered(args, entry.args ?? {});
    // A rule's `only` serves many operations, and each has some of the names.
    if (Array.isArray(merged.only))
      merged.only = merged.only.filter((key) => hasArgument(api, operation, key, {}, args));
    return { ...merged, ...entry, ...(Object.keys(args).length > 0 && { args }) };
  }
  const section = <Entry extends CapabilityEntry>(
    name: Section,
    entries: Record<string, Entry>,
  ): Record<string, Entry> =>
    Object.fromEntries(
      Object.entries(entries).map(([key, entry]) => [key, withRules(name, key, entry)]),
    );
  const ruled = {
    ...manifest,
    tools: section("tools", manifest.tools),
    resources: section("resources", manifest.resources),
    prompts: section("prompts", manifest.prompts),
  };

  const diagnostics = [...parsed.diagnostics];
  const warn = (at: KeyPath, warning: Pick<Diagnostic, "message" | "fix">): void => {
    const location = parsed.locate(["rules", ...at]);
    diagnostics.push({ severity: "warning", code: "unused-rule", ...warning, location });
  };
  for (const { index, selectors, args, usedArgs } of rules) {
    for (const { text, test } of selectors.filter(({ hits }) => hits === 0)) {
      const isKnown = operations.some(test);
      warn([index, "match"], {
        message: `The rule for "${text}" matches ${isKnown ? "only operations that no entry has" : "no operation"}.`,
        fix: (!isKnown && suggest(text, selectorsOf(operations))) || "Correct or remove it.",
      });
    }
    if (selectors.every(({ hits }) => hits === 0)) continue;
    for (const key of Object.keys(args).filter((each) => !usedArgs.has(each))) {
      warn([index, "args", key], {
        message: `No operation that this rule matches has the argument "${key}".`,
        fix: "Correct or remove it. If the spec leaves it out, add `in: query`.",
      });
    }
  }
  return {
    ...parsed,
    manifest: ruled,
    diagnostics,
    locate(path, part) {
      const index = origins.get(JSON.stringify(path.slice(0, path[2] === "args" ? 4 : 3)));
      return parsed.locate(index === undefined ? path : ["rules", index, ...path.slice(2)], part);
    },
  };
}

/** The entry's alias for an argument, so that both sets of keys end up on one argument. */
function ownKey(key: string, args: Args = {}): string {
  if (Object.hasOwn(args, key)) return key;
  const isAlias = ([, { from }]: [string, ArgumentOverride]): boolean =>
    from === key || from?.slice(from.indexOf(".") + 1) === key;
  return Object.entries(args).find(isAlias)?.[0] ?? key;
}

function hasArgument(
  { schemas }: Api,
  operation: ApiOperation,
  key: string,
  override: ArgumentOverride,
  own: Args = {},
): boolean {
  if (override.in || Object.hasOwn(own, key)) return true;
  const { slots } = slotsOf(operation, schemas);
  nameSlots(slots);
  const wanted = override.from ?? key;
  return slots.some((slot) => {
    if ([slot.name, slot.wireName, originOf(slot)].includes(wanted)) return true;
    const path = slot.name && pathBelow(parsePath(key), slot.name);
    if (!path || path.length === 0) return false;
    return !("missing" in rewriteProperty(slot.schema, path, schemas, (property) => property));
  });
}

function layered(earlier: Args, later: Args): Args {
  const merged = Object.entries(later).map(([key, override]): [string, ArgumentOverride] => {
    const setsValue = VALUE_KEYS.some((each) => each in override);
    const kept = Object.entries(earlier[key] ?? {}).filter(
      ([keyword]) => !(setsValue && VALUE_KEYS.includes(keyword)),
    );
    return [key, { ...Object.fromEntries(kept), ...override }];
  });
  return { ...earlier, ...Object.fromEntries(merged) };
}
