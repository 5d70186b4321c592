import type { JsonSchema, OpenApiDocument } from "../../../compiler/openapi/document.js";
import { renameComponents } from "../../../compiler/openapi/rename.js";
import { beanOf, namedSchemas, nameOf, schemaOf } from "../../../compiler/openapi/schemas.js";
import { operationsOf, replyOf } from "../../../compiler/openapi/walk.js";
import { capitalise, pascalCase } from "../../../base/case.js";
import { isObject, pointerTo } from "../../../base/json.js";
import { bodySchema } from "../operations.js";
import type { Repair } from "./repair.js";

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
  const uses: [schema: JsonSchema | undefined, name: string][] = [];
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
    const own = nameOf(node);
    if (own !== undefined) names.set(own, suggested);

    const name = (own && spelledOut(own)) ?? suggested;
    uses.push([schema.items, name], [schema.additionalProperties, name]);
    for (const [field, property] of beanOf(document, schema).properties) {
      uses.push([property, name.replace(/(Request|Reply)$/, "") + pascalCase(field)]);
    }
  }
  return names;
}
