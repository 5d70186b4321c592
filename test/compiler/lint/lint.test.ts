import { describe, expect, it } from "vitest";
import { formatLint, lintSummary, lintServer } from "../../../src/compiler/lint/lint.js";
import { parseManifest } from "../../../src/compiler/manifest/parse.js";
import { planServer } from "../../../src/compiler/plan/plan.js";
import { apiOf, errorsOf, json, object, text } from "../../support/specs.js";

const fields = Array.from({ length: 90 }, (_, index) => [
  `field${index}`,
  { type: "string", description: "One of the many things that a claim records." },
]);
const api = apiOf({
  "GET /claims": {},
  "DELETE /claims": { summary: "Remove every closed claim for good." },
  "POST /claims": { requestBody: json(object(Object.fromEntries(fields))) },
  "GET /claims/{id}": {
    summary: "Status and amount of one claim.",
    parameters: [{ name: "asOf", in: "query", description: "asOf", schema: text }],
  },
  "POST /claims/search": {},
  "GET /people": {
    responses: {
      200: json(
        object({ rows: { type: "array", items: object({ holderIdNo: text, validNo: text }) } }),
      ),
    },
  },
  "POST /claims/{id}/submit": {},
  "GET /wording": {
    summary: "The full wording of the standard cover.",
    responses: { 200: { content: { "text/markdown": {} } } },
  },
});

/** `body` starts on line 4. */
function lint(body: string, name = "claims") {
  const head = `version: 1\nname: ${name}\napi: { source: spec.yaml }\n`;
  const manifest = parseManifest(head + body, "mcp.yaml");
  const plan = planServer({ manifest, api });
  expect(errorsOf(plan)).toEqual([]);
  const report = lintServer(plan.server, manifest.locate);
  const warnings = report.findings.filter(({ severity }) => severity === "warning");
  return { ...report, server: plan.server, warnings, codes: warnings.map(({ code }) => code) };
}

const GOOD = "Decide whether a drug is covered, citing the clause.";

function lintTool(entry: object, name = "check_drug") {
  return lint(`tools:\n  ${name}: ${JSON.stringify({ description: GOOD, ...entry })}`);
}

function lintTools(names: string[], entry: object = {}) {
  const lines = names.map(
    (name) => `  ${name}: ${JSON.stringify({ description: `${GOOD} (${name})`, ...entry })}`,
  );
  return lint(`tools:\n${lines.join("\n")}`);
}

const shelves = (count: number) =>
  Array.from({ length: count }, (_, index) => `check_shelf${index}_stock`);

it("has no warning for a well-written manifest, in either language", () => {
  const { warnings } = lint(`tools:
  get_claim:
    operation: GET /claims/{id}
    args:
      id: { description: "The claim's number, such as CL-1 or CL-2." }
      asOf: { description: A day in the past or today. }
  list_claims: { operation: GET /claims, description: 按提交时间倒序列出当前用户的理赔申请。 }
  purge_claims: DELETE /claims
  check_drug:
    description: 判断药品是否在医保目录内，并引用条款。
    input:
      drug: { type: string, description: 药品通用名或商品名，如阿司匹林、布洛芬 }
      days: { type: integer, description: 用药天数，1天到30天 }
      insured: { type: string, description: "The insured person: name or email" }
      visitType: { type: string, description: 就诊类型，必填 }
      region: { enum: [北京, 上海] }
      query: { type: string, description: Words to look for in the clauses. }
`);
  expect(warnings).toEqual([]);
});

it("places each finding on the line to change", () => {
  const { warnings } = lint(`tools:
  list_claims: GET /claims
  purge_claims:
    operation: DELETE /claims
    confirm: false
  get_claim: GET /claims/{id}
  get_cover: GET /wording
  check_drug:
    description: TODO
    input:
      drug: { type: string }
`);
  expect(warnings.map(({ location, code }) => `${location?.line} ${code}`)).toEqual([
    "8 unconfirmed-destructive",
    "10 document-as-tool",
    "5 missing-description",
    "12 vague-description",
    "9 undescribed-argument",
    "14 undescribed-argument",
  ]);
  expect(warnings.at(-2)?.message).toMatch(/id, asOf/);
});

describe("descriptions", () => {
  it.each([
    "Does stuff",
    "Gets the data.",
    "Drug checker",
    "处理数据",
    "查询药品",
    "该接口用于执行相关操作",
  ])("%s is vague", (description) =>
    expect(lintTool({ description }).codes).toEqual(["vague-description"]),
  );

  it.each(["Check a drug.", "查询药品列表"])("%s is thin, which is only a note", (description) => {
    const { findings } = lintTool({ description });
    expect(findings).toMatchObject([{ code: "thin-description", severity: "info" }]);
  });

  it("are missing where the generator fell back on the name", () => {
    expect(lintTool({ description: undefined }).codes).toEqual(["missing-description"]);
    const resource = lint("resources:\n  drugs: { uri: drugs://all, text: x }");
    expect(resource.codes).toEqual(["missing-description"]);
  });

  it("must differ", () => {
    const { codes } = lintTools(["check_drug", "check_cover"], { description: GOOD });
    expect(codes).toEqual(["duplicate-description"]);
  });
});

describe("names", () => {
  it.each(["do_it", "tool1", "get_data", "process", "check_drug_2"])("%s means nothing", (name) => {
    expect(lintTools([name]).codes).toEqual(["meaningless-name"]);
  });

  it.each([
    ["get_user", "fetch_user"],
    ["get_user", "get_users"],
    ["get_user", "user_get_info"],
    ["create_order", "create_order1"],
  ])("%s and %s are confusable", (...names) => {
    expect(lintTools(names).codes).toEqual(["confusable-name"]);
  });

  it("that differ in meaning pass", () => {
    const names = [
      "get_user",
      "list_users",
      "lock_user",
      "unlock_user",
      "get_user_v2",
      "hash_sha256",
    ];
    expect(lintTools(names).codes).toEqual([]);
  });
});

it.each([
  ["string", "One of `open`, `closed` or `all`.", "[open, closed, all]"],
  ["string", "Sort direction: asc or desc", "[asc, desc]"],
  ["string", "low | medium | high", "[low, medium, high]"],
  ["string", "状态（0正常 1停用）", '["0", "1"]'],
  ["integer", "订单状态：0->待付款；1->待发货；2->已发货", "[0, 1, 2]"],
  ["string", "就诊类型，可选值：门诊、住院", "[门诊, 住院]"],
])("offers the enum that a %s described as %s lacks", (type, description, values) => {
  const { warnings } = lintTool({ input: { kind: { type, description } } });
  expect(warnings).toMatchObject([{ code: "missing-enum", fix: expect.stringContaining(values) }]);
});

describe("safety", () => {
  const free = { type: "string", description: "What to send to the server." };

  it.each([
    ["ask_database", { input: { sql: free } }],
    ["run_command", { input: { command: free } }],
    ["ask_database", { description: "在理赔库上执行任意 SQL 语句", input: { query: free } }],
    ["send_http", { input: { method: free, path: free } }],
  ])("%s is a catch-all", (name, entry) => {
    expect(lintTool(entry, name).codes).toEqual(["catch-all-tool"]);
  });

  it("is what a new project's summary warns of", () => {
    const { server } = lintTool({ input: { sql: free } }, "ask_database");
    expect(lintSummary(server)).toContain("1 warning about safety (1 catch-all-tool)");
  });

  it("doubts a read-only tool that can write, though not for a POST alone", () => {
    const codesUsing = (route: string) => lintTool({ readOnly: true, uses: [route] }).codes;
    expect(codesUsing("DELETE /claims")).toEqual(["read-only-writes"]);
    expect(codesUsing("POST /claims/{id}/submit")).toEqual(["read-only-writes"]);
    expect(codesUsing("POST /claims/search")).toEqual([]);
  });

  it("names a deletion that was told not to ask", () => {
    expect(lintTool({ confirm: false }, "delete_claim").codes).toEqual(["unconfirmed-destructive"]);
    const description = "永久删除一条理赔记录及其附件";
    expect(lintTool({ description, confirm: false }).codes).toEqual(["unconfirmed-destructive"]);
    expect(lintTool({}, "delete_claim").codes).toEqual([]);
  });
});

describe("the list", () => {
  it("may hold 20 tools, search mode's own included", () => {
    expect(lintTools(shelves(20)).codes).toEqual([]);
    expect(lintTools(shelves(21)).codes).toEqual(["too-many-tools"]);
    expect(lintTools(shelves(41)).findings.map(({ code }) => code)).toEqual(["host-tool-count"]);
    expect(lintTools(shelves(41), { pinned: true }).codes).toEqual(["too-many-tools"]);
  });

  it("is held to each host's limits", () => {
    const { warnings } = lint(
      `instructions: ${"先查保单。".repeat(140)}
tools:
  submit_a_claim_for_the_insured_person:
    operation: POST /claims
    description: ${"提交理赔申请。".repeat(100)}
    timeoutMs: 400000
    args: { field0: { description: ${"word ".repeat(210)} } }
`,
      "health-insurance-claims",
    );
    expect(warnings.map(({ location, code }) => `${location?.line} ${code}`)).toEqual([
      "4 host-instructions-length",
      "6 host-name-length",
      "8 host-description-length",
      "9 host-timeout",
      "10 host-schema-size",
      "10 host-argument-length",
    ]);
  });

  it("is reported in a page however long it is", () => {
    const report = lintTools(shelves(300), { description: "TODO" });
    const { tools, total, listed } = report.tokens;
    expect(tools.reduce((sum, { tokens }) => sum + tokens, 0)).toBe(total);
    expect(listed).toBeLessThan(1000);
    expect(formatLint(report).split("\n").length).toBeLessThan(40);
    expect(formatLint(report, { verbose: true }).split("\n").length).toBeGreaterThan(600);
    expect(lintSummary(report.server)).toMatch(/search mode.*\n"mcpkiln lint" checks.*\n$/);
  });
});
