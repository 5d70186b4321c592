import { expect, it } from "vitest";
import { at, BODY, read, specPosting } from "../support.js";

const NULL = { type: "null" };
const REF = { $ref: "#/components/schemas/A" };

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
  [{ discriminator: "kind" }, { discriminator: { propertyName: "kind" } }],
  [{ discriminator: { mapping: {} } }, {}],
  [
    { discriminator: { propertyName: "kind", mapping: { a: "A", b: 1 } } },
    { discriminator: { propertyName: "kind", mapping: { a: "A" } } },
  ],
  [{ "x-delimiter": ";", "x-date-format": { ours: false } }, { "x-delimiter": ";" }],
  [{ items: REF, additionalItems: false }, { items: REF }],
  [
    { dependencies: { a: ["b"], c: { example: 1 } } },
    { dependentRequired: { a: ["b"] }, dependentSchemas: { c: { examples: [1] } } },
  ],
  [
    { properties: { nullable: { example: { nullable: true } } } },
    { properties: { nullable: { examples: [{ nullable: true }] } } },
  ],
])("upgrades %j", async (schema, expected) => {
  const source = await read(specPosting(schema, { components: { schemas: { A: {} } } }));
  expect(at(source, ...BODY)).toEqual(expected);
});
