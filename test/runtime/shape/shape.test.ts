import { readFileSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { text } from "../../../src/runtime/index.js";
import { saveFile } from "../../../src/runtime/node/files.js";
import { select } from "../../../src/runtime/shape/select.js";
import { shrink } from "../../../src/runtime/shape/shrink.js";
import { type Responder, json, raw } from "../support/api.js";
import { getClaim, handled, tool } from "../support/catalog.js";
import {
  CLIENTS,
  type Setup,
  failureOf,
  start,
  temporaryFolder,
  textOf,
} from "../support/session.js";

async function resultOf(respond: Responder, setup: Setup = {}) {
  const { client, call } = await start({ entries: [tool("get", getClaim)], respond, ...setup });
  await client.listTools();
  return call("get", { id: "1" });
}

const rows = Array.from({ length: 2000 }, (_, id) => ({ id, text: `第"${id}"行`.repeat(5) }));

test.each<[string, Responder, unknown]>([
  ["an array", json([1]), { result: [1] }],
  ["null", json(null), { result: null }],
  ["no content", (response) => response.writeHead(204).end(), { ok: true, status: 204 }],
  [
    "a Location",
    (response) => response.writeHead(201, { location: "/claims/9" }).end(),
    { ok: true, status: 201, _headers: { location: expect.stringMatching(/\/claims\/9$/) } },
  ],
  [
    "a key like ours",
    json({ _headers: 1 }, 200, { "x-total-count": "5" }),
    { _headers: 1, __headers: { "x-total-count": "5" } },
  ],
])("%s becomes an object", async (_, respond, expected) => {
  const result = await resultOf(respond);
  expect(result.structuredContent).toEqual(expected);
  expect(JSON.parse(textOf(result))).toEqual(expected);
});

test("text and small binaries keep their own content types", async () => {
  expect((await resultOf(raw("text/csv", "a,b", { "x-total-count": "1" }))).content).toEqual([
    { type: "text", text: "a,b" },
    { type: "text", text: '{"_headers":{"x-total-count":"1"}}' },
  ]);
  expect((await resultOf(raw("application/pdf", Uint8Array.of(0, 255)))).content).toMatchObject([
    { type: "resource", resource: { mimeType: "application/pdf", blob: "AP8=" } },
  ]);
});

test.each([
  [["a.b"], { a: [{ b: 1, c: 2 }, { c: 3 }, null], d: 4 }, { a: [{ b: 1 }, {}, null] }, []],
  [["a", "a.b"], [{ a: { b: 1, c: 2 }, d: 1 }], [{ a: { b: 1, c: 2 } }], []],
  [
    ["@odata.count", "items[].id"],
    { "@odata.count": 1, items: [] },
    { "@odata.count": 1, items: [] },
    [],
  ],
  [["constructor", "a.x"], { a: { b: 1 } }, { a: {} }, ["constructor", "a.x"]],
])("select %j", (paths, value, kept, unmatched) => {
  expect(select(value, paths)).toEqual({ value: kept, unmatched });
});

describe("a long result", () => {
  test("keeps whole items and small fields, and says how to get the rest", async () => {
    const result = await resultOf(json({ rows, total: 2000 }, 200, { "x-total-count": "2000" }));
    expect(textOf(result).length).toBeLessThanOrEqual(30_000);
    const value = JSON.parse(textOf(result));
    expect(value).toEqual(result.structuredContent);
    expect(value.rows.length).toBeGreaterThan(300);
    expect(value.rows).toEqual(rows.slice(0, value.rows.length));
    expect(value).toMatchObject({
      total: 2000,
      _truncated: {
        cut: [{ path: "rows", kept: value.rows.length, total: 2000 }],
        hint: expect.stringContaining("pageSize"),
      },
    });
  });

  test("of text becomes JSON, and is saved whole in MCP_FILES_DIR", async () => {
    const whole = '"😀"\n'.repeat(20_000);
    const result = await resultOf(raw("text/csv; charset=utf-8", whole), {
      env: { MCP_FILES_DIR: temporaryFolder() },
    });
    expect(textOf(result).length).toBeLessThanOrEqual(30_000);
    const { text: kept, _truncated } = JSON.parse(textOf(result));
    expect(whole.startsWith(kept.slice(0, -1))).toBe(true);
    expect(basename(_truncated.file)).toBe("get.csv");
    expect(readFileSync(_truncated.file, "utf8")).toBe(whole);
  });

  test.each([2, 200])("of %i parts fits as a whole", async (count) => {
    const parts = Array.from({ length: count }, () => text("x".repeat(80_000 / count)));
    const result = await resultOf(json({}), {
      entries: [
        tool(
          "get",
          handled(() => parts),
        ),
      ],
    });
    expect(textOf(result).length).toBeLessThanOrEqual(30_000);
    expect(textOf(result)).toContain("_truncated");
  });

  test("always fits, and never loses anything without saying so", () => {
    fc.assert(
      fc.property(
        fc.array(fc.jsonValue({ depthSize: "large" }), { size: "medium" }),
        fc.integer({ min: 50, max: 2000 }),
        (items, limit) => {
          for (const whole of [
            { items },
            Object.fromEntries(items.entries()),
            { a: JSON.stringify(items), b: [items] },
          ]) {
            const { value, cuts } = shrink(whole, limit);
            expect(JSON.stringify(value).length).toBeLessThanOrEqual(limit);
            expect(cuts.length > 0).toBe(JSON.stringify(whole).length > limit);
          }
        },
      ),
      { seed: 3, numRuns: 40 },
    );
  });
});

test.each(CLIENTS)(
  "the %s client accepts any 2xx from a tool with an outputSchema",
  async (client) => {
    const outputSchema = {
      type: "object",
      properties: { rows: { type: "array", items: { type: "object" } } },
    };
    const setup = { client, entries: [tool("get", getClaim, { outputSchema })] };
    expect((await resultOf(json({ rows }), setup)).structuredContent).toHaveProperty("_truncated");
    expect((await resultOf(json({ rows: "none" }), setup)).structuredContent).toMatchObject({
      _reply: { rows: "none" },
    });
    expect((await resultOf(raw("text/plain", "Done"), setup)).structuredContent).toEqual({
      _text: "Done",
    });
  },
);

test("a handler that breaks its declared output is told so", async () => {
  const entries = [
    tool(
      "get",
      handled(() => ({})),
      { outputSchema: { type: "object", required: ["decision"] } },
    ),
  ];
  expect(failureOf(await resultOf(json({}), { entries }))).toMatchObject({
    code: "INTERNAL",
    error: expect.stringContaining("decision"),
  });
});

test("a large binary is saved, or refused with the variable's name", async () => {
  const bytes = Buffer.alloc(2 ** 20 + 1, 1);
  const respond = raw("application/pdf", bytes, {
    "content-disposition": 'attachment; filename="policy.pdf"',
  });
  expect(failureOf(await resultOf(respond))).toMatchObject({
    code: "TOO_LARGE",
    hint: expect.stringContaining("MCP_FILES_DIR"),
  });
  const folder = temporaryFolder();
  const path = join(folder, "policy.pdf");
  expect(
    (await resultOf(respond, { env: { MCP_FILES_DIR: folder } })).structuredContent,
  ).toMatchObject({ path, bytes: bytes.length });
  expect(readFileSync(path).equals(bytes)).toBe(true);
});

test("saved files get safe names and never replace another", async () => {
  const folder = temporaryFolder();
  for (const name of ["../../a.pdf", "..\\a.pdf", ".env", "..", "aux.pdf", "保单: 1?.pdf"]) {
    await saveFile(folder, name, "application/pdf", name);
  }
  expect(readdirSync(folder).sort()).toEqual([
    "_aux.pdf",
    "a-2.pdf",
    "a.pdf",
    "download.pdf",
    "env.pdf",
    "保单_1_.pdf",
  ]);
  expect(readFileSync(join(folder, "a.pdf"), "utf8")).toBe("../../a.pdf");
});

test("an object of many long fields keeps a part of the first, and names the others", () => {
  const names = "abcdefghij".split("");
  const whole = Object.fromEntries(names.map((name) => [name, Array(1000).fill(1)]));
  const { value, cuts } = shrink({ ...whole, total: 10 }, 1000);
  expect(Object.keys(value)).toEqual(["a", "total"]);
  expect(JSON.stringify(value).length).toBeLessThanOrEqual(1000);
  expect(cuts).toEqual([
    { path: "", kept: 2, total: 11, unit: "fields", omitted: names.slice(1) },
    { path: "a", kept: expect.any(Number), total: 1000, unit: "items" },
  ]);
});
