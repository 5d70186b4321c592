import { expect, it } from "vitest";
import { assignOperations } from "../../../src/compiler/plan/assign.js";
import { apiOf, errorsOf, json, object, planOf, text } from "../../support/specs.js";

const size = { name: "pageSize", in: "query", schema: { type: "integer", maximum: 100 } };
const api = apiOf({
  "POST /claims/query": { parameters: [size] },
  "POST /wards/query": { requestBody: json(object({ filter: object({ org: text }) })) },
  "GET /orgs/{org}": {},
});
const TOOLS = `tools:
  claims: POST /claims/query
  wards: POST /wards/query
`;

it("applies rules in order, under the entry, to the arguments that an operation has", () => {
  const plan = planOf(
    `${TOOLS}  few: { operation: POST /claims/query, timeoutMs: 3, args: { pageSize: { value: 5 } } }
rules:
  - { match: POST /**/query, timeoutMs: 1, args: { pageSize: { fallback: 20 }, filter.org: { env: ORG } } }
  - { match: [/claims/**], timeoutMs: 2 }
`,
    api,
  );
  expect(plan.diagnostics).toEqual([]);
  expect(plan.server.tools.map(({ operation }) => operation?.data)).toMatchObject([
    { timeoutMs: 2, fallbacks: { pageSize: 20 } },
    { timeoutMs: 3, fallbacks: undefined, parameters: [{ name: "pageSize", value: 5 }] },
    { timeoutMs: 1, body: { fixed: [{ path: ["filter", "org"], value: { $env: "ORG" } }] } },
  ]);
});

it("warns of a rule or an argument that matches nothing, and points an error at its rule", () => {
  const { diagnostics } = planOf(
    `${TOOLS}rules:
  - { match: POST /claim/**, readOnly: true }
  - { match: /**, args: { pagesize: { fallback: 1 } } }
  - { match: /**, args: { pageSize: { fallback: 500 } } }
`,
    api,
  );
  const first = diagnostics[0]?.location?.line ?? 0;
  expect(diagnostics.map(({ code, location }) => [code, (location?.line ?? 0) - first])).toEqual([
    ["unused-rule", 0],
    ["unused-rule", 1],
    ["invalid-override", 2],
  ]);
});

it.each(["value: { env: ORG }", 'value: "${ORG}"', "value: { a: 1 }", "value: a, env: ORG"])(
  "refuses { %s }",
  (override) => {
    const plan = planOf(
      `tools:\n  org: { operation: "GET /orgs/{org}", args: { org: { ${override} } } }`,
      api,
    );
    expect(errorsOf(plan)).toEqual([expect.stringContaining("invalid-override")]);
  },
);

it("drafts what a spec tells other generators, but never a write as a read", () => {
  const curated = apiOf({
    "GET /a": { "x-mcp": false },
    "GET /b": { "x-speakeasy-ignore": "true" },
    "GET /c": { "x-speakeasy-mcp": { disabled: true } },
    "GET /d": { "x-internal": true },
    "POST /e": { "x-speakeasy-mcp": { name: "find-e", scopes: ["read"], readOnlyHint: true } },
    "DELETE /f": { "x-gram": { name: "drop_f" }, "x-speakeasy-mcp": { readOnlyHint: true } },
  });
  const codes: string[] = [];
  const { tools, skip } = assignOperations(curated, {}, ({ code }) => codes.push(code));
  expect(skip.map(({ reason }) => reason)).toEqual([
    "x-mcp",
    "x-speakeasy-ignore",
    "x-speakeasy-mcp",
    "x-internal",
  ]);
  expect(tools).toMatchObject([
    { name: "find_e", value: { tags: ["read"], readOnly: true } },
    { name: "drop_f", value: "DELETE /f" },
  ]);
  expect(codes).toEqual(expect.arrayContaining(["curated-skip", "curated-entry"]));
});
