import { Ajv } from "ajv";

type Schema = Record<string, unknown>;

export interface ListedTool {
  name: string;
  description?: string;
  inputSchema: unknown;
}

const draft7 = new Ajv({ strict: false });

/** What some host would refuse in a listed tool. Written apart from the generator's own rules, to check them. */
export function hostFaults({ name, description, inputSchema }: ListedTool): string[] {
  const root = inputSchema as Schema;
  const keys = Object.keys((root.properties ?? {}) as Schema);
  const faults = [
    !/^[a-z][a-z0-9_]{0,47}$/.test(name) && "the name is not portable",
    !description && "no description",
    root.type !== "object" && "the root is not an object",
    ["anyOf", "oneOf", "allOf", "not", "if"].some((key) => key in root) &&
      "the root has a combinator",
    ...keys.map((key) => !/^[\w.-]{1,64}$/.test(key) && `the key ${key} is refused`),
    !draft7.validateSchema(root) && `not valid draft-07: ${draft7.errorsText()}`,
    ...schemaFaults(root, ""),
  ];
  return faults.flatMap((fault) => (fault ? [`${name}: ${fault}`] : []));
}

function schemaFaults(node: unknown, at: string): (string | false)[] {
  if (typeof node !== "object" || node === null) return [`${at} is a bare ${String(node)}`];
  const schema = node as Schema;
  const properties = Object.entries((schema.properties ?? {}) as Schema);
  const members = ["anyOf", "oneOf", "allOf"].flatMap((key) => (schema[key] ?? []) as unknown[]);
  const required = (schema.required ?? []) as string[];
  return [
    ["$ref", "$schema", "$defs"].some((key) => key in schema) && `${at} has a $ keyword`,
    Array.isArray(schema.type) && `${at} has a type array`,
    schema.type === undefined && members.length === 0 && `${at} has no type`,
    schema.type === "array" && !schema.items && `${at} is an array with no items`,
    required.some((key) => !properties.some(([name]) => name === key)) &&
      `${at} requires a key it does not have`,
    ...properties.flatMap(([key, property]) => schemaFaults(property, `${at}/${key}`)),
    ...members.flatMap((member, index) => schemaFaults(member, `${at}/${index}`)),
    ...(schema.items ? schemaFaults(schema.items, `${at}/items`) : []),
    ...(typeof schema.additionalProperties === "object"
      ? schemaFaults(schema.additionalProperties, `${at}/*`)
      : []),
  ];
}
