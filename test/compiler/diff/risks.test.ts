import { describe, expect, it } from "vitest";
import { compareSurfaces } from "../../../src/compiler/diff/compare.js";
import { meaningsOf } from "../../../src/compiler/diff/shape.js";
import type { Surface } from "../../../src/compiler/diff/surface.js";
import { surfaceOf } from "../../../src/compiler/diff/record.js";
import { parseManifest } from "../../../src/compiler/manifest/parse.js";
import { planServer } from "../../../src/compiler/plan/plan.js";
import { apiOf, errorsOf, json, object, text } from "../../support/specs.js";

const query = (name: string) => ({ name, in: "query", schema: text });
const state = (description: string) => ({ type: "integer", description });
const CLAIM = { id: text, note: text, phone: text, state: state("状态（0待审 1通过）") };
const FORM = { note: text, amount: { type: "number", maximum: 100 }, kind: { enum: ["a"] } };

const OPERATIONS = {
  "GET /claims": {
    parameters: [query("org"), query("q")],
    responses: { 200: json(object(CLAIM)) },
  },
  "GET /claims/{id}": {
    "x-permissions": ["hasRole('AUDIT')"],
    responses: { 200: json(object(CLAIM)) },
  },
  "PUT /claims/{id}": { requestBody: json(object({ note: text, phone: text })) },
  "POST /claims": { requestBody: json(object(FORM)) },
  "DELETE /claims/{id}": {},
  "POST /payouts": {},
  "GET /wards": {},
  "GET /drafts/{id}": { responses: { 200: json(object(CLAIM)) } },
};

const MANIFEST = `name: a
api: { source: s, baseUrl: https://claims.test, envelope: { field: code, success: 200 } }
redact: { everywhere: [phone, diagnosis, { detect: email }] }
uses: [GET /wards]
tools:
  list: { operation: GET /claims, args: { org: { value: north } }, scopes: [read] }
  get: { operation: "GET /claims/{id}", select: [id, state] }
  edit: { operation: "PUT /claims/{id}", mergeFrom: "GET /claims/{id}" }
  add: { operation: POST /claims }
  curated: { operation: POST /claims, only: [note] }
  drop: { operation: "DELETE /claims/{id}" }
  own: { uses: [GET /wards] }
`;

function surface(manifest = MANIFEST, operations = {}): Surface {
  const api = apiOf({ ...OPERATIONS, ...operations });
  const plan = planServer({ manifest: parseManifest(manifest, "mcp.yaml"), api });
  expect(errorsOf(plan)).toEqual([]);
  return JSON.parse(JSON.stringify(surfaceOf(plan.server)));
}

function risks(after: Surface, before = surface()): string[] {
  return compareSurfaces(before, after).flatMap(({ name, details }) =>
    details
      .filter(({ risky }) => risky)
      .map(({ route, path, message }) =>
        [`${name}:`, route, path, message].filter(Boolean).join(" "),
      ),
  );
}

const expectRisk = (found: string[], risk: string | undefined): void =>
  risk ? expect(found).toContainEqual(expect.stringContaining(risk)) : expect(found).toEqual([]);

it.each<[string, string, string?]>([
  ["success: 200", "success: 0", "settings: api.envelope changed from success when code is 200 to"],
  ["https://claims.test", "https://other.test", "settings: api.baseUrl changed"],
  ["source: s", "source: s, sharedLogin: true", "api.sharedLogin changed from none to true"],
  ["source: s", "source: s, headers: { X-Role: { value: admin } }", "api.headers.X-Role changed"],
  ["source: s", "source: s, timeoutMs: 9, charset: gbk"],
  ["{ field: code, success: 200 }", "false", "api.envelope changed"],
  ["  own:", "  pay: POST /payouts\n  own:", "pay: writes with POST /payouts"],
  ["  own:", "  pay: { operation: POST /payouts, readOnly: true }\n  own:", "for a read"],
  ["  own:", "  wards: GET /wards\n  own:"],
  ["\nuses: [GET /wards]", "\nuses: [GET /wards, POST /payouts]", "uses: POST /payouts was added"],
  ["\nuses: [GET /wards]", "\nuses: [GET /wards, GET /claims]"],
  ["{ uses: [GET /wards]", "{ uses: [POST /payouts]", "own: POST /payouts was added"],
  ["POST /claims }", "POST /claims, readOnly: true }", "add: readOnly changed"],
  ["POST /claims }", "POST /claims, idempotent: true }", "add: may now be sent again"],
  ["POST /claims }", "POST /payouts }", "add: operation changed"],
  ["POST /claims }", "POST /claims, confirm: true, only: [], description: Adds. }"],
  ['DELETE /claims/{id}"', 'DELETE /claims/{id}", confirm: false', "drop: confirm changed"],
  ['mergeFrom: "GET /claims/{id}"', 'mergeFrom: "GET /drafts/{id}"', "edit: the edit changed"],
  ['mergeFrom: "GET /claims/{id}"', "mergeFrom: false", "edit: the edit changed"],
  ["POST /claims }", "POST /claims, args: { amount: { fallback: 9 } } }", "the fallback of amount"],
  ["{ org: {", "{ q: { fallback: a }, org: {"],
  ["name: a", "name: a\nbuiltins: [run_write_code]", "builtins.run_write_code"],
  ["name: a", "name: a\nbuiltins: [call_read_tool]"],
  [
    'mergeFrom: "GET /claims/{id}"',
    'mergeFrom: { operation: "GET /claims/{id}", ifMatch: false }',
    "edit: mergeFrom.ifMatch",
  ],
  ["only: [note]", "only: [note, amount]", "curated: amount is new"],
  ["value: north", "value: south", 'list: query.org was fixed at "north", and is now "south"'],
  ["value: north", "description: Any", "list: org is new"],
  ["scopes: [read]", "scopes: []", "list: scopes changed"],
  ["scopes: [read]", "scopes: [read, audit]"],
  ["select: [id, state]", "select: [id, state, note]", "get: select changed"],
  ["select: [id, state]", "select: [id]"],
  ["select: [id, state]", "select: [id, state], reveal: [secret]", "get: reveal changed"],
  ["[phone, ", "[", "list: the masked field phone is no longer masked"],
  ["diagnosis, ", "", "masking: redact.everywhere no longer has diagnosis"],
  ["diagnosis, ", "{ field: diagnosis, style: partial }, ", "diagnosis is now masked only in part"],
  ["diagnosis, ", "DIAGNOSIS, note, "],
  [", { detect: email }", "", "no longer has detect: email"],
  [
    "redact: { ",
    "redact: { reveal: [idCard], ",
    "masking: redact.reveal now lifts the mask of idCard",
  ],
  ["redact: { ", "redact: { allowBinary: true, ", "masking: redact.allowBinary"],
])("judges the manifest's change from %j to %j", (old, next, risk) => {
  expect(MANIFEST).toContain(old);
  expectRisk(risks(surface(MANIFEST.replace(old, next))), risk);
});

const listing = (fields: object, parameters = OPERATIONS["GET /claims"].parameters) => ({
  "GET /claims": { parameters, responses: { 200: json(object(fields)) } },
});
const adding = (fields: object) => ({
  "POST /claims": { requestBody: json(object({ ...FORM, ...fields })) },
});
const { phone, ...WITHOUT_PHONE } = CLAIM;
const UNGUARDED = {
  "GET /claims/{id}": { ...OPERATIONS["GET /claims/{id}"], "x-permissions": [] },
};

it.each<[string, object, string?]>([
  ["a removed permission", UNGUARDED, "get: permission changed from hasRole('AUDIT') to none"],
  ["a first permission", { "GET /wards": { "x-permissions": ["a"] } }],
  ["a write's new argument", adding({ payee: text }), "add: payee is new"],
  ["a write's new choice", adding({ kind: { enum: ["a", "b"] } }), "add: kind can now also be"],
  ["a write's higher limit", adding({ amount: { type: "number" } }), "add: amount maximum"],
  ["a write's list for one value", adding({ note: { type: "array", items: text } }), "add: note"],
  [
    "a read that its source now shows to write",
    { "GET /claims": { ...OPERATIONS["GET /claims"], "x-evidence": { effect: "write" } } },
    "list: effect, as its source shows it,",
  ],
  [
    "an operation's own server",
    { "DELETE /claims/{id}": { servers: [{ url: "/admin" }] } },
    "drop: its own server",
  ],
  ["a write's lower limit", adding({ amount: { type: "number", maximum: 9 } })],
  ["a write's new description", adding({ note: { ...text, description: "A note." } })],
  ["a read's new filter", listing(CLAIM, [query("org"), query("q"), query("r")])],
  ["a new reply field", listing({ ...CLAIM, ward: text })],
  ["a renamed masked field", listing({ ...WITHOUT_PHONE, contact: phone }), "not masked: contact"],
  [
    "swapped codes",
    listing({ ...CLAIM, state: state("状态（0通过 1待审）") }),
    "0 now means 通过, not 待审",
  ],
  ["a further code", listing({ ...CLAIM, state: state("审核状态 0=待审, 1=通过, 2=驳回") })],
])("judges %s", (_, operations, risk) => {
  expectRisk(risks(surface(MANIFEST, operations)), risk);
});

it("reports a key of each group, with no comparison of its own", () => {
  const changed = MANIFEST.replace("tools:", "synonyms: [[ward, unit]]\ntools:")
    .replace("source: s", "source: s, timeoutMs: 9")
    .replace("scopes: [read]", "scopes: [read], keywords: [bills], stream: false");
  const details = compareSurfaces(surface(), surface(changed)).flatMap((each) => each.details);
  expect(details.map(({ message }) => message)).toEqual([
    'keywords changed from none to ["bills"]',
    "stream changed from none to false",
    "api.timeoutMs changed from none to 9",
    'synonyms changed from none to [["ward","unit"]]',
  ]);
});

it("reports nothing of a tool whose `only` keeps new arguments out", () => {
  const changes = compareSurfaces(surface(), surface(MANIFEST, adding({ payee: text })));
  expect(changes.map(({ name }) => name)).toEqual(["add"]);
});

it("finds another credential", () => {
  const signed = (scheme: string): Surface => {
    const recorded = surface();
    recorded.tools.drop!.operation!.credentials = [scheme];
    return recorded;
  };
  expectRisk(risks(signed("admin"), signed("user")), "drop: may now sign in with admin");
  expectRisk(risks(surface(), signed("user")), "drop: no longer needs a credential");
  expectRisk(risks(signed("user")), undefined);
});

it.each([
  ["tools:", "skip: [delete /**]\ntools:", ["warning exposed-and-skipped"]],
  ["tools:", "skip: ['* /**']\ntools:", []],
  ["only: [note]", "only: [note], args: { amount: { fallback: 9 } }", ["error invalid-override"]],
])("says when %j as %j would not do what it seems to", (old, next, expected) => {
  const manifest = parseManifest(MANIFEST.replace(old, next), "mcp.yaml");
  const { diagnostics } = planServer({ manifest, api: apiOf(OPERATIONS) });
  const found = diagnostics.map(({ severity, code }) => `${severity} ${code}`);
  expect(found.filter((each) => /skipped|override/.test(each))).toEqual(expected);
});

it("finds a confirmation that was dropped for one choice", () => {
  const bulk = adding({ action: { enum: ["close", "delete"] } });
  const quiet = MANIFEST.replace("POST /claims }", "POST /claims, confirm: false }");
  expectRisk(
    risks(surface(quiet, bulk), surface(MANIFEST, bulk)),
    "add: the arguments that ask first",
  );
});

it("finds a built-in mask that a new name lifts", () => {
  const named = (name: string) => surface(MANIFEST, listing({ ...CLAIM, [name]: text }));
  expectRisk(risks(named("holder"), named("idCard")), "not masked: holder");
  expectRisk(risks(named("idCardNo"), named("idCard")), undefined);
});

describe("against the lock of an earlier release", () => {
  const UNRECORDED = [
    "settings",
    "code",
    "styles",
    "edit",
    "effect",
    "fixed",
    "curated",
    "meanings",
  ];
  const older = (): Surface =>
    JSON.parse(JSON.stringify(surface()), (key, value) =>
      UNRECORDED.includes(key) && !value.arguments?.note ? undefined : value,
    );

  it("finds no change in what it did not record", () => {
    expect(compareSurfaces(older(), surface())).toEqual([]);
  });

  it("still finds a risk in what it did", () => {
    expectRisk(risks(surface(MANIFEST, UNGUARDED), older()), "get: permission changed");
    const freed = MANIFEST.replace("value: north", "description: Any");
    expectRisk(risks(surface(freed), older()), "list: org is new");
    const unmerged = MANIFEST.replace('mergeFrom: "GET /claims/{id}"', "mergeFrom: false");
    expectRisk(risks(surface(unmerged), older()), "edit: ");
  });
});

it.each<[string, object?]>([
  ["1: 本人; 2: 配偶", { 1: "本人", 2: "配偶" }],
  ["帐号状态0正常1停用", { 0: "正常", 1: "停用" }],
  ["性别：1、男，2、女", { 1: "男", 2: "女" }],
  ["菜单类型（M目录 C菜单）", { M: "目录", C: "菜单" }],
  ["Status: -1 = failed, 0 -> open, 1 (paid)", { "-1": "failed", 0: "open", 1: "paid" }],
  ["* `Y` - covered\n* `N` - not covered", { Y: "covered", N: "not covered" }],
  ["Between 1 and 100, as in 2024-01-02 10:30."],
  ["最多10个，至少1个"],
])("reads the legend in %j", (description, meanings) => {
  expect(meaningsOf({ kind: "any", pointer: "", description })).toEqual(meanings);
});
