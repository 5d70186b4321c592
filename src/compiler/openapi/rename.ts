import type { OpenApiDocument, SchemaObject } from "./document.js";
import { follow, walk } from "./walk.js";
import { isObject, type JsonObject, pointerKeys, pointerTo } from "../../base/json.js";
import { namedSchemas, nameOf } from "./schemas.js";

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
      (to) => to === name || nameOf({ $ref: to }) === name,
    );
    if (!isMapped)
      parent.discriminator.mapping = { ...mapping, [name]: referenceTo("schemas", name) };
  };
  walk(document, {
    schema(node) {
      for (const member of [node.oneOf, node.anyOf].flat()) pin(node, nameOf(member));
    },
  });
  for (const [name, schema] of Object.entries(namedSchemas(document))) {
    if (!isObject(schema)) continue;
    for (const parent of schema.allOf ?? []) pin(follow(document, parent), name);
  }
}
