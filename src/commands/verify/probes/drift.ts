import { type Fields, isFields } from "../../../base/fields.js";
import {
  defined,
  isObject,
  type JsonObject,
  listOf,
  pointerKeys,
  pointerTo,
  valueAtPointer,
} from "../../../base/json.js";
import { memoize } from "../../../base/lazy.js";
import type { ApiOperation } from "../../../compiler/api/api.js";
import { objectView, resolve } from "../../../compiler/api/schema/inspect.js";
import type { NamedSchemas, Property, Schema } from "../../../compiler/api/schema/schema.js";
import type { OpenApiDocument } from "../../../compiler/openapi/document.js";
import { isRef, operationsOf } from "../../../compiler/openapi/walk.js";
import { isInexact } from "../../../wire/long-numbers.js";
import { jsonTypeOf } from "../../../wire/schema/values.js";
import { isMasked, isOmittedFile } from "../answer.js";
import { overlayTarget, quotedKey } from "../fix.js";
import { apiOfTool, type PlannedProject } from "../project.js";
import type { Mend } from "../result.js";
import type { Proved, Run } from "../run.js";
import type { Specimen } from "../values.js";

const TEXT = "text that is not JSON";
const LOWER_CASE = /^[a-z_$]/;
const MOST_ITEMS = 200;
/** Unions inside unions can take exponential time. */
const EFFORT = 200_000;

/** In a path, the steps to a list's items and to a map's values. */
const EACH_ROW = "[]";
const EACH_VALUE = "{}";

/** One way in which a reply differs from its schema. */
interface Drift {
  kind: "type" | "value" | "missing" | "extra" | "null";
  path: string[];
  /** The named schema that the field belongs to. */
  owner?: string;
  declared?: string;
  /** The JSON type that the API gave. */
  seen?: string;
  /** A list stands in place of the declared record, or one record in place of the declared list. */
  isSameRecord?: boolean;
}

/** Where a value stands in a reply. */
interface Spot {
  path: string[];
  /** The named schema that it is a field of. */
  owner?: string;
  required?: boolean;
}

/** Compares a tool's replies with their schema. An extra field, or a null where a field is optional, is only a note. */
export function probeDrift(run: Run, calls: Specimen[]): void {
  const tool = calls[0]?.tool;
  const { operation, handler, listing } = tool ?? {};
  const { schemas } = run.project.server;
  if (!tool || !operation?.reply || handler || listing?.rows) return;
  const { source, reply, data } = operation;
  const fieldsOf = (schema?: Schema): Property[] =>
    (schema && objectView(schema, "reply", schemas)?.object.properties) ?? [];
  const inside = fieldsOf(source.reply.schema).find(({ schema }) => schema === reply)?.name;
  const holder = inside ?? run.wrapperOf(apiOfTool(tool)).envelope?.data ?? "";

  const comparison = new Comparison(schemas);
  const drifts = calls.flatMap(({ answer: { ok, value, text, notes } }): Drift[] => {
    if (
      text?.trim() &&
      fieldsOf(reply).length > 0 &&
      source.reply.mediaTypes.every((type) => /json|\*/.test(type))
    )
      return [{ kind: "type", path: [], declared: "object", seen: TEXT }];
    if (!ok || value == null || notes._truncated || notes._stream || notes._job) return [];
    // An envelope that the schema leaves out is a finding of its own.
    const isWrapped =
      isFields(value) && holder in value && !fieldsOf(reply).some(({ name }) => name === holder);
    return comparison.compare(isWrapped ? value[holder] : value, reply, {
      path: inside ? [inside] : [],
    });
  });

  const found = new Map<string, Proved>();
  for (const drift of drifts) {
    const { kind, path, owner, declared, seen } = drift;
    const field = path.findLast((key) => key !== EACH_ROW && key !== EACH_VALUE);
    if (
      (kind === "missing" && data.select) ||
      (kind === "extra" && !run.values.isFieldName(field ?? ""))
    )
      continue;
    const isRoot =
      field === undefined || (path[0] === inside && path.slice(1).every((key) => key === EACH_ROW));
    const name = isRoot ? "the reply" : [owner, field].filter(Boolean).join(".");
    const subject = path.at(-1) === EACH_ROW ? `An item of ${name}` : name.replace(/^the /, "The ");
    const message = {
      type: `${subject} has the wrong type: it is declared as ${declared}, and the API gives ${seen}.`,
      value: `${subject} has a value that its enum does not list.`,
      missing: `${subject} is declared as required, and the API leaves it out.`,
      extra: `${subject} is an extra field, which the spec does not declare.`,
      null: `${subject} is optional, and the API gives null for it.`,
    }[kind];
    if (found.has(message)) continue;
    const isNote = kind === "extra" || kind === "null";
    const isMixed = comparison.fitting.has(path.join());
    found.set(message, {
      code: isNote ? `${kind}-field` : "reply-drift",
      tool: tool.name,
      field: isRoot ? undefined : field,
      message,
      fix: isNote ? undefined : "Correct the spec, at its source or in an overlay.",
      mends:
        isNote || seen === TEXT ? undefined : replyCorrection(run.project, source, drift, isMixed),
      isNote,
    });
  }
  for (const finding of found.values()) run.report(finding);
}

class Comparison {
  /** The paths at which some value had its declared type. */
  readonly fitting = new Set<string>();
  readonly #schemas: NamedSchemas;
  #effort = EFFORT;

  constructor(schemas: NamedSchemas) {
    this.#schemas = schemas;
  }

  compare(value: unknown, given: Schema, spot: Spot): Drift[] {
    if (isOmittedFile(value)) return [];
    const schema = resolve(given, this.#schemas);
    const seen =
      typeof value === "number" && Number.isInteger(value) ? "integer" : jsonTypeOf(value);
    const isOpen =
      schema.kind === "any" || schema.kind === "file" || (schema.implied && seen !== schema.kind);
    if (isOpen || isMasked(value) || this.#effort-- < 0 || schema.replyTypes?.includes(seen))
      return [];
    const { path, owner, required } = spot;
    const drift = (kind: Drift["kind"]): Drift[] => [
      { kind, path, owner, seen, declared: this.#typesOf(schema).join(" or ") },
    ];
    const types = this.#typesOf(schema);
    if (value === null) {
      if (
        schema.nullable ||
        types.includes("null") ||
        types.includes("any") ||
        given.mayBeNull ||
        path.length === 0
      )
        return [];
      return drift(required ? "type" : "null");
    }
    // The server puts a number that JavaScript would round into quotes.
    const isLong = typeof value === "string" && /^-?\d[\d.]*$/.test(value) && isInexact(value);
    const fits = (type: string): boolean =>
      type === seen ||
      type === "any" ||
      (type === "number" && seen === "integer") ||
      (isLong && /number|integer/.test(type));
    if (!types.some(fits)) {
      const [wrong] = drift("type");
      // A list of the declared record, or one of the declared list's records.
      const [item, itemSchema] =
        schema.kind === "array" ? [value, schema.items] : [[value].flat()[0], schema];
      const known = objectView(itemSchema, "reply", this.#schemas)?.object.properties ?? [];
      return [
        { ...wrong!, isSameRecord: isFields(item) && known.some(({ name }) => name in item) },
      ];
    }
    this.fitting.add(path.join());

    const named =
      given.kind === "ref" && !given.name.includes("#")
        ? given.name.replace(/^\w+::/, "")
        : undefined;
    if (schema.kind === "enum")
      return schema.values.includes(value) || isLong ? [] : drift("value");
    if (schema.kind === "array" && Array.isArray(value)) {
      return value.slice(0, MOST_ITEMS).flatMap((item, at) =>
        this.compare(item, schema.prefixItems?.[at] ?? schema.items, {
          path: [...path, EACH_ROW],
          owner,
        }),
      );
    }
    if (schema.kind === "union" && !schema.isFamily) {
      const faults = (drifts: Drift[]): number =>
        drifts.reduce((sum, { kind }) => sum + (/extra|null/.test(kind) ? 0.001 : 1), 0);
      const members = schema.members.filter((member) => this.#typesOf(member).some(fits));
      return (
        members
          .map((member) => this.compare(value, member, spot))
          .sort((a, b) => faults(a) - faults(b))[0] ?? []
      );
    }
    return isFields(value) ? this.#compareFields(value, schema, { path, owner: named }) : [];
  }

  #compareFields(record: Fields, schema: Schema, { path, owner }: Spot): Drift[] {
    const object = objectView(schema, "reply", this.#schemas)?.object;
    if (!object) return [];
    const { properties, additional, patterns } = object;
    const declared = properties.flatMap(({ name, schema: own, required }): Drift[] => {
      const spot = { path: [...path, name], owner, required };
      if (Object.hasOwn(record, name)) return this.compare(record[name], own, spot);
      return required ? [{ kind: "missing", ...spot }] : [];
    });
    const others = Object.keys(record).filter(
      (key) => !patterns && !properties.some(({ name }) => name === key),
    );
    const isMap = others.length === Object.keys(record).length;
    const undeclared = others.slice(0, MOST_ITEMS).flatMap((key): Drift[] => {
      if (additional)
        return this.compare(record[key], additional, { path: [...path, EACH_VALUE], owner });
      // A key that is written unlike every declared one may be a value, such as a person's name.
      const isLikeFields = properties.some(
        ({ name }) => LOWER_CASE.test(name) === LOWER_CASE.test(key),
      );
      return isMap || !isLikeFields ? [] : [{ kind: "extra", path: [...path, key], owner }];
    });
    return [...declared, ...undeclared];
  }

  #typesOf(given: Schema, depth = 0): string[] {
    const schema = resolve(given, this.#schemas);
    if (schema.kind === "number") return [schema.integer ? "integer" : "number"];
    if (schema.kind === "enum") return [...new Set(schema.values.map(jsonTypeOf))];
    if (schema.kind === "intersection")
      return [objectView(schema, "reply", this.#schemas) ? "object" : "any"];
    if (schema.kind !== "union") return [schema.kind === "file" ? "any" : schema.kind];
    return depth > 8
      ? ["any"]
      : [...new Set(schema.members.flatMap((member) => this.#typesOf(member, depth + 1)))];
  }
}

/**
 * The overlay's actions that make a schema say what the API gives. A schema that requests use too
 * only gains `x-reply-types`, so that no argument is checked less than before.
 */
function replyCorrection(
  project: PlannedProject,
  operation: ApiOperation,
  drift: Drift,
  isMixed: boolean,
): Mend[] | undefined {
  const { api } = operation;
  const document = project.sources.get(api)?.document;
  const pointer = document && locate(document, operation, drift.path);
  if (!document || pointer === undefined) return undefined;
  const keys = pointerKeys(pointer);
  const node = valueAtPointer(document, pointer) as JsonObject;
  const isShared = requestParts(document).some((part) => `${pointer}/`.startsWith(`${part}/`));
  const mends = (...actions: (JsonObject & { target: string })[]): Mend[] =>
    actions.map((action) => ({ api, action }));

  if (drift.kind === "missing") {
    const required = [...keys.slice(0, -2), "required"];
    const isListed = listOf(valueAtPointer(document, pointerTo("", ...required))).includes(
      keys.at(-1),
    );
    const target = `${overlayTarget(required)}[?@ == ${quotedKey(keys.at(-1) ?? "")}]`;
    return isListed && !isShared ? mends({ target, remove: true }) : undefined;
  }
  const target = overlayTarget(keys);
  if (isShared || isMixed || drift.seen === "null" || /^\d+$/.test(keys.at(-1) ?? ""))
    return mends({ target, update: { "x-reply-types": [drift.seen] } });
  const same = drift.seen === "array" ? { type: "array", items: node } : node.items;
  const schema =
    (drift.isSameRecord && same) || defined({ type: drift.seen, description: node.description });
  // An update is merged into its target, so what is there is taken out first.
  const replace = (at: string, update: unknown): Mend[] =>
    mends({ target: `${at}.*`, remove: true }, { target: at, update });
  if (keys[0] !== "paths" || drift.path.length > 0) return replace(target, schema);
  // As Swagger 2 has it, the response may be a reference, and then has no schema of its own.
  const response = keys.slice(0, -3);
  const content = { [keys.at(-2) ?? ""]: { schema } };
  return replace(overlayTarget(response), {
    ...(valueAtPointer(document, pointerTo("", ...response)) as object),
    content,
  });
}

/** The pointer of the schema at a path of an operation's reply. The document is not yet changed by its dialect. */
function locate(
  document: OpenApiDocument,
  { pointer: operation, reply }: ApiOperation,
  path: string[],
): string | undefined {
  const at = (pointer: string): unknown => valueAtPointer(document, pointer);
  const follow = (pointer: string, depth = 0): string[] => {
    const node = at(pointer);
    if (!isObject(node) || depth > 20) return [];
    const members = ["allOf", "anyOf", "oneOf"].flatMap((key) =>
      listOf(node[key]).map((_, index) => pointerTo(pointer, key, index)),
    );
    const inner = isRef(node) ? [node.$ref.slice(1)] : members;
    return [pointer, ...inner.flatMap((each) => follow(each, depth + 1))];
  };
  const below = (pointer: string | undefined, ...keys: string[]): string | undefined =>
    (pointer === undefined ? [] : follow(pointer))
      .map((each) => pointerTo(each, ...keys))
      .find((each) => isObject(at(each)));

  const response = [String(reply.status), "2XX", "default"]
    .map((status) => below(operation, "responses", status))
    .find(Boolean);
  const content = below(response, "content");
  const types = Object.keys((content && at(content)) || {});
  const root = below(content, types.find((type) => /json|\*/.test(type)) ?? "", "schema");
  const steps: Record<string, string[]> = {
    [EACH_ROW]: ["items"],
    [EACH_VALUE]: ["additionalProperties"],
  };
  return path.reduce(
    (pointer, key) =>
      below(pointer, ...(Object.hasOwn(steps, key) ? steps[key]! : ["properties", key])),
    root,
  );
}

/** The pointers of all that any request refers to. */
const requestParts = memoize((document: OpenApiDocument): string[] => {
  const parts = new Set<string>();
  const visit = (node: unknown): void => {
    if (isRef(node) && !parts.has(node.$ref.slice(1))) {
      parts.add(node.$ref.slice(1));
      visit(valueAtPointer(document, node.$ref.slice(1)));
    }
    if (typeof node === "object" && node !== null) Object.values(node).forEach(visit);
  };
  for (const { operation, pathItem } of operationsOf(document))
    visit([operation.requestBody, operation.parameters, pathItem.parameters]);
  return [...parts];
});
