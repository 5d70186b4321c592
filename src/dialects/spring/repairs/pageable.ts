import type { OpenApiDocument } from "../../../openapi/source.js";
import type { JsonObject } from "../../../text/json.js";
import {
  contentOf,
  parametersOf,
  queryParameter,
  setParameters,
  type Parameter,
  type Site,
} from "../operations.js";
import { PAGE_FROM_ONE, PAGE_SIZE } from "../presets.js";
import { classOf, fieldNames } from "../schemas.js";
import { repairOperations, type Repair } from "./repair.js";

const SORT = {
  type: "array",
  items: { type: "string" },
  description: 'Sort order: each item is "field,asc" or "field,desc".',
};
const PAGEABLE = {
  page: { type: "integer", minimum: 0, default: 0, description: "Page number, from 0." },
  size: PAGE_SIZE,
  sort: SORT,
};
const GETTERS = /^(offset|pageNumber|pageSize|paged|unpaged|sort(\.(sorted|unsorted|empty))?)$/;

/** A paging class that a spec shows by its getters, and the parameters that really fill it. */
interface PagingClass {
  /** Any one of these sets of getters gives it away. */
  marks: string[][];
  getters: RegExp;
  parameters: Record<string, JsonObject>;
}

const CLASSES: PagingClass[] = [
  // Spring Data's Pageable
  {
    marks: [
      ["pageNumber", "paged"],
      ["pageNumber", "sort.sorted"],
    ],
    getters: GETTERS,
    parameters: PAGEABLE,
  },
  // Spring Data's Sort
  {
    marks: [["sorted", "unsorted"]],
    getters: /^(sorted|unsorted|empty)$/,
    parameters: { sort: SORT },
  },
  // MyBatis-Plus's Page
  {
    marks: [["current", "size", "records"]],
    getters:
      /^(current|size|total|pages|records\b.*|searchCount|hitCount|maxLimit|countId|optimize\w+Sql)$/,
    parameters: { current: PAGE_FROM_ONE, size: PAGE_SIZE },
  },
];

export const pageable: Repair = {
  name: "pageable",
  summary: "replaced a paging object with the optional parameters that fill it",
  apply: (document) => repairOperations(document, (site) => repair(document, site)),
};

function repair(document: OpenApiDocument, site: Site): boolean {
  const parameters = parametersOf(document, site);
  const query = parameters.filter((parameter) => parameter.in === "query");
  const dropped = new Set<Parameter>();
  const added: Record<string, JsonObject> = {};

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
  const body = contentOf(document, site.operation.requestBody)[0]?.[1].schema;
  const inBody = classOf(body) === "Pageable" && pagingParametersFor(document, body);
  if (inBody) {
    delete site.operation.requestBody;
    Object.assign(added, inBody);
  }
  if (dropped.size === 0 && !inBody) return false;

  const kept = parameters.filter((parameter) => !dropped.has(parameter));
  const missing = Object.entries(added)
    .filter(([name]) => !kept.some((other) => other.in === "query" && other.name === name))
    .map(([name, schema]) => queryParameter(name, schema));
  setParameters(document, site, [...kept, ...missing]);
  return true;
}

/** The parameters that fill an object, if it is a paging class and nothing more. */
export function pagingParametersFor(
  document: OpenApiDocument,
  schema: unknown,
): Record<string, JsonObject> | undefined {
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
  const has = (mark: string): boolean =>
    names.some((name) => name === mark || name.startsWith(`${mark}[0]`));
  return CLASSES.filter(({ marks }) => marks.some((set) => set.every(has)));
}
