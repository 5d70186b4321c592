import type { Report } from "../../compiler/diagnostics/diagnostic.js";
import type { OpenApiDocument } from "../../compiler/openapi/document.js";
import { operationsOf, parametersOf } from "../../compiler/openapi/walk.js";
import { bodySchema } from "./operations.js";
import { classOf } from "./schemas.js";

/** Warns where a spec hints that the service would answer 200 and ignore a value. No repair can tell the right one. */
export function reportIgnoredValues(document: OpenApiDocument, report: Report): void {
  for (const entry of operationsOf(document)) {
    const warn = (message: string, fix: string): void =>
      report({
        severity: "warning",
        code: "spring-ignored-value",
        message: `${entry.route} ${message}`,
        fix: `Convert from source, or ${fix}.`,
        location: { pointer: entry.pointer },
      });
    const parameters = parametersOf(document, entry);
    const classes = parameters.map(({ schema }) => classOf(schema));
    const isEntity = (name: string): boolean => /^(?:Http|Request)Entity/.test(name);
    if (
      [...classes, classOf(bodySchema(document, entry))].some(isEntity) ||
      parameters.some(({ name }) => /^(?:http|request)Entity$/.test(name))
    ) {
      warn(
        "takes an HttpEntity, which the spec does not show as the body that it is.",
        "describe the body in an overlay",
      );
    }
    if (classes.filter((name) => name === "Pageable").length > 1) {
      warn(
        "takes several Pageables, which Spring tells apart by a prefix that the spec lacks.",
        "add the real parameters under args, as in `claims_page: { in: query, type: integer, optional: true }`",
      );
    }
  }
}
