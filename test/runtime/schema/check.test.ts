import { LosslessNumber, stringify } from "lossless-json";
import { describe, expect, it } from "vitest";
import * as z from "zod";
import { ToolError } from "../../../src/base/errors.js";
import { checkArguments } from "../../../src/runtime/schema/check.js";
import { FileValue } from "../../../src/wire/schema/file-value.js";
import { decimal, file, ifType, int64, withPatterns } from "../../../src/runtime/generated.js";
import { toWire } from "../../../src/runtime/schema/wire.js";

function refusal(schema: z.ZodType, args: unknown, defaults = false): ToolError {
  try {
    checkArguments(schema, args, { defaults });
  } catch (error) {
    if (error instanceof ToolError && error.code === "INVALID_ARGUMENTS") return error;
    throw error;
  }
  throw new Error("The arguments were accepted.");
}

const one = (value: z.ZodType): z.ZodType => z.strictObject({ value });

/** The JSON that goes upstream for one argument. */
const sent = (schema: z.ZodType, value: unknown): string | undefined =>
  stringify(toWire(one(schema), checkArguments(one(schema), { value })).value);

describe("what is returned", () => {
  const schema = z.strictObject({ size: z.int().default(20), pet: z.object({}).optional() });

  it("is the caller's own value, with nothing stripped or added", () => {
    const args = { pet: { extra: null } };
    expect(checkArguments(schema, args)).toBe(args);
  });

  it("has defaults filled in for a handler", () => {
    expect(checkArguments(schema, undefined, { defaults: true })).toEqual({ size: 20 });
  });

  it("does not mistake what objects inherit for an argument", () => {
    expect(checkArguments(z.strictObject({ constructor: z.string().optional() }), {})).toEqual({});
  });

  it("keeps __proto__ as data", () => {
    const text = '{"__proto__":{"admin":true}}';
    expect(sent(z.looseObject({}), text)).toBe(text);
  });
});

describe("JSON text", () => {
  const line = z
    .looseObject({ id: int64(), price: z.number(), note: z.string(), tag: z.unknown() })
    .partial();

  it.each([
    ["at any depth", z.array(line), '["{\\"note\\":\\"{}\\"}"]', '[{"note":"{}"}]'],
    [
      "losslessly",
      line,
      '{"id":9007199254740993,"price":12.10}',
      '{"id":9007199254740993,"price":12.10}',
    ],
    [
      "losslessly where no type is known",
      line,
      '{"tag":9007199254740993}',
      '{"tag":9007199254740993}',
    ],
    ["in a union", z.union([z.int(), z.array(z.int())]), "[1]", "[1]"],
    ["in a map", z.record(z.string(), line), { a: '{"id":1}' }, '{"a":{"id":1}}'],
    ["where the type is only implied", ifType("object", line), '{"id":1}', '{"id":1}'],
    ["but not where a string is allowed", z.union([line, z.string()]), "{}", '"{}"'],
  ])("is decoded %s", (_name, schema, value, expected) => {
    expect(sent(schema, value)).toBe(expected);
  });

  it("is refused when it does not parse", () => {
    expect(refusal(one(line), { value: "{id:" }).message).toBe(
      "value: Expected object, got string",
    );
  });
});

describe("exact numbers", () => {
  it.each([
    [int64(), "9223372036854775807", "9223372036854775807"],
    [int64({ minimum: 1 }).describe("An id").nullable(), "7", "7"],
    [decimal({ multipleOf: 0.01, maximum: 12.1 }), "12.10", "12.10"],
    [z.number(), "12.10", "12.10"],
    [z.number(), 6.02e23, "6.02e+23"],
    [z.int(), "9007199254740993", "9007199254740993"],
    [z.union([int64(), z.string()]), "7", '"7"'],
    [
      z.intersection(z.object({ a: int64() }), z.object({ b: int64() })),
      { a: "1", b: "2" },
      '{"a":1,"b":2}',
    ],
    [
      z.union([z.object({ a: z.int() }).partial(), z.object({ b: int64() })]),
      { b: "2" },
      '{"b":2}',
    ],
    [withPatterns(z.looseObject({}), [[/^n/, int64()]]), { n: "1", s: "1" }, '{"n":1,"s":"1"}'],
  ])("go upstream as given: case %#", (schema, value, expected) => {
    expect(sent(schema, value)).toBe(expected);
  });

  it.each([
    [int64(), "9223372036854775808", "64 bits"],
    [int64(), "1.5", "Expected an integer"],
    [int64(), "1,2", "Expected integer"],
    [int64({ maximum: 10 }), "11", "at most 10"],
    [int64({ multipleOf: 2 }), "9007199254740993", "multiple of 2"],
    [decimal({ maximum: 12.1 }), "12.1000000000000000001", "at most 12.1"],
    [decimal({ exclusiveMinimum: 0 }), "0.00", "more than 0"],
    [decimal({ multipleOf: 0.01 }), "0.075", "multiple of 0.01"],
    [z.number().max(5), "5.10", "<=5"],
    [z.int(), "07", "Expected integer, got string"],
  ])("are held to their bounds: case %#", (schema, value, message) => {
    expect(refusal(one(schema), { value }).message).toContain(message);
  });

  it.each([int64(), decimal(), z.int(), z.number(), z.unknown()])(
    "are refused once rounded: case %#",
    (schema) => {
      expect(refusal(one(schema), { value: 2 ** 60 }).message).toMatch(/^value: .*2\^53.*string/);
    },
  );

  it("reach a handler only in the types that it was promised", () => {
    const tooFine = { value: "12.1000000000000000001" };
    expect(refusal(one(z.number()), tooFine, true).message).toContain("Expected number");
    const schema = one(z.object({ id: int64(), price: z.number() }));
    const value = '{"id":9007199254740993,"price":12.10}';
    expect(checkArguments(schema, { value }, { defaults: true })).toEqual({
      value: { id: "9007199254740993", price: 12.1 },
    });
  });

  it("survive being checked twice", () => {
    const once = checkArguments(one(z.number()), { value: "12.10" });
    expect(checkArguments(one(z.number()), once)).toEqual({ value: new LosslessNumber("12.10") });
  });
});

describe("files", () => {
  it("become FileValues", () => {
    const value = [{ filename: "a.txt", base64: "aGk=" }, { path: "b.pdf" }];
    const schema = one(z.array(file()));
    expect(toWire(schema, checkArguments(schema, { value })).value).toStrictEqual(
      value.map((fields) => new FileValue(fields)),
    );
  });

  it.each([{}, { base64: "aGk=", path: "a" }, { base64: "not base64!" }, "a.txt"])(
    "refuse %j",
    (value) => {
      expect(refusal(one(file()), { value }).message).toMatch(/^value/);
    },
  );
});

describe("issues", () => {
  const pet = z.union([
    z.looseObject({ kind: z.literal("cat"), lives: z.int() }),
    z.looseObject({ kind: z.literal("dog"), breed: z.string() }),
  ]);

  it("name the nearest argument and every other fault, with paths", () => {
    const schema = z.strictObject({ pageSize: z.int(), pets: z.array(pet) });
    expect(
      refusal(schema, { page_size: 1, pets: [{ kind: "dog" }, { kind: "cow" }, 1] }).details,
    ).toEqual({
      issues: [
        { path: "pageSize", message: "Required" },
        { path: "pets[0].breed", message: "Required" },
        { path: "pets[1].kind", message: 'Expected one of "cat", "dog"' },
        { path: "pets[2]", message: "Expected object" },
        { path: "page_size", message: 'Unknown argument. Did you mean "pageSize"?' },
      ],
    });
  });

  it("offer each way to complete a union", () => {
    const either = z.union([z.object({ email: z.string() }), z.object({ phone: z.string() })]);
    expect(refusal(one(either), { value: {} }).message).toBe("value: Needs email, or else phone");
  });

  it.each([
    z.int(),
    z.enum(["a"]),
    z.string().regex(/^x/),
    z.string().max(2),
    int64({ maximum: 1 }),
    pet,
  ])("never echo the value: case %#", (schema) => {
    const { message, details } = refusal(one(schema), { value: "110101199003074258x" });
    expect(JSON.stringify([message, details])).not.toContain("1101");
  });

  it("stay short for a flood of faults, and survive runaway nesting", () => {
    const flood = refusal(one(z.array(z.int())), { value: Array.from({ length: 500 }, () => "x") });
    expect(flood.message).toMatch(/and 490 more$/);
    const deep = "[".repeat(2000) + "]".repeat(2000);
    expect(refusal(one(z.unknown()), { value: JSON.parse(deep) as unknown }).message).toContain(
      "nested",
    );
    const deeper = "[".repeat(200_000) + "]".repeat(200_000);
    for (const value of [deep, deeper]) {
      expect(refusal(one(z.array(z.unknown())), { value }).message).toMatch(/^value/);
    }
  });
});
