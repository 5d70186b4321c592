import { expect, it } from "vitest";
import { at, read } from "../support.js";

it("says 3.2 in 3.1", async () => {
  const source = await read(`openapi: 3.2
$self: https://a.test/api
paths:
  /a/{id}:
    query:
      parameters:
        - { name: all, in: querystring, content: { application/json: { $ref: "#/components/mediaTypes/M" } } }
        - { name: c, in: cookie, style: cookie }
    additionalOperations:
      Copy:
        requestBody:
          content:
            application/jsonl: { itemSchema: { $ref: "https://a.test/api#/components/schemas/S" } }
components:
  mediaTypes: { M: { schema: { type: object } } }
  schemas: { S: { type: integer } }
`);
  expect(Object.keys(source.document)).toEqual(["openapi", "info", "paths", "components"]);
  expect(at(source, "paths", "/a/{id}", "x-additionalOperations")).toMatchObject({
    QUERY: {
      parameters: [
        {
          in: "query",
          "x-querystring": true,
          content: { "application/json": { schema: { type: "object" } } },
        },
        { in: "cookie", style: "form", "x-style": "cookie" },
        { in: "path", name: "id" },
      ],
    },
    COPY: {
      requestBody: {
        content: {
          "application/jsonl": {
            schema: { type: "string" },
            "x-itemSchema": { $ref: "#/components/schemas/S" },
          },
        },
      },
    },
  });
  expect(source.locate("/paths/~1a~1{id}/x-additionalOperations/COPY/requestBody").line).toBe(11);
});
