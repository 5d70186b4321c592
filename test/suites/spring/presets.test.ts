import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import type { PresetName } from "../../../src/compiler/dialects/names.js";
import {
  bean,
  content,
  documentWith,
  fields,
  query,
  replying,
} from "../../spring/dialect/documents.js";
import { workspace } from "../../support/project.js";
import { convert, type Json, open, type Session } from "./converted.js";

// The scaffolds need databases, so a mock answers as their source code says they do.
const space = workspace();
const replies: [status: number, body: Json][] = [];
let last: { request: IncomingMessage; body: string };
const mock = createServer((request, response) => {
  void text(request).then((body) => {
    last = { request, body };
    const [status, reply] = replies.shift() ?? [500, {}];
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(reply));
  });
});

beforeAll(() => once(mock.listen(0, "127.0.0.1"), "listening"));
afterAll(() => {
  mock.close();
  space.remove();
});

let servers = 0;

const ROUTE = "POST /things";
const MOMENT = { type: "string", format: "date-time" };
const PAGE = fields("records", "total");

async function serverFor(preset: PresetName, operation: Json, api?: Json): Promise<Session> {
  const info = { title: preset, version: "1" };
  const spec = space.write(`${preset}.json`, { ...documentWith(operation), info });
  const server = await convert(
    space,
    `${preset}-${++servers}`,
    ["--from", spec, "--envelope", preset],
    api,
  );
  const API_BASE_URL = `http://127.0.0.1:${(mock.address() as AddressInfo).port}`;
  const API_AUTH = api?.auth ? "admin:a-password" : "a-token";
  const session = await open(server, { API_BASE_URL, API_AUTH, TENANT_ID: "7" });
  onTestFinished(() => session.client.close());
  return session;
}

test("ruoyi reaches page 2, keeps rows and total, and fails on HTTP 200", async () => {
  const server = await serverFor("ruoyi", replying(fields("code", "msg", "rows", "total")));
  replies.push([200, { code: 200, msg: "查询成功", rows: [1], total: 11 }]);
  expect(await server.ok(ROUTE, { pageNum: 2, pageSize: 10 })).toEqual({ rows: [1], total: 11 });
  expect(last.request.url).toBe("/things?pageNum=2&pageSize=10");
  expect(last.request.headers.authorization).toBe("Bearer a-token");

  replies.push([200, { code: 401, msg: "认证失败" }], [200, { code: 500, msg: "名称已存在" }]);
  expect(await server.error(ROUTE)).toMatchObject({ code: "UNAUTHENTICATED" });
  expect(await server.error(ROUTE)).toMatchObject({ code: "REJECTED", error: "名称已存在" });
});

test("mall's 404 is a failed validation", async () => {
  const server = await serverFor("mall", replying(fields("code", "message", "data")));
  replies.push([200, { code: 404, message: "参数检验失败" }]);
  expect(await server.error(ROUTE)).toMatchObject({ code: "REJECTED", error: "参数检验失败" });
});

test("jeecg has its own token header, and two codes for success", async () => {
  const server = await serverFor("jeecg", replying(bean({ result: PAGE })));
  replies.push([200, { success: true, code: 0, message: "", result: { total: 1 }, timestamp: 1 }]);
  expect(await server.ok(ROUTE, { pageNo: 2 })).toEqual({ total: 1 });
  expect(last.request.headers).toMatchObject({ "x-access-token": "a-token", "x-tenant-id": "7" });

  replies.push([200, { success: false, code: 510, message: "没有权限" }]);
  expect(await server.error(ROUTE)).toMatchObject({ code: "FORBIDDEN" });
});

test("jeecg's login puts its token in that header, and a gateway's refusal renews it", async () => {
  const auth = { type: "login", path: "/sys/login", token: "result.token" };
  const server = await serverFor("jeecg", replying(bean({ result: PAGE })), { auth });
  const ok = (result: Json): [number, Json] => [200, { success: true, code: 200, result }];
  replies.push(ok({ token: "first-token" }), [200, { code: 401, msg: "未登录" }]);
  replies.push(ok({ token: "second-token" }), ok({ total: 1 }));
  expect(await server.ok(ROUTE)).toEqual({ total: 1 });
  expect(last.request.headers["x-access-token"]).toBe("second-token");
  expect(last.request.headers.authorization).toBeUndefined();
});

test("yudao takes milliseconds in a body and text in a query", async () => {
  const tenant = { name: "tenant-id", in: "header", schema: { type: "integer", default: 1 } };
  const server = await serverFor("yudao", {
    parameters: [query("since", MOMENT), tenant],
    requestBody: content("application/json", bean({ at: MOMENT })),
  });
  replies.push([200, { code: 0, msg: "", data: true }]);
  const moment = "2025-01-31T02:00:00Z";
  expect(await server.ok(ROUTE, { since: moment, at: moment })).toEqual({ result: true });
  expect(decodeURIComponent(last.request.url ?? "")).toBe("/things?since=2025-01-31 10:00:00");
  expect(last.body).toBe(`{"at":${Date.parse(moment)}}`);
  expect(last.request.headers["tenant-id"]).toBe("7");
});

test("pig's 424 is an expired token", async () => {
  const server = await serverFor("pig", replying(bean({ data: PAGE })));
  replies.push([424, { code: 1, msg: "token 过期", ok: false }]);
  expect(await server.error(ROUTE, { current: 2 })).toMatchObject({ code: "UNAUTHENTICATED" });
  expect(last.request.url).toBe("/things?current=2");
});
