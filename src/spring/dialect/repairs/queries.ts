import { isObject } from "../../../base/json.js";
import { memoize } from "../../../base/lazy.js";
import type {
  EncodingObject,
  OpenApiDocument,
  ParameterObject,
  SchemaObject,
  SpecSchema,
} from "../../../compiler/openapi/document.js";
import { setParameters } from "../../../compiler/openapi/objects.js";
import { beanOf, schemaOf } from "../../../compiler/openapi/schemas.js";
import { contentOf, operationsOf } from "../../../compiler/openapi/walk.js";
import { usualPagingRoleOf } from "../../../wire/paging-fields.js";
import { isSpringfox } from "../detect.js";
import { type BindingKind, bindingKindOf, queryParameter } from "../schemas.js";
import { pagingParametersFor } from "./paging.js";
import type { Repair } from "./repair.js";

// An entity that is used as a filter can reach the whole domain model.
const MAX_DEPTH = 5;
const MAX_PARAMETERS = 150;

/** How Spring's binder wants what cannot be flattened: `items[0].city=a` and `params[k]=v`. */
export const BINDING_STYLES: Partial<
  Record<BindingKind, Pick<EncodingObject, "style" | "explode" | "x-style">>
> = {
  beans: { "x-style": "spring" },
  map: { style: "deepObject", explode: true },
};

/** Spring ignores the name of a DTO parameter: sent under it, the filter is dropped silently. */
export const queryObjects: Repair = {
  summary: "flattened query objects into the parameters that Spring binds",
  operation(entry) {
    const { document, parameters, warn } = entry;
    const objects = parameters.filter((parameter) => needsBinding(document, parameter));
    if (objects.length === 0) return false;

    // Spring gives one value to every field and parameter of that name, so each name is listed once.
    const taken = new Set(
      parameters
        .filter((other) => other.in === "query" || other.in === "path")
        .filter(
          (other) => !objects.includes(other) || bindingKindOf(document, other.schema) !== "bean",
        )
        .map(({ name }) => name),
    );
    const rebind = (parameter: ParameterObject): ParameterObject[] => {
      const kind = bindingKindOf(document, parameter.schema);
      if (kind === "beans") return [{ ...parameter, ...BINDING_STYLES.beans }];

      // What an entity requires in order to be saved, it does not require as a filter.
      const required = !bodySchemas(document).has(schemaOf(document, parameter.schema));
      const { fields, cutAt } = flattenWithinLimits(document, parameter.schema, required);
      if (cutAt !== undefined) {
        warn({
          code: "spring-deep-query-object",
          message: `${entry.route}: "${parameter.name}" has too many nested fields, so those below level ${cutAt} are left out.`,
          fix: "Add any that you need under the tool's args, with `in: query`.",
        });
      }
      const fresh = fields.filter(({ name }) => !taken.has(name));
      for (const { name } of fresh) taken.add(name);
      return fresh;
    };
    const rebound = parameters.flatMap((one) => (objects.includes(one) ? rebind(one) : [one]));
    setParameters(document, entry, rebound);
    return true;
  },
};

const bodySchemas = memoize((document: OpenApiDocument) => {
  const bodies = operationsOf(document).flatMap(({ operation }) =>
    contentOf(document, operation.requestBody),
  );
  return new Set(bodies.map(([, { schema }]) => schemaOf(document, schema)));
});

/** A style other than the default was chosen by the spec's author, and is kept. */
function needsBinding(document: OpenApiDocument, parameter: ParameterObject): boolean {
  if (parameter.in !== "query" || parameter["x-style"] !== undefined) return false;
  // A paging object gets this far only when the `pageable` repair is switched off.
  if (pagingParametersFor(document, parameter.schema)) return false;
  const kind = bindingKindOf(document, parameter.schema);
  return (kind === "bean" || kind === "beans") && (parameter.style ?? "form") === "form";
}

function flattenWithinLimits(
  document: OpenApiDocument,
  schema: SpecSchema | undefined,
  required: boolean,
): { fields: ParameterObject[]; cutAt?: number } {
  let fields: ParameterObject[] = [];
  for (let depth = 1; depth <= MAX_DEPTH; depth++) {
    const deeper = flatten(document, schema, { prefix: "", required, depth, parents: [] });
    if (depth > 1 && deeper.length > Math.max(MAX_PARAMETERS, fields.length)) {
      return { fields, cutAt: depth - 1 };
    }
    fields = deeper;
  }
  return { fields };
}

interface Nesting {
  prefix: string;
  required: boolean;
  /** How many more levels to take. */
  depth: number;
  parents: SchemaObject[];
}

function flatten(
  document: OpenApiDocument,
  node: SpecSchema | undefined,
  nesting: Nesting,
): ParameterObject[] {
  const self = schemaOf(document, node);
  if (nesting.depth === 0 || nesting.parents.includes(self)) return [];
  const parents = [...nesting.parents, self];
  const bean = beanOf(document, self);

  return [...bean.properties].flatMap(([field, schema]): ParameterObject[] => {
    if (schema.readOnly === true) return [];
    const name = nesting.prefix + field;
    const required = nesting.required && bean.required.has(field);
    const kind = bindingKindOf(document, schema);
    if (kind === "bean") {
      const depth = nesting.depth - 1;
      return flatten(document, schema, { prefix: `${name}.`, required, depth, parents });
    }
    const isCycle = parents.includes(schemaOf(document, schemaOf(document, schema).items));
    if (isCycle) return [];
    return [
      { ...queryParameter(name, schema), ...(required && { required }), ...BINDING_STYLES[kind] },
    ];
  });
}

/**
 * A `@RequestParam Map` takes `k=v`, and a DTO's map takes `params[k]=v`. Each ignores the other's
 * form, and a spec that has spread the DTO out shows both as one parameter of type object.
 */
export const queryMaps: Repair = {
  summary: "named the keys of maps in a query as Spring binds them",
  operation(entry) {
    const { document, parameters, warn } = entry;
    const maps = new Map(parameters.map((each) => [each, unboundMap(document, each)]));
    if (![...maps.values()].some(Boolean)) return false;

    const siblings = parameters
      .filter((each) => each.in === "query" && !maps.get(each))
      .filter(({ name }) => name !== "sort" && !usualPagingRoleOf(name))
      .filter(({ schema }) => !bindingKindOf(document, schema).startsWith("bean"))
      .map(({ name }) => name);
    const rebind = (
      parameter: ParameterObject,
      schema: SpecSchema | undefined,
    ): ParameterObject => {
      const { name, required, description } = parameter;
      // springfox describes a @RequestParam by its own name, and it is required by default.
      const isWhole = required === true || description === name || siblings.length === 0;
      if (isWhole && !name.includes("."))
        return { ...parameter, schema, required: false, style: "form", explode: true };
      // RuoYi's BaseEntity has `params` beside `createBy`.
      if (!name.includes(".") && !(name === "params" && siblings.includes("createBy"))) {
        warn({
          code: "spring-query-map",
          message: `${entry.route}: "${name}" is taken for a map in a DTO, and sent as ${name}[key]=value.`,
          fix: "If it is a @RequestParam Map, convert from the source, or add each key under the tool's args, with `in: query`.",
        });
      }
      return { ...parameter, schema, ...BINDING_STYLES.map };
    };
    const rebound = [...maps].map(([each, schema]) => (schema ? rebind(each, schema) : each));
    setParameters(document, entry, rebound);
    return true;
  },
};

/** The schema of a map that nobody has given a style. springfox 2 puts it under `items`. */
function unboundMap(document: OpenApiDocument, parameter: ParameterObject): SpecSchema | undefined {
  if (parameter.in !== "query" || parameter["x-style"] !== undefined) return undefined;
  // springfox 3 writes `form` on every query parameter.
  const { style, explode } = parameter;
  if (bindingKindOf(document, parameter.schema) === "map") {
    const isUnstyled =
      style === undefined || (style === "form" && !explode && isSpringfox(document));
    return isUnstyled ? parameter.schema : undefined;
  }
  const { items } = schemaOf(document, parameter.schema);
  const isMap =
    bindingKindOf(document, items) === "map" && schemaOf(document, items).additionalProperties;
  return isMap ? items : undefined;
}

const INDEX = "[0].";

/** springfox shows a list of beans as its first element, `items[0].city`, so no second fits. */
export const indexedParameters: Repair = {
  summary: "regrouped parameters such as items[0].city into lists",
  operation(entry) {
    const { document, parameters, query } = entry;
    const names = new Set(query.map(({ name }) => name));
    const indexed = query.filter(({ name }) => name.includes(INDEX) && !names.has(listOf(name)));
    if (indexed.length === 0) return false;

    const regrouped = parameters.flatMap((parameter): ParameterObject[] => {
      if (!indexed.includes(parameter)) return [parameter];
      const list = listOf(parameter.name);
      const members = indexed.filter(({ name }) => listOf(name) === list);
      if (members[0] !== parameter) return [];
      const fields = members.map((member) => ({
        path: member.name.slice(list.length + INDEX.length).split("."),
        parameter: member,
      }));
      const schema: SchemaObject = { type: "array", items: beanFrom(fields) };
      return [{ name: list, in: "query", schema, ...BINDING_STYLES.beans }];
    });
    setParameters(document, entry, regrouped);
    return true;
  },
};

function listOf(name: string): string {
  return name.slice(0, name.indexOf(INDEX));
}

interface Field {
  /** What is left of the name, such as `books[0]` and `id`. */
  path: string[];
  parameter: ParameterObject;
}

function beanFrom(fields: Field[]): SchemaObject {
  const properties = new Map<string, SchemaObject>();
  const required: string[] = [];
  for (const { path, parameter } of fields) {
    const [head = ""] = path;
    const name = head.replace(/\[0\]$/, "");
    if (properties.has(name)) continue;

    let schema: SchemaObject;
    if (path.length === 1) {
      const { description } = parameter;
      schema = {
        ...(isObject(parameter.schema) && parameter.schema),
        ...(description !== undefined && { description }),
      };
      if (parameter.required === true) required.push(name);
    } else {
      schema = beanFrom(
        fields
          .filter((field) => field.path[0] === head && field.path.length > 1)
          .map((field) => ({ ...field, path: field.path.slice(1) })),
      );
    }
    properties.set(name, name === head ? schema : { type: "array", items: schema });
  }
  return {
    type: "object",
    properties: Object.fromEntries(properties),
    ...(required.length > 0 && { required }),
  };
}
