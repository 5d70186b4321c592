import type { VerifyResult } from "../../../src/commands/verify/result.js";
import { scaffoldProject } from "../../../src/index.js";
import { workspace } from "../../support/project.js";

export const MARKUP = `</script><img src=x onerror="document.title='run'">{{name}}]]>&amp;`;

const member = {
  type: "object",
  properties: { id: { type: "integer" }, name: { type: "string" }, idCard: { type: "string" } },
};
const content = { "application/json": { schema: member } };
const operation = (operationId: string, summary: string, more = {}) => ({
  operationId,
  summary,
  tags: [`会员 ${MARKUP}`],
  responses: { 200: { description: "OK", content } },
  ...more,
});
const SPEC = {
  openapi: "3.1.0",
  info: { title: "Members", version: "1" },
  paths: {
    "/members": { get: operation("list_members", `查询会员 ${MARKUP}`) },
    "/plans": { get: operation("list_plans", "查询计划") },
    "/members/{id}": {
      parameters: [{ name: "id", in: "path", required: true, schema: { type: "integer" } }],
      get: operation("get_member", "会员详情"),
      put: operation("update_member", "修改会员", { requestBody: { content } }),
      delete: operation("delete_member", "删除会员"),
    },
  },
};

/** A result with every status, whose texts from the spec and the service hold markup. */
export async function hostileResult(): Promise<VerifyResult> {
  const space = workspace();
  const from = space.write("members.json", SPEC);
  const { server } = await scaffoldProject({ dir: "members", cwd: space.dir, from });
  space.remove();
  const field = `${MARKUP}\u001b[2J\ud800`;
  return {
    ok: false,
    isMock: false,
    requests: 9,
    targets: ["https://staging.example.com/api"],
    tools: [
      { name: "delete_member", status: "skipped", reason: "It writes: it is a DELETE." },
      {
        name: "get_member",
        status: "unreached",
        reason: "No real value is known for id.",
        missing: ["id"],
      },
      { name: "list_members", status: "passed", masked: [MARKUP] },
      { name: "list_plans", status: "failed", reason: "The API answered 500." },
      { name: "update_member", status: "skipped", reason: "It writes: it is a PUT." },
    ],
    findings: [
      { code: "paging", tool: "list_members", message: "Pages repeat.", fixed: true },
      { code: "envelope", message: "A code is unknown.", fixable: true, fixed: false },
      {
        code: "private-field",
        tool: "list_members",
        message: `${field} holds phone numbers that are not masked.`,
        fix: MARKUP,
        fixed: false,
      },
    ],
    notes: [{ code: "extra-field", tool: "list_members", message: MARKUP, fixed: false }],
    server: server!,
  };
}
