import type { OpenApiDocument } from "../../../openapi/source.js";
import { contentOf, operationsOf, parametersOf, type Parameter } from "../operations.js";
import { fieldNames } from "../schemas.js";
import { isSpringfox } from "../springfox.js";
import { repairOperations, type Repair } from "./repair.js";

const MIN_SHARED_FIELDS = 3;

/**
 * springfox spreads a DTO into parameters, and requires those that saving it would. A model must
 * then make up a filter, and takes the few rows that match for all there are.
 */
export const optionalFilters: Repair = {
  name: "optionalFilters",
  summary: "made the fields of an entity or a nested object optional in a query",
  apply(document) {
    if (!isSpringfox(document)) return [];
    const entities = bodyFields(document);
    return repairOperations(document, (site) => {
      const query = parametersOf(document, site).filter((parameter) => parameter.in === "query");
      // A @RequestParam is described by its own name, and really is required.
      const required = query.filter((each) => each.required && each.description !== each.name);
      if (required.length === 0) return false;

      const given = new Set(query.map(fieldOf));
      const spread = entities.filter((fields) => {
        const shared = fields.filter((field) => given.has(field)).length;
        return shared >= MIN_SHARED_FIELDS && shared * 3 >= fields.length * 2;
      });
      const relaxed = required.filter(
        (each) =>
          /^\w+\./.test(each.name) || spread.some((fields) => fields.includes(fieldOf(each))),
      );
      for (const parameter of relaxed) delete parameter.required;
      return relaxed.length > 0;
    });
  },
};

function bodyFields(document: OpenApiDocument): string[][] {
  return operationsOf(document)
    .flatMap(({ operation }) => contentOf(document, operation.requestBody))
    .filter(([type]) => type.includes("json"))
    .map(([, { schema }]) => fieldNames(document, schema).map(loosely));
}

function fieldOf({ name }: Parameter): string {
  return loosely(name.replace(/[.[].*/, ""));
}

/** A body has Jackson's names, and a query has the bean's. */
function loosely(name: string): string {
  return name.replaceAll("_", "").toLowerCase();
}
