import { BASE64_MENTION } from "./keywords.js";
import { resolve } from "../../api/schema/inspect.js";
import type { ApiReply } from "../../api/api.js";
import type { NamedSchemas, Property, Schema } from "../../api/schema/schema.js";
import { memoize } from "../../../base/lazy.js";
import type { ToolEntry } from "../../manifest/manifest.js";
import type { Slot } from "./slots.js";

const CONTENT_NAME = /^(?:file_?)?(?:contents?|text|script|user_?data)(?:_?base64)?$/i;
const TEXT_WORD = /\b(?:text|script|yaml|json|xml|markdown|html|source code|page)\b|文本|脚本/i;
const BINARY_WORD = /\b(?:image|photo|pdf|binary|zip|archive|audio|video)\b|图片|照片|附件|二进制/i;
const MAX_DEPTH = 3;

interface Field {
  path: string;
  /** The spec says that it holds text, and not any file. */
  isText: boolean;
  /** A field beside it names its encoding, which a caller then chooses. */
  hasEncoding: boolean;
}

/** The arguments that a new entry takes as plain text. `slots` have their names. */
export function draftEncoding(
  slots: Slot[],
  schemas: NamedSchemas,
): NonNullable<ToolEntry["args"]> {
  return Object.fromEntries(
    encodedArguments(slots, schemas).map((path) => [path, { encode: "base64" }]),
  );
}

/** The base64 fields of a reply. Any file may be among them, since the runtime leaves alone what is not text. */
export function encodedReplyFields(
  { schema }: ApiReply,
  schemas: NamedSchemas,
): ToolEntry["decode"] {
  const fields = schema ? fieldsIn(schema, MAX_DEPTH, schemas) : [];
  return fields.length > 0 && Object.fromEntries(fields.map(({ path }) => [path, "base64"]));
}

/** A field that may take any file is left to its caller. */
function encodedArguments(slots: Slot[], schemas: NamedSchemas): string[] {
  const properties = slots.flatMap(({ place, name, schema, required }) =>
    place === "body" && name !== undefined ? { name, schema, required } : [],
  );
  // What is committed to a repository or a wiki is nearly always text.
  const isCommit =
    properties.some(({ name }) => /^(?:branch|commit_?message)$/i.test(name)) ||
    properties.some(
      ({ name, schema }) => name === "message" && /commit/i.test(schema.description ?? ""),
    );
  return fieldsAmong(properties, MAX_DEPTH, schemas)
    .filter(({ isText, hasEncoding }) => !hasEncoding && (isText || isCommit))
    .map(({ path }) => path);
}

/** By depth and name, since large specs reach one schema by thousands of paths. */
const knownFields = memoize((_schemas: NamedSchemas) => new Map<string, Field[]>());

function fieldsIn(schema: Schema, depth: number, schemas: NamedSchemas): Field[] {
  if (depth === 0) return [];
  switch (schema.kind) {
    case "ref": {
      const [known, key] = [knownFields(schemas), `${depth} ${schema.name}`];
      if (!known.has(key)) {
        // A schema may hold itself with no property between.
        known.set(key, []);
        known.set(key, fieldsIn(resolve(schema, schemas), depth, schemas));
      }
      return known.get(key) ?? [];
    }
    case "array":
      return fieldsIn(schema.items, depth, schemas);
    case "union":
    case "intersection":
      return schema.members.flatMap((member) => fieldsIn(member, depth, schemas));
    case "object":
      return fieldsAmong(schema.properties, depth, schemas);
    default:
      return [];
  }
}

function fieldsAmong(properties: Property[], depth: number, schemas: NamedSchemas): Field[] {
  const hasEncoding = properties.some(({ name }) => name === "encoding");
  return properties.flatMap(({ name, schema }): Field[] => {
    if (name.includes(".")) return [];
    const own =
      schema.kind === "ref" && schemas.get(schema.name)?.kind === "string"
        ? resolve(schema, schemas)
        : schema;
    if (own.kind !== "string") {
      const inner = fieldsIn(own, depth - 1, schemas);
      return inner.map((field) => ({ ...field, path: `${name}.${field.path}` }));
    }
    if (own.base64 === "text") return [{ path: name, isText: true, hasEncoding }];
    if (!CONTENT_NAME.test(name)) return [];
    const { description = "" } = own;
    const isMarked = own.base64 ?? BASE64_MENTION.test(`${name} ${description}`);
    if (!(isMarked || (hasEncoding && name === "content")) || BINARY_WORD.test(description))
      return [];
    return [{ path: name, isText: TEXT_WORD.test(`${name} ${description}`), hasEncoding }];
  });
}
