import { type Side, childrenOf, propertiesFor, resolve } from "../../api/schema/inspect.js";
import type { NamedSchemas, ObjectSchema, Property, Schema } from "../../api/schema/schema.js";
import type { CodeFile } from "../code.js";

/** Where a schema is being printed. Asking for a name imports it, and has it emitted. */
export interface SchemaScope {
  file: CodeFile;
  named: NamedSchemas;
  typeName(name: string, side: Side): string;
  zodName(name: string): string;
  /** Whether Zod is to fill in defaults, rather than only mention them. */
  defaults?: boolean;
}

export function isPrimitive(value: unknown): boolean {
  return typeof value !== "object" || value === null;
}

/** The named schemas whose request differs from their reply, themselves or in one they refer to. */
export function findTwoSided(named: NamedSchemas): Set<string> {
  const twoSided = new Set<string>();
  const users = new Map<string, Set<string>>();
  const visit = (schema: Schema, owner: string): void => {
    if (schema.kind === "ref")
      users.set(schema.name, (users.get(schema.name) ?? new Set()).add(owner));
    const hasOneWay = schema.kind === "object" && hasOneWayProperty(schema, named);
    if (schema.kind === "file" || schema.replyTypes || hasOneWay) twoSided.add(owner);
    for (const child of childrenOf(schema)) visit(child, owner);
  };
  for (const [name, schema] of named) visit(schema, name);
  for (const name of twoSided) for (const user of users.get(name) ?? []) twoSided.add(user);
  return twoSided;
}

function hasOneWayProperty(object: ObjectSchema, named: NamedSchemas): boolean {
  const isComplete = (side: Side): boolean =>
    propertiesFor(side, object, named).length === object.properties.length;
  return !isComplete("request") || !isComplete("reply");
}

export interface Layout {
  /** Named schemas whose properties all stand unchanged in the object. */
  bases: string[];
  /** Its other properties. */
  own: Property[];
}

/** Splits an object into what it inherits, which is printed by name, and what it adds. */
export function layOut(object: ObjectSchema, side: Side, named: NamedSchemas): Layout {
  const all = propertiesFor(side, object, named);
  if (!object.bases) return { bases: [], own: all };
  const byName = new Map(all.map((property) => [property.name, property]));
  const inherited = new Set<string>();
  const bases = object.bases.filter((name) => {
    const base = resolve({ kind: "ref", pointer: object.pointer, name }, named);
    const properties = base.kind === "object" ? propertiesFor(side, base, named) : [];
    const isIntact = properties.every((property) => {
      const here = byName.get(property.name);
      return here?.schema === property.schema && here.required === property.required;
    });
    if (!isIntact || properties.every((property) => inherited.has(property.name))) return false;
    for (const property of properties) inherited.add(property.name);
    return true;
  });
  return { bases, own: all.filter(({ name }) => !inherited.has(name)) };
}
