// What the runtime needs to know of an operation in order to mend a call's arguments.
import { words } from "../../../base/case.js";
import type { ApiOperation, ApiParameter } from "../../api/api.js";
import { isReadOnlySchema, objectView, resolve } from "../../api/schema/inspect.js";
import type { NamedSchemas, Property, Schema } from "../../api/schema/schema.js";
import type { Slot } from "./slots.js";

const MAX_DEPTH = 3;
const MAX_FIELDS = 100;
const ENCODED = /(?:ur[li]|percent)[- ]?(?:path[- ])?(?:encod|escap|编码|转义)|encodeURIComponent/i;
const NEGATED = /\b(?:not|no|never|without|automatically)\b|n['’]t|无需|不[要需用必能]/i;

/** Whether the spec tells a caller to URL-encode a path's value. */
export function asksForEncoding(
  { name, in: place, schema }: ApiParameter,
  { description = "" }: ApiOperation,
): boolean {
  if (place !== "path") return false;
  const asking = (text = ""): string[] =>
    ENCODED.test(text)
      ? text.split(/[.;]\s|[。；\n]/).filter((it) => ENCODED.test(it) && !NEGATED.test(it))
      : [];
  return (
    asking(schema.description).length > 0 ||
    asking(description).some((sentence) => sentence.split(/[^\w-]+/).includes(name))
  );
}

/** The read-only fields of an update's body, or of its `record` as that is read, as paths of arguments. */
export function readOnlyFieldsOf(
  { body, path }: ApiOperation,
  slots: Slot[],
  record: Schema | undefined,
  schemas: NamedSchemas,
): string[] | undefined {
  if (!body) return undefined;
  const fieldsOf = (schema: Schema | undefined): Property[] =>
    (schema && objectView(schema, "reply", schemas)?.object.properties) ?? [];
  const isId = (name: string): boolean => /^(?:id|u?uid|key|code)$/.test(words(name).at(-1) ?? "");

  function below(given: Schema, at: string, depth: number): string[] {
    const schema = resolve(given, schemas);
    if (depth > MAX_DEPTH) return [];
    if (schema.kind === "array") return below(schema.items, at, depth + 0.5);
    return fieldsOf(schema).flatMap(({ name, schema: field }) => {
      if (!isReadOnlySchema(field, schemas)) return below(field, `${at}.${name}`, depth + 1);
      // The id of an inner record says which one is meant, so it is sent wherever it may be.
      const isClosed = schema.kind === "object" && schema.additional === false;
      return isId(name) && !isClosed ? [] : `${at}.${name}`;
    });
  }

  const isTaken = (name: string): boolean =>
    slots.some((slot) => slot.name === name || slot.wireName === name);
  const isWhole = slots.some((it) => it.place === "body" && !it.wireName && !it.isAlternative);
  const own = (isWhole ? [] : [...fieldsOf(body.schema), ...fieldsOf(record)])
    .filter(({ name, schema }) => isReadOnlySchema(schema, schemas) && !isTaken(name))
    // Where the path names no record, the id may be all that does.
    .flatMap(({ name }) => (name === "id" && !path.includes("{") ? [] : name));
  const inner = slots.flatMap(({ place, name, schema }) =>
    place === "body" && name !== undefined ? below(schema, name, 2) : [],
  );
  const all = [...new Set([...own, ...inner])].slice(0, MAX_FIELDS);
  return all.length > 0 ? all : undefined;
}
