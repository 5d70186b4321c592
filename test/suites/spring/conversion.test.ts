import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { readSource } from "../../../src/commands/project/frameworks.js";
import { succeed, typecheck, workspace } from "../../support/project.js";
import { convert, type Converted, type Json, open, type Session } from "./converted.js";
import { type Service, startService } from "./service.js";

const API = {
  auth: { type: "login", path: "/auth/login", token: "data.token" },
  envelope: { field: "code", success: 0, message: "msg", data: "data" },
  headers: { "tenant-id": { env: "TENANT_ID" } },
};
const redact = { everywhere: ["身份证号"], allowBinary: true };
const CLAIM = {
  policyNo: "PA2024-100002",
  drug: "白鹭单抗",
  diagnosis: "乳腺癌",
  amount: "5500.10",
  treatedAt: "2025-04-01T02:00:00Z",
};
const file = (filename: string, text: string): Json => ({ filename, base64: btoa(text) });
const from = (source: string): string[] => ["--from", source, "--exclude", "/auth/**"];

const space = workspace();
const servers = {} as Record<"spec" | "source", Converted>;
let service: Service;

beforeAll(async () => {
  service = await startService({ probe: true });
  [servers.spec, servers.source] = await Promise.all([
    // springdoc shows neither date patterns nor that a POST only reads. The source does.
    convert(
      space,
      "spec",
      from(service.url),
      {
        ...API,
        dates: { format: "yyyy-MM-dd HH:mm:ss", zone: "Asia/Shanghai" },
      },
      { redact, rules: [{ match: "POST /probe/payouts/query", readOnly: true }] },
    ),
    convert(space, "source", from(service.folder), { ...API, baseUrl: service.url }, { redact }),
  ]);
});

afterAll(async () => {
  await service?.stop();
  space.remove();
});

function openAs(
  route: keyof typeof servers,
  user: string,
  password = `demo-${user}`,
): Promise<Session> {
  return open(servers[route], { API_AUTH: `${user}:${password}`, TENANT_ID: "7" });
}

describe.each(["spec", "source"] as const)("converted from its %s", (route) => {
  // Only lisi's claims are changed, so zhangsan's stay as they were seeded.
  let zhangsan: Session;
  let lisi: Session;
  beforeAll(async () => {
    [zhangsan, lisi] = await Promise.all([openAs(route, "zhangsan"), openAs(route, "lisi")]);
  });
  afterAll(() => Promise.all([zhangsan?.client.close(), lisi?.client.close()]));

  test("type-checks", async () => {
    await succeed(typecheck(servers[route].project));
  });

  const search = {
    name: "张 三&李+四",
    "addr.city": "上海",
    "addr.floor": 3,
    items: [{ city: "北京", floor: 1 }, { city: "杭州" }],
    tags: ["a", "b"],
  };
  const bound = "name=张 三&李+四 addr=上海/3 items=[北京/1, 杭州/null] tags=[a, b]";

  test.each<[string, Json, Json]>([
    [
      "GET /probe/query",
      { ...search, params: { from: "x" } },
      { search: `${bound} params={from=x}` },
    ],
    ["GET /probe/query", {}, { search: "name=null addr=null items=null tags=null params={}" }],
    ["GET /probe/annotated", search, { search: `${bound} params={}` }],
    [
      "POST /probe/form",
      { ...search, params: { from: "x" } },
      { search: `${bound} params={from=x}` },
    ],
    ["POST /probe/bodiless", { name: "x" }, { name: "x" }],
    [
      "GET /probe/order",
      { lines: [{ addr: { city: "上海" }, attrs: { colour: "red", "a.b": "c" } }] },
      { lines: "[上海/null {a.b=c, colour=red}]" },
    ],
    ["GET /probe/tree/{path}", { path: "a/b c/d.pdf" }, { uri: "/api/probe/tree/a/b%20c/d.pdf" }],
    ["GET /probe/timestamp", { at: "2025-01-31T02:00:00Z" }, { at: "2025-01-31 10:00:00.0" }],
    ["POST /probe/shift", { start: "09:30:00" }, { start: "09:30" }],
    ["GET /probe/any", { name: "x" }, { name: "x" }],
    ["GET /probe/map", { filters: { a: "1", b: "二" } }, { filters: "{a=1, b=二}" }],
    ["GET /probe/page", {}, { page: "0", size: "20", sort: "UNSORTED" }],
    [
      "GET /probe/page",
      { page: 2, size: 5, sort: ["a,desc", "b"] },
      { page: "2", size: "5", sort: "a: DESC,b: ASC" },
    ],
    ["GET /probe/sort", { sort: ["a,desc"] }, { sort: "a: DESC" }],
    [
      "GET /probe/ids/{ids}",
      { ids: ["1873456789012345679", 2], more: ["9223372036854775807", 1] },
      { ids: "[1873456789012345679, 2]", more: "[9223372036854775807, 1]" },
    ],
    [
      "GET /probe/dates",
      { at: "2025-01-31T18:00:00Z", on: "2025-01-31" },
      { at: "2025-02-01T02:00", on: "2025-01-31" },
    ],
    [
      "POST /probe/payment",
      { id: "1873456789012345679", amount: "12345678901234567.10", rate: 0.5, holder_name: "张三" },
      {
        id: "1873456789012345679",
        amount: "12345678901234567.10",
        rate: "0.5",
        holderName: "张三",
      },
    ],
    [
      "POST /probe/payment",
      {
        paidAt: "2025-01-31T10:00:00+08:00",
        dueAt: "2025-01-31T02:00:00Z",
        bookedOn: "2025-01-31",
      },
      { paidAt: "2025-01-31T10:00", dueAt: "2025-01-31T10:00", bookedOn: "2025-01-31" },
    ],
    ["POST /probe/text", { body: 'say "你好"' }, { text: 'say "你好"' }],
    [
      "POST /probe/files",
      { files: [file("病历.txt", "one"), file("b.txt", "two")], label: "发票" },
      { files: "[病历.txt b25l, b.txt dHdv]", label: "发票" },
    ],
    [
      "POST /probe/parts",
      { file: file("a.txt", "one"), meta: { title: "处方", claimId: "1873456789012345679" } },
      { file: "a.txt b25l", meta: "Meta[title=处方, claimId=1873456789012345679]" },
    ],
    [
      "POST /probe/upload",
      { file: file("a.txt", "one"), "addr.city": "上海" },
      { file: "a.txt b25l", addr: "上海/null" },
    ],
    ["GET /probe/caller", { name: "x" }, { caller: "zhangsan", tenant: "7", name: "x" }],
  ])("Spring binds %s %j", async (operation, args, expected) => {
    expect(await zhangsan.ok(operation, args)).toEqual(expected);
  });

  test("a model cannot choose the tenant", async () => {
    const error = await zhangsan.error("GET /probe/caller", { "tenant-id": "8" });
    expect(error.code).toBe("INVALID_ARGUMENTS");
  });

  test("replies keep their digits and their bytes", async () => {
    expect(await zhangsan.ok("GET /probe/exact")).toEqual({
      id: "9223372036854775807",
      amount: "12345678901234567.10",
      absent: null,
    });
    expect(await zhangsan.ok("GET /probe/bytes")).toMatchObject({
      type: "image",
      data: "iVBORwA=",
    });
  });

  test("reads a policy out of its envelope, and its document as text", async () => {
    const policyNo = "PA2024-100001";
    expect(await zhangsan.ok("GET /policies/{policyNo}", { policyNo })).toMatchObject({
      status: "ACTIVE",
      limit: 500000,
      insured: { name: "张三" },
    });
    const document = await zhangsan.ok("GET /policies/{policyNo}/document", { policyNo });
    expect(document.text).toContain("## 第一条 保险责任");
  });

  test.each<[Json, string[]]>([
    [{ status: "APPROVED" }, ["679"]],
    [{ minAmount: "15300.10" }, ["679", "681"]],
    // 07:15 in Shanghai, to the second.
    [{ treatedFrom: "2025-02-09T23:15:00Z" }, ["681", "683"]],
    [{ treatedFrom: "2025-02-09T23:15:01Z" }, ["683"]],
    [{ page: 1, size: 2, sort: ["treatedAt,desc"] }, ["679"]],
  ])("lists claims by %j", async (args, endings) => {
    const { list } = await zhangsan.ok("GET /claims", args);
    expect(list).toMatchObject(endings.map((ending) => ({ id: `1873456789012345${ending}` })));
  });

  const read = (operation: string, more: Json): Promise<Json> =>
    zhangsan.ok("call_read_tool", { name: servers[route].tools.get(operation), ...more });
  const PAYOUTS = { count: 1234, sum: (0.25 * 1234 * 1235) / 2 };

  test.each(["GET /probe/payouts", "POST /probe/payouts/query"])(
    "sums all pages of %s",
    async (operation) => {
      const filter = "{count: .list | length, sum: .list | map(.amount) | add}";
      expect(await read(operation, { allPages: true, filter })).toEqual(PAYOUTS);
    },
  );

  test.each([false, true])("reads an Excel export as masked rows (.xls: %s)", async (old) => {
    const filter = '{count: .rows | length, sum: .rows | map(.["金额"]) | add, last: .rows[-1]}';
    expect(await read("GET /probe/payouts/export", { arguments: { old }, filter })).toEqual({
      ...PAYOUTS,
      last: { 姓名: "张三1234", 身份证号: "[redacted]", 金额: 308.5, 时间: "2025-04-01T10:20:00" },
    });
  });

  test("submits, attaches to and withdraws a claim", async () => {
    const { id, ...claim } = await lisi.ok("POST /claims", CLAIM);
    expect(claim).toMatchObject({
      status: "SUBMITTED",
      amount: 5500.1,
      treatedAt: "2025-04-01 10:00:00",
    });

    const upload = { id, file: file("发票.pdf", "%PDF"), note: "原件" };
    expect(await lisi.ok("POST /claims/{id}/attachments", upload)).toMatchObject({
      attachments: [
        { filename: "发票.pdf", contentType: "application/pdf", size: 4, note: "原件" },
      ],
    });
    expect(await lisi.ok("POST /claims/{id}/withdraw", { id })).toMatchObject({
      id,
      status: "WITHDRAWN",
    });
  });

  test.each<[string, Json, Json]>([
    [
      "GET /policies/{policyNo}",
      { policyNo: "PA2024-100001" },
      { code: "FORBIDDEN", error: "无权访问该保单" },
    ],
    [
      "GET /policies/{policyNo}/document",
      { policyNo: "PA0" },
      { code: "NOT_FOUND", error: "保单不存在" },
    ],
    [
      "POST /claims",
      { ...CLAIM, amount: "200000.51" },
      { code: "REJECTED", status: 200, error: "申请金额超过保额" },
    ],
    ["POST /claims", { ...CLAIM, policyNo: "100002" }, { code: "INVALID_ARGUMENTS" }],
    ["GET /claims/{id}", { id: 2 ** 60 }, { code: "INVALID_ARGUMENTS" }],
    ["GET /probe/problem", {}, { code: "CONFLICT", error: "Already paid" }],
    ["GET /probe/crash", {}, { code: "UPSTREAM_ERROR", status: 500 }],
  ])("%s %j is an error", async (operation, args, expected) => {
    expect(await lisi.error(operation, args)).toMatchObject(expected);
  });

  test("Bean Validation's messages reach the model", async () => {
    const error = await lisi.error("POST /claims", { ...CLAIM, amount: "1.005" });
    expect(error).toMatchObject({ code: "REJECTED", status: 400 });
    expect(JSON.stringify(error.details)).toMatch(/amount.*金额最多两位小数/);
  });

  test("logs in again when the token expires", async () => {
    await lisi.ok("POST /probe/expire");
    const callers = await Promise.all([1, 2, 3].map(() => lisi.ok("GET /probe/caller")));
    expect(callers.map(({ caller }) => caller)).toEqual(["lisi", "lisi", "lisi"]);
    expect(lisi.log()).not.toContain("demo-lisi");
  });

  test("a wrong password is UNAUTHENTICATED, and is not repeated", async () => {
    const stranger = await openAs(route, "lisi", "not-the-password");
    onTestFinished(() => stranger.client.close());
    const error = await stranger.error("GET /policies");
    expect(error.code).toBe("UNAUTHENTICATED");
    expect(JSON.stringify(error) + stranger.log()).not.toContain("not-the-password");
  });
});

test("the source tells an Instant from a LocalDateTime, which a spec cannot", async () => {
  const session = await openAs("source", "zhangsan");
  onTestFinished(() => session.client.close());
  const moment = "2025-01-31T02:00:00Z";
  expect(await session.ok("POST /probe/stamp", { at: moment, local: moment })).toEqual({
    at: moment,
    local: "2025-01-31T10:00",
  });
});

test("the two routes agree on operations, parameters and body fields", async () => {
  const [spec, source] = await Promise.all([surfaceOf("spec"), surfaceOf("source")]);
  // springdoc leaves the maps of a @ParameterObject out.
  delete source["GET /probe/annotated"]?.properties.params;
  expect(Object.keys(spec)).toHaveLength(39);
  expect(source).toEqual(spec);
});

test.each(["/swagger-ui/index.html", "/swagger-ui.html#/claims", "/v3/api-docs"])(
  "finds the spec and the base URL from %s",
  async (page) => {
    const { document, baseUrl } = await readSource(service.url + page, { cwd: space.dir });
    expect(document.paths).toHaveProperty(["/claims", "get"]);
    expect(baseUrl).toBe(service.url);
  },
);

interface Shape {
  type?: unknown;
  enum?: unknown;
  required: string[];
  properties: Record<string, Shape>;
  items?: Shape;
}

/** What a client is told of each route's arguments, less the prose and the limits. */
async function surfaceOf(route: keyof typeof servers): Promise<Record<string, Shape>> {
  const { client } = await openAs(route, "zhangsan");
  const { tools } = await client.listTools();
  await client.close();
  return Object.fromEntries(
    [...servers[route].tools].map(([operation, name]) => [
      operation,
      shapeOf(tools.find((tool) => tool.name === name)?.inputSchema as Partial<Shape>),
    ]),
  );
}

function shapeOf({
  type,
  enum: values,
  required = [],
  properties = {},
  items,
}: Partial<Shape>): Shape {
  const fields = Object.entries(properties).map(([name, schema]) => [name, shapeOf(schema)]);
  return {
    type,
    enum: values,
    required: required.toSorted(),
    properties: Object.fromEntries(fields) as Record<string, Shape>,
    items: items && shapeOf(items),
  };
}
