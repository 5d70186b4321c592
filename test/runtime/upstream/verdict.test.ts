import { describe, expect, it } from "vitest";
import type { Envelope } from "../../../src/contract/api-settings.js";
import { judgeReply } from "../../../src/runtime/upstream/reply/envelope.js";
import { failure, serve } from "./harness.js";

type Outcome = "ok" | "failed" | "unknown";

function outcomeOf(reply: unknown, isWrite: boolean, envelope?: Envelope): Outcome {
  const verdict = judgeReply(envelope, reply, 200, isWrite);
  if (verdict?.ok === false) return "failed";
  return verdict && !verdict.ok ? "unknown" : "ok";
}

describe("with no envelope", () => {
  it.each<[string, unknown, Outcome, Outcome?]>([
    ["Slack", { ok: false, error: "channel_not_found" }, "failed"],
    ["Slack's scopes", { ok: false, error: "missing_scope", needed: "a", provided: "b" }, "failed"],
    ["Slack's warning", { ok: true, warning: "superfluous_charset", channel: "C1" }, "ok"],
    ["Telegram", { ok: false, error_code: 400, description: "chat not found" }, "failed"],
    [
      "Cloudflare",
      { success: false, errors: [{ code: 7003 }], messages: [], result: null },
      "failed",
    ],
    [
      "JeecgBoot",
      { success: false, message: "已存在", code: 500, result: null, timestamp: 1 },
      "failed",
    ],
    ["a flag as text", { success: "false", msg: "余额不足" }, "failed"],
    ["an empty page", { success: false, message: "超时", total: 0, rows: [] }, "failed"],
    ["a status that is a flag", { status: false, message: "Invalid key" }, "failed"],
    ["a bare flag", { success: false }, "ok", "failed"],
    ["a delivery", { id: 7, success: false, message: "Connection refused" }, "ok"],
    ["a count of successes", { success: 0, failed: 3, message: "done" }, "ok", "unknown"],
    ["MongoDB", { ok: 0, errmsg: "no such command", code: 59, codeName: "NotFound" }, "failed"],
    ["a result that is a flag", { result: false, message: "库存不足" }, "failed"],
    ["an answer that is false", { code: 0, msg: "已占用", data: false }, "unknown"],
    ["a flag beside a code of 0", { success: false, errorCode: 0, message: "No" }, "failed"],
    ["advice", { ok: false, error: "ratelimited", retry_after: 3 }, "failed"],
    ["Prometheus", { status: "error", errorType: "bad_data", error: "No such step" }, "failed"],
    ["a reply's kind", { type: "error", error: { message: "Overloaded" } }, "failed"],
    ["a head", { head: { code: 500, msg: "超时" }, body: null }, "failed"],
    ["a code with no message", { code: 500, data: null }, "failed"],
    ["a flag beside more", { success: false, message: "重复", orderNo: "A1" }, "ok", "unknown"],
    ["a validation", { valid: false, message: "Too short" }, "ok"],
    ["GraphQL", { errors: [{ message: "Denied" }], data: null, extensions: { cost: 1 } }, "failed"],
    ["GraphQL's null field", { errors: [{ message: "Denied" }], data: { user: null } }, "failed"],
    [
      "GraphQL's partial data",
      { errors: [{ message: "Denied" }], data: { a: 1, b: null } },
      "unknown",
    ],
    [
      "JSON-RPC",
      { jsonrpc: "2.0", id: 1, error: { code: -32601, message: "No method" } },
      "failed",
    ],
    ["JSON-RPC's result", { jsonrpc: "2.0", id: 1, result: 3, error: null }, "ok"],
    ["WeCom", { errcode: 40013, errmsg: "invalid corpid" }, "failed"],
    ["WeCom's success", { errcode: 0, errmsg: "deleted" }, "ok"],
    [
      "DingTalk",
      { errcode: 88, sub_code: "40", sub_msg: "无权限", errmsg: "ding", request_id: "a" },
      "failed",
    ],
    ["DingTalk's success", { errcode: 0, errmsg: "ok", result: { userid: "1" } }, "ok"],
    ["WeChat Pay", { return_code: "FAIL", return_msg: "签名错误" }, "failed"],
    ["Taobao", { error_response: { code: 15, msg: "Remote service error" } }, "failed"],
    ["Tencent Cloud", { Response: { Error: { Code: "AuthFailure" }, RequestId: "a" } }, "failed"],
    [
      "Alipay",
      { alipay_trade_query_response: { code: "40004", msg: "Business Failed" }, sign: "a" },
      "unknown",
    ],
    ["RuoYi", { code: 500, msg: "不能删除" }, "failed"],
    ["yudao", { code: 1002000000, msg: "账号不存在", data: null }, "unknown"],
    ["youlai", { code: "00000", msg: "一切ok", data: { id: 1 } }, "unknown"],
    ["a code as text", { code: "404", message: "无此单" }, "failed"],
    ["a log line", { id: 3, code: 500, message: "Timeout" }, "ok"],
    ["a postal code", { zipCode: 501, message: "Delivered" }, "ok"],
    ["a fetched page", { status: 404, body: "Gone" }, "ok"],
    ["Elasticsearch", { error: { type: "index_not_found_exception" }, status: 404 }, "failed"],
    ["its bulk reply", { took: 3, errors: true, items: [{ index: {} }] }, "ok", "unknown"],
    ["its clean bulk reply", { took: 3, errors: false, items: [{ index: {} }] }, "ok"],
    ["a status of error", { status: "error", message: "Quota used" }, "failed"],
    ["JSend", { status: "fail", data: { title: "required" } }, "failed"],
    ["JSend's success", { status: "success", data: null }, "ok"],
    ["a result of error", { result: "error", message: "No such user" }, "failed"],
    ["a health check", { status: "DOWN", components: { db: { status: "DOWN" } } }, "ok"],
    ["a bare health check", { status: "fail" }, "ok", "failed"],
    ["checks beside a flag", { ok: false, checks: { db: "down" } }, "ok", "unknown"],
    ["a job", { jobId: "a", status: "failed", error: "Disk full" }, "ok"],
    ["a job in error", { id: 1, status: "error", message: "Disk full" }, "ok"],
    ["a job's bare state", { status: "failed", error: "Disk full" }, "ok", "failed"],
    ["a running job", { status: "running", errors: ["row 3"] }, "ok", "unknown"],
    ["only an error", { error: "Not allowed" }, "failed"],
    ["only its message", { errorMessage: "Task timed out", requestId: "a" }, "failed"],
    ["an error flag", { error: true, message: "No" }, "failed"],
    ["no errors", { errors: [] }, "ok"],
    ["an error of none", { error: { code: 0, message: "ok" } }, "ok"],
    ["a count of errors", { errors: 3 }, "ok"],
    ["a page of errors", { errors: [{ id: 1 }], total: 1 }, "ok", "unknown"],
    ["a message", { message: "Deleted" }, "ok"],
  ])("%s", (_, reply, read, write = read) => {
    expect([outcomeOf(reply, false), outcomeOf(reply, true)]).toEqual([read, write]);
  });
});

describe("a detected envelope", () => {
  const detected = (...success: Envelope["success"]): Envelope => ({
    field: "code",
    success,
    message: "msg",
    data: "data",
    detected: true,
  });

  it.each<[Envelope["success"], object, Outcome]>([
    [[0], { code: 0, msg: "", data: { status: "failed" } }, "ok"],
    [[0], { code: 1002, msg: "不存在" }, "failed"],
    [[1], { code: 0, msg: "不存在", data: null }, "failed"],
    [["00000"], { code: "B0001", msg: "操作不成功" }, "failed"],
    [[200], { code: 200, msg: "查询成功", rows: [{}], total: 1 }, "ok"],
    [[200], { code: 201, msg: "Created", data: 1 }, "unknown"],
    [[0], { code: 200, msg: "操作成功", data: 1 }, "unknown"],
    [[0], { code: 3, msg: "订单已支付成功", data: null }, "failed"],
    [[0], { code: 500, msg: "超时", node: "a" }, "failed"],
    [[0], { code: 3, msg: "超时", node: "a" }, "unknown"],
    [[0], { id: 1, code: "SMS_1", msg: "您好" }, "ok"],
    [[], { code: 403, msg: "无权限", data: null }, "failed"],
    [[], { code: 0, msg: "ok", data: 1 }, "unknown"],
    [[], { code: 1, msg: "不存在", ok: false }, "failed"],
  ])("with %j judges %j as %s", (success, reply, outcome) => {
    expect(outcomeOf(reply, true, detected(...success))).toBe(outcome);
  });

  it("stays on a reply", async () => {
    const json = { code: 0, msg: "ok", data: { id: 1 } };
    const known = await serve({ json }, { api: { envelope: detected(0) } });
    expect(await known.call()).toEqual({ kind: "json", status: 200, headers: {}, value: json });
    const unknown = await serve({ json }, { api: { envelope: detected() } });
    expect(await unknown.call()).toMatchObject({ value: json, unconfirmed: true });
  });
});

it("`envelope: false` leaves only the status to judge by", async () => {
  const json = { ok: false, error: "closed" };
  expect(await failure((await serve({ json })).call())).toMatchObject({ code: "REJECTED" });
  const api = { envelope: false as const };
  expect(await (await serve({ json }, { api })).call()).toMatchObject({ value: json });
});
