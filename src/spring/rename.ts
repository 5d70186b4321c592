import type { OpenApiDocument } from "../source/source.js";
import { isObject, pointerKeys, pointerTo, type JsonObject } from "../text/json.js";
import { follow, nameOf, namedSchemas, targetOf } from "./schemas.js";
import { walk } from "./walk.js";

/** Renames component schemas, and every reference to them. `names` maps old to new. */
export function renameSchemas(document: OpenApiDocument, names: Map<string, string>): void {
  if (names.size === 0 || !document.components) return;
  pinDiscriminators(document, names);

  const retarget = (ref: string): string => {
    const [components, section, name = "", ...rest] = pointerKeys(targetOf({ $ref: ref }) ?? "");
    const renamed = components === "components" && section === "schemas" && names.get(name);
    return renamed ? referenceTo(renamed, ...rest) : ref;
  };
  walk(document, (node) => {
    if (typeof node.$ref === "string") node.$ref = retarget(node.$ref);
    if (!isObject(node.discriminator) || !isObject(node.discriminator.mapping)) return;
    node.discriminator.mapping = Object.fromEntries(
      Object.entries(node.discriminator.mapping).map(([value, target]) => {
        const ref = String(target);
        return [value, retarget(names.has(ref) ? referenceTo(ref) : ref)];
      }),
    );
  });
  document.components.schemas = Object.fromEntries(
    Object.entries(namedSchemas(document)).map(([name, schema]) => [
      names.get(name) ?? name,
      schema,
    ]),
  );
}

function referenceTo(...keys: string[]): string {
  return `#${pointerTo("/components/schemas", ...keys).replaceAll("%", "%25")}`;
}

/** Without a mapping, a subtype's name is its value on the wire, which must not change. */
function pinDiscriminators(document: OpenApiDocument, names: Map<string, string>): void {
  const pin = (parent: JsonObject | undefined, name: string | undefined): void => {
    if (name === undefined || !names.has(name) || !isObject(parent?.discriminator)) return;
    const mapping = isObject(parent.discriminator.mapping) ? parent.discriminator.mapping : {};
    const isMapped = Object.values(mapping).some(
      (to) => to === name || nameOf({ $ref: to }) === name,
    );
    if (!isMapped) parent.discriminator.mapping = { ...mapping, [name]: referenceTo(name) };
  };
  walk(document, (node) => {
    for (const member of [node.oneOf, node.anyOf].flat()) pin(node, nameOf(member));
  });
  for (const [name, schema] of Object.entries(namedSchemas(document))) {
    if (!isObject(schema)) continue;
    for (const parent of [schema.allOf].flat()) pin(follow(document, parent), name);
  }
}
