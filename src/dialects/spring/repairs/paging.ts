import type { OpenApiDocument } from "../../../openapi/source.js";
import {
  contentOf,
  parametersOf,
  queryParameter,
  replySchema,
  setParameters,
  type Site,
} from "../operations.js";
import type { Paging } from "../../dialect.js";
import { beanOf, fieldNames, kindOf, nameOf } from "../schemas.js";
import { repairOperations, type Repair } from "./repair.js";

/** Scaffolds read paging straight from the request, so no signature or spec shows it. */
export const paging: Repair = {
  name: "paging",
  summary: "added the preset's paging parameters",
  apply(document, { preset }) {
    if (!preset?.paging) return [];
    const { paging, envelope } = preset;
    const [pageNumber = ""] = Object.keys(paging.parameters);

    return repairOperations(document, (site) => {
      const parameters = parametersOf(document, site);
      const names = new Set(parameters.map(({ name }) => name));
      const body = contentOf(document, site.operation.requestBody)[0]?.[1].schema;
      if (fieldNames(document, body).includes(pageNumber)) return false;
      if (!names.has(pageNumber) && !repliesWithPage(document, site, paging, envelope.data)) {
        return false;
      }
      const missing = Object.entries(paging.parameters)
        .filter(([name]) => !names.has(name))
        .map(([name, schema]) => queryParameter(name, schema));
      if (missing.length > 0) setParameters(document, site, [...parameters, ...missing]);
      return missing.length > 0;
    });
  },
};

function repliesWithPage(
  document: OpenApiDocument,
  site: Site,
  { replyFields }: Paging,
  dataField = "",
): boolean {
  const schema = replySchema(document, site);
  const reply = beanOf(document, schema).properties;
  // Where the spec does not describe the reply, the scaffold's naming is all there is to go by.
  const isUntyped = ["scalar", "map"].includes(kindOf(document, schema)) && !nameOf(schema);
  if (isUntyped) return /^GET .*\/(list|page)$/.test(site.route);
  const data = beanOf(document, reply.get(dataField)).properties;
  return [reply, data].some((fields) => replyFields.every((name) => fields.has(name)));
}
