import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { parse } from "yaml";
import { connect } from "../../support/clients.js";
import { workspace } from "../../support/project.js";
import { faultyLedger, faultyMembers, faultyShop } from "./faulty-apis.js";
import { type MockApi, Raw } from "../../commands/verify/mock-api.js";
import { projectOver, verify } from "../../commands/verify/project.js";
import { cursorPaged } from "../../commands/verify/sound-apis.js";

const ENV = { API_AUTH_KEY: "CANARY-token", FEED_API_AUTH_LOGIN: "ann:CANARY-password" };
const RULES = "rules:\n  - { match: query_members, readOnly: true }\n";

const space = workspace();
let [shop, members, feed, ledger]: MockApi[] = [];
let project: string;
let first: Awaited<ReturnType<typeof verify>>;
const read = (file: string) => readFileSync(join(project, file), "utf8");
const named = (findings: typeof first.findings) =>
  findings
    .map(({ code, tool, argument, field }) =>
      [code, tool, argument ?? field].filter(Boolean).join(" "),
    )
    .sort();

beforeAll(async () => {
  [shop, members, feed, ledger] = await Promise.all([
    faultyShop(),
    faultyMembers(),
    cursorPaged(),
    faultyLedger(),
  ]);
  feed.gate = () => new Raw(401);
  shop.gate = ({ headers }) =>
    headers.authorization === "Token CANARY-token" ? undefined : new Raw(401);
  project = await projectOver(space, { api: shop, members, feed, ledger }, RULES);
  first = await verify(project, ["--fix"], ENV);
}, 300_000);
afterAll(() => {
  for (const each of [shop, members, feed, ledger]) each.close();
  space.remove();
});

const OPEN = [
  "credentials",
  "date-format list_changes since",
  "paging list_miscounted page",
  "paging list_stuck page",
  "reply-drift get_summary",
];

it("finds each planted fault and no other, and mends all that the server can", () => {
  expect(named(first.findings.filter(({ fixed }) => fixed))).toEqual([
    "credentials",
    "date-format get_report day",
    "date-format query_members beginTime",
    "envelope code",
    "envelope rc",
    "ignored-argument list_products addedAt",
    "ignored-argument list_products addedBefore",
    "ignored-argument list_products colour",
    "ignored-argument list_products keyword",
    "ignored-argument list_products minStock",
    "ignored-argument list_products shade",
    "ignored-argument list_tips limit",
    "ignored-argument query_members filter.gender",
    "paging list_members",
    "paging list_notes cursor",
    "paging list_unpaged page",
    "paging list_zero_based page",
    "private-field export_members 备用",
    "private-field export_suppliers phone",
    "private-field export_suppliers reach",
    "private-field get_member 联系电话",
    "private-field get_profile",
    "private-field list_members 联系电话",
    "private-field list_notes body",
    "private-field query_members 联系电话",
    "reply-drift get_product price",
    "reply-drift get_profile age",
    "reply-drift get_profile plan",
    "reply-drift get_settings",
    "reply-drift list_products price",
  ]);
  expect(named(first.findings.filter(({ fixed }) => !fixed))).toEqual(OPEN);
  expect(first.tools.filter(({ status }) => status === "failed")).toEqual([
    { name: "get_stats", status: "failed", reason: "The API answered 500." },
  ]);
  expect(first).toMatchObject({
    status: 1,
    requests: shop.requests.length + members.requests.length + ledger.requests.length + 1,
  });
  expect(first.notes.map(({ code }) => code)).toContain("withheld-file");
});

it.each([
  ["credentials", 'works as "Authorization: Token <credential>"'],
  ["envelope", 'A success has code "00000". A reply with another, such as "B0001", is a failure'],
  ["date-format", "refuses day as ISO 8601, and takes it as yyyyMMdd"],
  ["date-format", "takes it as epoch-seconds"],
  ["paging", "page counts pages from 0, and the server counts pages from 1"],
  ["ignored-argument", "ignores filter.gender"],
  ["private-field", "联系电话 holds phone numbers"],
  [
    "reply-drift",
    "Product.price has the wrong type: it is declared as number, and the API gives string",
  ],
])("says what it proved for %s", (code, words) => {
  expect(first.findings).toContainEqual(
    expect.objectContaining({ code, message: expect.stringContaining(words) }),
  );
});

it("sends a refused password once, however often the reads are tried again", () => {
  expect(feed.requests).toHaveLength(1);
});

it("puts no real value or credential into its output or its fixes", () => {
  const written = [first.stdout, first.stderr, read("mcp.yaml"), read("verify.overlay.yaml")];
  expect(written.join()).not.toMatch(/CANARY|13912/);
});

it("keeps the manifest's comments, and gives its reasons", () => {
  const text = read("mcp.yaml");
  expect(text).toContain("# My own words.");
  expect(text.match(/# mine/g)).toHaveLength(first.tools.length);
  expect(text).toMatch(/# verify: The API ignores colour.*\n +colour: \{ hidden: true \}/);
  expect(parse(text).apis.members.envelope).toEqual({
    field: "code",
    success: ["00000"],
    message: "msg",
    data: "data",
  });
});

it("finds nothing on a second run that the first mended", async () => {
  const second = await verify(project, [], ENV);
  expect(named(second.findings)).toEqual(OPEN);
  expect(second.statuses).toEqual(first.statuses);
});

it("leaves a server that answers rightly, and that checks writes as before", async () => {
  const { client } = await connect(project, ENV);
  const call = (name: string, args: object) => client.callTool({ name, arguments: { ...args } });
  try {
    expect(await call("get_member", { id: 99 })).toMatchObject({ isError: true });
    const late = await call("query_members", { beginTime: "2024-03-22T00:00:00" });
    expect(late.structuredContent).toMatchObject({
      result: [{ id: 12, 联系电话: expect.stringMatching(/^mtk_/) }],
    });
    expect(JSON.stringify(await call("export_members", {}))).not.toMatch(/13912|blob/);
    const edit = await call("update_product", { id: 1, price: "free" });
    expect(edit._meta).toMatchObject({ "mcpkiln/error": { code: "INVALID_ARGUMENTS" } });
  } finally {
    await client.close();
  }
});
