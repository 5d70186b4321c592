import type { OpenApiDocument } from "../../../compiler/openapi/document.js";
import { operationsOf, walk } from "../../../compiler/openapi/walk.js";
import { isSpringfox } from "../springfox.js";
import { isObject } from "../../../base/json.js";
import { hasSpringdocServer } from "../detect.js";
import { hasType } from "../schemas.js";
import type { Repair } from "./repair.js";

const FIELD_OR_PARAMETER = /\/(properties\/[^/]+|parameters\/[^/]+\/schema)(\/items)?$/;

/** springfox 3 and springdoc declare a `Byte`, which often holds a status, as base64. */
export const integers: Repair = {
  name: "integers",
  summary: "let Byte and BigInteger fields take integers",
  apply(document) {
    if (!isSpringfox3(document) && !hasSpringdocServer(document)) return [];
    const changed: string[] = [];
    walk(document, {
      schema(node, pointer) {
        if (node.format === "biginteger") {
          Object.assign(node, { type: "integer", format: "int64" });
        } else if (node.format === "byte" && hasType(node, "string")) {
          if (!FIELD_OR_PARAMETER.test(pointer)) return;
          // A `byte[]` looks the same, so text stays allowed.
          node.type = ["integer", "string"];
          delete node.format;
        } else return;
        changed.push(pointer);
      },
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

/** `double` and `float` have formats, so a bare number is a `BigDecimal`, and usually money. */
export const decimals: Repair = {
  name: "decimals",
  summary: "marked BigDecimal fields, so that they keep their digits",
  apply(document) {
    const changed: string[] = [];
    walk(document, {
      schema(node, pointer) {
        if (!hasType(node, "number") || hasType(node, "string")) return;
        // springfox 3 has a format of its own for it.
        if (node.format !== undefined && node.format !== "bigdecimal") return;
        node.format = "decimal";
        changed.push(pointer);
      },
    });
    return changed;
  },
};

/** Java's `Object` is declared as a JSON object, which would refuse the text and numbers that such maps hold. */
export const openMaps: Repair = {
  name: "openMaps",
  summary: "let a Map<String, Object> hold any value",
  apply(document) {
    const changed: string[] = [];
    walk(document, {
      schema(node, pointer) {
        const values = node.additionalProperties;
        if (!isObject(values) || values.type !== "object" || Object.keys(values).length > 1) return;
        node.additionalProperties = true;
        changed.push(pointer);
      },
    });
    return changed;
  },
};
