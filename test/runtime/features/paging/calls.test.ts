import { describe, expect, test } from "vitest";
import * as z from "zod";
import type { Operation } from "../../../../src/contract/operation.js";
import { pagesOf, withHeaders } from "../../../../src/runtime/index.js";
import { type Received, type Responder, json } from "../../support/api.js";
import { ID_NUMBER, handled, tool } from "../../support/catalog.js";
import { type Setup, failureOf, start } from "../../support/session.js";

type Paging = Operation["paging"];
type Query = Record<string, string | undefined>;
type Result = { result?: unknown; _paging?: Record<string, unknown> };

const NUMBERS = Array.from({ length: 23 }, (_, index) => index + 1);
const ROWS = NUMBERS.map((n) => ({ n }));
const EVERY_N = "[.. | .n? // empty]";
const BY_PAGE: Paging = { by: "page", argument: "page", sizeArgument: "size", size: 100 };
const BY_OFFSET: Paging = { by: "offset", argument: "offset", sizeArgument: "size", size: 100 };
const BY_CURSOR: Paging = { by: "cursor", argument: "cursor" };

const listOf = (paging: Paging): Operation => ({
  method: "GET",
  path: "/claims",
  input: () => z.looseObject({}),
  parameters: [
    ...["page", "size", "offset", "cursor"].map((name) => ({ name, in: "query" as const })),
    { name: "tenant", in: "query", value: "7" },
  ],
  paging,
});
const from = (start: unknown = 0) => ROWS.slice(Number(start), Number(start) + 10);
const after = (start: unknown = 0) => (Number(start) + 10 < 23 ? Number(start) + 10 : null);
const byQuery =
  (answer: (query: Query, request: Received) => Responder): Responder =>
  (response, request) =>
    answer(Object.fromEntries(new URLSearchParams(request.url.split("?")[1])), request)(
      response,
      request,
    );
const fromOne = byQuery(({ page = 1 }) =>
  json({ rows: from((Math.max(+page, 1) - 1) * 10), total: 23 }),
);

async function serve(paging: Paging, respond: Responder, setup: Setup = {}) {
  const session = await start({
    entries: [tool("list", listOf(paging))],
    respond,
    ...setup,
    catalog: { builtins: ["call_read_tool"], ...setup.catalog },
  });
  const read = async (more: object = {}) => {
    const args = { name: "list", allPages: true, filter: EVERY_N, ...more };
    return (await session.call("call_read_tool", args)).structuredContent as Result;
  };
  return { ...session, read };
}

// Each of these services caps a page at 10, whatever size is asked for.
test.each<[string, Paging, Responder]>([
  ["pages from 1", BY_PAGE, fromOne],
  ["pages from 0, with no total", BY_PAGE, byQuery(({ page = 0 }) => json(from(+page * 10)))],
  [
    "a last page that repeats",
    BY_PAGE,
    byQuery(({ page = 1 }) => json({ rows: from((Math.min(+page, 3) - 1) * 10) })),
  ],
  [
    "a total that is the page's length",
    BY_PAGE,
    byQuery(({ page = 0 }) => json({ rows: from(+page * 10), total: from(+page * 10).length })),
  ],
  [
    "everything, without a page number",
    BY_PAGE,
    byQuery(({ page }) => json({ rows: page ? from((+page - 1) * 10) : ROWS, total: 23 })),
  ],
  [
    "pages counted in the size asked for",
    BY_PAGE,
    byQuery(({ page = 0, size = 10 }) => json(from(+page * +size))),
  ],
  [
    "a 404 past the end",
    BY_PAGE,
    byQuery(({ page = 1 }) => (+page > 3 ? json({}, 404) : json(from((+page - 1) * 10)))),
  ],
  [
    "a refusal of our size",
    BY_OFFSET,
    byQuery(({ offset, size }) => (size ? json({}, 400) : json(from(offset)))),
  ],
  ["offsets", BY_OFFSET, byQuery(({ offset }) => json({ data: { list: from(offset) } }))],
  [
    "a cursor in the body",
    BY_CURSOR,
    byQuery(({ cursor }) => json({ items: from(cursor), meta: { next_cursor: after(cursor) } })),
  ],
  [
    "a cursor in a header",
    BY_CURSOR,
    byQuery(({ cursor }) =>
      json(from(cursor), 200, { "x-next-cursor": String(after(cursor) ?? "") }),
    ),
  ],
  [
    "the last item's id",
    { ...BY_CURSOR, next: "last.n" },
    byQuery(({ cursor }) => json({ data: from(cursor), has_more: !!after(cursor) })),
  ],
  [
    "a Link that no spec declares",
    undefined,
    byQuery(({ at }) =>
      json(from(at), 200, after(at) ? { link: `</claims?at=${after(at)}>; rel="next"` } : {}),
    ),
  ],
  [
    "a next URL",
    { by: "link" },
    byQuery(({ at }, { headers }) =>
      json({
        results: from(at),
        next: after(at) && `http://${headers.host}/claims?at=${after(at)}`,
      }),
    ),
  ],
])("allPages reads each item once: %s", async (_, paging, respond) => {
  expect(await (await serve(paging, respond)).read()).toEqual({ result: NUMBERS });
});

test("pages inside a POST's body join into one page's shape, masked", async () => {
  const query: Operation = {
    method: "POST",
    path: "/claims/query",
    effect: "read",
    input: () => z.looseObject({}),
    body: { mediaType: "application/json" },
    paging: { by: "page", argument: ["page", "current"], first: 1 },
  };
  const { read, requests } = await serve(
    undefined,
    byQuery((_, { body }) => {
      const rows = from((JSON.parse(body).page.current - 1) * 10);
      return json({ records: rows.map((row) => ({ ...row, idCard: ID_NUMBER })), total: 23 });
    }),
    {
      entries: [tool("list", query, { readOnly: true })],
      catalog: { redact: { everywhere: ["idCard"] } },
    },
  );
  expect(await read({ arguments: { city: "上海" }, filter: undefined })).toEqual({
    records: ROWS.map((row) => ({ ...row, idCard: "[redacted]" })),
    total: 23,
  });
  expect(JSON.parse(requests.at(-1)!.body)).toEqual({ city: "上海", page: { current: 3 } });
});

describe("a partial result says so beside the filter's output", () => {
  test.each<[RegExp, Paging, Responder, Record<string, string>?]>([
    [/2 pages/, BY_OFFSET, byQuery(({ offset }) => json(from(offset))), { MCP_MAX_PAGES: "2" }],
    [
      /bytes/,
      BY_OFFSET,
      byQuery(({ offset = 0 }) => json([{ n: +offset, text: "x".repeat(1e5) }])),
      { MCP_MAX_PAGING_BYTES: "100000" },
    ],
    [
      /1 s/,
      BY_OFFSET,
      byQuery(({ offset }) => (offset ? () => {} : json(from()))),
      { MCP_PAGING_SECONDS: "1" },
    ],
    [
      /RATE_LIMITED/,
      BY_OFFSET,
      byQuery(({ offset }) => (offset ? json({}, 429, { "retry-after": "600" }) : json(from()))),
    ],
    [/same page again/, BY_PAGE, json({ rows: from(), total: 23 })],
    [
      /reports 30 items/,
      BY_OFFSET,
      byQuery(({ offset }) => json({ rows: from(offset), total: 30 })),
    ],
    [/unknown/, undefined, json(from())],
    [/not this operation's/, undefined, json(from(), 200, { link: '</admin?at=10>; rel="next"' })],
  ])("%s", async (message, paging, respond, env) => {
    const { _paging } = await (await serve(paging, respond, { env })).read();
    expect(_paging).toMatchObject({ complete: false, message: expect.stringMatching(message) });
  });

  test("and gives the arguments that go on", async () => {
    const { read } = await serve(BY_PAGE, fromOne, { env: { MCP_MAX_PAGES: "3" } });
    const first = await read();
    const rest = await read({ arguments: first._paging!.nextArguments });
    expect([first.result, rest.result].flat()).toEqual(NUMBERS);
  });

  test("when only one page of several was filtered", async () => {
    const { read } = await serve(BY_PAGE, fromOne);
    expect((await read({ allPages: false }))._paging?.hint).toContain("pass allPages");
  });
});

test("a next URL reaches no other host, and cannot change a fixed argument", async () => {
  const other = await serve(undefined, json([]));
  await other.read();
  const elsewhere = `http://${other.requests[0]!.headers.host}/claims?at=20`;
  const { read, requests } = await serve(
    { by: "link" },
    byQuery(({ at }) => json({ items: from(at), next: at ? elsewhere : "?at=10&tenant=8" })),
  );
  expect((await read())._paging).toMatchObject({ items: 20 });
  expect(requests.map(({ url }) => url)).toEqual(["/claims?tenant=7", "/claims?at=10&tenant=7"]);
  expect(other.requests).toHaveLength(1);
});

test("paging reports progress, and stops when it is cancelled", async () => {
  const endless = byQuery(({ offset = 0 }) => json({ rows: [{ n: +offset }], total: 400 }));
  const { client, requests, audit } = await serve(BY_OFFSET, endless);
  const controller = new AbortController();
  const params = { name: "call_read_tool", arguments: { name: "list", allPages: true } };
  const call = client.callTool(params, {
    signal: controller.signal,
    onprogress: (seen) => controller.abort(JSON.stringify(seen)),
  });
  await expect(call).rejects.toThrow(/"progress":1,"total":400/);
  await expect.poll(audit).toHaveLength(1);
  expect(requests.length).toBeLessThan(10);
});

test("a handler iterates over pages and reads headers, and fails where pages are missing", async () => {
  const sum = handled(
    async (_, { api }) => {
      const list = api["GET /claims"] as () => Promise<{ n: number }[]>;
      let total = 0;
      for await (const page of pagesOf(list)) for (const { n } of page.splice(0)) total += n;
      return { total, headers: (await withHeaders(list)).headers };
    },
    { uses: { "GET /claims": listOf(BY_OFFSET) } },
  );
  const headers = { "x-total-count": "23" };
  const respond = byQuery(({ offset }) => json(from(offset), 200, headers));
  const run = async (env = {}) =>
    (await start({ entries: [tool("sum", sum)], respond, env })).call("sum");
  expect((await run()).structuredContent).toEqual({ total: 276, headers });
  expect(failureOf(await run({ MCP_MAX_PAGES: "2" })).error).toContain("not read to its end");
});
