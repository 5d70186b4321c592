import { expect, test } from "vitest";
import { apiOf, json, object, planOf, text } from "../../support/specs.js";

test.each([
  [text, { kind: ["list_kinds"] }],
  [{ type: "string", enum: ["pea", "bean"] }, undefined],
])("an id has a lookup, unless its schema lists its values: %j", (schema, idsFrom) => {
  const api = apiOf({
    "GET /kinds": { responses: { 200: json({ type: "array", items: object({ id: text }) }) } },
    "GET /kinds/{kind}": { parameters: [{ name: "kind", in: "path", required: true, schema }] },
  });
  const { server } = planOf(
    "tools:\n  get_kind: GET /kinds/{kind}\n  list_kinds: GET /kinds\n",
    api,
  );
  expect(server.tools.map(({ listing }) => listing.idsFrom)).toEqual([idsFrom, undefined]);
});
