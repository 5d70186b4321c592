import type { JsonObject } from "../../../base/json.js";
import type { Application } from "../application.js";
import { named } from "../model/annotations.js";
import { locationOf, parsedBody } from "../model/classpath.js";
import { evaluate } from "../model/constants.js";
import { isPrimitiveType, shapeOf } from "../model/library.js";
import { type DeclaredType, hierarchy, isDeclared, resolveType } from "../model/types.js";
import type { Method } from "../syntax.js";
import { type JsonLibrary, jsonLibraryOf } from "./jackson-rules.js";
import { jacksonProperties, type JsonProperty } from "./jackson.js";
import { propertiesOf, type BeanProperty } from "./properties.js";

/** The properties that the application's JSON library reads or writes, under their JSON names. */
export function jsonProperties(type: DeclaredType, application: Application): JsonProperty[] {
  const { name, standby } = jsonLibraryOf(application);
  if (name !== "jackson")
    return propertiesOf(type)
      .map((property) =>
        isPrimitiveType(property.type) ? { ...property, isDemanded: false } : property,
      )
      .flatMap((property) => (name === "gson" ? byGson(property) : byFastjson(property, name)));

  const properties = jacksonProperties(type, application);
  for (const { annotations, jsonName, owner, field } of standby ? properties : []) {
    const other =
      standby === "gson"
        ? named(annotations, "SerializedName")?.string("value")
        : named(annotations, "JSONField")?.string("name");
    if (other === undefined || other === jsonName) continue;
    application.classpath.warn({
      code: "java-json-library",
      message: `This field is sent as Jackson's "${jsonName}", not as "${other}": the ${standby} converter is added after Boot's own.`,
      fix: "If the service runs without Jackson, set spring.mvc.converters.preferred-json-mapper, or add the converter with add(0, ...).",
      location: locationOf(owner, field?.line ?? owner.line),
    });
  }
  for (const { annotations, jsonName } of properties) {
    const serial = named(annotations, "SerialName");
    if (!serial || serial.string("value") === jsonName) continue;
    application.classpath.warn({
      code: "java-json-library",
      message: `This field is sent as Jackson's "${jsonName}". If the service uses kotlinx.serialization, it expects "${serial.string("value")}".`,
      fix: "Give it a @JsonProperty of the same name.",
      location: serial.location,
    });
  }
  return properties;
}

/** Gson knows fields, and no accessors. */
function byGson(property: BeanProperty): JsonProperty[] {
  const { field, annotations } = property;
  if (!field || field.modifiers.includes("transient")) return [];
  const jsonName = named(annotations, "SerializedName")?.string("value") ?? field.name;
  return [{ ...property, jsonName, readOnly: false, writeOnly: false }];
}

/** Its second version also honours Jackson's commonest annotations. */
function byFastjson(property: BeanProperty, version: JsonLibrary["name"]): JsonProperty[] {
  const { field, annotations, hasGetter, hasSetter, inConstructor } = property;
  const jackson = version === "fastjson2" ? annotations : [];
  if (field?.modifiers.includes("transient") || named(jackson, "JsonIgnore")) return [];
  const own = named(annotations, "JSONField");
  const isOpen = field?.modifiers.includes("public") === true;
  const isWritten = (hasGetter || isOpen) && own?.boolean("serialize") !== false;
  const isRead = (hasSetter || inConstructor || isOpen) && own?.boolean("deserialize") !== false;
  if (!isWritten && !isRead) return [];
  const jsonName =
    own?.string("name") ?? named(jackson, "JsonProperty")?.string("value") ?? property.name;
  return [{ ...property, jsonName, readOnly: !isRead, writeOnly: !isWritten }];
}

/** The keys that a Map subclass puts into itself. That is how RuoYi's AjaxResult gets `code` and `msg`. */
export function mapKeys(type: DeclaredType): JsonObject | undefined {
  const keys = hierarchy(type)
    .filter(isDeclared)
    .flatMap((owner) =>
      [...owner.declaration.constructors, ...owner.declaration.methods].flatMap((method) =>
        keysPutBy(method, owner),
      ),
    );
  return keys.length > 0 ? Object.fromEntries(keys) : undefined;
}

function keysPutBy(method: Method, owner: DeclaredType): [string, JsonObject][] {
  const calls = parsedBody(owner.declaration, method)?.everyCall ?? [];
  return calls.flatMap(({ name, args: [first, value] }): [string, JsonObject][] => {
    const key = name === "put" && first && evaluate(first, owner.declaration);
    const given = method.parameters.find(
      (each) => value?.kind === "name" && each.name === value.name,
    );
    const shape = given && shapeOf(resolveType(given.type, owner));
    return typeof key === "string" ? [[key, shape?.kind === "scalar" ? shape.schema : {}]] : [];
  });
}
