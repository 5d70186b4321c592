import { expect, it } from "vitest";
import { exampleOf, invalidChange } from "../../../../src/compiler/emit/tests/example.js";
import { Sampler } from "../../../../src/compiler/emit/samples/sampler.js";
import { apiOf, planOf, text } from "../../../support/specs.js";

it("makes input invalid only through an argument that states its type", () => {
  const parameters = [
    { name: "untyped", in: "query", schema: { items: text } },
    { name: "typed", in: "query", schema: text },
  ];
  const { server } = planOf(
    "tools: { list_seeds: GET /seeds }",
    apiOf({ "GET /seeds": { parameters } }),
  );
  const changes = server.tools.map(({ input }) => invalidChange(input, server.schemas));
  expect(changes).toEqual([{ typed: true }]);
});

function exampleFor(operation: object) {
  const { server } = planOf(
    "tools: { sow: POST /seeds }",
    apiOf({ "POST /seeds": { ...operation } }),
  );
  return exampleOf(server.tools[0]!.operation!, new Sampler(server.schemas));
}

it("expects an inner list as one text", () => {
  const items = { type: "array", minItems: 2, items: { type: "integer" }, "x-delimiter": "|" };
  const parameters = [{ name: "rows", in: "query", schema: { type: "array", items } }];
  expect(exampleFor({ parameters })).toMatchObject({
    valid: { rows: [[1, 2]] },
    sends: { url: "/seeds?rows=1%7C2" },
  });
});

it.each([String.raw`^(?=.*\d)(?=.*[A-Z])(?=.*[a-z])(?=.*[!@])(?=.{8,}$)`, "^[a-z-]{3}(?<!-)$"])(
  "finds a value for the lookarounds of %s",
  (pattern) => {
    const parameters = [{ name: "key", in: "query", required: true, schema: { ...text, pattern } }];
    expect(exampleFor({ parameters })?.valid.key).toMatch(new RegExp(pattern));
  },
);

it("finds a body for a closed object whose variants add properties", () => {
  const requiring = (name: string) => ({ properties: { [name]: text }, required: [name] });
  const schema = {
    ...requiring("name"),
    type: "object",
    additionalProperties: false,
    oneOf: [requiring("bed"), requiring("pot")],
  };
  const requestBody = { required: true, content: { "application/json": { schema } } };
  expect(exampleFor({ requestBody })?.valid).toEqual({ name: "sample-name", bed: "sample-bed" });
});
