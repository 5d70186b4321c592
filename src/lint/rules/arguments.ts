import { resolve } from "../../api/schema/inspect.js";
import type { NamedSchemas, Schema } from "../../api/schema/schema.js";
import type { Server } from "../../plan/server.js";
import { about, argumentKey, type RawFinding } from "../finding.js";
import { someOf } from "../../text/plural.js";

export function* checkArguments({ tools, schemas }: Server): Iterable<RawFinding> {
  for (const tool of tools) {
    const bare = tool.input.properties
      .filter(({ name, schema }) => !isExplained(schema, name, schemas))
      .map(({ name }) => name);
    const [first] = bare;
    if (first === undefined) continue;
    const key = argumentKey(tool);
    yield about(tool, {
      at: [key, first],
      code: "undescribed-argument",
      message: `has no description for ${bare.length === 1 ? "the argument" : "the arguments"} ${someOf(bare)}.`,
      fix: `Give the meaning and an example, as \`${key}: { <argument>: { description: ... } }\`.`,
    });
  }
}

/** A closed set, a file and an object with named fields say enough by themselves. */
function isExplained(given: Schema, name: string, named: NamedSchemas, depth = 2): boolean {
  const schema = resolve(given, named);
  // Springfox and others repeat the name where the author wrote nothing.
  const text = schema.description?.trim().toLowerCase();
  if (text && text !== name.toLowerCase()) return true;
  if (schema.kind === "enum" || schema.kind === "file") return true;
  if (schema.kind === "object") return schema.properties.length > 0;
  if (depth === 0) return false;
  const explains = (part: Schema): boolean => isExplained(part, name, named, depth - 1);
  if (schema.kind === "array") return explains(schema.items);
  return "members" in schema && schema.members.some(explains);
}
