import { type NameRules, simplify } from "../../../wire/field-names.js";
import type { NamedSchemas, Schema } from "../../api/schema/schema.js";
import { childrenOf } from "../../api/schema/traverse.js";

export interface SchemaField {
  name: string;
  schema: Schema;
}

/** The properties of every object that these schemas reach. */
export function fieldsIn(roots: Iterable<Schema>, named: NamedSchemas): SchemaField[] {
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
export function describedFields(fields: SchemaField[], rules: NameRules): Described {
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
export function describedHeadings(fields: SchemaField[], rules: NameRules): Record<string, string> {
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
