import { describe, expect, it } from "vitest";
import { at, BODY, codes, read, specPosting } from "../support.js";

const FILE = { type: "string", format: "binary" };

it.each<[unknown, unknown, string[]]>([
  [{ type: "ref" }, { "x-unresolved": true }, ["invalid-type"]],
  [{ type: "Long" }, { type: "integer", format: "int64" }, []],
  [{ type: ["String", null] }, { type: ["string", "null"] }, []],
  [{ type: "file" }, FILE, []],
  [
    { maxLength: "10", title: 5, readOnly: "true", format: null },
    { maxLength: 10, title: "5", readOnly: true },
    [],
  ],
  [{ properties: { a: null, b: "string" } }, { properties: { a: {}, b: { type: "string" } } }, []],
  [{ properties: [], enum: "a", allOf: [null, {}] }, { allOf: [{}] }, ["wrong-type"]],
  [{ properties: { a: { required: true } } }, { properties: { a: {} }, required: ["a"] }, []],
  [{ required: ["1"], properties: { 1: {} } }, { required: ["1"], properties: { 1: {} } }, []],
  [{ required: "yes" }, {}, []],
  [{ properties: { $ref: { type: "string" } } }, { properties: { $ref: { type: "string" } } }, []],
])("repairs %j", async (schema, expected, warnings) => {
  const source = await read(specPosting(schema));
  expect(at(source, ...BODY)).toEqual(expected);
  expect(codes(source)).toEqual(warnings);
});

it("keeps a long bound a number, and the digits of a long enum value", async () => {
  const source = await read(
    specPosting({ maximum: 0, enum: [0] }).replace(/\b0(?=,?\n)/g, "9223372036854775807"),
  );
  expect(at(source, ...BODY)).toEqual({ maximum: 2 ** 63, enum: ["9223372036854775807"] });
});

describe("binary content", () => {
  const schemaOf = async (openapi: string, type: string, schema?: object): Promise<unknown> => {
    const source = await read({
      openapi,
      paths: { "/a": { post: { requestBody: { content: { [type]: { schema } } } } } },
    });
    return at(source, "paths", "/a", "post", "requestBody", "content", type, "schema");
  };

  it("is implied by a binary media type with no schema", async () => {
    expect(await schemaOf("3.1.0", "image/png")).toEqual(FILE);
    expect(await schemaOf("3.1.0", "application/json", {})).toEqual({});
    expect(await schemaOf("3.1.0", "*/*", {})).toEqual({});
  });

  it("is implied by contentMediaType or an empty schema in a multipart body", async () => {
    const base64 = { type: "string", contentMediaType: "image/png", contentEncoding: "base64" };
    const properties = {
      a: {},
      b: { type: "array", items: { type: "string", contentMediaType: "image/png" } },
      base64,
    };
    const schema = await schemaOf("3.1.0", "multipart/form-data", { properties });
    expect(schema).toMatchObject({ properties: { a: FILE, b: { items: FILE } } });
    expect(schema).toHaveProperty("properties.base64", base64);
  });

  it("is not implied by an empty field before 3.1", async () => {
    const schema = await schemaOf("3.0.0", "multipart/form-data", { properties: { a: {} } });
    expect(schema).not.toHaveProperty("properties.a.format");
  });
});
