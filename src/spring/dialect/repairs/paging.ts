import type { Preset } from "../../../compiler/dialects/dialect.js";
import type {
  OpenApiDocument,
  ParameterObject,
  SchemaObject,
  SpecSchema,
} from "../../../compiler/openapi/document.js";
import { setParameters } from "../../../compiler/openapi/objects.js";
import { beanOf, fieldNames, schemaNameOf } from "../../../compiler/openapi/schemas.js";
import { replyOf } from "../../../compiler/openapi/walk.js";
import { PAGE_FROM_ONE, PAGE_SIZE } from "../presets.js";
import { bindingKindOf, classOf, queryParameter } from "../schemas.js";
import type { Repair, SpringOperation } from "./repair.js";

const SORT: SchemaObject = {
  type: "array",
  items: { type: "string" },
  description: 'Sort order: each item is "field,asc" or "field,desc".',
};
const PAGEABLE: Record<string, SchemaObject> = {
  page: { type: "integer", minimum: 0, default: 0, description: "Page number, from 0." },
  size: PAGE_SIZE,
  sort: SORT,
};
const GETTERS = /^(offset|pageNumber|pageSize|paged|unpaged|sort(\.(sorted|unsorted|empty))?)$/;

/** A paging class that a spec shows by its getters, and the parameters that really fill it. */
interface PagingClass {
  /** Any one of these sets of getters identifies the class. */
  signatures: string[][];
  getters: RegExp;
  parameters: Record<string, SchemaObject>;
}

const CLASSES: PagingClass[] = [
  // Spring Data's Pageable
  {
    signatures: [
      ["pageNumber", "paged"],
      ["pageNumber", "sort.sorted"],
    ],
    getters: GETTERS,
    parameters: PAGEABLE,
  },
  // Spring Data's Sort
  {
    signatures: [["sorted", "unsorted"]],
    getters: /^(sorted|unsorted|empty)$/,
    parameters: { sort: SORT },
  },
  // MyBatis-Plus's Page
  {
    signatures: [["current", "size", "records"]],
    getters:
      /^(current|size|total|pages|records\b.*|searchCount|hitCount|maxLimit|countId|optimize\w+Sql)$/,
    parameters: { current: PAGE_FROM_ONE, size: PAGE_SIZE },
  },
];

export const pageable: Repair = {
  summary: "replaced a paging object with the optional parameters that fill it",
  operation: replacePagingObjects,
};

function replacePagingObjects(entry: SpringOperation): boolean {
  const { document, parameters, query, body } = entry;
  const dropped = new Set<ParameterObject>();
  const added: Record<string, SchemaObject> = {};

  for (const parameter of query) {
    const real = pagingParametersFor(document, parameter.schema);
    if (!real) continue;
    dropped.add(parameter);
    Object.assign(added, real);
  }
  for (const { getters, parameters: real } of classesWith(query.map(({ name }) => name))) {
    for (const parameter of query) if (getters.test(parameter.name)) dropped.add(parameter);
    Object.assign(added, real);
  }
  // Early springfox takes any parameter without an annotation for the body.
  const inBody = classOf(body) === "Pageable" && pagingParametersFor(document, body);
  if (inBody) {
    delete entry.operation.requestBody;
    Object.assign(added, inBody);
  }
  if (dropped.size === 0 && !inBody) return false;

  const kept = parameters.filter((parameter) => !dropped.has(parameter));
  const missing = Object.entries(added)
    .filter(([name]) => !kept.some((other) => other.in === "query" && other.name === name))
    .map(([name, schema]) => queryParameter(name, schema));
  setParameters(document, entry, [...kept, ...missing]);
  return true;
}

/** The parameters that fill an object, if it is a paging class and nothing more. */
export function pagingParametersFor(
  document: OpenApiDocument,
  schema: SpecSchema | undefined,
): Record<string, SchemaObject> | undefined {
  const fields = fieldNames(document, schema);
  const isPageable = fields.every((field) => /^(page|size)$/.test(field) || GETTERS.test(field));
  if (classOf(schema) === "Pageable" && isPageable) return PAGEABLE;
  if (classOf(schema) === "Sort" && fields.every((field) => field === "sort"))
    return { sort: SORT };
  // A subclass with filters of its own is an ordinary query object.
  return classesWith(fields).find(({ getters }) =>
    fields.every((field) => getters.test(field) || /^(orders|ascs?|descs?)$/.test(field)),
  )?.parameters;
}

function classesWith(names: string[]): PagingClass[] {
  const has = (getter: string): boolean =>
    names.some((name) => name === getter || name.startsWith(`${getter}[0]`));
  return CLASSES.filter(({ signatures }) => signatures.some((set) => set.every(has)));
}

/** Scaffolds read paging straight from the request, so no signature or spec shows it. */
export const presetPaging: Repair = {
  summary: "added the preset's paging parameters",
  operation(entry) {
    const { document, parameters, body, preset } = entry;
    if (!preset?.paging) return false;
    const [pageNumber = ""] = Object.keys(preset.paging.parameters);
    const names = new Set(parameters.map(({ name }) => name));
    if (fieldNames(document, body).includes(pageNumber)) return false;
    if (!names.has(pageNumber) && !repliesWithPage(entry, preset)) return false;
    const missing = Object.entries(preset.paging.parameters)
      .filter(([name]) => !names.has(name))
      .map(([name, schema]) => queryParameter(name, schema));
    if (missing.length > 0) setParameters(document, entry, [...parameters, ...missing]);
    return missing.length > 0;
  },
};

function repliesWithPage(entry: SpringOperation, { paging, envelope }: Preset): boolean {
  const { document } = entry;
  const schema = replyOf(document, entry)?.schema;
  const reply = beanOf(document, schema).properties;
  // Where the spec does not describe the reply, only the scaffold's names for such paths show that it pages.
  const isUntyped =
    ["scalar", "map"].includes(bindingKindOf(document, schema)) && !schemaNameOf(schema);
  if (isUntyped) return /^GET .*\/(list|page)$/.test(entry.route);
  const data = beanOf(document, reply.get(envelope.data ?? "")).properties;
  return [reply, data].some((fields) => paging?.replyFields.every((name) => fields.has(name)));
}
