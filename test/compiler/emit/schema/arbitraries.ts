import fc from "fast-check";
import type { JsonObject } from "../../../../src/base/json.js";

// Few keys and small values, so that random instances often fit random schemas.
const key = fc.constantFrom("a", "b", "c1");
const count = fc.nat(2);
const number = fc.constantFrom(-1, 0, 1, 2, 2.5, 6);
const scalar = fc.oneof(number, fc.constantFrom(null, true, "", "a", "ab", "c1", "𠮷"));
const type = fc.constantFrom("object", "array", "string", "number", "integer", "boolean", "null");

export const { instance } = fc.letrec<{ instance: unknown }>((tie) => ({
  instance: fc.oneof(
    { maxDepth: 2 },
    scalar,
    fc.array(tie("instance"), { maxLength: 3 }),
    fc.dictionary(key, tie("instance"), { noNullPrototype: true }),
  ),
}));

const leafKeywords: fc.Arbitrary<JsonObject>[] = [
  { type },
  { type: fc.uniqueArray(type, { minLength: 2, maxLength: 3 }) },
  {
    enum: fc.uniqueArray(instance, {
      minLength: 1,
      maxLength: 3,
      selector: (value) => JSON.stringify(value),
    }),
  },
  { minimum: number },
  { exclusiveMaximum: number },
  { multipleOf: fc.constantFrom(0.5, 2, 3) },
  { minLength: count },
  { maxLength: count },
  { pattern: fc.constantFrom("^a", "\\d") },
  { minItems: count },
  { maxItems: count },
  { uniqueItems: fc.boolean() },
  { required: fc.uniqueArray(key) },
  { minProperties: count },
  { dependentRequired: fc.dictionary(key, fc.uniqueArray(key)) },
].map((model) => fc.record(model as Record<string, fc.Arbitrary<unknown>>));

function schemaOf(depth: number, canRefer: boolean): fc.Arbitrary<unknown> {
  const keywords = [...leafKeywords];
  if (canRefer) keywords.push(fc.constant({ $ref: "#/components/schemas/Root" }));
  if (depth > 0) {
    // A reference stands only beneath a property or an item, so that Ajv comes to an end.
    const [inner, same] = [schemaOf(depth - 1, true), schemaOf(depth - 1, canRefer)];
    const list = fc.array(same, { minLength: 1, maxLength: 3 });
    const models = [
      { properties: fc.dictionary(key, inner) },
      { type: fc.constant("object"), properties: fc.dictionary(key, inner) },
      { additionalProperties: inner },
      { patternProperties: fc.dictionary(fc.constantFrom("^a", "\\d"), inner) },
      { propertyNames: inner },
      { items: inner },
      { prefixItems: fc.array(inner, { minLength: 1, maxLength: 2 }) },
      { allOf: list },
      { anyOf: list },
      { oneOf: list },
      { not: same },
      // oxlint-disable-next-line unicorn/no-thenable -- It is the keyword's name.
      { if: same, then: same, else: same },
      { dependentSchemas: fc.dictionary(key, same) },
    ];
    keywords.push(
      ...models.map((model) => fc.record(model as Record<string, fc.Arbitrary<unknown>>)),
    );
  }
  const objects = fc
    .array(fc.oneof(...keywords), { maxLength: 4 })
    .map((parts) => Object.assign({}, ...parts) as unknown);
  return fc.oneof({ arbitrary: objects, weight: 12 }, { arbitrary: fc.boolean(), weight: 1 });
}

/** A schema that may refer to itself as `Root`. */
export const schema = schemaOf(3, false);
