import { describe, expect, it } from "vitest";
import { compareSurfaces } from "../../../src/compiler/diff/compare.js";
import type { Shape } from "../../../src/compiler/diff/shape.js";
import type { CapabilityRecord, Surface } from "../../../src/compiler/diff/surface.js";

type Side = Partial<CapabilityRecord> & { schemas?: Record<string, Shape> };

const string: Shape = { type: "string" };
const integer: Shape = { type: "integer" };
const long: Shape = { ...integer, format: "int64" };
const object = (properties: Record<string, Shape>): Shape => ({ type: "object", properties });
const ref = (name: string): Shape => ({ type: "ref", ref: name });
const union = (...members: Shape[]): Shape => ({ type: "union", members });
const oneOf = (...values: unknown[]): Shape => ({ type: "enum", values });

function surface({ schemas = {}, ...record }: Side): Surface {
  return { tools: { tool: { arguments: {}, ...record } }, resources: {}, prompts: {}, schemas };
}

/** Each detail as a line, marked with ! when it is breaking. */
function compare(before: Side, after: Side): string[] {
  const details = compareSurfaces(surface(before), surface(after)).flatMap(
    (change) => change.details,
  );
  return details.map(
    ({ breaking, path, message }) => `${breaking ? "!" : ""}${path ?? ""} ${message}`,
  );
}

describe("an argument", () => {
  it.each<[Shape | undefined, Shape | undefined, ...string[]]>([
    [undefined, string, "a is new and optional"],
    [undefined, { ...string, required: true }, "!a is new and required"],
    [string, undefined, "!a was removed"],
    [string, { ...string, required: true }, "!a is now required"],
    [{ ...string, required: true }, string, "a is now optional"],
    [string, integer, "!a changed from string to integer"],
    [integer, { type: "number" }, "a changed from integer to number"],
    [{ type: "number" }, integer, "!a changed from number to integer"],
    [oneOf("x"), string, 'a changed from one of ["x"] to string'],
    [string, oneOf("x"), '!a changed from string to one of ["x"]'],
    [oneOf(1, 2), oneOf(2, 3), "!a can no longer be 1", "a can now also be 3"],
    [{ ...string, nullable: true }, string, "!a can no longer be null"],
    [string, union(integer, string), "a can now also be integer"],
    [union(string, integer), union(integer, string)],
    [{ ...string, maxLength: 9 }, { ...string, maxLength: 5 }, "!a maxLength changed from 9 to 5"],
    [{ ...integer, minimum: 1 }, integer, "a minimum changed from 1 to none"],
    [long, { ...long, minimum: -(2 ** 63), maximum: 2 ** 63 }],
    [{ ...long, maximum: 2 ** 63 }, { ...long, maximum: 9 }, "!a maximum changed from none to 9"],
    [long, { ...long, maximum: 1e18 }, "!a maximum changed from none to about 1e+18"],
    [long, { ...long, maximum: 2 ** 31 - 1 }, "!a maximum changed from none to 2147483647"],
    [
      { ...integer, format: "int32" },
      { ...integer, format: "int32", maximum: 2 ** 31 - 1 },
    ],
    [string, { ...string, pattern: "^x" }, '!a pattern changed from none to "^x"'],
    [
      { ...integer, format: "int32" },
      { ...integer, format: "int64" },
      'a format changed from "int32" to "int64"',
    ],
    [{ ...integer, default: 1 }, { ...integer, default: 2 }, "a default changed from 1 to 2"],
    [object({}), object({ id: { ...string, required: true, readOnly: true } })],
    [
      object({}),
      { ...object({}), additional: false },
      "!a no longer takes properties that are not listed",
    ],
    [
      object({ x: string, y: string }),
      { type: "intersection", members: [object({ x: string }), object({ y: string })] },
    ],
    [
      { type: "array", items: object({ b: object({}) }) },
      { type: "array", items: object({ b: object({ c: { ...string, required: true } }) }) },
      "!a[].b.c is new and required",
    ],
  ])("%j to %j", (before, after, ...expected) => {
    const side = (a?: Shape): Side => ({ arguments: a ? { a } : {} });
    expect(compare(side(before), side(after))).toEqual(expected);
  });

  it("is known by where it goes when it is renamed", () => {
    const argument = { ...string, from: "query.asOf" };
    expect(compare({ arguments: { asOf: argument } }, { arguments: { as_of: argument } })).toEqual([
      "!asOf was renamed to as_of",
    ]);
  });

  it("is followed through named schemas, which may be recursive, shared or renamed", () => {
    const side = (name: string, zip: Shape): Side => ({
      arguments: { billing: ref(name), shipping: ref(name) },
      schemas: { [name]: object({ zip, forward: ref(name) }) },
    });
    expect(compare(side("Address", string), side("Place", string))).toEqual([]);
    expect(compare(side("Address", string), side("Address", integer))).toEqual([
      "!billing.zip changed from string to integer",
      "!shipping.zip changed from string to integer",
    ]);
  });
});

describe("a reply", () => {
  const replying = (reply: Shape, rest: Side = {}): Side => ({
    operation: { route: "GET /a", reply },
    ...rest,
  });
  const before = object({ id: integer, name: string, state: oneOf("a") });
  const after = object({ id: string, age: integer, state: oneOf("a", "b") });

  it("breaks by losing a field or changing its type", () => {
    expect(compare(replying(before), replying(after))).toEqual([
      "!name was removed",
      "age is new",
      "!id changed from integer to string",
      'state can now also be "b"',
    ]);
  });

  it("counts only as far as it is selected", () => {
    const select = ["name"];
    expect(compare(replying(before, { select }), replying(after, { select }))).toEqual([
      "!name was removed",
    ]);
  });

  it("breaks the handler that reads it, even when that declares its own output", () => {
    const rest = { handler: "src/handlers/tool.ts", output: object({}) };
    expect(
      compareSurfaces(surface(replying(before, rest)), surface(replying(after, rest))),
    ).toMatchObject([{ breaking: true, handler: "src/handlers/tool.ts" }]);
  });
});

it.each<[Side, Side, boolean]>([
  [{ readOnly: true }, {}, true],
  [{}, { readOnly: true }, false],
  [{}, { confirm: true }, true],
  [{ scopes: ["a"] }, { scopes: ["a", "b"] }, true],
  [{ scopes: ["a"] }, {}, false],
  [{}, { select: ["a"] }, true],
  [{ select: ["a.b"] }, { select: ["a"] }, false],
  [{ uri: "a://b" }, { uri: "a://c" }, true],
  [{ uri: "a://b{?x}" }, { uri: "a://b{?x,y}" }, false],
  [{ uri: "a://b{?x,y}" }, { uri: "a://b{?x}" }, true],
  [{ pinned: true }, {}, false],
  [
    { operation: { route: "GET /a", reply: object({ a: string }) } },
    { operation: { route: "GET /a", replyKind: "binary" } },
    true,
  ],
  [
    { operation: { route: "GET /a", reply: object({ a: string }) } },
    { output: object({ b: string }) },
    true,
  ],
  [{ description: "1" }, { description: "2" }, false],
  [{ operation: { route: "GET /a" } }, { operation: { route: "GET /b" } }, false],
])("judges the change from %j to %j as breaking: %s", (before, after, breaking) => {
  expect(compareSurfaces(surface(before), surface(after))).toMatchObject([
    { change: "changed", breaking },
  ]);
});

it("calls it breaking when a tool leaves the list of search mode", () => {
  const searching = (side: Side): Surface => ({ ...surface(side), toolMode: "search" });
  expect(compareSurfaces(searching({ pinned: true }), searching({}))).toMatchObject([
    { breaking: true },
  ]);
});
