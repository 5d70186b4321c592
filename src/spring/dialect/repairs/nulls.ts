import type { Repair } from "./repair.js";

/** Jackson writes and reads null for any field that is not required, and Spring's specs never say so. */
export const nulls: Repair = {
  name: "nulls",
  summary: "let the optional fields of JSON bodies be null",
  apply(document) {
    if (document["x-optional-may-be-null"]) return [];
    document["x-optional-may-be-null"] = true;
    const hasSchemas = Object.keys(document.components?.schemas ?? {}).length > 0;
    return hasSchemas ? ["/components/schemas"] : [];
  },
};
