import type {
  SpecSchema,
  OpenApiDocument,
  ParameterObject,
  SchemaObject,
} from "../../../compiler/openapi/document.js";
import { setParameters } from "../../../compiler/openapi/objects.js";
import { schemaOf } from "../../../compiler/openapi/schemas.js";
import { parametersOf } from "../../../compiler/openapi/walk.js";
import { isSpringfox } from "../detect.js";
import { isObject } from "../../../base/json.js";
import { usualPagingRoleOf } from "../../../wire/paging-fields.js";
import { bindingKindOf } from "../schemas.js";
import { BINDING_STYLES } from "./query-objects.js";
import { type Repair, repairOperations } from "./repair.js";

/**
 * A `@RequestParam Map` takes `k=v`, and a DTO's map takes `params[k]=v`. Each ignores the other's
 * form, and a spec that has spread the DTO out shows both as one parameter of type object.
 */
export const queryMaps: Repair = {
  name: "queryMaps",
  summary: "named the keys of maps in a query as Spring binds them",
  apply(document, { report }) {
    const statesStyles = isSpringfox(document);
    return repairOperations(document, (entry) => {
      const parameters = parametersOf(document, entry);
      const maps = new Map(
        parameters.map((each) => [each, unboundMap(document, each, statesStyles)]),
      );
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
          report({
            severity: "warning",
            code: "spring-query-map",
            message: `${entry.route}: "${name}" is taken for a map in a DTO, and sent as ${name}[key]=value.`,
            fix: "If it is a @RequestParam Map, convert from the source, or add each key under the tool's args, with `in: query`.",
            location: { pointer: entry.pointer },
          });
        }
        return { ...parameter, schema, ...BINDING_STYLES.map };
      };
      const rebound = [...maps].map(([each, schema]) => (schema ? rebind(each, schema) : each));
      setParameters(document, entry, rebound);
      return true;
    });
  },
};

/** The schema of a map that nobody has given a style. springfox 2 puts it under `items`. */
function unboundMap(
  document: OpenApiDocument,
  parameter: ParameterObject,
  statesStyles: boolean,
): SpecSchema | undefined {
  if (parameter.in !== "query" || parameter["x-style"] !== undefined) return undefined;
  // springfox 3 writes `form` on every query parameter.
  const { style, explode } = parameter;
  const isUnstyled = style === undefined || (statesStyles && style === "form" && !explode);
  if (bindingKindOf(document, parameter.schema) === "map")
    return isUnstyled ? parameter.schema : undefined;
  const { items } = schemaOf(document, parameter.schema);
  const isMap =
    bindingKindOf(document, items) === "map" && schemaOf(document, items).additionalProperties;
  return isMap ? items : undefined;
}

const INDEX = "[0].";

/** springfox shows a list of beans as its first element, `items[0].city`, so no second fits. */
export const indexedParameters: Repair = {
  name: "indexedParameters",
  summary: "regrouped parameters such as items[0].city into lists",
  apply: (document) =>
    repairOperations(document, (entry) => {
      const parameters = parametersOf(document, entry);
      const query = parameters.filter((parameter) => parameter.in === "query");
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
    }),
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
