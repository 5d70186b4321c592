import { type Client, ProtocolError } from "@modelcontextprotocol/client";
import { parse } from "lossless-json";
import type { Api, Received, Reply } from "./api.js";

/** A request to the server, and what the API answers when the server calls it. */
export interface Call {
  label: string;
  send(client: Client): Promise<unknown>;
  replies: Reply[];
}

export interface Exchange {
  requests: Received[];
  result: unknown;
}

// With a trace given, an error's `traceId` is the same on every run.
const _meta = { traceparent: "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01" };

export function tool(name: string, args: Record<string, unknown>, ...replies: Reply[]): Call {
  return {
    label: `tool ${name} ${JSON.stringify(args)}`,
    send: (client) => client.callTool({ name, arguments: args, _meta }),
    replies,
  };
}

function resource(uri: string, ...replies: Reply[]): Call {
  return {
    label: `resource ${uri}`,
    send: (client) => client.readResource({ uri, _meta }),
    replies,
  };
}

function prompt(name: string, args: Record<string, string>, ...replies: Reply[]): Call {
  return {
    label: `prompt ${name} ${JSON.stringify(args)}`,
    send: (client) => client.getPrompt({ name, arguments: args, _meta }),
    replies,
  };
}

export async function exchange(client: Client, api: Api, call: Call): Promise<Exchange> {
  const requests = api.answer(...call.replies);
  const result = await call.send(client).catch((error: unknown) => {
    if (!(error instanceof ProtocolError)) throw error;
    return { code: error.code, message: error.message, data: error.data };
  });
  return { requests, result: withParsedText(result) };
}

/** A tool's JSON text becomes its value, so that the order of its keys does not count. A failure's follows a line of prose. */
function withParsedText(result: unknown): unknown {
  const { content } = result as { content?: { text?: string }[] };
  if (!content) return result;
  const parsed = content.map((part) => {
    const [, line, json] = /^(?:(.*)\n)?(\{.*)$/.exec(part.text ?? "") ?? [];
    return json ? { ...part, line, text: parse(json, null, keepLong) } : part;
  });
  return { ...(result as object), content: parsed };
}

const keepLong = (text: string): number | string =>
  String(Number(text)) === text ? Number(text) : `number ${text}`;

const ID_CARD = "11010519491231002X";
const MEMBER = { id: 7, name: "王芳", idCard: ID_CARD, phone: "13800138000", active: true };
const member = { body: MEMBER };
const typed = (type: string, body: unknown): Reply => ({ headers: { "content-type": type }, body });
const enveloped = (data: unknown): Reply => ({ body: { code: 200, msg: "操作成功", data } });

export const STARTER_CALLS = [
  tool("count_words", { text: "Two words 和汉字" }),
  tool("count_words", { text: 5 }),
  tool("count_word", {}),
  resource("guide://writing"),
  prompt("shorten_text", { text: "A <long> {{text}}", words: "3" }),
];

export const CLINIC_CALLS = [
  tool("get_member", { id: 7 }, member),
  tool("get_member", { id: "9007199254740993" }, { body: '{"id":9007199254740993,"due":1.10}' }),
  tool("get_member", { id: 8 }, { body: { note: `身份证 ${ID_CARD} 已核验` } }),
  tool("get_member", { id: 9 }, { status: 404, body: { message: `没有 idCard ${ID_CARD}` } }),
  tool("get_member", { id: 10 }, { status: 401 }),
  tool("get_member", { id: 11 }, { status: 203, body: MEMBER }),
  tool("get_member", { id: 12 }, { status: 500 }),
  tool("get_member", { id: 13 }, { status: 503, headers: { "retry-after": "0" } }, member),
  // 王芳 in GBK, with no label.
  tool("get_member", { id: 14 }, { body: Buffer.from('{"name":"\xcd\xf5\xb7\xbc"}', "latin1") }),
  tool("get_member", { id: 15 }, { body: { name: "王芳", password: "k8#Vq2mZ" } }),
  tool("get_member", { id: 16 }, { body: { success: false, message: "会员已停用" } }),
  tool("get_member", { id: "seven" }),
  tool("update_member", { id: 7, name: "王芳" }, member),
  tool(
    "cancel_visit",
    { id: 4 },
    { status: 503, headers: { "retry-after": "0" } },
    { status: 204 },
  ),
  tool(
    "find_members",
    { words: "王 & 芳", tags: ["a", "b"], filter: { city: "北京" } },
    { headers: { "x-total-count": "41" }, body: [MEMBER] },
  ),
  tool(
    "book_visit",
    { memberId: 7, reason: "复诊" },
    { status: 201, headers: { location: "/visits/3" }, body: { id: 3 } },
  ),
  tool("cancel_visit", { id: 3 }, { status: 204 }),
  tool("send_note", { text: "a+b 好" }, typed("text/plain; charset=utf-8", "收到")),
  tool("upload_scan", { file: { filename: "病历.txt", base64: "aGVsbG8=" } }, { body: { ok: 1 } }),
  tool("get_photo", { id: 7 }, typed("image/png", Buffer.from("89504e47", "hex"))),
  tool("book_if_active", { id: 7 }, member, { status: 201, body: { id: 4 } }),
  tool("book_if_active", { id: 8 }, { body: { ...MEMBER, active: false } }),
  tool("member_names", { q: "王" }, { body: [MEMBER, MEMBER] }),
  tool("renew_card", {}),
  tool("compute_fee", { minutes: 20 }),
  tool("compute_fee", { minutes: -1 }),
  tool("who_am_i", {}),
  resource("member://7", member),
  resource("member://8", { status: 404 }),
  resource("clinic://rules"),
  resource("ward://east"),
  resource("ward://west"),
  prompt("summarise_member", { id: "7" }, member),
  prompt("explain_rules", { question: "可以改期吗?" }),
  prompt("greet", { name: "王芳" }),
];

const CLAIM = { policyNo: "PA2024-123456", drug: "阿司匹林", diagnosis: "头痛", amount: "12.50" };

export const SPRING_CALLS = [
  tool("get_policy", { policyNo: "PA2024-123456" }, enveloped({ status: "ACTIVE" })),
  tool("get_policy", { policyNo: "none" }, { body: { code: 500, msg: "保单不存在" } }),
  tool("get_policy", { policyNo: "locked" }, typed("text/html", '<input type="password">')),
  tool("get_policy_document", { policyNo: "PA2024-123456" }, typed("text/markdown", "# 条款")),
  tool(
    "list_claims",
    { treatedFrom: "2025-01-15T01:30:00Z", minAmount: 1.5, page: 1, sort: ["amount,desc", "id"] },
    enveloped({ content: [{ id: 1, treatedAt: "2025-01-15 09:30:00" }], totalElements: 21 }),
  ),
  tool("submit_claim", { ...CLAIM, treatedAt: "2025-01-15T09:30:00" }, enveloped({ id: 2 })),
  tool(
    "upload_attachment",
    { id: 2, note: "发票", file: { filename: "a.txt", base64: "aGVsbG8=" } },
    enveloped(true),
  ),
  tool("withdraw_claim", { id: "1876543210987654321" }, enveloped(null)),
];
