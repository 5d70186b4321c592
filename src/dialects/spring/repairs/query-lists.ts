import type { OpenApiDocument } from "../../../openapi/source.js";
import { isObject } from "../../../text/json.js";
import { parametersOf, type Parameter } from "../operations.js";
import { hasType, kindOf } from "../schemas.js";
import { isSpringfox } from "../springfox.js";
import { repairOperations, type Repair } from "./repair.js";

/** Spring binds a list from a repeated name. Sent as springfox 3 says, `a|b` is one value. */
export const queryLists: Repair = {
  name: "queryLists",
  summary: "made lists in a query repeat their name",
  apply(document) {
    if (!isSpringfox(document)) return [];
    return repairOperations(document, (site) => {
      const query = parametersOf(document, site).filter((parameter) => parameter.in === "query");
      return query.filter((parameter) => repair(document, parameter)).length > 0;
    });
  },
};

function repair(document: OpenApiDocument, parameter: Parameter): boolean {
  const { schema, style, explode } = parameter;
  if (!isObject(schema)) return false;
  // A `@RequestParam List` is declared as its element, and only `explode` gives it away.
  if (explode === true && style === "form" && kindOf(document, schema) === "scalar") {
    const { default: _, ...items } = schema;
    parameter.schema = { type: "array", items };
    return true;
  }
  // A `collectionFormat` that an author chose comes with `explode`.
  const isPiped = style === "pipeDelimited" && explode === undefined;
  if (isPiped) delete parameter.style;

  const hasItemsEnum =
    hasType(schema, "array") && Array.isArray(schema.enum) && !schema.enum.some(Array.isArray);
  if (hasItemsEnum) {
    schema.items = { enum: schema.enum, ...(isObject(schema.items) && schema.items) };
    delete schema.enum;
  }
  return isPiped || hasItemsEnum;
}
