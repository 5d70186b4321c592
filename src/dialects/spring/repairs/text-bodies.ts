import { follow } from "../../../openapi/refs/resolver.js";
import { contentOf } from "../operations.js";
import { isSpringfox } from "../springfox.js";
import { isText } from "./media-types.js";
import { repairOperations, type Repair } from "./repair.js";

/** A `@RequestBody String` gets the body as it came, so sent as JSON it would keep the quotes. */
export const textBodies: Repair = {
  name: "textBodies",
  summary: "made a String body go as it is, without JSON's quotes",
  apply(document, { report }) {
    const mayBeParameter = isSpringfox(document);
    return repairOperations(document, ({ operation, route, pointer }) => {
      const [[type, media] = [], ...others] = contentOf(document, operation.requestBody);
      if (type !== "application/json" || others.length > 0) return false;
      if (!isText(document, media?.schema)) return false;
      const content = { "text/plain": media };
      const body = follow(document, operation.requestBody);
      operation.requestBody = { ...body, content };
      if (mayBeParameter && body.required !== true) {
        report({
          severity: "warning",
          code: "spring-text-body",
          message: `${route}: the body is sent as text. springfox also calls a String with only @ApiParam a body, and Spring would then ignore it.`,
          fix: "If the parameter has no @RequestBody, convert from the source, or add it under the tool's args, with `in: query`.",
          location: { pointer },
        });
      }
      return true;
    });
  },
};
