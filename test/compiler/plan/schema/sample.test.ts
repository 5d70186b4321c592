import { expect, it } from "vitest";
import { Sampler } from "../../../../src/compiler/emit/samples/sampler.js";
import { checkArguments } from "../../../../src/runtime/schema/check.js";
import { toWire } from "../../../../src/runtime/schema/wire.js";
import type { JsonObject } from "../../../../src/base/json.js";
import { lower, lowerInput, ref, zodOf } from "../../emit/schema/support.js";

const string = { type: "string" };
const dates = { format: "epoch-millis", zone: "Asia/Shanghai" };
const NODE = {
  type: "object",
  required: ["next"],
  properties: { next: { anyOf: [ref("Node"), { type: "null" }] } },
};

function sampled(properties: JsonObject): JsonObject {
  const lowered = lowerInput(properties, { Node: NODE });
  const make = (): ReturnType<Sampler["input"]> =>
    new Sampler(lowered.named, { dates }).input(lowered.schema);
  const { value, wire } = make()!;
  const zod = zodOf(lowered);
  expect(toWire(zod, checkArguments(zod, value), { dates })).toEqual(wire);
  expect(make()?.value).toEqual(value);
  return value;
}

it("finds valid values for awkward schemas, the same each time", () => {
  const properties = {
    idCard: { ...string, pattern: String.raw`^[1-9]\d{16}[\dX]$` },
    name: { ...string, pattern: String.raw`^[\u4e00-\u9fa5]{2,4}$` },
    word: { ...string, pattern: String.raw`^\p{Lu}\p{Ll}+$`, minLength: 12 },
    password: { ...string, pattern: String.raw`^(?=.*\d)(?=.*[A-Z]).{8,}$` },
    rate: { type: "number", exclusiveMinimum: 0, exclusiveMaximum: 0.1 },
    step: { type: "integer", maximum: -10, multipleOf: 7 },
    tags: { type: "array", items: { enum: ["a", "b", "c"] }, minItems: 3, uniqueItems: true },
    at: { ...string, format: "date-time" },
    day: { ...string, "x-date-format": "dd/MM/yyyy" },
    scan: { ...string, format: "binary" },
    chain: ref("Node"),
    either: {
      type: "object",
      properties: { a: { type: "integer" } },
      oneOf: [{ required: ["a"] }, { required: ["b"] }],
    },
    paired: {
      type: "object",
      required: ["a"],
      properties: { b: { type: "integer" } },
      dependentRequired: { a: ["b"] },
    },
  };
  expect(Object.keys(sampled(properties))).toEqual(Object.keys(properties));
});

it("prefers an example only when it is valid and can stand in a path or a header", () => {
  expect(
    sampled({
      policyNo: { ...string, examples: ["PA2024-1"] },
      size: { type: "integer", maximum: 50, examples: [500] },
      branch: { ...string, examples: ["", "..", "a/b", "张三"] },
      email: string,
    }),
  ).toEqual({ policyNo: "PA2024-1", size: 10, branch: "sample-branch", email: "user@example.com" });
});

it("gives up where no value exists", () => {
  const { schema, named } = lowerInput({ a: { ...string, minLength: 5, maxLength: 2 } });
  expect(new Sampler(named).input(schema)).toBeUndefined();
});

it("makes a small reply without writeOnly fields, even for a schema that holds itself", () => {
  const properties = {
    id: { type: "integer", readOnly: true },
    secret: { ...string, writeOnly: true },
    friends: { type: "array", items: ref("User") },
  };
  const { schema, named } = lower(ref("User"), { User: { type: "object", properties } });
  expect(new Sampler(named).reply(schema)).toEqual({
    id: 1,
    friends: [{ id: 1, friends: [{ id: 1, friends: [] }] }],
  });
});
