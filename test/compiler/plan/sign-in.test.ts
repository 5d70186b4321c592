import { expect, it } from "vitest";
import { parseManifest } from "../../../src/compiler/manifest/parse.js";
import { planServer } from "../../../src/compiler/plan/plan.js";
import { apiOf, json, object, text } from "../../support/specs.js";

function plan(api: ReturnType<typeof apiOf>, section = {}, tools = {}) {
  const manifest = { name: "test", api: { source: "a", perUser: true, ...section }, tools };
  const { server, diagnostics } = planServer({
    manifest: parseManifest(JSON.stringify(manifest), "mcp.yaml"),
    api,
  });
  return { ...server.api, codes: diagnostics.map(({ code }) => code) };
}

const giving = (fields: object) => ({ responses: { 200: json(object(fields)) } });
const ENVELOPE = { envelope: { field: "code", success: 0, data: "data" } };
const wrapped = { code: { type: "integer" }, id: text, data: object({ userId: text }) };

it.each([
  ["GET /user", { id: text, name: text, login: text }, {}, "login"],
  ["GET /api/v2/users/me", { email: text, id: text }, {}, "id"],
  [
    "GET /getInfo",
    { id: text, dept: object({ login: text }), user: object({ id: text }) },
    {},
    "user.id",
  ],
  ["GET /auth/userinfo", wrapped, ENVELOPE, "userId"],
  ["GET /auth/userinfo", wrapped, {}, "data.userId"],
  ["GET /me", { name: text, team: object({ id: text }) }, {}, undefined],
  ["GET /teams/me", { id: text }, {}, undefined],
  ["GET /{id}/user", { id: text }, {}, undefined],
  ["POST /user", { id: text }, {}, undefined],
])("finds whoami in %s of %j", (route, fields, section, id) => {
  const { whoami, codes } = plan(apiOf({ [route]: giving(fields) }), section);
  expect([whoami?.id, codes]).toEqual([id, id ? [] : ["no-whoami"]]);
});

it("takes a stated whoami, and refuses one that it cannot use", () => {
  const api = apiOf({ "POST /who": {}, "GET /users/{id}": giving({ id: text }) });
  const whoami = { operation: "POST /who", id: "a.b" };
  expect(plan(api, { whoami }).whoami).toEqual({ method: "POST", path: "/who", id: "a.b" });
  for (const operation of ["POST /who", "GET /users/{id}", "GET /none"])
    expect(plan(api, { whoami: { operation } }).codes).toEqual(["unusable-whoami"]);
  for (const rival of [{ sharedLogin: true }, { auth: { type: "caller" } }])
    expect(plan(api, { whoami, ...rival }).codes).toEqual(["per-user-conflict"]);
});

it("asks the spec's flow only for the scopes of what is exposed", () => {
  const flow = { authorizationUrl: "https://id.example.test/a", tokenUrl: "/t" };
  const api = apiOf(
    {
      "GET /user": giving({ login: text }),
      "GET /notes": { security: [{ oauth: ["notes"] }] },
      "GET /admin": { security: [{ oauth: ["admin"] }] },
    },
    {
      components: {
        securitySchemes: {
          oauth: { type: "oauth2", flows: { authorizationCode: { ...flow, scopes: {} } } },
        },
      },
      security: [{ oauth: ["profile"] }],
    },
  );
  expect(plan(api, {}, { notes: "GET /notes" }).oauth).toEqual({
    ...flow,
    schemes: ["oauth"],
    scopes: ["notes", "profile"],
  });
  expect(plan(api, { perUser: false }).oauth).toBeUndefined();
});
