import type { JsonObject } from "../../../text/json.js";
import { operationsOf } from "../operations.js";
import { repairOperations, type Repair } from "./repair.js";

const METHODS = ["get", "head", "post", "put", "patch", "delete", "options"];

/** A `@RequestMapping` with no method is listed under every one, which would be seven tools for one handler. */
export const anyMethod: Repair = {
  name: "anyMethod",
  summary: "kept one method of a handler that answers all of them",
  apply(document) {
    const kept = new Map<string, string>();
    for (const { path, pathItem } of operationsOf(document)) {
      const operations = METHODS.map((method) => pathItem[method] as JsonObject | undefined);
      const handlers = new Set(operations.map(handlerOf));
      if (handlers.size > 1 || handlers.has(undefined)) continue;
      const hasBody = (pathItem.post as JsonObject).requestBody !== undefined;
      kept.set(path, `${hasBody ? "POST" : "GET"} ${path}`);
    }
    return repairOperations(document, ({ path, route, operation }) => {
      const sole = kept.get(path);
      if (sole === undefined || sole === route || operation["x-unsupported"]) return false;
      operation["x-unsupported"] = `it is the same handler as ${sole}`;
      return true;
    });
  },
};

/** The Java method's name, less what springfox and springdoc add to tell the copies apart. */
function handlerOf(operation: JsonObject | undefined): string | undefined {
  const id = operation?.operationId;
  return typeof id === "string" ? id.replace(/(Using[A-Z]+)?(_\d+)*$/, "") : undefined;
}
