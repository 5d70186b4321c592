import { objectView, resolve } from "../../api/schema/inspect.js";
import type { NamedSchemas, Schema } from "../../api/schema/schema.js";
import { MAX_FIELD_DEPTH, plainName, type ReplyField } from "../../../wire/paging-fields.js";
import type { Slot } from "../arguments/slots.js";

/** An argument, or a field inside one. */
export interface RequestField {
  /** The argument's name, then the keys inside it. */
  keys: string[];
  /** Its dotted name upstream. */
  wireName: string;
  /** What it may be known by, in plain form: `page[size]` is `pagesize` or `size`. */
  names: string[];
  place: Slot["place"];
  schema: Schema;
  description: string;
}

/** Objects in a request that may hold paging. In any other, such as `book`, a `page` is data. */
const REQUEST_WRAPPER =
  /pag(?:e|ing|ina)|cursor|query|param|option|request|search|condition|filter|criteria|variables|input|range|^(?:data|body|meta|req|dto|vo)$/;
const MAX_REQUEST_DEPTH = 3;
/** A record's own objects are many, and hold no paging. */
const MAX_REPLY_FIELDS = 300;

export function requestFields(slots: readonly Slot[], schemas: NamedSchemas): RequestField[] {
  function visit(
    place: Slot["place"],
    keys: string[],
    wire: string[],
    given: Schema,
  ): RequestField[] {
    const schema = withoutNull(given, schemas);
    const steps = wire
      .flatMap((name) => name.split(/[.[\]]/))
      .map(plainName)
      .filter(Boolean);
    const isWrapped = steps.slice(0, -1).every((step) => REQUEST_WRAPPER.test(step));
    const names = [steps.slice(-2).join(""), ...(isWrapped ? steps.slice(-1) : [])];
    const field = {
      keys,
      wireName: wire.join("."),
      names: place === "header" ? names.map((name) => name.replace(/^x(?:ms)?/, "")) : names,
      place,
      schema,
      description: (isWrapped && (resolve(given, schemas).description ?? schema.description)) || "",
    };
    const view = keys.length < MAX_REQUEST_DEPTH && objectView(schema, "request", schemas);
    const inner = view ? view.object.properties : [];
    return [
      field,
      ...inner.flatMap(({ name, schema: own }) =>
        visit(place, [...keys, name], [...wire, name], own),
      ),
    ];
  }
  return slots
    .flatMap(({ place, name = "", wireName, schema }) =>
      visit(place, [name], wireName === undefined ? [] : [wireName], schema),
    )
    .toSorted((a, b) => a.keys.length - b.keys.length);
}

/** The reply itself, and then its fields, the nearest first. */
export function replyFields(reply: Schema, schemas: NamedSchemas): (ReplyField & Shaped)[] {
  const fieldOf = (keys: string[], given: Schema): ReplyField & Shaped => {
    const schema = withoutNull(given, schemas);
    return { keys, kind: kindOf(schema, schemas), schema };
  };
  const fields = [fieldOf([], reply)];
  for (const { keys, schema } of fields) {
    if (keys.length === MAX_FIELD_DEPTH || fields.length > MAX_REPLY_FIELDS) break;
    for (const property of objectView(schema, "reply", schemas)?.object.properties ?? [])
      fields.push(fieldOf([...keys, property.name], property.schema));
  }
  return fields;
}

interface Shaped {
  schema: Schema;
}

function kindOf(schema: Schema, schemas: NamedSchemas): ReplyField["kind"] {
  if (schema.kind === "array") {
    const isScalar = /^(?:string|number|enum|boolean)$/.test(resolve(schema.items, schemas).kind);
    return isScalar ? "scalars" : "records";
  }
  if (schema.kind === "string" || schema.kind === "number" || schema.kind === "boolean")
    return schema.kind;
  if (schema.kind === "enum") return "string";
  return objectView(schema, "reply", schemas)?.object.properties.length ? "object" : "other";
}

/** FastAPI and others write an optional value as a union with null. */
function withoutNull(given: Schema, schemas: NamedSchemas): Schema {
  const schema = resolve(given, schemas);
  if (schema.kind !== "union") return schema;
  const [only, other] = schema.members.filter(({ kind }) => kind !== "null");
  return only && !other ? { default: schema.default, ...resolve(only, schemas) } : schema;
}
