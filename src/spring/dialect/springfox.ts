import type { OpenApiDocument } from "../../compiler/openapi/document.js";
import { operationsOf } from "../../compiler/openapi/walk.js";

/** springfox ends an operation's id with its method, unless the author gives a nickname. */
export function isSpringfox(document: OpenApiDocument): boolean {
  return operationsOf(document).some(({ operation }) =>
    /\wUsing(GET|POST|PUT|PATCH|DELETE)(_\d+)?$/.test(String(operation.operationId)),
  );
}

/**
 * springfox 2.10, which reaches services through Knife4j, writes the context path both as the base
 * path and into every path. From any other generator, such a path really has it twice.
 */
export function repeatsBasePath(document: OpenApiDocument, basePath: string): boolean {
  const entries = operationsOf(document);
  const isKnife4j =
    "x-openapi" in document ||
    [...(document.tags ?? []), ...entries.map(({ operation }) => operation)].some(
      (node) => "x-order" in node,
    );
  return (
    basePath !== "" &&
    isKnife4j &&
    isSpringfox(document) &&
    entries.every(({ path }) => `${path}/`.startsWith(`${basePath}/`))
  );
}
