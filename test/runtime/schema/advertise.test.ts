import { expect, it } from "vitest";
import * as z from "zod";
import { advertiseZod } from "../../../src/runtime/schema/advertise.js";
import { dateTime, file, ifType, int64 } from "../../../src/runtime/generated.js";
import { hostProblems } from "../../compiler/plan/schema/host-rules.js";

const Node: z.ZodType = z.lazy(() => z.object({ label: z.string(), children: z.array(Node) }));

const input = z.strictObject({
  id: int64({ minimum: 1 }).describe("The claim."),
  count: z.int().nullable().default(3),
  scan: file().optional(),
  at: dateTime().optional(),
  anything: z.unknown().optional(),
  pair: z.tuple([z.string(), z.int()]).optional(),
  tree: Node.optional(),
  "home.address": ifType(
    "object",
    z.object({ lines: z.array(z.object({ text: z.string() })) }),
  ).optional(),
});

it("gives a schema that every host accepts, and sees the builders", () => {
  const listed = advertiseZod(input, {
    dates: { format: "yyyy-MM-dd HH:mm:ss", zone: "Asia/Shanghai" },
  });
  expect(hostProblems(listed)).toEqual([]);
  expect(listed).toMatchObject({
    required: ["id"],
    additionalProperties: false,
    properties: {
      id: {
        anyOf: [{ type: "integer", minimum: 1 }, { type: "string" }],
        description: "The claim. (at least 1; give as a string if over 15 digits)",
      },
      count: { anyOf: [{ type: "integer" }, { type: "null" }], default: 3 },
      scan: { description: expect.stringContaining("{filename, text}") },
      at: { description: expect.stringContaining("Asia/Shanghai") },
      tree: {
        properties: {
          children: { items: { description: expect.stringContaining("nests itself") } },
        },
      },
    },
  });
});

it("makes a plain object of a union at the root", () => {
  const listed = advertiseZod(
    z.union([z.object({ a: z.string(), b: z.int() }), z.object({ a: z.string() })]),
  );
  expect(listed).toEqual({
    type: "object",
    properties: { a: { type: "string" }, b: { type: "integer" } },
    required: ["a"],
  });
});

it("expands a part by its path, through arrays and dotted names", () => {
  expect(advertiseZod(input, { path: "home.address.lines[0].text" })).toEqual({ type: "string" });
  expect(advertiseZod(input, { path: "tree.children.children" })).toMatchObject({
    items: { required: ["label", "children"] },
  });
  expect(() => advertiseZod(input, { path: "tree.lable" })).toThrow('Did you mean "label"?');
});
