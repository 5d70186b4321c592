import { expect, it } from "vitest";
import { upgradeSchema } from "../../../src/openapi/upgrade/schema.js";

const NULL = { type: "null" };
const REF = { $ref: "#/a" };

it.each<[object, object]>([
  [{ type: "string", nullable: true }, { type: ["string", "null"] }],
  [{ type: "string", nullable: false }, { type: "string" }],
  [
    { type: "string", enum: ["a"], "x-nullable": true },
    { type: ["string", "null"], enum: ["a", null] },
  ],
  [
    { ...REF, nullable: true, title: "A" },
    { title: "A", anyOf: [REF, NULL] },
  ],
  [
    { allOf: [REF], nullable: true, readOnly: true },
    { readOnly: true, anyOf: [{ allOf: [REF] }, NULL] },
  ],
  [{ anyOf: [REF], nullable: true }, { anyOf: [REF, NULL] }],
  [
    { ...REF, maxItems: 2, description: "d" },
    { ...REF, description: "d" },
  ],
  [
    { minimum: 1, exclusiveMinimum: true, maximum: 2, exclusiveMaximum: false },
    { exclusiveMinimum: 1, maximum: 2 },
  ],
  [
    { items: [REF], additionalItems: false },
    { prefixItems: [REF], items: false },
  ],
  [{ items: REF, additionalItems: false }, { items: REF }],
  [
    { dependencies: { a: ["b"], c: { example: 1 } } },
    { dependentRequired: { a: ["b"] }, dependentSchemas: { c: { examples: [1] } } },
  ],
  [
    { properties: { nullable: { example: { nullable: true } } } },
    { properties: { nullable: { examples: [{ nullable: true }] } } },
  ],
])("upgrades %j", (schema, expected) => {
  expect(upgradeSchema(structuredClone(schema))).toEqual(expected);
});
