import { expect, test } from "vitest";
import { exportsRows } from "../../../src/compiler/plan/capabilities/reading.js";
import { apiOf, json, object, planOf, text } from "../../support/specs.js";

const number = { type: "integer" };
const list = { type: "array", items: object({ id: text }) };
const within = (place: string, fields: Record<string, object>) =>
  Object.entries(fields).map(([name, schema]) => ({ name, in: place, schema }));
const get = (fields: Record<string, object>, reply: object = list, more: object = {}) => ({
  "GET /things": { parameters: within("query", fields), responses: { 200: json(reply) }, ...more },
});
const post = (fields: Record<string, object>, reply: object) => ({
  "POST /things/search": { requestBody: json(object(fields)), responses: { 200: json(reply) } },
});

function planWith(operations: Parameters<typeof apiOf>[0], setting = "") {
  const manifest = `tools:\n  list: { operation: "${Object.keys(operations)[0]}", ${setting} }\n`;
  const { server, diagnostics } = planOf(manifest, apiOf(operations));
  return { paging: server.tools[0]?.operation?.data.paging, diagnostics };
}

test.each<[string, Parameters<typeof apiOf>[0], object]>([
  [
    "Spring Data",
    get({ page: { ...number, default: 0 }, size: number }, object({ content: list })),
    { by: "page", first: 0, items: "content" },
  ],
  [
    "MyBatis-Plus",
    get({ current: number, size: number }, object({ records: list, orders: list })),
    { by: "page", argument: "current", items: "records" },
  ],
  [
    "a page in a body",
    post({ page: object({ pageNo: number, pageSize: number }) }, object({ list })),
    { by: "page", argument: ["page", "pageNo"] },
  ],
  [
    "a described page",
    get({
      dqy: { ...number, description: "页码，从1开始" },
      mys: { ...number, description: "每页条数" },
    }),
    { by: "page", argument: "dqy", first: 1, sizeArgument: "mys" },
  ],
  [
    "JSON:API",
    get(
      { "page[number]": number, "page[size]": { ...number, maximum: 50 } },
      object({ data: list, included: list }),
    ),
    { by: "page", size: 50, items: "data" },
  ],
  [
    "Jira",
    get({ startAt: number, maxResults: number }, object({ issues: list })),
    { by: "offset", argument: "startAt" },
  ],
  [
    "SCIM",
    get({ startIndex: { ...number, default: 1 }, count: number }, object({ Resources: list })),
    { by: "offset", first: 1 },
  ],
  [
    "Elasticsearch",
    post({ from: number, size: number }, object({ hits: object({ hits: list }) })),
    { by: "offset", items: "hits.hits" },
  ],
  [
    "Google",
    get({ pageToken: text }, object({ files: list, nextPageToken: text })),
    { by: "cursor", next: "nextPageToken" },
  ],
  [
    "AWS",
    post({ Marker: text }, object({ Users: list, NextMarker: text })),
    { by: "cursor", next: "NextMarker" },
  ],
  [
    "Slack",
    get(
      { cursor: text },
      object({ members: list, response_metadata: object({ next_cursor: text }) }),
    ),
    { next: "response_metadata.next_cursor" },
  ],
  [
    "Kubernetes",
    get(
      { continue: text, limit: number },
      object({ items: list, metadata: object({ continue: text }) }),
    ),
    { next: "metadata.continue" },
  ],
  [
    "Relay",
    get(
      { after: text, first: number },
      object({ edges: list, pageInfo: object({ endCursor: text }) }),
    ),
    { next: "pageInfo.endCursor" },
  ],
  [
    "Airtable",
    get({ offset: text }, object({ records: list, offset: text })),
    { by: "cursor", next: "offset" },
  ],
  [
    "Asana",
    get({ offset: { ...text, description: "Offset token." }, limit: number }),
    { by: "cursor", argument: "offset" },
  ],
  [
    "a list that is declared as one item",
    get({ offset: number, limit: number }, object({ id: text })),
    { by: "offset" },
  ],
  [
    "Stripe",
    get({ starting_after: text }, object({ data: list })),
    { by: "cursor", next: "last.id" },
  ],
  [
    "a token in a header",
    get({}, list, { parameters: within("header", { "X-Continuation-Token": text }) }),
    { by: "cursor" },
  ],
  [
    "OData",
    get({ $skip: number }, object({ value: list, "@odata.nextLink": text })),
    { by: "link" },
  ],
  [
    "HAL",
    get(
      {},
      object({
        _embedded: object({ things: list }),
        _links: object({ next: object({ href: text }) }),
      }),
    ),
    { by: "link", items: "_embedded.things" },
  ],
  [
    "Fern's extension",
    get({ at: text }, object({ a: list, b: list, on: text }), {
      "x-fern-pagination": {
        cursor: "$request.at",
        next_cursor: "$response.on",
        results: "$response.b",
      },
    }),
    { by: "cursor", argument: "at", next: "on", items: "b" },
  ],
  [
    "Speakeasy's extension",
    get({ n: number }, object({ a: list, b: list }), {
      "x-speakeasy-pagination": {
        type: "offsetLimit",
        inputs: [{ name: "n", type: "page" }],
        outputs: { results: "$.b" },
      },
    }),
    { by: "page", argument: "n", items: "b" },
  ],
  [
    "AutoRest's extension",
    get({}, object({ value: list, on: text }), { "x-ms-pageable": { nextLinkName: "on" } }),
    { by: "link", next: "on" },
  ],
])("detects the paging of %s", (_, operations, expected) => {
  expect(planWith(operations).paging).toMatchObject(expected);
});

test.each([
  ["a document's page", get({ page: number }, object({ text }))],
  ["a time zone", get({ offset: { ...number, description: "The time offset in minutes." } })],
  ["a time", get({ since: { type: "string", format: "date-time" }, limit: number })],
])("does not take %s for paging", (_, operations) => {
  expect(planWith(operations).paging ?? {}).not.toHaveProperty("by", expect.any(String));
});

test("the manifest corrects paging, switches it off, and is told of a wrong argument", () => {
  const things = get({ page: number, n: number });
  expect(planWith(things, "paging: { first: 1, sizeArgument: n, size: 20 }").paging).toMatchObject({
    by: "page",
    first: 1,
    sizeArgument: "n",
    size: 20,
  });
  expect(planWith(things, "paging: false").paging).toBe(false);
  expect(planWith(things, "paging: { argument: pgae }").diagnostics).toContainEqual(
    expect.objectContaining({ code: "unknown-argument" }),
  );
});

test.each([
  ["/export", "application/vnd.ms-excel", true],
  ["/exportExcel", "application/octet-stream", true],
  ["/importTemplate", "application/vnd.ms-excel", false],
  ["/export", "text/csv", false],
])("%s as %s is read as rows: %s", (path, type, rows) => {
  const api = apiOf({
    [`GET ${path}`]: { responses: { 200: { description: "", content: { [type]: {} } } } },
  });
  expect(exportsRows(api.operations[0]!)).toBe(rows);
});
