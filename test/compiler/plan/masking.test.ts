import { expect, it } from "vitest";
import { compareSurfaces } from "../../../src/compiler/diff/compare.js";
import { surfaceOf } from "../../../src/compiler/diff/record.js";
import { parseManifest } from "../../../src/compiler/manifest/parse.js";
import { planServer } from "../../../src/compiler/plan/plan.js";
import { MaskingPolicy } from "../../../src/runtime/features/masking/policy.js";
import { apiOf, json, object, text } from "../../support/specs.js";

const described = (description: string) => ({ ...text, description });

function plan(fields: Record<string, object>, redact = "{}") {
  const api = apiOf({
    "GET /people": {
      responses: { 200: json(object({ rows: { type: "array", items: object(fields) } })) },
    },
  });
  const yaml = `name: people\napi: { source: spec.yaml }\nredact: ${redact}\ntools: { list_people: GET /people }\n`;
  return planServer({ manifest: parseManifest(yaml, "mcp.yaml"), api });
}

it.each([
  ['"*Phone"', "'/^\\w*Phone$/i'"],
  ["'\\d{18}'", "'/\\d{18}/'"],
  ["{ field: idCrad, style: token }", '"idCard"'],
])("warns that the rule %s misses, with the fix", (rule, fix) => {
  const { diagnostics } = plan(
    { homePhone: text, idCard: text },
    `{ everywhere: [${rule}, 手机号(必填), 'rows[*].idCard', mrn] }`,
  );
  expect(diagnostics).toMatchObject([{ code: "idle-mask", fix: expect.stringContaining(fix) }]);
});

it("masks a field by its description, and says when a name is too common for that", () => {
  const fields = {
    identificationNo: described("身份证号（18位）"),
    shown: described("是否显示身份证号"),
    code: described("身份证号"),
    drug: object({ code: described("药品编码") }),
  };
  const row = { identificationNo: "A1234567", shown: "Y", code: "C" };
  const { server, diagnostics } = plan(fields, "{ everywhere: [身份证号] }");
  expect(new MaskingPolicy(server.redact!, []).masker("result").mask(row)).toEqual({
    ...row,
    identificationNo: "[redacted]",
  });
  expect(diagnostics).toMatchObject([{ code: "ambiguous-mask" }]);

  const plain = plan(fields).server;
  expect(new MaskingPolicy(plain.redact!, []).masker("log").mask(row).identificationNo).toBe(
    "[redacted]",
  );
});

it("a masked field that is renamed breaks, until a rule covers its new name", () => {
  const surface = (fields, rules = "idCard") =>
    surfaceOf(plan(fields, `{ everywhere: [${rules}] }`).server);
  const changes = (after) =>
    compareSurfaces(surface({ idCard: text }), after).flatMap(({ details }) =>
      details.filter(({ message }) => message.includes("masked")),
    );
  expect(changes(surface({ holderRef: text }))).toMatchObject([
    { breaking: true, message: expect.stringMatching(/rows\.idCard.*not masked: holderRef/) },
  ]);
  // A built-in mask still covers it.
  expect(changes(surface({ idCard: text }, "phone"))).toEqual([]);
  expect(changes(surface({ holderRef: text }, "holderRef"))).toMatchObject([{ breaking: false }]);
  expect(changes(surface({ id_card: text }))).toEqual([]);
});

it("masks an export's column that is headed with a masked field's description", () => {
  const fields = {
    idCard: described("身份证号（18位）"),
    holder: described("名称"),
    drug: described("名称"),
  };
  const { server } = plan(fields, "{ everywhere: [idCard, holder] }");
  const row = { 身份证号: "A1234567", 名称: "白鹭单抗" };
  expect(new MaskingPolicy(server.redact!, []).masker("result").mask(row)).toEqual({
    ...row,
    身份证号: "[redacted]",
  });
});

it("tells the model which arguments take a token", () => {
  const schema = text;
  const parameters = ["idCard", "orderNo"].map((name) => ({ name, in: "query", schema }));
  const yaml =
    "name: a\napi: { source: a.yaml }\nredact: { everywhere: [{ field: idCard, style: token }] }\ntools: { find: GET /people }";
  const { server } = planServer({
    manifest: parseManifest(yaml, "mcp.yaml"),
    api: apiOf({ "GET /people": { parameters } }),
  });
  expect(server.tools[0]?.listing.definition.inputSchema.properties).toEqual({
    idCard: { ...text, description: expect.stringContaining("token") },
    orderNo: schema,
  });
});

it.each([
  ["POST /keys", { id: text, secret: text }, {}, ["secret"]],
  ["POST /users/me/tokens", { id: text, name: text, sha1: text }, { name: text }, ["sha1"]],
  ["POST /apiKeys/rotate", { key: text }, {}, ["key"]],
  ["PUT /app/regenerateSecret", { data: object({ appSecret: text }) }, {}, ["appSecret"]],
  ["POST /applications/oauth2", { client_id: text, client_secret: text }, {}, ["client_secret"]],
  ["POST /user/recovery-codes", { codes: { type: "array", items: text } }, {}, ["codes"]],
  ["POST /api-keys", {}, {}, ["key", "secret", "token", "value"]],
  ["POST /user/keys", { id: text, key: text }, { key: text }, undefined],
  ["POST /secrets", { name: text, value: text }, { name: text, value: text }, undefined],
  ["POST /uploads", { uploadToken: text }, {}, undefined],
  ["POST /upload-tokens", { token: text }, {}, undefined],
  ["POST /payment_intents", { id: text, client_secret: text }, {}, undefined],
  ["POST /users", { id: text, password: text }, {}, undefined],
  ["POST /password/reset", {}, { email: text }, undefined],
  ["POST /tokens/verify", { token: text }, { token: text }, undefined],
  ["POST /mfa/setup", { secret: text, qrUrl: text }, {}, ["secret"]],
  ["POST /hooks", { id: text, secret: described("Shown only once.") }, {}, ["secret"]],
  ["GET /app/resetSecret", { appSecret: text }, {}, ["appSecret"]],
  ["POST /accounts/keys", { id: text, privateKeyData: text }, {}, ["privateKeyData"]],
  ["POST /files", { token: text }, {}, undefined],
  ["POST /applications", { id: text, token: text }, {}, undefined],
  ["POST /translation-keys", { id: text, key: text }, { name: text }, undefined],
  ["POST /keys/add", { code: text, msg: text }, { key: text }, undefined],
  ["GET /tokens", { token: text }, {}, undefined],
])("what %s issues", (route, reply, body, issues) => {
  const requestBody = route.startsWith("GET") ? undefined : json(object(body));
  const api = apiOf({ [route]: { requestBody, responses: { 200: json(object(reply)) } } });
  const issuedWith = (rest: string) => {
    const yaml = `name: a\napi: { source: a.yaml }\ntools: { make: { operation: ${route}${rest} } }`;
    const { server } = planServer({ manifest: parseManifest(yaml, "mcp.yaml"), api });
    return server.tools[0]?.listing.issues;
  };
  expect(issuedWith("")).toEqual(issues);
  if (issues) expect(issuedWith(`, reveal: [${issues[0]}]`)).toBeUndefined();
});
