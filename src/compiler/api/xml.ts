import type { XmlFields, XmlNode, XmlShape } from "../../contract/operation.js";
import type { SpecSchema, OpenApiDocument, SchemaObject } from "../openapi/document.js";
import { schemaNameOf, schemaOf } from "../openapi/schemas.js";
import { follow } from "../openapi/walk.js";
import { defined, isObject, type JsonObject } from "../../base/json.js";
import { textOf } from "./node.js";

type Node = SpecSchema | undefined;

const NODE_TYPES = ["attribute", "text", "cdata", "none"] as const;
const XML_NAME = /^[\p{L}_][\p{L}\p{N}_.-]*$/u;

/**
 * How a schema's values are written as XML. Undefined when nothing names the root element: neither
 * `xml.name`, nor a component, nor `fallbackName`.
 */
export function lowerXml(
  document: OpenApiDocument,
  schema: Node,
  fallbackName?: string,
): XmlShape | undefined {
  const shapes = new XmlShapes(document);
  const component = [schemaNameOf(schema)].find((name) => XML_NAME.test(name ?? ""));
  const name = textOf(shapes.xmlOf(schema).name) ?? component ?? fallbackName;
  if (name === undefined) return undefined;
  // A part may be repeated for each item, but a whole body has one root.
  const root = { name, ...shapes.nodeOf(schema, name, { isRoot: fallbackName === undefined }) };
  const types = Object.fromEntries(shapes.types);
  return { root, types: shapes.types.size > 0 ? types : undefined };
}

/** The declared properties of a schema and of all that it combines, inherited ones first. */
export function xmlPropertiesOf(document: OpenApiDocument, node: Node): Map<string, SpecSchema> {
  const found = new Map<string, SpecSchema>();
  const seen = new Set<SchemaObject>();
  const collect = (member: Node): void => {
    if (!isObject(member) || seen.has(member)) return;
    seen.add(member);
    if (member.$ref !== undefined) collect(follow(document, member));
    member.allOf?.forEach(collect);
    for (const [name, property] of Object.entries(member.properties ?? {}))
      found.set(name, merged(found.get(name), property));
    [...(member.oneOf ?? []), ...(member.anyOf ?? [])].forEach(collect);
  };
  collect(node);
  return found;
}

/** A subtype that only narrows a property leaves it as it was written. */
function merged(earlier: Node, later: SpecSchema): SpecSchema {
  return earlier === undefined || (isObject(later) && later.xml) ? later : earlier;
}

class XmlShapes {
  /** The fields of named schemas, which may contain themselves. */
  readonly types = new Map<string, XmlFields>();
  readonly #document: OpenApiDocument;
  readonly #openLists = new Set<SchemaObject>();

  constructor(document: OpenApiDocument) {
    this.#document = document;
  }

  /** What stands beside a reference wins over what its target says. */
  xmlOf(node: Node): JsonObject {
    const target = follow(this.#document, node);
    const layers = [schemaOf(this.#document, node), ...(target.allOf ?? []), target, node];
    return Object.assign({}, ...layers.map((each) => (isObject(each) ? each.xml : undefined)));
  }

  nodeOf(node: Node, key: string, { isRoot = false, keepsKey = false } = {}): XmlNode {
    const xml = this.xmlOf(node);
    const schema = schemaOf(this.#document, node);
    const local = (keepsKey ? undefined : textOf(xml.name)) ?? key;
    const as = isRoot ? undefined : nodeTypeOf(xml);
    // A default namespace does not reach an attribute, and would move its element instead.
    const needsPrefix = as === "attribute" && textOf(xml.namespace) && !local.includes(":");
    const prefix = textOf(xml.prefix) || (needsPrefix ? `ns-${local}` : undefined);
    const name = prefix ? `${prefix}:${local}` : local;
    const own = defined({
      name: name === key ? undefined : name,
      namespace: textOf(xml.namespace),
    });
    const isList = [schema.type].flat().includes("array") || schema.items !== undefined;
    if (as !== undefined && as !== "none") return { ...own, as };
    if (!isList) return defined({ ...own, as, fields: this.#fieldsOf(node) });
    if (this.#openLists.has(schema)) return own;

    const isWrapped = isRoot || xml.wrapped === true || xml.nodeType === "element";
    this.#openLists.add(schema);
    const itemName = isRoot ? (schemaNameOf(schema.items) ?? local) : isWrapped ? local : key;
    const items = this.nodeOf(schema.items, itemName);
    this.#openLists.delete(schema);
    return isWrapped ? { ...own, items: { name: itemName, ...items } } : items;
  }

  #fieldsOf(node: Node): XmlNode["fields"] {
    const component = schemaNameOf(node);
    if (component !== undefined && this.types.has(component)) return component;
    const properties = [...xmlPropertiesOf(this.#document, node)];
    const { additionalProperties } = schemaOf(this.#document, node);
    if (isObject(additionalProperties)) properties.push(["*", additionalProperties]);
    if (properties.length === 0) return undefined;

    if (component !== undefined) this.types.set(component, {});
    const names = properties.map(([key, property]) => this.xmlOf(property).name ?? key);
    const fields = Object.fromEntries(
      properties.map(([key, property], index) => {
        // Two properties of one type would both take that type's name, and could not be told apart.
        const isShared = names.some((name, at) => at !== index && name === names[index]);
        const isBorrowed = isObject(property) && property.xml?.name === undefined;
        return [
          key,
          this.nodeOf(property, key, { keepsKey: key === "*" || (isShared && isBorrowed) }),
        ];
      }),
    );
    if (component !== undefined) this.types.set(component, fields);
    return component ?? fields;
  }
}

function nodeTypeOf(xml: JsonObject): XmlNode["as"] {
  if (xml.attribute === true) return "attribute";
  if (xml["x-ms-text"] === true || xml["x-text"] === true) return "text";
  return NODE_TYPES.find((type) => type === xml.nodeType);
}
