import { describe, expect, it } from "vitest";
import { lowerApi, serverUrl } from "../../../src/compiler/api/lower.js";
import { parseSelector } from "../../../src/compiler/api/selector.js";
import { apiOf, object, specOf, text } from "../../support/specs.js";

it.each([
  [
    [
      {
        url: "https://{region}.example.test:{port}/v1/",
        variables: { region: { default: "eu" }, port: { default: 8443 } },
      },
    ],
    undefined,
    "https://eu.example.test:8443/v1",
  ],
  [[{ url: "/api" }], "http://host.test/docs/spec.json", "http://host.test/api"],
  [[{ url: "/api" }, { url: "https://example.test" }], undefined, "https://example.test"],
  [[{ url: "api.example.com/v2" }], undefined, "https://api.example.com/v2"],
  [[{ url: "/api" }], undefined, "/api"],
  [
    [{ url: "https://a.test/{base}", variables: { base: { default: "/v1" } } }],
    undefined,
    "https://a.test/v1",
  ],
  [[{ url: "https://{tenant}.example.test" }], undefined, undefined],
  [[{ url: "http://localhost:__PORT__" }], undefined, undefined],
])("the server of %j found at %s is %s", (servers, base, expected) => {
  expect(serverUrl(servers, base)).toBe(expected);
});

describe("security", () => {
  const securitySchemes = {
    bearerAuth: { type: "http", scheme: "Bearer" },
    令牌: { type: "apiKey", in: "header", name: "X-Key" },
    OAuth2: { type: "oauth2" },
  };
  const header = (name: string) => ({ name, in: "header", schema: text });
  const api = apiOf(
    {
      "GET /a": { parameters: [header("x-key"), header("Authorization"), header("X-Trace")] },
      "GET /b": { security: [] },
      "GET /c": { security: [], parameters: [{ name: "api_key", in: "query", schema: text }] },
    },
    { security: [{ bearerAuth: [] }], components: { securitySchemes } },
  );

  it("names a variable for each scheme", () => {
    expect(
      Object.values(api.schemes)
        .map(({ variable }) => variable)
        .sort(),
    ).toEqual([
      "API_AUTH_API_KEY",
      "API_AUTH_API_KEY_2",
      "API_AUTH_BEARER_AUTH",
      "API_AUTH_OAUTH2",
    ]);
  });

  it("takes credentials out of the parameters, and still sends them", () => {
    expect(
      api.operations.map(({ parameters, security }) => [
        parameters.map(({ name }) => name),
        security,
      ]),
    ).toEqual([
      [["X-Trace"], [["bearerAuth", "令牌"]]],
      [[], []],
      [[], [["api_key"]]],
    ]);
  });
});

it.each([
  [{ "application/xml": {}, "application/vnd.api+json": {} }, "application/vnd.api+json", "any"],
  [
    {
      "application/json": {},
      "multipart/form-data": { schema: object({ scan: { type: "string", format: "binary" } }) },
    },
    "multipart/form-data",
    "object",
  ],
  [{ "*/*": { schema: object({ a: text }) } }, "application/json", "object"],
  [{ "application/xml": { schema: object({ a: text }) } }, "application/xml", "string"],
  [{ "image/png": {} }, "image/png", "file"],
])("sends %j as %s", (content, mediaType, kind) => {
  expect(apiOf({ "POST /a": { requestBody: { content } } }).operations[0]?.body).toMatchObject({
    mediaType,
    schema: { kind },
  });
});

it.each([
  ["tag:Pets", ["GET /pets", "GET /pets/{id}/toys"]],
  ["get /pets/**", ["GET /pets", "GET /pets/{id}/toys"]],
  ["/pets/*", ["DELETE /pets/{id}"]],
  ["/pets", ["GET /pets"]],
  ["sell", ["POST /petshop"]],
])("the selector %s", (selector, routes) => {
  const { operations } = apiOf({
    "GET /pets": { tags: ["pets"] },
    "DELETE /pets/{id}": {},
    "GET /pets/{id}/toys": { tags: ["toys", "pets"] },
    "POST /petshop": { operationId: "sell" },
  });
  expect(operations.filter(parseSelector(selector)).map(({ route }) => route)).toEqual(routes);
});

it("reads a requirement of two schemes for one header as either of them", () => {
  const securitySchemes = {
    basic: { type: "http", scheme: "basic" },
    bearer: { type: "http", scheme: "bearer" },
    tenant: { type: "apiKey", in: "header", name: "X-Tenant" },
  };
  const security = [{ basic: [], bearer: [], tenant: [] }];
  expect(apiOf({}, { security, components: { securitySchemes } }).security).toEqual([
    ["basic", "tenant"],
    ["bearer", "tenant"],
  ]);
});

it("warns once of a scheme that is never declared, and of a header that cannot be sent", () => {
  const operation = {
    security: [{ jwt: [] }],
    parameters: [{ name: "令牌", in: "header", schema: text }],
  };
  const codes: string[] = [];
  lowerApi(specOf({ "GET /a": operation }, { security: operation.security }), {}, ({ code }) => {
    codes.push(code);
  });
  expect(codes).toEqual(["undeclared-security", "unsendable-parameter"]);
});

describe("a server with a variable that has no default", () => {
  const servers = [{ url: "https://{tenant}.example.test/v2" }];

  it("is not replaced by the host that served the spec", () => {
    const found = { url: "https://docs.example.test/spec.json" };
    const api = lowerApi(specOf({}, { servers }), found, () => {});
    expect([api.baseUrl, api.basePath]).toEqual([undefined, "/v2"]);
  });

  it("is not replaced by the API's, when it is an operation's own", () => {
    const api = apiOf({ "GET /a": { servers }, "GET /b": { servers: [{ url: "/" }] } });
    expect(api.operations.map(({ baseUrl }) => baseUrl)).toEqual([servers[0]?.url, "/"]);
  });
});
