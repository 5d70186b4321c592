import { isObject, pointerKeys, type JsonObject, pointerTo, listOf } from "../../base/json.js";
import type { SpecSchema, OpenApiDocument, SchemaObject } from "./document.js";
import { follow, isRef, walk } from "./walk.js";

type Schema = SpecSchema | undefined;

export function namedSchemas(document: OpenApiDocument): Record<string, SpecSchema> {
  return document.components?.schemas ?? {};
}

/** The name of the component that a schema refers to. */
export function schemaNameOf(node: Schema): string | undefined {
  const schema = unwrap(node);
  if (!isRef(schema)) return undefined;
  const [components, schemas, name, deeper] = pointerKeys(schema.$ref);
  return components === "components" && schemas === "schemas" && deeper === undefined
    ? name
    : undefined;
}

/** Removes the `allOf`, `anyOf` or `oneOf` that only adds a description or `null` to one schema. */
function unwrap(node: Schema): Schema {
  if (!isObject(node) || node.properties !== undefined) return node;
  const members = node.allOf ?? node.anyOf ?? node.oneOf ?? [];
  const real = members.filter((member) => !isObject(member) || member.type !== "null");
  return real.length === 1 ? unwrap(real[0]) : node;
}

/** The schema behind any references and wrappers. It is empty for a boolean schema or for none. */
export function schemaOf(document: OpenApiDocument, node: Schema): SchemaObject {
  return follow(document, unwrap(follow(document, unwrap(node))));
}

interface Bean {
  properties: Map<string, SchemaObject>;
  required: Set<string>;
}

/** The fields of a schema, inherited ones included. A scalar, a list or a map has none. */
export function beanOf(document: OpenApiDocument, node: SpecSchema | undefined): Bean {
  const bean: Bean = { properties: new Map(), required: new Set() };
  const seen = new Set<SchemaObject>();
  const collect = (member: SpecSchema | undefined): void => {
    const schema = schemaOf(document, member);
    if (seen.has(schema)) return;
    seen.add(schema);
    schema.allOf?.forEach(collect);
    for (const [name, property] of Object.entries(schema.properties ?? {})) {
      bean.properties.set(name, isObject(property) ? property : {});
    }
    for (const name of listOf(schema.required)) bean.required.add(String(name));
  };
  collect(node);
  return bean;
}

export function fieldNames(document: OpenApiDocument, node: SpecSchema | undefined): string[] {
  return [...beanOf(document, node).properties.keys()];
}

/** Renames components of one section, and every reference to them. `names` maps old to new. */
export function renameComponents(
  document: OpenApiDocument,
  section: string,
  names: Map<string, string>,
): void {
  const components: JsonObject | undefined = document.components;
  if (names.size === 0 || !isObject(components?.[section])) return;
  if (section === "schemas") pinDiscriminators(document, names);

  const retarget = (ref: string): string => {
    const [root, inSection, name = "", ...rest] = pointerKeys(ref);
    const renamed = root === "components" && inSection === section && names.get(name);
    return renamed ? referenceTo(section, renamed, ...rest) : ref;
  };
  walk(document, {
    reference(node) {
      node.$ref = retarget(node.$ref);
    },
    schema({ discriminator }) {
      if (!isObject(discriminator?.mapping)) return;
      for (const [value, target] of Object.entries(discriminator.mapping)) {
        const ref = names.has(target) ? referenceTo("schemas", target) : String(target);
        discriminator.mapping[value] = retarget(ref);
      }
    },
  });
  components[section] = Object.fromEntries(
    Object.entries(components[section]).map(([name, value]) => [names.get(name) ?? name, value]),
  );
}

function referenceTo(...keys: string[]): string {
  return pointerTo("#/components", ...keys);
}

/** Without a mapping, a subtype's name is its value on the wire, which must not change. */
function pinDiscriminators(document: OpenApiDocument, names: Map<string, string>): void {
  const pin = (parent: SchemaObject, name: string | undefined): void => {
    if (name === undefined || !names.has(name) || !isObject(parent.discriminator)) return;
    const mapping = isObject(parent.discriminator.mapping) ? parent.discriminator.mapping : {};
    const isMapped = Object.values(mapping).some(
      (to) => to === name || schemaNameOf({ $ref: to }) === name,
    );
    if (!isMapped)
      parent.discriminator.mapping = { ...mapping, [name]: referenceTo("schemas", name) };
  };
  walk(document, {
    schema(node) {
      for (const member of [node.oneOf, node.anyOf].flat()) pin(node, schemaNameOf(member));
    },
  });
  for (const [name, schema] of Object.entries(namedSchemas(document))) {
    if (!isObject(schema)) continue;
    for (const parent of schema.allOf ?? []) pin(follow(document, parent), name);
  }
}
