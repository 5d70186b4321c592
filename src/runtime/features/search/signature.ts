import type { JsonSchema, ToolListing } from "../../../contract/catalog.js";
import { isObject } from "../../shape/outcome.js";

const IDENTIFIER = /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u;
const SCALARS: Record<string, string> = {
  string: "string",
  number: "number",
  integer: "number",
  boolean: "boolean",
  null: "null",
};

/** How a script calls a tool. */
export function signatureOf({ definition, reply }: ToolListing): string {
  const { name, inputSchema, outputSchema } = definition;
  const member = IDENTIFIER.test(name) ? `.${name}` : `[${JSON.stringify(name)}]`;
  const optional = listOf(inputSchema.required).length > 0 ? "" : "?";
  const result = reply ?? (outputSchema ? typeOf(outputSchema) : "any");
  return `tools${member}(args${optional}: ${typeOf(inputSchema)}): Promise<${result}>`;
}

function typeOf(schema: unknown): string {
  if (!isObject(schema)) return "any";
  const values = "const" in schema ? [schema.const] : listOf(schema.enum);
  const options = listOf(schema.anyOf ?? schema.oneOf);
  let members: string[];
  if (values.length > 0) members = values.map((value) => JSON.stringify(value));
  else if (options.length > 0 && !schema.properties) members = options.map(typeOf);
  else members = [schema.type].flat().map((type) => typeNamed(String(type), schema));
  return [...new Set(members)].join(" | ");
}

function typeNamed(type: string, schema: JsonSchema): string {
  if (type === "array") return `Array<${typeOf(schema.items)}>`;
  if (type !== "object") return SCALARS[type] ?? "any";
  const { properties, required, additionalProperties } = schema;
  if (!isObject(properties)) return `Record<string, ${typeOf(additionalProperties)}>`;
  const fields = Object.entries(properties).map(([name, field]) => {
    const key = IDENTIFIER.test(name) ? name : JSON.stringify(name);
    return `${key}${listOf(required).includes(name) ? "" : "?"}: ${typeOf(field)}`;
  });
  return fields.length > 0 ? `{ ${fields.join("; ")} }` : "{}";
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
