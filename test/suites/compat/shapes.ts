import { isObject } from "../../../src/base/json.js";

/** The path and type of each field in a JSON value, such as `.files[].path: string`. */
export function fieldsOf(value: unknown, path = ""): string[] {
  if (Array.isArray(value)) {
    return [`${path}: array`, ...value.flatMap((item) => fieldsOf(item, `${path}[]`))];
  }
  if (!isObject(value)) return [`${path}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, member]) => fieldsOf(member, `${path}.${key}`));
}

interface Schema {
  $ref?: string;
  definitions?: Record<string, Schema>;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  enum?: unknown[];
  const?: unknown;
}

/** The path of each key that a JSON Schema allows, and of each value that it lists. */
export function keysOfSchema(root: Schema): string[] {
  function visit(schema: Schema | boolean | undefined, path: string, refs: string[]): string[] {
    if (typeof schema !== "object") return [];
    const { $ref, properties = {}, allOf = [], anyOf = [], oneOf = [] } = schema;
    if ($ref) {
      const target = root.definitions![$ref.split("/").at(-1)!];
      return refs.includes($ref) ? [] : visit(target, path, [...refs, $ref]);
    }
    const values = schema.enum ?? ("const" in schema ? [schema.const] : []);
    return [
      path,
      ...values.map((value) => `${path} = ${JSON.stringify(value)}`),
      ...Object.entries(properties).flatMap(([key, each]) => visit(each, `${path}.${key}`, refs)),
      ...visit(schema.additionalProperties, `${path}.*`, refs),
      ...visit(schema.items, `${path}[]`, refs),
      ...[...allOf, ...anyOf, ...oneOf].flatMap((each) => visit(each, path, refs)),
    ];
  }
  return visit(root, "", []);
}
