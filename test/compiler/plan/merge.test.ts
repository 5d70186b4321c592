import { describe, expect, it } from "vitest";
import { repointEntries } from "../../../src/compiler/manifest/edit/entry.js";
import { apiOf, errorsOf, json, object, planOf, text } from "../../support/specs.js";

const list = (items: object) => ({ type: "array", items });
const gives = (schema: object) => ({ responses: { 200: json(schema) } });
const view = object({
  name: text,
  phone: text,
  roles: list(object({ id: text })),
  address: object({ city: text }),
  lines: list(object({ sku: text })),
});
const form = object(
  {
    name: text,
    phone: text,
    password: text,
    roles: list(text),
    address: object({ city: text, zip: text }),
    lines: list(object({ sku: text, note: text })),
  },
  ["name"],
);
const api = apiOf({
  "GET /members/{memberId}": gives(view),
  "PUT /members/{id}": { requestBody: json(form) },
  "PUT /members/{id}/tags": { requestBody: json(list(text)) },
  "DELETE /members/{id}": {},
  "GET /members": gives(list(view)),
  "GET /me": gives(view),
  "GET /wards/{no}": gives(view),
  "GET /rooms/{id}": gives(object({ floor: text })),
});
const plan = (rest: string, write = "PUT /members/{id}") =>
  planOf(`tools:\n  edit_member:\n    operation: ${write}\n    ${rest}`, api);
const requiredOf = ({ server }: ReturnType<typeof plan>) =>
  server.tools[0]?.input.properties.filter(({ required }) => required).map(({ name }) => name);
const editOf = ({ server }: ReturnType<typeof plan>) => server.tools[0]?.operation?.edit?.data;

it("notes each field that the read cannot fill, except a password", () => {
  const planned = plan("mergeFrom: GET /members/{memberId}");
  expect(requiredOf(planned)).toEqual(["id"]);
  expect(editOf(planned)).toMatchObject({
    arguments: { memberId: "id" },
    gaps: [["roles"], ["address", "zip"], ["lines", "note"]],
  });
});

it("lets the manifest say that the service keeps a field", () => {
  const planned = plan(
    "mergeFrom: GET /members/{memberId}\n    args: { password: { hidden: true }, roles: { optional: true }, address.zip: { optional: true }, lines.note: { optional: true } }",
  );
  expect(editOf(planned)?.gaps).toBeUndefined();
  expect(planned.diagnostics).toEqual([]);
});

it.for([
  ["GET /nothing", "unknown-operation"],
  ["DELETE /members/{id}", "merge-from-write"],
  ["GET /members", "merge-without-record"],
  ["GET /rooms/{id}", "merge-without-record"],
  ["GET /me", "merge-unbound-argument"],
  ["GET /wards/{no}", "merge-unbound-argument"],
  ['{ operation: "GET /members/{memberId}", args: { memberId: nope } }', "unknown-argument"],
])("refuses mergeFrom: %s", ([read, code]) => {
  expect(errorsOf(plan(`mergeFrom: ${read}`)).join()).toContain(code);
});

it("refuses a write that takes no record", () => {
  const planned = plan("mergeFrom: GET /members/{memberId}", "PUT /members/{id}/tags");
  expect(errorsOf(planned).join()).toContain("merge-without-record");
});

it("sends just what is given under mergeFrom: false", () => {
  const planned = plan("mergeFrom: false");
  expect(editOf(planned)).toBeUndefined();
  expect(requiredOf(planned)).toEqual(["id", "name"]);
  expect(planned.server.tools[0]?.merges).toMatchObject({
    answer: "no",
    evidence: { from: "manifest" },
  });
});

it("keeps what `only` leaves out, and still asks about what it cannot keep", () => {
  const planned = plan("only: [phone]");
  expect(planned.server.tools[0]?.input.properties.map(({ name }) => name)).toEqual([
    "id",
    "phone",
  ]);
  expect(editOf(planned)).toMatchObject({
    needs: ["name"],
    gaps: expect.arrayContaining([["roles"]]),
  });
});

it("leaves a handler's `uses` raw", () => {
  const { server } = planOf(`tools:\n  edit_member: { uses: ["PUT /members/{id}"] }`, api);
  expect(server.tools[0]?.handler?.uses).toMatchObject([{ edit: undefined }]);
});

it("drops the alias that an older manifest gave to a second id", () => {
  const plans = apiOf({
    "PUT /plans/{id}": { requestBody: json(object({ id: text, name: text })) },
  });
  const entry = "{ operation: 'PUT /plans/{id}', args: { body_id: { from: body.id } } }";
  const [tool] = planOf(`tools:\n  edit_plan: ${entry}`, plans).server.tools;
  expect(tool?.input.properties.map(({ name }) => name)).toEqual(["id", "name"]);
  expect(tool?.operation?.data.body?.key).toEqual({ field: "id", parameter: "id" });
});

describe("with no setting", () => {
  const record = object({ id: text, name: text, phone: text, status: text });
  const takes = { requestBody: json(record) };
  const posted = {
    requestBody: { content: { "application/x-www-form-urlencoded": { schema: record } } },
  };
  const byId = { ...gives(record), parameters: [{ name: "id", in: "query", schema: text }] };
  const page = gives(object({ totalElements: text, status: text, content: list(record) }));
  const update = (kind: string) => ({ ...takes, "x-update": { kind, subject: "Mapper.save" } });
  const commit = object({ content: text, message: text, branch: text, sha: text });

  // Each row is the write, the rest of it, the other operations, and its read or its treatment.
  it.for<[string, object, Parameters<typeof apiOf>[0], string]>([
    ["PUT /a/{id}", takes, { "GET /a/{aId}/detail": gives(record) }, "GET /a/{aId}/detail"],
    ["POST /brand/update/{id}", takes, { "GET /brand/{id}": gives(record) }, "GET /brand/{id}"],
    ["POST /user/updateUser", takes, { "GET /user/getUserById": byId }, "GET /user/getUserById"],
    ["POST /user/change", { ...takes, summary: "修改用户" }, {}, "asks"],
    ["PUT /user", takes, { "GET /user/info": gives(record) }, "asks"],
    ["PUT /user", takes, { "GET /user/{name}": gives(record) }, "asks"],
    ["PUT /users/{id}/contact", takes, { "GET /users/{id}": gives(record) }, "asks"],
    ["PUT /hashes", takes, { "GET /hashes": page }, "asks"],
    ["PUT /a/{id}", takes, { "GET /a/{id}": { responses: { 204: {} } } }, "asks"],
    ["PUT /a/{id}/release", takes, { "GET /a/{id}/release": gives(record) }, "GET /a/{id}/release"],
    ["PUT /a/{id}/approve", takes, { "GET /a/{id}": gives(record) }, "no update"],
    ["PUT /a/{id}/x", { ...takes, summary: "审核理赔" }, {}, "no update"],
    ["PUT /share", takes, { "GET /share/{id}": gives(record) }, "GET /share/{id}"],
    ["PUT /a/{id}", { ...takes, operationId: "release_update" }, {}, "asks"],
    ["PUT /a/{id}", { ...takes, summary: "支付配置" }, {}, "asks"],
    ["POST /tasks/{id}", takes, { "GET /tasks/{id}": gives(record) }, "GET /tasks/{id}"],
    ["PUT /lists/edit", takes, { "GET /lists/list": { parameters: byId.parameters } }, "asks"],
    ["PUT /a/{id}/reassign", takes, {}, "no update"],
    ["PUT /a/approve/{id}", takes, {}, "no update"],
    ["PUT /a/{id}/triage", { ...takes, summary: "Triage a claim" }, {}, "no update"],
    ["PUT /a/{id}/configure", { ...takes, summary: "Configure a claim" }, {}, "asks"],
    ["PUT /a/refund/{id}", takes, {}, "asks"],
    ["PUT /a/{id}/transfer-limits", takes, {}, "asks"],
    ["PUT /a/{id}", { ...takes, summary: "保存同步任务" }, {}, "asks"],
    ["POST /a/set", { ...takes, summary: "整条覆盖会员" }, {}, "asks"],
    ["PUT /a/update-status", takes, {}, "no update"],
    ["PUT /contents/{path}", { requestBody: json(commit) }, {}, "no update"],
    ["POST /a", { ...takes, summary: "Create an update" }, {}, "no update"],
    ["POST /a/save", { ...takes, summary: "新增" }, {}, "no update"],
    ["PUT /a/{id}", update("selective"), {}, "as given"],
    ["PATCH /a/{id}", update("replacing"), { "GET /a/{id}": gives(record) }, "GET /a/{id}"],
    [
      "PUT /a/{id}",
      { ...takes, description: "Omitted fields are left unchanged." },
      {},
      "as given",
    ],
    ["PUT /a/{id}", { ...takes, description: "Omitted fields are not preserved." }, {}, "asks"],
    ["POST /rates/{id}", { ...posted, summary: "Update a rate" }, {}, "asks"],
    [
      "POST /rates/{id}",
      { ...posted, summary: "Update a rate" },
      {
        "POST /customers/{id}": {
          ...posted,
          description: "Any parameters not provided will be left unchanged.",
        },
      },
      "as given",
    ],
  ])("%s %#", ([route, rest, others, treatment]) => {
    const planned = planOf(`tools:\n  edit: ${route}`, apiOf({ [route]: { ...rest }, ...others }));
    const { merges, operation } = planned.server.tools[0] ?? {};
    const treatments = {
      yes: operation?.edit?.read?.source.route,
      no: "as given",
      unknown: "asks",
    };
    expect(merges ? treatments[merges.answer] : "no update").toBe(treatment);
  });
});

it.for(["GET /old", "{ operation: GET /old }"])("follows a read that moved: %s", (read) => {
  const manifest = `name: a\ntools:\n  edit:\n    operation: PUT /a\n    mergeFrom: ${read}\n`;
  const edit = { reference: "GET /old", route: "GET /new", inUses: true };
  expect(repointEntries(manifest, [{ section: "tools", name: "edit", ...edit }])).toBe(
    manifest.replace("/old", "/new"),
  );
});
