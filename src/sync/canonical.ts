import { setOwn } from "../source/objects.js";
import type { OpenApiDocument } from "../source/source.js";
import { isObject, pointerTo, type JsonObject } from "../text/json.js";

/** Keywords whose values are the user's data, to be copied as they are. */
const DATA = new Set(["example", "default", "const", "enum", "security", "mapping", "scopes"]);
/** Keywords whose keys are names in an order that reaches the output. */
const ORDERED_NAMES = new Set([
  "properties",
  "patternProperties",
  "dependentSchemas",
  "dependentRequired",
  "content",
  "encoding",
  "variables",
  "flows",
]);
/** Keywords whose keys are names in no particular order. */
const NAMES = new Set([
  "paths",
  "webhooks",
  "responses",
  "headers",
  "links",
  "$defs",
  "definitions",
]);

/**
 * A copy of the document that is the same however its paths, components and keywords were ordered.
 * It leaves out the examples of whole replies, which are bulky and which generation never reads.
 */
export function canonicalDocument(document: OpenApiDocument): JsonObject {
  return new Canonicaliser().document(document);
}

class Canonicaliser {
  readonly #refs = new Set<string>();

  document(document: OpenApiDocument): JsonObject {
    const copy = mapValues(document, true, (value, key) =>
      key === "components" && isObject(value)
        ? mapValues(value, true, (section, name) =>
            this.#names(section, true, name === "responses"),
          )
        : this.#keyword(value, key, false),
    );
    const { components } = copy;
    if (isObject(components) && isObject(components.examples)) {
      components.examples = mapValues(components.examples, true, (example, name) =>
        this.#refs.has(pointerTo("#/components/examples", name)) ? example : undefined,
      );
    }
    return copy;
  }

  #node(value: unknown, inReply: boolean): unknown {
    if (Array.isArray(value)) return value.map((item) => this.#node(item, inReply));
    if (!isObject(value)) return value;
    if (typeof value.$ref === "string") this.#refs.add(value.$ref);
    return mapValues(value, true, (member, key) => this.#keyword(member, key, inReply));
  }

  #keyword(value: unknown, key: string, inReply: boolean): unknown {
    if (inReply && (key === "example" || key === "examples")) return undefined;
    if (key === "x-additionalOperations") return this.#names(value, true, false);
    if (typeof value !== "object" || DATA.has(key) || key === "value" || key.startsWith("x-")) {
      return value;
    }
    if (key === "examples") return this.#names(value, false, false);
    if (NAMES.has(key)) return this.#names(value, true, inReply || key === "responses");
    if (ORDERED_NAMES.has(key)) return this.#names(value, false, inReply);
    // The examples inside a schema do feed the mock.
    return this.#node(value, inReply && key !== "schema" && key !== "itemSchema");
  }

  #names(value: unknown, sort: boolean, inReply: boolean): unknown {
    if (!isObject(value)) return value;
    return mapValues(value, sort, (member) => this.#node(member, inReply));
  }
}

function mapValues(
  object: JsonObject,
  sort: boolean,
  map: (value: unknown, key: string) => unknown,
): JsonObject {
  const keys = Object.keys(object);
  const copy: JsonObject = {};
  for (const key of sort ? keys.sort() : keys) setOwn(copy, key, map(object[key], key));
  return copy;
}
