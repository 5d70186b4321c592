import { Ajv } from "ajv";
import { expect, it } from "vitest";
import { Advertiser } from "../../../../src/compiler/plan/schema/advertise.js";
import type { JsonObject } from "../../../../src/base/json.js";
import { lower, lowerInput, ref } from "../../emit/schema/support.js";
import { hostProblems } from "./host-rules.js";

const ajv = new Ajv({ strict: false, validateFormats: false });
const fields = (count: number, value: unknown): JsonObject =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`field${n}`, value]));

function listed(properties: JsonObject, schemas?: JsonObject): JsonObject {
  const { schema, named } = lowerInput(properties, schemas);
  const result = new Advertiser(named).input(schema);
  expect(hostProblems(result)).toEqual([]);
  return result;
}

it("carries what the model needs, in keywords and in words", () => {
  const { properties } = listed(
    {
      size: {
        type: "integer",
        description: "Page size.",
        minimum: 1,
        maximum: 100,
        default: 20,
        examples: [50, "x"],
      },
      state: { ...ref("State"), deprecated: true },
      level: {
        oneOf: [
          { const: 1, title: "Low" },
          { const: 2, title: "High" },
        ],
      },
      code: { type: "string", pattern: "(?i)^a" },
    },
    { State: { enum: ["open", null], description: "状态" } },
  );
  expect(properties).toEqual({
    size: {
      type: "integer",
      minimum: 1,
      maximum: 100,
      default: 20,
      examples: [50],
      description: "Page size. (1 to 100; default 20)",
    },
    state: {
      anyOf: [{ type: "string", enum: ["open"] }, { type: "null" }],
      description: "Deprecated. 状态",
    },
    level: { type: "integer", enum: [1, 2], description: "1: Low; 2: High" },
    code: { type: "string" },
  });
});

it("cuts what is large, says so, keeps what is small, and still accepts every valid value", () => {
  const leaf = { type: "string", description: "A field with some words about it." };
  const result = listed(
    {
      large: { type: "object", properties: fields(30, ref("Wide")) },
      small: { type: "object", properties: { inner: { type: "object", properties: { leaf } } } },
      country: { enum: Array.from({ length: 900 }, (_, n) => `country-${n}`) },
    },
    { Wide: { type: "object", properties: fields(30, leaf), additionalProperties: false } },
  );
  expect(Buffer.byteLength(JSON.stringify(result))).toBeLessThanOrEqual(5000);
  expect(result.properties).toMatchObject({
    large: { description: expect.stringContaining("Not shown in full") },
    small: { properties: { inner: { properties: { leaf } } } },
    country: { type: "string", description: expect.stringContaining("one of 900 values") },
  });
  expect(
    ajv.validate(result, { large: fields(30, fields(30, "x")), small: {}, country: "country-899" }),
  ).toBe(true);
});

it("lists every argument, however many there are", () => {
  expect(
    Object.keys(listed(fields(400, { type: "string" })).properties as JsonObject),
  ).toHaveLength(400);
});

it("accepts a value of any variant where variants are shown as one", () => {
  const variants = [
    { properties: { a: { type: "string" } }, required: ["a"] },
    { properties: { b: { type: "integer" } } },
  ];
  const result = listed({
    value: { type: "object", properties: { id: { type: "integer" } }, anyOf: variants },
  });
  expect(result).toMatchObject({ properties: { value: { properties: { id: {}, a: {}, b: {} } } } });
  expect(ajv.validate(result, { value: { id: 1, b: 2 } })).toBe(true);
});

it("describes a result without ever failing one", () => {
  const pet = {
    type: "object",
    required: ["id"],
    properties: { id: { type: "integer", description: "Its id." } },
  };
  const { schema, named } = lower({ type: "array", items: pet });
  const output = new Advertiser(named).output(schema);
  expect(output).toEqual({
    type: "object",
    properties: {
      result: {
        description: "array of object",
        items: { properties: { id: { description: "Its id. (integer)" } } },
      },
    },
  });
  for (const value of [{}, { result: null }, { result: [{ id: "x" }, 3] }])
    expect(ajv.validate(output, value)).toBe(true);
});
