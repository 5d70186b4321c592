import type { OpenApiDocument } from "../../../openapi/source.js";
import { hasSpringdocServer } from "../detect.js";
import { operationsOf } from "../operations.js";
import { hasType } from "../schemas.js";
import { isSpringfox } from "../springfox.js";
import { walk } from "../walk.js";
import type { Repair } from "./repair.js";

const FIELD_OR_PARAMETER = /\/(properties\/[^/]+|parameters\/[^/]+\/schema)(\/items)?$/;

/** springfox 3 and springdoc declare a `Byte`, which often holds a status, as base64. */
export const integers: Repair = {
  name: "integers",
  summary: "let Byte and BigInteger fields take integers",
  apply(document) {
    if (!isSpringfox3(document) && !hasSpringdocServer(document)) return [];
    const changed: string[] = [];
    walk(document, (node, pointer) => {
      if (node.format === "biginteger") {
        Object.assign(node, { type: "integer", format: "int64" });
      } else if (node.format === "byte" && hasType(node, "string")) {
        if (!FIELD_OR_PARAMETER.test(pointer)) return;
        // A `byte[]` looks the same, so text stays allowed.
        node.type = ["integer", "string"];
        delete node.format;
      } else return;
      changed.push(pointer);
    });
    return changed;
  },
};

/** springfox 2.9 and 2.10 write `deprecated: false`, and version 3 does not. */
function isSpringfox3(document: OpenApiDocument): boolean {
  return (
    isSpringfox(document) &&
    operationsOf(document).every(({ operation }) => operation.deprecated !== false)
  );
}
