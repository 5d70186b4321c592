import {
  MAX_FIELD_DEPTH,
  plainName,
  type ReplyField,
  PAGING_ARGUMENTS as NAMES,
  WEAK_PAGING_ARGUMENTS as WEAK,
} from "../../../wire/paging-fields.js";
import { memoizeBySchema, objectView, resolve } from "../../api/schema/inspect.js";
import type { NamedSchemas, Schema } from "../../api/schema/schema.js";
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

type DeclaredField = ReplyField & { schema: Schema };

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
export const replyFields = memoizeBySchema((reply, schemas): readonly DeclaredField[] => {
  const fieldOf = (keys: string[], given: Schema): DeclaredField => {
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
});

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

/** How a description shows an argument's part in paging, where its name does not. */
const DESCRIBED = {
  page: /^(?:the |a )?(?:(?:zero|one|[01])[- ](?:based|indexed) )?(?:current |requested )?page (?:number|index|of (?:the )?results|to (?:return|fetch|retrieve|get))|^which page|页码|第几页|^当前页(?!.*[条量])/i,
  offset:
    /\b(?:number of|how many) \w+ to skip|\b(?:index|offset|position) of the first (?:item|result|record|row)|^(?:pagination |the )?offset\b|偏移量|起始行/i,
  cursor:
    /\b(?:pagination|paging|continuation|page) (?:token|cursor|key|marker)|\b(?:cursor|token) (?:for|to|of) (?:use in )?(?:paginat|(?:\w+ )?the next)|游标/i,
  size: /\bper page\b|\bpage size\b|每页/i,
};
const ABOUT_TIME = /\b(?:date|time|timestamp|epoch|iso ?8601)\b|时间|日期/i;
const TIME_OFFSET =
  /\btime ?zone|\b(?:time|utc) offset|\boffset (?:in|from) (?:seconds|minutes|hours|utc)|时区/i;

/** The surest first. */
const SIZES = [NAMES.size, NAMES.limit, WEAK.size];

export interface PagingRoles {
  page?: RequestField;
  offset?: RequestField;
  cursor?: RequestField;
  after?: RequestField;
  size?: RequestField;
  /** Whether `size` is surely that of a page, when no number or offset stands beside it. */
  isSizeSure: boolean;
}

const isNamed = ({ names }: RequestField, pattern: RegExp): boolean =>
  names.some((name) => pattern.test(name));

/** Java services declare many numbers as strings. */
function mayCount({ schema }: RequestField): boolean {
  if (schema.kind === "string") return !/date|time/.test(schema.format ?? "");
  if (schema.kind === "enum") return schema.values.some((value) => Number(value) > 0);
  return schema.kind === "number" || schema.kind === "any" || schema.kind === "union";
}

export function rolesOf(given: readonly RequestField[]): PagingRoles {
  // Of two ways to page, the one that is not deprecated comes first.
  const fields = given.toSorted((a, b) => +!!a.schema.deprecated - +!!b.schema.deprecated);
  const counts = fields.filter((field) => mayCount(field) && !TIME_OFFSET.test(field.description));
  const numbers = counts.filter(
    ({ schema, description }) => schema.kind === "number" && !ABOUT_TIME.test(description),
  );
  const sizes = [
    ...SIZES.flatMap((pattern) => counts.filter((field) => isNamed(field, pattern))),
    ...numbers.filter(({ description }) => DESCRIBED.size.test(description)),
  ];

  function find(role: "page" | "offset"): RequestField | undefined {
    const [names, weak, described] = [NAMES[role], WEAK[role], DESCRIBED[role]];
    const hasSize = (field: RequestField): boolean => sizes.some((size) => size !== field);
    // Alone in a path, a page number names one page of a document.
    const usable = (field: RequestField): boolean => field.place !== "path" || hasSize(field);
    return [
      ...counts.filter((field) => isNamed(field, names)),
      ...numbers.filter((field) => described.test(field.description) && !sizes.includes(field)),
      ...numbers.filter((field) => isNamed(field, weak) && hasSize(field)),
    ].find(usable);
  }

  const page = find("page");
  const offset = find("offset");
  const size = sizes.find((field) => field !== page && field !== offset);
  const tokens = fields.filter(
    ({ schema, place }) => schema.kind !== "boolean" && place !== "path",
  );
  const isLeaf = (field: RequestField): boolean =>
    !fields.some(({ keys }) => keys[0] === field.keys[0] && keys.length > field.keys.length);
  return {
    page,
    offset,
    size,
    isSizeSure: size !== undefined && SIZES.slice(0, 2).some((pattern) => isNamed(size, pattern)),
    cursor:
      tokens.find((field) => isNamed(field, NAMES.cursor) && isLeaf(field)) ??
      tokens.find(
        (field) =>
          field.schema.kind === "string" &&
          DESCRIBED.cursor.test(field.description) &&
          !isNamed(field, /prev|before|ending/),
      ),
    after: counts.find(
      (field) => isNamed(field, NAMES.after) && !ABOUT_TIME.test(field.description),
    ),
  };
}

/** The number that a count starts from. The schema decides, and a spec's prose only where that leaves it open. */
export function firstPageOf({ schema, description }: RequestField): number | undefined {
  const minimum = schema.kind === "number" ? schema.minimum : undefined;
  const usual = Number(schema.default ?? Number.NaN);
  if (minimum === 1) return 1;
  if (usual === 0) return 0;
  const [, before, after] =
    /\b(zero|one|[01])[- ](?:based|indexed)|(?:\b(?:from|at|first page is)|从第?)\s*(zero|one|[01])(?![\w,]\d|\w)/i.exec(
      description,
    ) ?? [];
  const word = (before ?? after)?.toLowerCase();
  if (word !== undefined) return word === "zero" || word === "0" ? 0 : 1;
  return [usual, minimum].find((value) => value === 0 || value === 1);
}

const USUAL_SIZE = 100;
const LARGEST_SIZE = 1000;

/** A size that the API is likely to accept, and that needs few requests. */
export function sizeToAsk({ schema, description }: RequestField): number | undefined {
  if (schema.kind === "enum") {
    const allowed = schema.values.map(Number).filter((value) => value > 0 && value <= LARGEST_SIZE);
    return allowed.length > 0 ? Math.max(...allowed) : undefined;
  }
  const [, described] =
    /(?:\bmax(?:imum)?(?: of| is| value is)?|\bat most|\bup to|\bbetween 1 and|最[大多]值?为?)[\s:：]*(\d+)(?!,\d)/i.exec(
      description,
    ) ?? [];
  const { maximum, exclusiveMaximum } = schema.kind === "number" ? schema : {};
  const most = maximum ?? (exclusiveMaximum && exclusiveMaximum - 1) ?? Number(described);
  return Math.min(most || Math.max(USUAL_SIZE, Number(schema.default) || 0), LARGEST_SIZE);
}
