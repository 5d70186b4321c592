import type { OpenApiDocument } from "../../../openapi/source.js";
import { parametersOf, setParameters, type Parameter } from "../operations.js";
import { kindOf, schemaOf } from "../schemas.js";
import { isSpringfox } from "../springfox.js";
import { BINDING_STYLES } from "./query-objects.js";
import { repairOperations, type Repair } from "./repair.js";

const PAGING = /^(page|size|sort|limit|current|page(No|Num|Number|Size))$/;

/**
 * A `@RequestParam Map` takes `k=v`, and a DTO's map takes `params[k]=v`. Each ignores the other's
 * form, and a spec that has spread the DTO out shows both as one parameter of type object.
 */
export const queryMaps: Repair = {
  name: "queryMaps",
  summary: "named the keys of maps in a query as Spring binds them",
  apply(document, { report }) {
    const statesStyles = isSpringfox(document);
    return repairOperations(document, (site) => {
      const parameters = parametersOf(document, site);
      const maps = new Map(
        parameters.map((each) => [each, unboundMap(document, each, statesStyles)]),
      );
      if (![...maps.values()].some(Boolean)) return false;

      const siblings = parameters
        .filter((each) => each.in === "query" && !maps.get(each) && !PAGING.test(each.name))
        .filter(({ schema }) => !kindOf(document, schema).startsWith("bean"))
        .map(({ name }) => name);
      const rebind = (parameter: Parameter, schema: unknown): Parameter => {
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
            message: `${site.route}: "${name}" is taken for a map in a DTO, and sent as ${name}[key]=value.`,
            fix: "If it is a @RequestParam Map, convert from the source, or add each key under the tool's args, with `in: query`.",
            location: { pointer: site.pointer },
          });
        }
        return { ...parameter, schema, ...BINDING_STYLES.map };
      };
      const rebound = [...maps].map(([each, schema]) => (schema ? rebind(each, schema) : each));
      setParameters(document, site, rebound);
      return true;
    });
  },
};

/** The schema of a map that nobody has given a style. springfox 2 puts it under `items`. */
function unboundMap(
  document: OpenApiDocument,
  parameter: Parameter,
  statesStyles: boolean,
): unknown {
  if (parameter.in !== "query" || parameter["x-style"] !== undefined) return undefined;
  // springfox 3 writes `form` on every query parameter.
  const { style, explode } = parameter;
  const isUnstyled = style === undefined || (statesStyles && style === "form" && !explode);
  if (kindOf(document, parameter.schema) === "map")
    return isUnstyled ? parameter.schema : undefined;
  const { items } = schemaOf(document, parameter.schema);
  const isMap = kindOf(document, items) === "map" && schemaOf(document, items).additionalProperties;
  return isMap ? items : undefined;
}
