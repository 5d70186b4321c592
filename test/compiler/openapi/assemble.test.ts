import fc from "fast-check";
import { expect, it } from "vitest";
import type { OpenApiDocument } from "../../../src/compiler/openapi/document.js";
import { isObject, type JsonObject, valueAtPointer } from "../../../src/base/json.js";
import { read } from "./support.js";

const pet = (base: string): object => ({
  type: "object",
  required: ["id"],
  discriminator: { propertyName: "kind", mapping: { pet: `${base}/Pet` } },
  properties: {
    id: { type: "integer", minimum: 0, exclusiveMinimum: true },
    tags: { type: "array", items: { enum: ["a"], nullable: true } },
    parent: { allOf: [{ $ref: `${base}/Pet` }], nullable: true },
    twin: { $ref: `${base}/Pet/properties/id` },
  },
});

const SWAGGER = {
  swagger: "2.0",
  info: { title: "a", version: "1" },
  host: "a.test",
  basePath: "/v1",
  schemes: ["https"],
  produces: ["application/json"],
  paths: {
    "/sound": { get: { operationId: "sound" } },
    "/pets/{id}": {
      parameters: [{ $ref: "#/parameters/Id" }],
      put: {
        parameters: [{ name: "b", in: "body", schema: { $ref: "#/definitions/Pet" } }],
        responses: { 200: { $ref: "#/responses/Pet" } },
      },
      post: { parameters: [{ name: "f", in: "formData", type: "array", items: { type: "file" } }] },
    },
  },
  parameters: { Id: { name: "id", in: "path", type: "string" } },
  responses: {
    Pet: { schema: { $ref: "#/definitions/Pet" }, headers: { Link: { type: "array" } } },
  },
  securityDefinitions: {
    o: { type: "oauth2", flow: "implicit", authorizationUrl: "/a", scopes: {} },
  },
  definitions: { Pet: pet("#/definitions") },
};

const OPENAPI = {
  openapi: "3.2.0",
  servers: [{ url: "https://{host}", variables: { host: { default: "a.test" } } }],
  paths: {
    "/sound": { get: { operationId: "sound" } },
    "/copy/{id}": { $ref: "#/paths/~1pets~1{id}" },
    "/pets/{id}": {
      parameters: [{ $ref: "#/components/parameters/Id" }],
      query: {
        requestBody: { content: { "multipart/form-data": { schema: { properties: { f: {} } } } } },
        responses: {
          200: {
            content: { "application/json": { schema: { $ref: "#/components/schemas/Pet" } } },
          },
        },
      },
    },
  },
  components: {
    parameters: { Id: { name: "id", in: "path", schema: { type: "string" } } },
    schemas: { Pet: pet("#/components/schemas") },
  },
};

const DAMAGE = [
  null,
  1,
  true,
  "",
  "text",
  "__proto__",
  [],
  [null],
  ["a"],
  [{}],
  {},
  { a: 1 },
  { $ref: "#/gone" },
  { $ref: "#" },
  { $ref: "#/paths" },
  { $ref: 1 },
];

/** Every place in a spec but its version and the operation that must survive. */
function places(node: unknown): [JsonObject, string][] {
  if (typeof node !== "object" || node === null) return [];
  return Object.entries(node).flatMap(([key, child]): [JsonObject, string][] => {
    if (["swagger", "openapi", "/sound"].includes(key)) return [];
    return key === "paths" ? places(child) : [[node as JsonObject, key], ...places(child)];
  });
}

function expectInvariants(document: OpenApiDocument): void {
  expect(document.paths["/sound"]).toMatchObject({ get: { operationId: "sound" } });
  const put = valueAtPointer(document, "/paths/~1pets~1{id}/put");
  if (isObject(put)) expect(put).not.toHaveProperty("consumes");
  for (const [owner, key] of places(document)) {
    const ref = owner[key];
    if (key !== "$ref" || typeof ref !== "string" || !ref.startsWith("#/components/")) continue;
    expect(valueAtPointer(document, ref.slice(1)), ref).toBeDefined();
  }
}

it.each([SWAGGER, OPENAPI])("survives damage anywhere (case %#)", async (sound) => {
  const blows = fc.array(fc.tuple(fc.nat(), fc.constantFrom<unknown>(...DAMAGE)), {
    minLength: 1,
    maxLength: 3,
  });
  const property = fc.asyncProperty(blows, async (damage) => {
    const spec = structuredClone(sound);
    const targets = places(spec);
    for (const [index, value] of damage) {
      const [owner, key] = targets[index % targets.length]!;
      owner[key] = structuredClone(value);
    }
    expectInvariants((await read(spec)).document);
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
  expect(Object.keys(Object.prototype)).toEqual([]);
});
