import { describe, expect, test } from "vitest";
import * as z from "zod";
import type { Operation } from "../../../../src/contract/operation.js";
import { pagesOf } from "../../../../src/runtime/index.js";
import { apiOf, planOf } from "../../../support/specs.js";
import { type Responder, json } from "../../support/api.js";
import { handled, resourceOf, tool } from "../../support/catalog.js";
import { start } from "../../support/session.js";

type Query = Record<string, string>;
/** Gives a reply's body, or a responder. */
type Service = (query: Query) => unknown;

const ROWS = Array.from({ length: 237 }, (_, n) => ({ id: n + 1, n }));
const ORDERS = ROWS.map(({ n }) => ({ orderNo: `O${n}`, n }));
const at = <Row>(start: unknown = 0, rows: Row[] = ROWS as Row[], size = 100) =>
  rows.slice(Number(start), Number(start) + size);
const next = (start: unknown = 0) => (Number(start) + 100 < 237 ? `${Number(start) + 100}` : "");
const numbered = <Row>({ page = "1", size = "20" }: Query, rows: Row[] = ROWS as Row[]) =>
  at((Math.max(+page, 1) - 1) * Math.min(+size, 100), rows, Math.min(+size, 100));
const visible = <Row extends { n: number }>(rows: Row[]) => rows.filter(({ n }) => n % 14 !== 0);
let clock = 0;
const signed = <Row>(rows: Row[]) => rows.map((row) => ({ ...row, url: `/f?Expires=${clock++}` }));

/** `names` are the arguments, as in `page size=20`. The generator works out the paging from them. */
function operationOf(names: string): Operation {
  const parameters = names
    .split(" ")
    .filter(Boolean)
    .map((each) => {
      const [name = "", usual] = each.split("=");
      const type = /cursor|token|after|key|skiptoken/i.test(name) ? "string" : "integer";
      return { name, in: "query" as const, schema: { type, default: usual && Number(usual) } };
    });
  const api = apiOf({ "GET /rows": { parameters, responses: { 200: { description: "" } } } });
  const { paging } = planOf("tools:\n  list: GET /rows\n", api).server.tools[0]!.operation!.data;
  return { method: "GET", path: "/rows", input: () => z.looseObject({}), parameters, paging };
}

const responderOf =
  (service: Service): Responder =>
  (response, request) => {
    const reply = service(Object.fromEntries(new URLSearchParams(request.url.split("?")[1])));
    (typeof reply === "function" ? (reply as Responder) : json(reply))(response, request);
  };

async function serve(names: string, service: Service) {
  const operation = operationOf(names);
  const count = handled(
    async (_, { api }) => {
      const pages: unknown[] = [];
      for await (const page of pagesOf(api["GET /rows"]!)) pages.push(page);
      return { rows: JSON.stringify(pages).match(/"n":/g)?.length ?? 0 };
    },
    { uses: { "GET /rows": operation } },
  );
  const outputSchema = { type: "object", properties: { result: { description: "array" } } };
  const session = await start({
    entries: [tool("list", operation, { outputSchema }), tool("count", count)],
    respond: responderOf(service),
    env: { API_RETRIES: "0" },
    catalog: {
      builtins: ["call_read_tool"],
      resources: [resourceOf("rows", "rows://all", { operation })],
    },
  });
  const all = async (filter?: string) =>
    (await session.call("call_read_tool", { name: "list", allPages: true, filter }))
      .structuredContent as Record<string, unknown>;
  return { ...session, all };
}

/** Every `n` in a result, in order. */
const numbersIn = (result: unknown) =>
  [...JSON.stringify(result).matchAll(/"n":(\d+)/g)].map(([, n]) => +n!).toSorted((a, b) => a - b);

// prettier-ignore
test.each<[string, string, Service, { n: number }[]?]>([
  ["GitHub", "page size", (q) => json(numbered(q), 200, { link: `</rows?page=${+(q.page ?? 1) < 3 ? '9>; rel="next"' : '1>; rel="prev"'}` })],
  ["Stripe", "starting_after limit", (q) => ({ object: "list", data: at(q.starting_after), has_more: !!next(q.starting_after) })],
  ["Slack, with an empty page", "cursor", ({ cursor }) => ({ ok: true, members: cursor === "gap" ? [] : at(cursor), response_metadata: { next_cursor: cursor ? (cursor === "gap" ? "100" : next(cursor)) : "gap" } })],
  ["Elasticsearch, past its floor", "from size", ({ from }) => ({ timed_out: false, _shards: { total: 5, failed: 0 }, hits: { total: { value: 100, relation: "gte" }, hits: at(from) } })],
  ["Jira, which caps the size", "startAt maxResults", ({ startAt }) => ({ startAt: +(startAt ?? 0), maxResults: 50, total: 237, issues: at(startAt, ROWS, 50) })],
  ["Microsoft Graph", "$top", ({ s }) => ({ value: at(s), ...(next(s) && { "@odata.nextLink": `/rows?s=${next(s)}` }) })],
  ["DynamoDB, which ends on an empty page", "ExclusiveStartKey", ({ ExclusiveStartKey: key = "0" }) => ({ Items: at(key), Count: at(key).length, ...(+key < 237 && { LastEvaluatedKey: `${+key + 100}` }) })],
  ["Spring Data", "page=0 size", ({ page = "0" }) => ({ content: at(+page * 100), totalElements: 237, totalPages: 3, last: +page >= 2, number: +page, size: 100 })],
  ["PageHelper, after its rows were mapped", "page size", (q) => ({ list: numbered(q), total: numbered(q).length, pages: 1, hasNextPage: false, isLastPage: true })],
  ["MyBatis-Plus, told not to count", "page size", (q) => ({ records: numbered(q), total: 0, pages: 0, orders: [] })],
  ["MyBatis-Plus, which wraps around", "page size", (q) => ({ records: +(q.page ?? 1) > 3 ? at(0, ORDERS) : numbered(q, ORDERS) })],
  ["WeCom", "offset limit", ({ offset }) => ({ errcode: 0, errmsg: "ok", list: at(offset), has_more: next(offset) ? 1 : 0 })],
  ["Feishu, which leaves out an empty list", "page_token", ({ page_token: from = "0" }) => ({ code: 0, data: from === "0" ? { items: at(0), has_more: true, page_token: "gap" } : from === "gap" ? { has_more: true, page_token: "100" } : { items: at(from), has_more: !!next(from), page_token: next(from) } })],
  ["Go, whose empty list is null", "page size", (q) => ({ items: numbered(q).length > 0 ? numbered(q) : null })],
  ["empty pages before a named next one", "page=1 size", ({ page = "1" }) => ({ next_page: +page < 5 ? +page + 1 : null, items: page === "1" ? at(0) : page === "5" ? at(200) : [] }), [...at(0), ...at(200)]],
  ["empty pages by offset, of a known number", "offset limit", ({ offset = "0" }) => ({ total_pages: 5, items: offset === "0" ? at(0) : offset === "400" ? at(200) : [] }), [...at(0), ...at(200)]],
  ["a map in place of a list", "page size", (q) => ({ total: 237, users: Object.fromEntries(numbered(q).map((row) => [`u${row.id}`, row])) })],
  ["an empty page 2 of 3", "page size", (q) => ({ total_pages: 3, items: q.page === "2" ? [] : numbered(q) }), [...at(0), ...at(200)]],
  ["an empty page that nothing explains", "page size", (q) => (q.page === "2" ? [] : numbered(q)), [...at(0), ...at(200)]],
  ["rows that differ at each read", "page size", (q) => ({ total: 237, items: signed(numbered(q)) })],
  ["the same, with no id", "page size", (q) => signed(numbered(q, ORDERS))],
  ["dropped rows, by number", "page size", (q) => visible(numbered(q, ORDERS)), visible(ORDERS)],
  ["dropped rows, by offset", "offset limit", ({ offset }) => signed(visible(at(offset, ORDERS))), visible(ORDERS)],
  ["the end of the first page dropped", "page size", (q) => numbered(q).filter(({ n }) => n < 30 || n > 99), ROWS.filter(({ n }) => n < 30 || n > 99)],
  ["equal rows that have no id", "page size", (q) => numbered(q, ROWS.map(({ n }) => ({ n: n % 7 }))), ROWS.map(({ n }) => ({ n: n % 7 }))],
  ["lines that share an id", "page size", (q) => numbered(q, ROWS.map(({ n }) => ({ id: Math.floor(n / 3), n })))],
  ["a list that takes no arguments", "", () => ROWS],
  ["a map beside the list", "cursor", ({ cursor }) => ({ order: at(cursor).map(({ id }) => `p${id}`), posts: Object.fromEntries(at(cursor).map((row) => [`p${row.id}`, row])), next_cursor: next(cursor) })],
  ["a second list", "cursor", ({ cursor }) => ({ data: { files: at(cursor).slice(0, 80), bookmarks: at(cursor).slice(80), next_cursor: next(cursor) } })],
  ["a second list that outlasts the first", "page size", (q) => ({ total: 237, users: numbered(q, at(0, ROWS, 110)), groups: numbered({ ...q, size: "40" }, at(110, ROWS, 127)) })],
])("allPages and pagesOf give every row once, with no note: %s", async (_, names, service, right = ROWS) => {
  const { all, call } = await serve(names, service);
  const result = await all();
  expect(result._paging).toBeUndefined();
  expect(numbersIn(result)).toEqual(numbersIn(right));
  expect((await call("count")).structuredContent).toEqual({ rows: right.length });
});

// prettier-ignore
test.each<[RegExp, string, Service]>([
  [/internal_error|ok: false/, "cursor", ({ cursor }) => (cursor ? { ok: false, error: "internal_error" } : { ok: true, members: at(0), next_cursor: "100" })],
  [/45009|too often/, "offset limit", ({ offset }) => (offset ? { errcode: 45009, errmsg: "too often", list: [] } : { errcode: 0, errmsg: "ok", list: at(0), has_more: true })],
  [/without the list/, "cursor", ({ cursor }) => (cursor ? (response: { end(): void }) => response.end() : { items: at(0), next_cursor: "100" })],
  [/without the list/, "page size", (q) => (+q.page! > 1 ? {} : { items: at(0) })],
  [/without the list/, "cursor", ({ cursor }) => (cursor ? { items: null, next_cursor: null } : { items: at(0), next_cursor: "100" })],
  [/without the list/, "offset limit", ({ offset }) => (offset ? { has_more: false, message: "Too fast" } : { items: at(0), has_more: true })],
  [/without the list/, "page size", (q) => ({ items: q.page === "2" ? null : numbered(q) })],
  [/without the list/, "page size", (q) => (q.page === "2" ? { has_more: true } : { items: numbered(q), has_more: +(q.page ?? 1) < 3 })],
  [/respCode/, "page size", (q) => (+q.page! > 1 ? { respCode: "9999", data: [] } : { respCode: "0000", data: at(0) })],
  [/NOT_FOUND/, "page=1 size", (q) => (+q.page! > 1 ? json({}, 404) : { next_page: 2, items: at(0) })],
  [/promised more/, "offset limit", ({ offset }) => ({ total_pages: 3, items: offset ? [] : at(0) })],
  [/promised more/, "cursor", () => ({ total_pages: 3, items: at(0), next_cursor: null })],
  [/partialResults/, "start rows", ({ start: from }) => ({ responseHeader: { partialResults: true }, response: { numFound: 237, docs: at(from) } })],
  [/`warnings`/, "page size", (q) => ({ warnings: ["Results may be incomplete"], items: numbered(q) })],
  [/NOT_FOUND/, "page size", (q) => (+q.page! > 1 ? json({}, 404) : { total_pages: 3, items: at(0) })],
  [/NOT_FOUND/, "page size", (q) => (q.page === "2" ? json({}, 404) : numbered(q))],
  [/promised more/, "page size", (q) => ({ total_pages: 3, items: +q.page! > 1 ? [] : at(0) })],
  [/promised more/, "offset limit", ({ offset }) => (offset ? { list: [] } : { list: at(0), has_more: true })],
  [/not how to get it/, "cursor", () => ({ items: [], has_more: true })],
  [/stopped counting/, "from size", ({ from }) => ({ hits: { total: { value: 200, relation: "gte" }, hits: at(from, at(0, ROWS, 200)) } })],
  [/incomplete_results/, "page size", (q) => ({ total_count: 237, incomplete_results: q.page === "2", items: numbered(q) })],
  [/_shards.failed/, "from size", ({ from }) => ({ _shards: { failed: 1 }, hits: { total: 237, hits: at(from) } })],
  [/timeout|`error`/, "page size", (q) => (+q.page! > 1 ? { items: [], error: "timeout" } : { items: at(0), error: null })],
  [/`unreachable`/, "pageToken", ({ pageToken }) => ({ items: at(pageToken), nextPageToken: next(pageToken), unreachable: ["asia-east1"] })],
  [/reports 200 items, and gave 237/, "page size", (q) => ({ total: 200, items: numbered(q) })],
  [/changed while/, "offset limit", ({ offset }) => (offset ? { total: 236, items: at(offset, ROWS.slice(1)) } : { total: 237, items: at(0) })],
  [/moved between/, "page size", (q) => numbered(q).map((row) => (row.n === 150 ? ROWS[20] : row))],
  [/counted twice/, "page size", (q) => ({ total: 237, items: numbered(q, ORDERS).map((row) => (row.n === 150 ? ORDERS[20] : row)) })],
  [/cut at its size/, "limit", ({ limit }) => at(0, ROWS, +limit!)],
])("allPages says %s, and pagesOf throws", async (message, names, service) => {
  const { all, call } = await serve(names, service);
  expect((await all())._paging).toMatchObject({ message: expect.stringMatching(message) });
  expect((await call("count")).isError).toBe(true);
});

test("joined pages keep each record beside them once, and nothing that was true of one page only", async () => {
  const { all } = await serve("cursor", ({ cursor }) => ({
    data: at(cursor),
    count: at(cursor).length,
    sort: [{ by: "id" }],
    included: [{ type: "team", id: 1 }, ...(cursor ? [{ type: "user", id: 1 }] : [])],
    names: { [`u${cursor ?? 0}`]: "李" },
    meta: { ...(next(cursor) && { next_cursor: next(cursor) }) },
  }));
  expect({ ...(await all()), data: undefined }).toEqual({
    count: 237,
    sort: [{ by: "id" }],
    included: [
      { type: "team", id: 1 },
      { type: "user", id: 1 },
    ],
    names: { u0: "李", u100: "李", u200: "李" },
    meta: {},
  });
});

test("a second list whose rows have no key is not counted twice where pages overlap", async () => {
  const { all } = await serve("page size", (q) => {
    const rows = numbered(q).map(({ n }) => ({ n }));
    return { credits: rows.filter(({ n }) => n % 3), debits: rows.filter(({ n }) => n % 3 === 0) };
  });
  expect(numbersIn(await all())).toEqual(numbersIn(ROWS));
});

describe("a single reply", () => {
  const some = (length: number) => at(0, ROWS, length);
  const noteOf = async (names: string, args: object, reply: unknown) => {
    const { call, client } = await serve(names, () => reply);
    // The client then checks the result against the tool's outputSchema.
    await client.listTools();
    return (await call("list", { ...args })).structuredContent?.["_paging" as never];
  };

  // prettier-ignore
  test.each<[string, string, object, unknown, object]>([
    ["a bare list that fills its page", "page=1 per_page=5", {}, some(5), { items: 5, nextArguments: { page: 2 } }],
    ["a list at what may be a cap", "page=1 per_page", { per_page: 500 }, some(100), { nextArguments: { page: 2, per_page: 500 } }],
    ["a total above its length", "startAt maxResults", { startAt: 3 }, { total: 9, issues: some(3) }, { total: 9, nextArguments: { startAt: 6 } }],
    ["a total that no argument can reach", "", {}, { rows: some(3), total: 9 }, { total: 9 }],
    ["a cursor", "cursor", {}, { members: [], response_metadata: { next_cursor: "c2" } }, { nextArguments: { cursor: "c2" } }],
    ["a token that no argument takes", "", {}, { Items: some(2), LastEvaluatedKey: { pk: { S: "a" } } }, { items: 2 }],
    ["Stripe's flag", "starting_after limit", {}, { data: some(2), has_more: true }, { nextArguments: { starting_after: 2 } }],
    ["a Link", "", {}, json(some(2), 200, { link: '</rows?p=2>; rel="next"' }), { hint: expect.stringContaining("allPages") }],
    ["a page whose number is not known", "page size", {}, some(20), { hint: expect.stringContaining("`page`") }],
    ["a last page", "page=1 size=20", { page: 2 }, { total: 23, rows: some(3) }, { message: expect.stringContaining("earlier pages") }],
    ["a list that fills its limit", "limit", { limit: 3 }, some(3), { hint: expect.stringContaining("raise `limit`") }],
    ["a total that PageHelper may have lost", "pageNum=1 pageSize", {}, { total: 10, rows: some(10) }, { nextArguments: { pageNum: 2 } }],
    ["a next page's number", "page size", {}, { items: some(2), next_page: 2 }, { nextArguments: { page: 2 } }],
    ["a number of pages, by offset", "offset limit", {}, { items: some(2), total_pages: 3 }, { nextArguments: { offset: 2 } }],
    ["a list as long as its `top`", "top", { top: 3 }, some(3), { hint: expect.stringContaining("raise `top`") }],
    ["a floor", "from size", {}, { hits: { total: { value: 3, relation: "gte" }, hits: some(3) } }, { items: 3 }],
    ["a tree that was truncated", "", {}, { sha: "a", tree: some(3), truncated: true }, { message: expect.stringContaining("`truncated`") }],
  ])("says that it is partial: %s", async (_, names, args, reply, note) => {
    expect(await noteOf(names, args, reply)).toMatchObject({ complete: false, ...note });
  });

  // prettier-ignore
  test.each<[string, string, object, unknown]>([
    ["a short page", "page=1 per_page=30", {}, some(20)],
    ["a page short of the size asked for", "page per_page", { per_page: 50 }, some(37)],
    ["an empty list", "page per_page", {}, []],
    ["a full page that is the total", "page=1 per_page=5", {}, json(some(5), 200, { "x-total-count": "5" })],
    ["the only page", "page=0 size=5", {}, { content: some(5), totalPages: 1 }],
    ["PageHelper's short page", "pageNum pageSize", {}, { total: 7, rows: some(7) }],
    ["a flag", "page_token page_size=5", {}, { data: { items: some(5), has_more: false, page_token: "x" } }],
    ["an empty cursor", "cursor limit=5", { cursor: "c2" }, { members: some(5), next_cursor: "" }],
    ["a list with no paging", "", {}, some(100)],
    ["an order and its lines", "", {}, { id: 7, items: some(2), total: 5900 }],
    ["a cart", "", {}, { items: [{ price: 20 }, { price: 39 }], total: 59 }],
    ["a book", "", {}, { title: "红楼梦", authors: ["曹雪芹"], pages: 1600 }],
    ["an import's errors", "", {}, { rows: some(2), errors: [{ line: 3 }] }],
  ])("has no note when it is whole: %s", async (_, names, args, reply) => {
    expect(await noteOf(names, args, reply)).toBeUndefined();
  });

  test("says so through a handler that returns its rows, and not through one that picks from them", async () => {
    const operation = operationOf("page=1 size=5");
    const { call } = await start({
      entries: [
        tool(
          "all",
          handled((input, { upstream }) => upstream(input), { operation }),
        ),
        tool(
          "first",
          handled(async (input, { upstream }) => ((await upstream(input)) as object[])[0], {
            operation,
          }),
        ),
      ],
      respond: json(some(5)),
    });
    expect((await call("all")).structuredContent).toMatchObject({ _paging: { items: 5 } });
    expect((await call("first")).structuredContent).toEqual(ROWS[0]);
  });

  test("says so in a resource too, after the list as it came", async () => {
    const { client } = await serve("page=1 size=5", () => some(5));
    const { contents } = await client.readResource({ uri: "rows://all" });
    expect(contents.map((each) => JSON.parse((each as { text: string }).text))).toMatchObject([
      some(5),
      { _paging: { complete: false } },
    ]);
  });
});
