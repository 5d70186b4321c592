import { expect, it } from "vitest";
import { lintServer } from "../../../src/compiler/lint/lint.js";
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
  "GET /wards/{no}": gives(object({ floor: text })),
  "GET /rooms/{id}": gives(object({ floor: text })),
});
const plan = (rest: string, write = "PUT /members/{id}") =>
  planOf(`tools:\n  edit_member:\n    operation: ${write}\n    ${rest}`, api);
const requiredOf = ({ server }: ReturnType<typeof plan>) =>
  server.tools[0]?.input.properties.filter(({ required }) => required).map(({ name }) => name);

it("requires and names each field that the read cannot fill", () => {
  const planned = plan("mergeFrom: GET /members/{memberId}");
  expect(requiredOf(planned)).toEqual(["id", "password", "roles", "address", "lines"]);
  expect(planned.diagnostics).toMatchObject([
    {
      severity: "warning",
      message: expect.stringContaining("password, roles, address.zip, lines.note are required"),
    },
  ]);
  expect(planned.server.tools[0]?.operation?.merge?.data.arguments).toEqual({ memberId: "id" });
});

it("lets the manifest say that the service keeps a field", () => {
  const planned = plan(
    "mergeFrom: GET /members/{memberId}\n    args: { password: { hidden: true }, roles: { optional: true }, address.zip: { optional: true }, lines.note: { optional: true } }",
  );
  expect(requiredOf(planned)).toEqual(["id"]);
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

it("is suggested by lint until it is there", () => {
  const fixes = (rest: string) =>
    lintServer(plan(rest).server).findings.filter(({ code }) => code === "replacing-write");
  expect(fixes("")).toMatchObject([{ fix: expect.stringContaining("GET /members/{memberId}") }]);
  expect(fixes("mergeFrom: GET /members/{memberId}")).toEqual([]);
});

it.for(["GET /old", "{ operation: GET /old }"])("follows a read that moved: %s", (read) => {
  const manifest = `name: a\ntools:\n  edit:\n    operation: PUT /a\n    mergeFrom: ${read}\n`;
  const edit = { reference: "GET /old", route: "GET /new", inUses: true };
  expect(repointEntries(manifest, [{ section: "tools", name: "edit", ...edit }])).toBe(
    manifest.replace("/old", "/new"),
  );
});
