import type { Bounds } from "../../../wire/schema/numbers.js";

/** What any schema may say about itself. */
export interface SchemaNotes {
  /** Where it stands in the OpenAPI document or the manifest. */
  pointer: string;
  title?: string;
  description?: string;
  default?: unknown;
  examples?: unknown[];
  deprecated?: boolean;
  readOnly?: boolean;
  writeOnly?: boolean;
  /** Null is allowed as well. */
  nullable?: boolean;
  /** As an optional property it may be null, which its framework allows and its spec does not say. */
  mayBeNull?: boolean;
  /** Further JSON types that it has in replies. Requests are checked without them. */
  replyTypes?: string[];
  /** It states no `type`. Its keywords suggest this kind, but values of other types are valid. */
  implied?: boolean;
  rules?: Rule[];
  /** On a named schema: the pointers of the `$ref`s to it. Kept only where its name is not ASCII. */
  usedAt?: string[];
}

/** A condition that narrows the valid values without changing their type. */
export type Rule =
  | { kind: "not" | "propertyNames"; schema: Schema }
  | { kind: "if"; schema: Schema; met?: Schema; unmet?: Schema }
  | { kind: "dependent"; name: string; schema: Schema }
  | { kind: "contains"; schema: Schema; min: number; max?: number };

/** A JavaScript regular expression. */
export interface Pattern {
  source: string;
  flags: string;
}

interface SimpleSchema extends SchemaNotes {
  kind: "any" | "never" | "null" | "boolean" | "file";
}

export interface NumberSchema extends SchemaNotes, Bounds {
  kind: "number";
  integer: boolean;
  /** `int64` and `decimal` may be given as a string of digits. */
  format?: string;
}

export interface StringSchema extends SchemaNotes {
  kind: "string";
  format?: string;
  minLength?: number;
  maxLength?: number;
  pattern?: Pattern;
  /** How this field's date is written upstream, where it differs from the service's setting. */
  date?: { format?: string; zone?: string };
  /** The spec marks it as base64, of text or of anything. */
  base64?: "text" | "any";
  /** The caller gives plain text, which is sent in this encoding. */
  encode?: "base64";
}

export interface EnumSchema extends SchemaNotes {
  kind: "enum";
  values: unknown[];
  /** What each value stands for, where the spec says. */
  labels?: ReadonlyMap<unknown, string>;
  /** The plain schema that gives its TypeScript type, so that a new code breaks no handler. */
  typedAs?: Schema;
}

export interface ArraySchema extends SchemaNotes {
  kind: "array";
  items: Schema;
  prefixItems?: Schema[];
  minItems?: number;
  maxItems?: number;
  uniqueItems?: boolean;
  /** It is sent as one text, with this between its items. */
  delimiter?: string;
}

export interface Property {
  name: string;
  schema: Schema;
  required: boolean;
}

export interface ObjectSchema extends SchemaNotes {
  kind: "object";
  properties: Property[];
  /** Absent when the schema does not say, and `false` when it allows no others. */
  additional?: Schema | false;
  patterns?: { pattern: Pattern; schema: Schema }[];
  /** Closed by `unevaluatedProperties`, so merging it with others allows nothing more. */
  isSealed?: boolean;
  /** Named schemas that were merged into this one. */
  bases?: string[];
  minProperties?: number;
  maxProperties?: number;
}

export interface UnionSchema extends SchemaNotes {
  kind: "union";
  members: Schema[];
  /** A discriminator's parent: the last member is its own fields, and the others are its subtypes. */
  isFamily?: boolean;
}

interface IntersectionSchema extends SchemaNotes {
  kind: "intersection";
  members: Schema[];
}

export interface RefSchema extends SchemaNotes {
  kind: "ref";
  /** The key in `NamedSchemas`. */
  name: string;
  /** In a union with a discriminator: what selects this member. A hint, which is not enforced. */
  tag?: { property: string; value: string };
}

export type Schema =
  | SimpleSchema
  | NumberSchema
  | StringSchema
  | EnumSchema
  | ArraySchema
  | ObjectSchema
  | UnionSchema
  | IntersectionSchema
  | RefSchema;

/** The targets of every `$ref` in use. */
export type NamedSchemas = ReadonlyMap<string, Schema>;

/** Finds named schemas. One that is not there allows anything. */
export interface SchemaLookup {
  get(name: string): Schema | undefined;
}
