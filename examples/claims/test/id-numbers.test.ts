import { describe, expect, it } from "vitest";
import { hideIdNumbers } from "../src/records/id-numbers.js";
import { useTestServer } from "../src/runtime/testing/index.js";
import definition from "../src/server.js";
import { ok } from "./support.js";

describe("in OCR text", () => {
  it.each([
    ["患者 00000019750303003X 男", "患者 [redacted] 男"],
    ["患者 000000 1975 03 03 003 X 男", "患者 [redacted] 男"],
    ["0 0 0 0 0 0 1 9 8 0 0 1 0 1 0 0 1 1", "[redacted]"],
    ["OOOOOO 198OO1O1 OOll", "[redacted]"],
    ["0000#019@001一10011", "[redacted]"],
    ["0000001 *#@ 1010011", "[redacted]"],
    ["0000001980010100111", "[redacted]"],
    ["000000 1980-01-01 0011", "[redacted]"],
    ["００００００１９８００１０１００１１", "[redacted]"],
    ["患者 10000019800\n1010011 男", "患者 [redacted]\n[redacted] 男"],
    ["身 份 证 号：00#### ##80 #l 电话: 10000000001", "身 份 证 号：[redacted]电话: 10000000001"],
    ["ID No. 00-kk-hh-80", "ID No. [redacted]"],
  ])("hides %j", (text, hidden) => {
    expect(hideIdNumbers(text)).toBe(hidden);
  });

  it.each([
    "电话: 100 0000 0001\n2025-02-10 07:15:00",
    "住院 2025年2月10日至2025年2月18日",
    "保单 PA2024-100001 金额 15300.10 元",
    "白细胞 5.62 3.50-9.50\n血红蛋白 135 g/L",
    "Yunshatinib 80 mg BID for 30 days",
    "身份证已核验",
  ])("leaves %j", (text) => {
    expect(hideIdNumbers(text)).toBe(text);
  });
});

describe.each([
  "000000198001010011",
  "000000 19800101 0011",
  "000000-19800101-0011",
  "000000800101001",
  "００００００１９８００１０１００１１",
])("%s, from the service", (id) => {
  const server = useTestServer(definition, { LOG_RESULTS: "1" });
  const note = `被保险人${id}，请致电100 0000 0001`;
  const policy = { policyNo: "PA2024-100001" };
  const claim = { id: "1873456789012345681" };
  const markdown = { headers: { "content-type": "text/markdown" }, body: note };

  it.each([
    ["a result", ok({ ...claim, diagnosis: note }), () => server.call("get_claim", claim)],
    ["an error", { json: { code: 1001, msg: note } }, () => server.call("query_policy", policy)],
    ["an argument", ok({}), () => server.call("check_drug", { drug: note, diagnosis: "胃癌" })],
    [
      "the policy's wording",
      markdown,
      () => server.client.readResource({ uri: "policy://PA2024-100001/document" }),
    ],
    [
      "the prompt",
      ok({ ...claim, ...policy, diagnosis: note }),
      () => server.client.getPrompt({ name: "review_claim", arguments: claim }),
    ],
  ])("reaches neither the model nor the log in %s", async (_, reply, request) => {
    server.stub.reply(reply);
    const seen = JSON.stringify(await request());
    expect(seen).toMatch(/被保险人(?:\[redacted\]|mtk_[\w-]+)，请致电100 0000 0001/);
    expect(seen).not.toContain(id);

    const logged = JSON.stringify(server.logs.at(-1));
    expect(logged).toContain("被保险人[redacted]，请致电[redacted]");
    expect(logged).not.toContain(id);
  });
});
