// Makes up a record. Its texts hold a mark that no other record has, which proves it to be the run's own.
import { randomInt } from "node:crypto";
import { words } from "../../../base/case.js";
import type { Fields } from "../../../base/fields.js";
import { hasUse } from "../../../base/lexicon/lexicon.js";
import { conforms } from "../../../compiler/api/schema/conforms.js";
import { resolve } from "../../../compiler/api/schema/inspect.js";
import type { NamedSchemas, Property } from "../../../compiler/api/schema/schema.js";
import { Sampler } from "../../../compiler/emit/samples/sampler.js";
import { strings } from "../../../compiler/emit/samples/scalars.js";
import { firstOf } from "../../../compiler/emit/samples/values.js";
import { ownKeyKind, subjectOf } from "../../../compiler/plan/edits/keys.js";
import { maskedFields } from "../../../compiler/plan/masking/redaction.js";
import type { Server } from "../../../compiler/plan/server.js";
import { isBookkeeping } from "../../../wire/bookkeeping.js";
import { triggerMet } from "../../../wire/hazards.js";
import { type Cycle, type DirectTool, pathArguments, upstreamName } from "./cycles.js";

/** A time, a state or a flag that the service sets, or that may act on other records, as `isDefault` does. */
const UNSAID = /^(?:creat|delet|del |tenant|is |default|primary)|\b(?:status|state|flag|token)$/;

export function newMark(): string {
  return `mcpkiln${randomInt(36 ** 4, 36 ** 5).toString(36)}`;
}

const lastWord = (name: string): string => words(name).at(-1) ?? "";
export const mayBeUnique = (name: string): boolean => hasUse(lastWord(name), "verify.unique");

/**
 * The create's arguments that name other records. A `parent` is only ever one that `--set` gives,
 * since the new record becomes part of it, or makes it: a release makes the tag of its `tag_name`.
 */
export function referencesOf(
  { tools }: Server,
  { create, remove }: Cycle,
): Map<string, "parent" | "related"> {
  const { source } = create.operation;
  const nouns = tools.flatMap(({ operation }) =>
    operation ? subjectOf(operation.source).slice(-1) : [],
  );
  const references = new Map<string, "parent" | "related">();
  for (const { name } of create.input.properties) {
    const field = upstreamName(create, name);
    const said = words(field);
    const isOwn = field === remove.field || ownKeyKind(field, source);
    const [noun = "", last] = said.slice(-2);
    const isOther = said.length === 2 && nouns.includes(noun) && !subjectOf(source).includes(noun);
    if (pathArguments(create).includes(name) || (last === "name" && isOther && !isOwn))
      references.set(name, "parent");
    else if (!isOwn && /(?:^| )(?:p?ids?|id list|uuid)$/.test(said.join(" ")))
      references.set(name, "related");
  }
  return references;
}

/** The text with the mark that fits an argument, if one does. */
export function markedText(
  { name, schema: given }: Property,
  mark: string,
  schemas: NamedSchemas,
): string | undefined {
  const schema = resolve(given, schemas);
  if (schema.kind !== "string" || schema.date || schema.encode) return undefined;
  // The sampler knows by a name or a format what is an address or a date.
  const [usual = ""] = strings({ ...schema, pattern: undefined }, name, 0);
  if (schema.format === "email" || usual.includes("@")) return `${mark}@example.com`;
  const isFree =
    !schema.format && !/^(?:https:|\d)/.test(usual) && !/^(?:time|date)$/.test(lastWord(name));
  const texts = isFree ? [mark, mark.toUpperCase()] : [];
  return texts.find((text) => conforms(schema, text, schemas));
}

/** Arguments for the create, the fullest first, since only a field that was filled can be seen to be lost. */
export function draftsOf(server: Server, cycle: Cycle, mark: string, given: Fields): Fields[] {
  const { create, remove } = cycle;
  const { schemas } = server;
  const sampler = new Sampler(schemas, { ...server.api, apis: server.apis });
  const references = referencesOf(server, cycle);
  const isKey = (name: string): boolean =>
    upstreamName(create, name) === remove.field ||
    ownKeyKind(upstreamName(create, name), create.operation.source) !== undefined;
  const mustDiffer = (name: string): boolean =>
    !references.has(name) && (isKey(name) || mayBeUnique(name));

  function valueOf(property: Property): unknown {
    const { name } = property;
    const schema = resolve(property.schema, schemas);
    if (!mustDiffer(name) && (name in given || references.has(name))) return given[name];
    const stated = mustDiffer(name) ? [] : [...(schema.examples ?? []), schema.default];
    // Each text differs, since a masked value is masked wherever else its record has it.
    const serial = create.input.properties.indexOf(property).toString(36).padStart(2, "0");
    const n = randomInt(10 ** 8, 10 ** 9);
    const fresh = schema.kind === "string" ? firstOf(strings(schema, name, n), 20) : [n];
    const value = [
      // A spec's example of a date is in the service's form, and the tool takes ISO 8601.
      ...(schema.kind === "string" && (schema.date ?? schema.format) ? [] : stated),
      markedText(property, mark + serial, schemas),
      ...(mustDiffer(name) ? fresh : []),
    ].find((each) => each != null && conforms(schema, each, schemas));
    if (value !== undefined) return value;
    const alone = { ...create.input, properties: [{ ...property, required: true }] };
    return sampler.of(create.operation.source.api).input(alone)?.value[name];
  }

  const entries = create.input.properties.flatMap((property) => {
    const { name, required } = property;
    const isStated = name in given && !mustDiffer(name);
    if (required || isStated) return { name, value: valueOf(property), rank: 0 };
    const field = upstreamName(create, name);
    const place = create.operation.source.body ? "body." : "query.";
    const isOwnId = isKey(name) && /id$/i.test(field);
    const isLeftOut = isOwnId || isBookkeeping(field) || UNSAID.test(words(field).join(" "));
    if (isLeftOut || !create.operation.origins[name]?.startsWith(place)) return [];
    const value = valueOf(property);
    if (typeof value === "boolean" || triggerMet(create.effects.triggers, { [name]: value }))
      return [];
    return { name, value, rank: String(value).toLowerCase().includes(mark) ? 1 : 2 };
  });
  const masked = maskedFields(server, { hasBuiltIn: true })(create);
  const marked = entries.filter(
    ({ name, value }) => String(value).toLowerCase().includes(mark) && !masked.includes(name),
  );
  const named = marked.find(({ name }) => /^(?:name|title)$/.test(lastWord(name))) ?? marked[0];
  if (!named) return [];
  const drafts = [2, 1, 0].map((most) =>
    entries.filter((each) => each.value !== undefined && (each.rank <= most || each === named)),
  );
  return drafts
    .filter((draft, index) => draft.length !== drafts[index - 1]?.length)
    .map((draft) => Object.fromEntries(draft.map(({ name, value }) => [name, value])));
}

/** The one field that an update is asked to change. Other fields may follow a name, as a slug does. */
export function changeOf(
  update: DirectTool,
  record: Fields,
  keys: unknown[],
  mark: string,
  schemas: NamedSchemas,
): { argument: string; field: string; value: string } | undefined {
  const changes = update.input.properties.flatMap((property) => {
    const [argument, field] = [property.name, upstreamName(update, property.name)];
    const value = markedText(property, mark, schemas);
    const isOurs = String(record[field]).toLowerCase().includes("mcpkiln");
    const isKey = keys.includes(record[field]) || pathArguments(update).includes(argument);
    const isSafe = !isKey && !triggerMet(update.effects.triggers, { [argument]: value });
    return value && isOurs && isSafe ? { argument, field, value } : [];
  });
  const remark = changes.find(({ field }) => /remark|desc|note|memo|body|content/i.test(field));
  return remark ?? changes.find(({ field }) => !mayBeUnique(field)) ?? changes[0];
}
