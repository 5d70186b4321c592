import { expect, it } from "vitest";
import { invalidChange } from "../../../src/emit/tests/example.js";
import { apiOf, planOf, text } from "../../support/specs.js";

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
