import { describe, expect, it } from "vitest";
import { requestObject, resolve } from "../../../../src/compiler/api/schema/inspect.js";
import { accepts } from "../../../../src/wire/schema/values.js";
import type { JsonObject } from "../../../../src/base/json.js";
import { lower, ref, zodOf } from "../../emit/schema/support.js";

const string = { type: "string" };
const integer = { type: "integer" };
const object = (properties: JsonObject, more: JsonObject = {}): JsonObject => ({
  type: "object",
  properties,
  ...more,
});

interface Case {
  schema: unknown;
  schemas?: JsonObject;
  valid: unknown[];
  invalid?: unknown[];
  warning?: string;
}

const CASES: Record<string, Case> = {
  "allOf, merged deeply with a lone required": {
    schema: { allOf: [ref("Base"), object({ at: object({ y: integer }) }), { required: ["at"] }] },
    schemas: { Base: object({ at: object({ x: integer }, { required: ["x"] }) }) },
    valid: [{ at: { x: 1, y: 2 } }],
    invalid: [{}, { at: { y: 2 } }, { at: { x: 1, y: "2" } }],
  },
  "a closed part of an allOf": {
    schema: {
      allOf: [object({ a: string }, { additionalProperties: false }), object({ b: string })],
    },
    valid: [{ a: "", b: "" }],
    invalid: [{ c: "" }],
    warning: "closed-all-of",
  },
  "a child that changes a property's type": {
    schema: { allOf: [object({ id: string }), object({ id: integer })] },
    valid: [{ id: 1 }],
    warning: "contradictory-schema",
  },
  "overlapping oneOf beside properties": {
    schema: object({ a: string, b: string }, { oneOf: [{ required: ["a"] }, { required: ["b"] }] }),
    valid: [{ a: "" }, { a: "", b: "" }],
    invalid: [{}, { a: 1 }],
    warning: "one-of-overlap",
  },
  "readOnly behind a reference": {
    schema: object({ id: ref("Id"), name: string }, { required: ["id", "name"] }),
    schemas: { Id: { ...integer, readOnly: true } },
    valid: [{ name: "" }],
    invalid: [{}],
  },
  "a nullable enum that omits null": {
    schema: { type: ["string", "null"], enum: ["a"] },
    valid: ["a", null],
    invalid: ["b"],
  },
  "an enum of the wrong type": {
    schema: { ...integer, enum: ["1", "2"] },
    valid: [1],
    invalid: [3],
    warning: "contradictory-enum",
  },
  "an enum that nothing fits": {
    schema: { ...integer, enum: ["ON"] },
    valid: [1, "ON"],
    warning: "contradictory-enum",
  },
  "an enum on an array": {
    schema: { type: "array", items: string, enum: ["a"] },
    valid: [["a"]],
    invalid: [["b"]],
    warning: "contradictory-enum",
  },
  "an enum with a long id": {
    schema: { ...integer, format: "int64", enum: [1, "9007199254740993"] },
    valid: [1, "9007199254740993"],
    warning: "contradictory-enum",
  },
  "a tuple with an open item": {
    schema: { type: "array", prefixItems: [{}, integer], minItems: 1 },
    valid: [[null], ["a", 1, "b"]],
    invalid: [[], ["a", "b"]],
  },
  "lengths in code points": { schema: { ...string, maxLength: 1 }, valid: ["𠮷"], invalid: ["ab"] },
  "a decimal step": {
    schema: { type: "number", multipleOf: 0.01 },
    valid: [19.99, 0.07],
    invalid: [0.075],
  },
  "formats, which are not enforced": { schema: { ...string, format: "uuid" }, valid: ["42"] },
  "a foreign pattern": {
    schema: { ...string, pattern: "[a&&b]" },
    valid: ["x"],
    warning: "unsupported-pattern",
  },
  "not, over what is checked loosely": {
    schema: { not: { ...string, pattern: "[a&&b]" } },
    valid: ["x"],
    warning: "keyword-not-enforced",
  },
  "mutual recursion": {
    schema: ref("A"),
    schemas: {
      A: object({ b: ref("B") }),
      B: object({ a: { allOf: [ref("A"), { required: ["b"] }] } }),
    },
    valid: [{ b: { a: { b: {} } } }],
    invalid: [{ b: { a: {} } }, { b: { a: { b: 1 } } }],
  },
  "two recursive schemas in one allOf": {
    schema: { allOf: [ref("A"), ref("B")] },
    schemas: { A: object({ next: ref("A"), a: string }), B: object({ next: ref("B"), b: string }) },
    valid: [{ next: { next: { next: { next: { next: { a: "" } } } } } }],
    invalid: [{ next: { next: { next: { next: { next: { b: 1 } } } } } }],
  },
  "a cycle with nothing in it": {
    schema: ref("A"),
    schemas: { A: ref("B"), B: { anyOf: [ref("A"), string] } },
    valid: [1],
    warning: "circular-schema",
  },
  "a dangling reference": { schema: ref("Gone"), valid: [1], warning: "dangling-ref" },
  "something that is no schema": {
    schema: object({ a: "string" }),
    valid: [{ a: 1 }],
    warning: "invalid-schema",
  },
  "an unknown type": { schema: { type: "text" }, valid: [1], warning: "unknown-type" },
};

it.each(Object.entries(CASES))(
  "handles %s",
  (_name, { schema, schemas, valid, invalid = [], warning }) => {
    const lowered = lower(schema, schemas);
    const zod = zodOf(lowered);
    expect([...valid, ...invalid].filter((value) => accepts(zod, value))).toEqual(valid);
    if (warning) expect(lowered.warnings.map(({ code }) => code)).toContain(warning);
    else expect(lowered.warnings).toEqual([]);
  },
);

it.each([
  [{ ...integer, default: "10" }, 10],
  [{ type: "boolean", default: "false" }, false],
  [{ type: "array", items: string, default: "id" }, ["id"]],
  [{ ...string, enum: ["a"], default: "b" }, undefined],
])("mends or drops the default of %j", (schema, expected) => {
  const { schema: lowered, warnings } = lower(schema);
  expect(lowered.default).toEqual(expected);
  expect(warnings).toMatchObject([
    { code: "contradictory-default", location: { pointer: "/root" } },
  ]);
});

it("follows a chain of thousands of references, and cuts runaway nesting", () => {
  const chain = Array.from({ length: 3000 }, (_, n) => [
    `S${n}`,
    object({ next: ref(`S${(n + 1) % 3000}`) }),
  ]);
  expect(lower(ref("S0"), Object.fromEntries(chain) as JsonObject).named.size).toBe(3000);
  const nested = chain.reduce<JsonObject>((items) => ({ type: "array", items }), {});
  expect(lower(nested).warnings).toMatchObject([{ code: "invalid-schema" }]);
});

it("keeps a parameter whose schema is that of a read-only property", () => {
  const { schema, named } = lower(ref("Id"), { Id: { ...integer, readOnly: true } });
  const properties = [{ name: "id", schema, required: true }];
  const zod = zodOf({
    schema: { kind: "object", pointer: "", properties, additional: false },
    named,
  });
  expect([accepts(zod, { id: 1 }), accepts(zod, {})]).toEqual([true, false]);
});

it("lets what a reference says about itself win", () => {
  const schemas = { Id: { ...string, description: "An id", maxLength: 3 } };
  const { schema, named } = lower({ ...ref("Id"), description: "The owner" }, schemas);
  expect(resolve(schema, named)).toMatchObject({
    kind: "string",
    maxLength: 3,
    description: "The owner",
  });
});

describe("a body as arguments", () => {
  const argumentsOf = (node: unknown, schemas?: JsonObject): unknown => {
    const { schema, named, warnings } = lower(node, schemas);
    expect(warnings.filter(({ severity }) => severity === "warning")).toEqual([]);
    const view = requestObject(schema, named);
    return (
      view && [view.exact, ...view.object.properties.map((p) => p.name + (p.required ? "!" : ""))]
    );
  };
  const pet = object(
    { kind: string },
    { required: ["kind"], discriminator: { propertyName: "kind" } },
  );
  const cat = { allOf: [ref("Pet"), object({ lives: integer }, { required: ["lives"] })] };
  const dog = { anyOf: [{ allOf: [ref("Pet"), object({ breed: string })] }, { type: "null" }] };

  it.each([
    ["by a mapping", { ...pet, discriminator: { propertyName: "kind", mapping: { dog: "Dog" } } }],
    ["by oneOf", { ...pet, oneOf: [ref("Cat"), ref("Dog")] }],
  ])("offers the fields of subtypes that the parent lists %s", (_name, parent) => {
    const schemas = { Pet: parent, Cat: cat, Dog: dog };
    expect(argumentsOf(ref("Pet"), schemas)).toEqual([false, "kind!", "lives", "breed"]);
    expect(argumentsOf(ref("Cat"), schemas)).toEqual([true, "kind!", "lives!"]);
  });

  it("is inexact where rules remain, and leaves out readOnly", () => {
    const properties = { id: { ...integer, readOnly: true }, a: string };
    expect(argumentsOf(object(properties))).toEqual([true, "a"]);
    expect(argumentsOf(object(properties, { minProperties: 1 }))).toEqual([false, "a"]);
  });

  it.each([
    { type: "object" },
    { additionalProperties: string },
    { type: "array" },
    { anyOf: [object({ a: string }), string] },
  ])("is not spread for %j", (schema) => {
    expect(argumentsOf(schema)).toBeUndefined();
  });
});
