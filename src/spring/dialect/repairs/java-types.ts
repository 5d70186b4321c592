import { capitalise, pascalCase } from "../../../base/case.js";
import { isObject, pointerTo } from "../../../base/json.js";
import type { SpecSchema, OpenApiDocument } from "../../../compiler/openapi/document.js";
import {
  renameComponents,
  beanOf,
  namedSchemas,
  schemaNameOf,
  schemaOf,
} from "../../../compiler/openapi/schemas.js";
import { operationsOf, replyOf } from "../../../compiler/openapi/walk.js";
import { hasSpringdocServer, isSpringfox } from "../detect.js";
import { bodySchema, hasType } from "../schemas.js";
import { type Repair, repairEachSchema } from "./repair.js";

const FIELD_OR_PARAMETER = /\/(properties\/[^/]+|parameters\/[^/]+\/schema)(\/items)?$/;

/** springfox 3 and springdoc declare a `Byte`, which often holds a status, as base64. */
export const integers: Repair = {
  name: "integers",
  summary: "let Byte and BigInteger fields take integers",
  apply(document) {
    if (!isSpringfox3(document) && !hasSpringdocServer(document)) return [];
    return repairEachSchema(document, (node, pointer) => {
      if (node.format === "biginteger") {
        Object.assign(node, { type: "integer", format: "int64" });
      } else if (node.format === "byte" && hasType(node, "string")) {
        if (!FIELD_OR_PARAMETER.test(pointer)) return false;
        // A `byte[]` looks the same, so text stays allowed.
        node.type = ["integer", "string"];
        delete node.format;
      } else return false;
      return true;
    });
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
  apply: (document) =>
    repairEachSchema(document, (node) => {
      if (!hasType(node, "number") || hasType(node, "string")) return false;
      // springfox 3 has a format of its own for it.
      if (node.format !== undefined && node.format !== "bigdecimal") return false;
      node.format = "decimal";
      return true;
    }),
};

/** Java's `Object` is declared as a JSON object, which would refuse the text and numbers that such maps hold. */
export const openMaps: Repair = {
  name: "openMaps",
  summary: "let a Map<String, Object> hold any value",
  apply: (document) =>
    repairEachSchema(document, (node) => {
      const values = node.additionalProperties;
      if (!isObject(values) || values.type !== "object" || Object.keys(values).length > 1)
        return false;
      node.additionalProperties = true;
      return true;
    }),
};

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

const NOT_ASCII = /[^ -~]/;

/** springfox writes `Result«List«User»»`, and `@ApiModel("用户")` puts prose where a name belongs. */
export const schemaNames: Repair = {
  name: "schemaNames",
  summary: "gave schemas names that code can use",
  apply(document) {
    const schemas = namedSchemas(document);
    const awkward = Object.keys(schemas)
      .filter((name) => NOT_ASCII.test(name))
      .sort();
    if (awkward.length === 0) return [];

    const fromUse = namesFromUse(document);
    const taken = new Set(Object.keys(schemas));
    const names = new Map<string, string>();
    for (const old of awkward) {
      const base = spelledOut(old) ?? fromUse.get(old) ?? "Model";
      let name = base;
      for (let count = 2; taken.has(name); count++) name = `${base}${count}`;
      taken.add(name);
      names.set(old, name);

      const schema = schemas[old];
      if (isObject(schema) && spelledOut(old) === undefined) schema.description ??= old;
    }
    renameComponents(document, "schemas", names);
    return [...names.values()].map((name) => pointerTo("/components/schemas", name));
  },
};

/** `Map«string,User»` is `MapOfStringAndUser`. Undefined for a name with words in another script. */
function spelledOut(name: string): string | undefined {
  const spelled = name.replaceAll("«", " Of ").replaceAll(",", " And ").replaceAll("»", "");
  return NOT_ASCII.test(spelled) ? undefined : spelled.split(/\W+/).map(capitalise).join("");
}

/** Names each schema after the first path that takes or gives it, or else the field that holds it. */
function namesFromUse(document: OpenApiDocument): Map<string, string> {
  const uses: [schema: SpecSchema | undefined, name: string][] = [];
  for (const entry of operationsOf(document)) {
    const segments = entry.path.split("/").filter((segment) => !segment.startsWith("{"));
    const subject = pascalCase(segments.slice(-2).join(" "));
    const body = bodySchema(document, entry);
    uses.push([body, `${subject}Request`], [replyOf(document, entry)?.schema, `${subject}Reply`]);
  }

  const names = new Map<string, string>();
  const seen = new Set<unknown>();
  // The list grows as it is read, so the uses nearest to a path come first.
  for (const [node, suggested] of uses) {
    const schema = schemaOf(document, node);
    if (node === undefined || seen.has(schema)) continue;
    seen.add(schema);
    const own = schemaNameOf(node);
    if (own !== undefined) names.set(own, suggested);

    const name = (own && spelledOut(own)) ?? suggested;
    uses.push([schema.items, name], [schema.additionalProperties, name]);
    for (const [field, property] of beanOf(document, schema).properties) {
      uses.push([property, name.replace(/(Request|Reply)$/, "") + pascalCase(field)]);
    }
  }
  return names;
}
