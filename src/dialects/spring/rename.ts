import { follow } from "../../openapi/refs/resolver.js";
import type { OpenApiDocument } from "../../openapi/source.js";
import { isObject, pointerKeys, pointerTo, type JsonObject } from "../../text/json.js";
import { nameOf, namedSchemas } from "./schemas.js";
import { walk } from "./walk.js";

/** Renames components of one section, and every reference to them. `names` maps old to new. */
export function renameComponents(
  document: OpenApiDocument,
  section: string,
  names: Map<string, string>,
): void {
  const { components } = document;
  if (names.size === 0 || !isObject(components?.[section])) return;
  if (section === "schemas") pinDiscriminators(document, names);

  const retarget = (ref: string): string => {
    const [root, inSection, name = "", ...rest] = pointerKeys(ref);
    const renamed = root === "components" && inSection === section && names.get(name);
    return renamed ? referenceTo(section, renamed, ...rest) : ref;
  };
  walk(document, (node) => {
    if (typeof node.$ref === "string") node.$ref = retarget(node.$ref);
    if (!isObject(node.discriminator) || !isObject(node.discriminator.mapping)) return;
    node.discriminator.mapping = Object.fromEntries(
      Object.entries(node.discriminator.mapping).map(([value, target]) => {
        const ref = String(target);
        return [value, retarget(names.has(ref) ? referenceTo("schemas", ref) : ref)];
      }),
    );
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
  const pin = (parent: JsonObject, name: string | undefined): void => {
    if (name === undefined || !names.has(name) || !isObject(parent.discriminator)) return;
    const mapping = isObject(parent.discriminator.mapping) ? parent.discriminator.mapping : {};
    const isMapped = Object.values(mapping).some(
      (to) => to === name || nameOf({ $ref: to }) === name,
    );
    if (!isMapped)
      parent.discriminator.mapping = { ...mapping, [name]: referenceTo("schemas", name) };
  };
  walk(document, (node) => {
    for (const member of [node.oneOf, node.anyOf].flat()) pin(node, nameOf(member));
  });
  for (const [name, schema] of Object.entries(namedSchemas(document))) {
    if (!isObject(schema)) continue;
    for (const parent of [schema.allOf].flat()) pin(follow(document, parent), name);
  }
}
