import type { OpenApiDocument } from "../../../openapi/source.js";
import { contentOf, parametersOf, setParameters, type Parameter } from "../operations.js";
import { fieldNames, kindOf, schemaOf } from "../schemas.js";
import { isSpringfox } from "../springfox.js";
import { repairOperations, type Repair } from "./repair.js";

/** Teams describe a JSON body's fields with `@ApiImplicitParam`. Sent in the query, they are lost. */
export const implicitParameters: Repair = {
  name: "implicitParameters",
  summary: "dropped query parameters that only describe the body's fields",
  apply(document) {
    if (!isSpringfox(document)) return [];
    return repairOperations(document, (site) => {
      const [type = "", media] = contentOf(document, site.operation.requestBody)[0] ?? [];
      const fields = type.includes("json") ? fieldNames(document, media?.schema) : [];
      const parameters = parametersOf(document, site);
      const copies = parameters.filter(
        (each) =>
          each.in === "query" && fields.includes(each.name) && each.description !== each.name,
      );
      if (!copies.some((copy) => isUntyped(document, copy))) return false;
      setParameters(
        document,
        site,
        parameters.filter((parameter) => !copies.includes(parameter)),
      );
      return true;
    });
  },
};

/** springfox knows the type of whatever the handler really takes. */
function isUntyped(document: OpenApiDocument, { schema }: Parameter): boolean {
  return kindOf(document, schema) === "scalar" && schemaOf(document, schema).type === undefined;
}
