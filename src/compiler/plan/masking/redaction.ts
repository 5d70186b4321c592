import { distance } from "fastest-levenshtein";
import { patternOf } from "../../../base/fields.js";
import { someOf } from "../../../base/plural.js";
import type { Redaction } from "../../../contract/catalog.js";
import { NameRules, ruleOf, simplify } from "../../../wire/field-names.js";
import type { NamedSchemas, Schema } from "../../api/schema/schema.js";
import { childrenOf } from "../../api/schema/inspect.js";
import type { Planning } from "../context.js";
import { readsBefore, type CapabilityPlan, type Server } from "../server.js";

/** The manifest's `redact`, with the fields that descriptions bring under it. It warns of rules that miss. */
export function planRedaction(
  { schemas, diagnostics, locate }: Planning,
  redact: Redaction | undefined,
  capabilities: CapabilityPlan[],
): Redaction | undefined {
  const { logs = [], everywhere = [] } = redact ?? {};
  const fields = fieldsOf(capabilities, schemas);
  const warn = (
    code: string,
    at: (string | number)[],
    found: { message: string; fix: string },
  ): void => {
    diagnostics.push({ severity: "warning", code, ...found, location: locate(["redact", ...at]) });
  };

  const names = redact ? [...new Set(fields.map(({ name }) => name))] : [];
  for (const [list, entries] of Object.entries({ logs, everywhere })) {
    entries.forEach((entry, index) => {
      for (const field of ruleOf(entry).fields) {
        const idle = idleRule(field, names);
        if (idle)
          warn("idle-mask", [list, index], { ...idle, message: `redact.${list}: ${idle.message}` });
      }
    });
  }

  const shown = describedFields(everywhere.length > 0 ? fields : [], new NameRules(everywhere));
  for (const [name, label] of Object.entries(shown.ambiguous)) {
    warn("ambiguous-mask", ["everywhere"], {
      message: `"${name}" is described as ${label} in one place and stands for something else in another, so it is not masked.`,
      fix: `Add "${name}" to mask every field of that name, or add a detector or a pattern for its values.`,
    });
  }
  const all = new NameRules([...logs, ...everywhere], { audience: "result" });
  const logged = describedFields(fields, all);
  const headings = describedHeadings(
    everywhere.length > 0 ? fields : [],
    new NameRules(everywhere),
  );
  const described = { ...headings, ...logged.labels, ...shown.labels };
  return Object.keys(described).length > 0 ? { ...redact, described } : redact;
}

function fieldsOf(capabilities: CapabilityPlan[], schemas: NamedSchemas): SchemaField[] {
  const roots = capabilities.flatMap(({ input, operation, handler }): (Schema | undefined)[] => [
    input,
    handler?.output,
    ...[operation, ...(operation ? readsBefore(operation) : []), ...(handler?.uses ?? [])].flatMap(
      (each) => [each?.input, each?.reply],
    ),
  ]);
  return fieldsIn(
    roots.filter((root) => root !== undefined),
    schemas,
  );
}

const PATTERN_SYNTAX = /[\\^|+{]|\$$|\.[*?]|\(\?|\[\w-\w|^\/|\/[a-z]?$/;
const MIN_TYPO_LENGTH = 5;

/** Why a rule's name cannot match what it was meant to, if that can be told. `names` are the API's fields. */
function idleRule(field: string, names: string[]): { message: string; fix: string } | undefined {
  if (patternOf(field) || names.includes(field)) return undefined;
  if (PATTERN_SYNTAX.test(field)) {
    const source = field.replace(/^\/|\/$/g, "");
    return {
      message: `"${field}" is read as a field's name, so it does not work as a pattern.`,
      fix: `Put it between slashes, in single quotes: '/${source}/'.`,
    };
  }
  const simple = simplify(field);
  // In `*.phone` and `rows[*].phone`, the last name is all that counts.
  if (/[*?]/.test(field.split(/[.\]]/).at(-1) ?? "") || simple === "") {
    const source = `^${field
      .replace(/[.()[\]$]/g, "\\$&")
      .replaceAll("?", ".")
      .replaceAll("*", "\\w*")}$`;
    const meant = names.filter((name) => new RegExp(source, "i").test(name));
    return {
      message: `"${field}" has a wildcard, which a name cannot have${meant.length > 0 ? `, so it does not cover ${someOf(meant)}` : ""}.`,
      fix: `List each field by its name, or write the pattern '/${source}/i'.`,
    };
  }
  // A name that the API lacks may still stand in a text or a file, so only a likely slip is reported.
  const rules = new NameRules([field]);
  if (
    simple.length < MIN_TYPO_LENGTH ||
    /\p{sc=Han}/u.test(field) ||
    names.some((name) => rules.find(name))
  )
    return undefined;
  const sorted = (text: string): string => Array.from(text).sort().join("");
  const meant = names.find((name) => {
    const other = simplify(name);
    return distance(simple, other) <= (sorted(simple) === sorted(other) ? 2 : 1);
  });
  return meant === undefined
    ? undefined
    : { message: `"${field}" is no field of this server.`, fix: `Did you mean "${meant}"?` };
}

/** Gives the fields of a capability, among those that its schemas name, that the model does not see. */
export function maskedFields(
  { redact = {}, schemas }: Server,
  { hasBuiltIn = false } = {},
): (capability: CapabilityPlan, reveal?: string[]) => string[] {
  const { everywhere = [], described } = redact;
  if (everywhere.length === 0 && !hasBuiltIn) return () => [];
  const audience = hasBuiltIn ? "result" : undefined;
  const usual = new NameRules(everywhere, {
    described,
    audience,
    reveal: audience && redact.reveal,
  });
  return (capability, own) => {
    const reveal = own && [...own, ...(redact.reveal ?? [])];
    const rules = reveal ? new NameRules(everywhere, { described, audience, reveal }) : usual;
    const masked = fieldsOf([capability], schemas).filter(({ name, schema }) => {
      const match = rules.find(name);
      // A built-in mask looks at the value too, so only its surest names count.
      const isSure = match?.proof === "plausible" && schema.kind === "string";
      return match?.rule.isBuiltIn ? isSure : match;
    });
    return [...new Set(masked.map(({ name }) => name))].sort();
  };
}

export interface SchemaField {
  name: string;
  schema: Schema;
}

/** The properties of every object that these schemas reach. */
function fieldsIn(roots: Iterable<Schema>, named: NamedSchemas): SchemaField[] {
  const fields: SchemaField[] = [];
  // Iterating a Set also visits what is added meanwhile.
  const reached = new Set(roots);
  for (const schema of reached) {
    const target = schema.kind === "ref" ? named.get(schema.name) : undefined;
    for (const inner of target ? [target] : childrenOf(schema)) reached.add(inner);
    if (schema.kind === "object") fields.push(...schema.properties);
  }
  return fields;
}

/** Whether it holds text or a number, or a list of these. A flag or a closed set holds nobody's data. */
export function holdsValue(schema: Schema): boolean {
  if (schema.kind === "array") return holdsValue(schema.items);
  return ["string", "number", "any"].includes(schema.kind);
}

const MAX_LABEL_LENGTH = 40;
/** A description that speaks of a field's value without being it: `是否显示手机号`, `Search by phone`. */
const ABOUT = /是否|支持|或|^(?:whether|if) /i;
/** An undescribed field of such a name is likely to hold something else. */
const GENERIC =
  /^(?:id|no|num|number|code|name|key|value|data|text|content|title|account|q|query)$/;

export interface Described {
  /** What the descriptions call each field that a rule covers by that alone. */
  labels: Record<string, string>;
  /** The same, for names that also stand for something else, and so cannot be masked by name. */
  ambiguous: Record<string, string>;
}

/** `身份证号` of `身份证号（18位），必填`, and `ID card number` of `The ID card number of the holder.` */
function labelOf(description: string | undefined): string | undefined {
  const [clause = ""] =
    description?.trim().split(/[，,。;；:：(（\n]|\.(?:\s|$)| of (?:the|an?) /, 1) ?? [];
  const label = clause
    .replace(/^(?:the|an?) (?:\w+'s )?/i, "")
    .replace(/(?<=\p{sc=Han})\s.*/u, "")
    .trim();
  return label === "" || label.length > MAX_LABEL_LENGTH ? undefined : label;
}

/** `API key` names a secret, and `Scopes granted to the API key` only ends in one. */
function isNamedBy(label: string, rules: NameRules): boolean {
  const match = rules.mayName(label) ? rules.find(label) : undefined;
  if (!match?.proof) return match !== undefined;
  const isShort = match.kind !== "secret" || /^\S{1,8}$|^\S+(?: \S+)?$/.test(label);
  return (
    match.proof === "plausible" &&
    isShort &&
    !/ (?:for|to|of|in|with|by|on) |card$/i.test(label.replace(/id card$/i, ""))
  );
}

/** The fields that `rules` cover by their description and not by their name. */
function describedFields(fields: SchemaField[], rules: NameRules): Described {
  const found = new Map<string, { name: string; label: string }>();
  const others = new Set<string>();
  for (const { name, schema } of fields) {
    const label = labelOf(schema.description);
    const key = simplify(name);
    if (label && holdsValue(schema) && !ABOUT.test(label) && isNamedBy(label, rules)) {
      if (!found.has(key) && !rules.find(name)) found.set(key, { name, label });
    } else if (label && simplify(label) !== key ? isOtherwise(label, key) : GENERIC.test(key))
      others.add(key);
  }
  const entries = (isAmbiguous: boolean): Record<string, string> =>
    Object.fromEntries(
      [...found].flatMap(([key, { name, label }]) =>
        others.has(key) === isAmbiguous ? [[name, label]] : [],
      ),
    );
  return { labels: entries(false), ambiguous: entries(true) };
}

/**
 * The other way round: an export heads the column of `idCard` with its description, `身份证号`.
 * Gives the covered field for each such label that no other field shares.
 */
function describedHeadings(fields: SchemaField[], rules: NameRules): Record<string, string> {
  const headings = new Map<string, string>();
  const shared = new Set<string>();
  for (const { name, schema } of fields) {
    const label = labelOf(schema.description);
    if (!label || !holdsValue(schema) || ABOUT.test(label) || rules.find(label)) continue;
    if (rules.find(name) && !GENERIC.test(simplify(label))) headings.set(label, name);
    else shared.add(label);
  }
  return Object.fromEntries([...headings].filter(([label]) => !shared.has(label)));
}

/** A name of several words, such as `identificationNo`, means one thing however it is described. */
function isOtherwise(label: string, key: string): boolean {
  return GENERIC.test(key) || (key.length <= 8 && !/号|number|\bno\b/i.test(label));
}
