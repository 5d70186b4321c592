import type { CallToolResult } from "@modelcontextprotocol/client";
import { expect, test } from "vitest";
import { type Responder, json, raw } from "../support/api.js";
import { ID_NUMBER, fileClaim, getClaim, tool } from "../support/catalog.js";
import { type Setup, failureOf, start, textOf } from "../support/session.js";

type Json = { _filter?: { warning?: string }; _truncated?: { next?: string } };

async function serve(respond: Responder, setup: Setup = {}) {
  const session = await start({
    entries: [tool("get_claim", getClaim), tool("file_claim", fileClaim)],
    respond,
    ...setup,
    catalog: { builtins: ["call_read_tool"], ...setup.catalog },
  });
  const read = (filter?: string): Promise<CallToolResult> =>
    session.call("call_read_tool", { name: "get_claim", arguments: { id: "1" }, filter });
  const value = async (filter?: string) => (await read(filter)).structuredContent as Json;
  return { ...session, read, value };
}

test("a filter gets the result as the model would, and several outputs make a list", async () => {
  const list = await serve(json([{ n: 1 }, { n: 2 }]));
  expect(await list.value(".result | map(.n) | add # the sum")).toEqual({ result: 3 });
  expect(await list.value(".result[].n")).toEqual({ result: [1, 2] });
  expect(await list.value(".result[0]")).toEqual({ n: 1 });
  expect(await list.value(".result[] | select(.n > 2)")).toEqual({ result: [] });
  expect(await list.value("-1")).toEqual({ result: -1 });
  const text = await serve(raw("text/plain", "one\n二"));
  expect(await text.value('.text | split("\\n")[1]')).toEqual({ result: "二" });
});

test("a filter sees only masked data, and none of the environment", async () => {
  const { value, read } = await serve(json({ idCard: ID_NUMBER, note: `see ${ID_NUMBER}` }), {
    catalog: { redact: { everywhere: ["idCard"] } },
  });
  expect(await value('[.[] | test("1949")]')).toMatchObject({ result: [false, false] });
  expect(await value("$ENV.PATH")).toEqual({ result: "/" });
  expect(failureOf(await read(".note.x")).details).toEqual({
    shape: "{idCard:string,note:string}",
  });
});

test("long ids stay exact, and match with or without quotes", async () => {
  const body = '[{"id":1234567890123456789,"n":1},{"id":1234567890123456788,"n":2}]';
  const { value } = await serve(raw("application/json", body));
  for (const test of ['.id == "1234567890123456788"', ".id == 1234567890123456788"]) {
    expect(await value(`.result[] | select(${test})`)).toEqual({ id: "1234567890123456788", n: 2 });
  }
  expect(await value(".result[0].id | tonumber")).toEqual({ result: "1234567890123456789" });
  expect((await value(".result[0].id | tonumber + 1"))._filter?.warning).toContain("rounded");
});

test("a filter that fails, or that reads a field that is not there, shows the shape", async () => {
  const { read, value } = await serve(json([{ owner: null }, { owner: { 姓名: "李" }, tags: [] }]));
  const shape = "{result:[{owner:{姓名:string},tags:[]}]}";
  for (const filter of [".items[]", ".result[", "nope", "halt"]) {
    expect(failureOf(await read(filter))).toMatchObject({
      code: "INVALID_ARGUMENTS",
      details: { shape },
    });
  }
  expect(await value(".items | length")).toEqual({
    result: 0,
    _filter: { unmatched: ["items"], shape },
  });
});

test("a filter that runs away holds up no other call, and can be cancelled", async () => {
  const { client, read, value, audit } = await serve(json({ n: 1 }));
  const cancel = new AbortController();
  const endless = client.callTool(
    {
      name: "call_read_tool",
      arguments: { name: "get_claim", arguments: { id: "1" }, filter: "until(false; .)" },
    },
    { signal: cancel.signal },
  );
  expect(await value(".n")).toEqual({ result: 1 });
  expect(failureOf(await read('"x" * 200000000 | . + .')).code).toBe("TOO_LARGE");
  expect(audit()).toHaveLength(2);
  cancel.abort();
  await expect(endless).rejects.toThrow("abort");
  await expect.poll(audit).toHaveLength(3);
  expect(await value(".n")).toEqual({ result: 1 });
});

const marks = (count: number, from = 0): string[] =>
  Array.from({ length: count }, (_, index) => `<${from + index}>`);
const prose = (count: number, from = 0): string => marks(count, from).join('保😀"\n');

test.each<[string, Responder, number, string?]>([
  ["a list", json(marks(900)), 900],
  ["text", raw("text/plain", prose(500)), 500],
  ["two long fields", json({ total: 1, "a b": marks(400), c: { d: prose(300, 400) } }), 700],
  ["items that are each too long", json([0, 200, 400].map((at) => ({ x: prose(200, at) }))), 600],
  ["a map", json(Object.fromEntries(marks(600).map((mark, at) => [`k${at}`, mark]))), 600],
  ["a filter's several outputs", json(marks(900)), 900, ".result[] # each"],
  [
    "a map that a filter keys by number",
    json(marks(600)),
    600,
    ".result | to_entries | reverse | map(.key |= tostring) | from_entries",
  ],
])("following `next` reads all of %s once, within the bytes", async (_, respond, count, first) => {
  const { read } = await serve(respond, { env: { MCP_MAX_RESULT_BYTES: "3000" } });
  const pieces: string[] = [];
  const collect = (value: unknown): void => {
    if (typeof value === "string") pieces.push(value.replace(/…$/, ""));
    else if (typeof value === "object") Object.values(value!).forEach(collect);
  };
  let filter = first;
  do {
    const result = await read(filter);
    expect(Buffer.byteLength(textOf(result))).toBeLessThanOrEqual(3000);
    const { _truncated, ...shown } = result.structuredContent as Json;
    collect(shown);
    filter = _truncated?.next;
    expect(filter === undefined).toBe(_truncated === undefined);
  } while (filter);
  // A text may be cut inside a mark, so the characters are compared.
  const characters = (text: string) =>
    text
      .replace(/[^<>\d]/g, "")
      .split("")
      .sort()
      .join("");
  expect(characters(pieces.join(""))).toBe(characters(marks(count).join("")));
});

test("only a read has `next`, and only where call_read_tool is listed", async () => {
  const respond = json(marks(9000));
  const cut = (result: CallToolResult) => (result.structuredContent as Json)._truncated!;
  const { call } = await serve(respond);
  expect(cut(await call("get_claim", { id: "1" })).next).toMatch(/^\.result\[\d+:\]$/);
  expect(cut(await call("file_claim")).next).toBeUndefined();
  const plain = await serve(respond, { catalog: { builtins: [] } });
  expect(cut(await plain.call("get_claim", { id: "1" })).next).toBeUndefined();
});
