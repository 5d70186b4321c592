import {
  setOwn,
  isObject,
  ownMember,
  pointerKeys,
  pointerTo,
  type JsonObject,
  listOf,
} from "../../base/json.js";
import type { OpenApiDocument } from "../openapi/document.js";
import { isRef } from "../openapi/walk.js";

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
const NAMES = new Set(["paths", "responses", "headers", "links", "$defs", "definitions"]);
/** Sections of `components` that are cut down to what the rest refers to. */
const COPIED_LAST = new Set(["schemas", "examples"]);
/** Requests that the API sends. A server never receives them. */
const WEBHOOKS = new Set(["webhooks", "x-webhooks"]);

/**
 * A copy of the document that is the same however its paths, components and keywords were ordered.
 * It leaves out what is bulky and what generation never reads: webhooks, links to other docs, the
 * examples of whole replies, and the schemas and examples that nothing else leads to.
 */
export function canonicalDocument(document: OpenApiDocument): JsonObject {
  return new Canonicaliser().document(document);
}

class Canonicaliser {
  readonly #refs = new Set<string>();

  document(document: OpenApiDocument): JsonObject {
    const copy = mapValues(document, true, (value, key) => {
      if (WEBHOOKS.has(key)) return undefined;
      if (key !== "components" || !isObject(value)) return this.#keyword(value, key, false);
      return mapValues(value, true, (section, name) =>
        COPIED_LAST.has(name) ? section : this.#names(section, true, name === "responses"),
      );
    });
    const { components } = copy;
    if (!isObject(components)) return copy;
    if (isObject(components.schemas)) components.schemas = this.#usedSchemas(components.schemas);
    if (isObject(components.examples))
      components.examples = this.#usedExamples(components.examples);
    return copy;
  }

  #usedSchemas(schemas: JsonObject): JsonObject {
    // A name that code cannot use is replaced by one that no other schema has, used or not.
    if (Object.keys(schemas).some((name) => /[^ -~]/.test(name)))
      return this.#names(schemas, true, false) as JsonObject;
    const children = childrenByParent(schemas);
    const copies = new Map<string, unknown>();
    // The set grows while it is read.
    for (const ref of this.#refs) {
      const [, section, name] = pointerKeys(ref);
      if (section !== "schemas" || name === undefined || copies.has(name)) continue;
      copies.set(name, this.#node(ownMember(schemas, name), false));
      for (const child of children.get(ref) ?? []) this.#refs.add(schemaRef(child));
    }
    return mapValues(schemas, true, (_, name) => copies.get(name));
  }

  #usedExamples(examples: JsonObject): JsonObject {
    return mapValues(examples, true, (example, name) =>
      this.#refs.has(pointerTo("#/components/examples", name))
        ? this.#node(example, false)
        : undefined,
    );
  }

  #node(value: unknown, inReply: boolean): unknown {
    if (Array.isArray(value)) return value.map((item) => this.#node(item, inReply));
    if (!isObject(value)) return value;
    if (typeof value.$ref === "string") this.#refs.add(value.$ref);
    if (isObject(value.mapping)) {
      for (const target of Object.values(value.mapping).map(String))
        this.#refs.add(target.startsWith("#") ? target : schemaRef(target));
    }
    return mapValues(value, true, (member, key) => this.#keyword(member, key, inReply));
  }

  #keyword(value: unknown, key: string, inReply: boolean): unknown {
    if (key === "externalDocs") return undefined;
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

function schemaRef(name: string): string {
  return pointerTo("#/components/schemas", name);
}

/** A subtype refers to its parent, and is in use once the parent is. */
function childrenByParent(schemas: JsonObject): Map<string, string[]> {
  const children = new Map<string, string[]>();
  for (const [name, schema] of Object.entries(schemas)) {
    for (const { $ref } of listOf(ownMember(schema, "allOf")).filter(isRef))
      children.set($ref, [...(children.get($ref) ?? []), name]);
  }
  return children;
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
