import { expect, it } from "vitest";
import type { OpenApiDocument } from "../../../src/compiler/openapi/document.js";
import {
  operationsOf,
  parametersOf,
  responsesOf,
  walk,
} from "../../../src/compiler/openapi/walk.js";

const shared = { type: "string" } as const;
const document: OpenApiDocument = {
  openapi: "3.1.0",
  info: { title: "", version: "" },
  paths: {
    "/b": { "x-additionalOperations": { QUERY: {} }, put: {}, post: {} },
    "/a": {
      parameters: [{ $ref: "#/components/parameters/default" }, { name: "n", in: "query" }],
      get: {
        parameters: [{ name: "n", in: "query", required: true, schema: shared }],
        responses: { default: { description: "" }, "x-note": { description: "" } },
      },
    },
  },
  components: {
    parameters: { default: { name: "q", in: "query", schema: shared } },
    schemas: {
      A: {
        default: { properties: { hidden: {} } },
        properties: { example: { $ref: "#/components/schemas/A" }, any: true },
      },
    },
  },
};

it("lists operations in an order that the spec's own does not change", () => {
  expect(operationsOf(document).map(({ route, pointer }) => [route, pointer])).toEqual([
    ["GET /a", "/paths/~1a/get"],
    ["POST /b", "/paths/~1b/post"],
    ["PUT /b", "/paths/~1b/put"],
    ["QUERY /b", "/paths/~1b/x-additionalOperations/QUERY"],
  ]);
});

it("gives an operation's parameters with those it inherits, and its responses", () => {
  const get = operationsOf(document)[0]!;
  expect(parametersOf(document, get)).toMatchObject([{ name: "q" }, { name: "n", required: true }]);
  expect(responsesOf(get.operation).map(([status]) => status)).toEqual(["default"]);
});

it("visits each object once, whatever its name, and never enters data", () => {
  const visits: string[] = [];
  const note = (kind: string) => (_: unknown, pointer: string) => visits.push(`${kind} ${pointer}`);
  walk(document, { schema: note("schema"), parameter: note("parameter"), reference: note("ref") });
  expect(visits).toEqual([
    "ref /paths/~1a/parameters/0",
    "parameter /paths/~1a/parameters/1",
    "parameter /paths/~1a/get/parameters/0",
    "schema /paths/~1a/get/parameters/0/schema",
    "parameter /components/parameters/default",
    "schema /components/schemas/A",
    "ref /components/schemas/A/properties/example",
    "schema /components/schemas/A/properties/example",
  ]);
});
