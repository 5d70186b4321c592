import { describe, expect, it } from "vitest";
import { at, codes, read } from "../support.js";

const swagger = (operation: object, method = "post", rest: object = {}) =>
  read({ swagger: "2.0", paths: { "/a": { [method]: operation } }, ...rest });
const list = (name: string, place: string, collectionFormat?: string) => ({
  name,
  in: place,
  type: "array",
  items: { type: "string" },
  collectionFormat,
});
const STRINGS = { type: "array", items: { type: "string" } };
const FORM = "application/x-www-form-urlencoded";

describe("collectionFormat", () => {
  it.each([
    [undefined, { style: "form", explode: false }],
    ["ssv", { style: "spaceDelimited", explode: false }],
    ["pipes", { style: "pipeDelimited", explode: false }],
    ["tsv", { style: "form", explode: false, "x-style": "tabDelimited" }],
    ["multi", { style: "form", explode: true }],
  ])("keeps %s in the query and in a form", async (format, style) => {
    const source = await swagger({
      parameters: [list("q", "query", format), list("f", "formData", format)],
    });
    expect(at(source, "paths", "/a", "post")).toEqual({
      parameters: [{ name: "q", in: "query", schema: STRINGS, ...style }],
      requestBody: {
        required: false,
        content: {
          [FORM]: {
            schema: { type: "object", properties: { f: STRINGS } },
            encoding: { f: style },
          },
        },
      },
    });
  });
});

describe("bodies", () => {
  const body = (name: string, schema: object, required?: boolean) => ({
    name,
    in: "body",
    schema,
    required,
  });

  it("sends a file as multipart whatever consumes says, with the path item's fields", async () => {
    const source = await read({
      swagger: "2.0",
      consumes: ["application/json"],
      parameters: { Note: { name: "note", in: "formData", type: "string", "x-example": "a" } },
      paths: {
        "/a": {
          parameters: [{ $ref: "#/parameters/Note" }],
          post: { parameters: [{ name: "file", in: "formData", type: "file", required: true }] },
        },
      },
    });
    const properties = {
      note: { type: "string", examples: ["a"] },
      file: { type: "string", format: "binary" },
    };
    expect(at(source, "paths", "/a")).toEqual({
      post: {
        requestBody: {
          required: true,
          content: {
            "multipart/form-data": { schema: { type: "object", properties, required: ["file"] } },
          },
        },
      },
    });
  });

  it("takes Springfox's undefined MultipartFile for a file", async () => {
    const files = { type: "array", items: { $ref: "#/definitions/MultipartFile" } };
    const source = await swagger({ parameters: [body("files", files)] });
    expect(
      at(source, "paths", "/a", "post", "requestBody", "content", "multipart/form-data"),
    ).toMatchObject({
      schema: { properties: { files: { items: { format: "binary" } } } },
    });
  });

  it("offers a body in each type that the operation consumes", async () => {
    const consumes = ["application/xml", "text/plain"];
    const source = await swagger({ consumes, parameters: [body("b", { type: "string" })] });
    expect(
      Object.keys(at(source, "paths", "/a", "post", "requestBody", "content") as object),
    ).toEqual(consumes);
  });

  it("moves a scalar body of a GET to the query", async () => {
    const source = await swagger({ parameters: [body("email", { type: "string" })] }, "get");
    expect(at(source, "paths", "/a", "get")).toEqual({
      parameters: [{ name: "email", in: "query", schema: { type: "string" } }],
    });
    expect(codes(source)).toEqual(["body-parameter"]);
  });

  it("picks the required one of several bodies", async () => {
    const parameters = [
      body("user", { type: "object" }),
      body("id", { type: "integer" }),
      body("claims", STRINGS, true),
    ];
    expect(at(await swagger({ parameters }), "paths", "/a", "post")).toMatchObject({
      parameters: [{ name: "id", in: "query" }],
      requestBody: { required: true, content: { "application/json": { schema: STRINGS } } },
    });
  });
});

it.each([
  [
    { host: "a.test", basePath: "/v1/", schemes: ["http", "https"] },
    ["https://a.test/v1", "http://a.test/v1"],
  ],
  [{ host: "localhost:8080", basePath: "/" }, ["http://localhost:8080"]],
  [{ host: "https://a.test/", basePath: "v1" }, ["https://a.test/v1"]],
  [{ basePath: "/v1" }, ["/v1"]],
  // A made-up default would send the credentials to another tenant's host.
  [{ host: "{tenant}.a.test", basePath: "/{{version}}" }, ["https://{tenant}.a.test/{version}"]],
])("makes servers from %j", async (fields, urls) => {
  expect(at(await swagger({}, "get", fields), "servers")).toEqual(urls.map((url) => ({ url })));
});

it("keeps names, null in enums and token URLs", async () => {
  const tokenUrl = "https://a.test/token?tenant=1";
  const source = await swagger(
    {
      responses: {
        200: { schema: { $ref: "#/definitions/结果«保单»" } },
        201: { schema: { type: "file" } },
      },
    },
    "get",
    {
      definitions: { "结果«保单»": { enum: ["a", null] } },
      securityDefinitions: {
        令牌: { type: "oauth2", flow: "application", tokenUrl },
        b: { type: "basic" },
      },
    },
  );
  expect(source.document.components).toEqual({
    schemas: { "结果«保单»": { enum: ["a", null] } },
    securitySchemes: {
      令牌: { type: "oauth2", flows: { clientCredentials: { tokenUrl, scopes: {} } } },
      b: { type: "http", scheme: "basic" },
    },
  });
  expect(at(source, "paths", "/a", "get", "responses")).toMatchObject({
    200: {
      content: { "application/json": { schema: { $ref: "#/components/schemas/结果«保单»" } } },
    },
    201: {
      content: { "application/octet-stream": { schema: { type: "string", format: "binary" } } },
    },
  });
});

it("locates converted parts on their lines", async () => {
  const source = await read(`swagger: 2.0
paths:
  a:
    post:
      parameters:
        - in: body
          name: b
          schema:
            properties:
              x: { $ref: "#/definitions/X" }
        - { in: query, name: q, type: string }
      responses:
        200:
          description: ok
          schema: { type: string }
definitions:
  X: { type: string }
`);
  const json = "content/application~1json/schema";
  const lines = [
    `/paths/~1a/post/requestBody/${json}/properties/x`,
    "/paths/~1a/post/parameters/0/schema",
    `/paths/~1a/post/responses/200/${json}`,
    "/components/schemas/X",
  ].map((pointer) => source.locate(pointer).line);
  expect(lines).toEqual([10, 11, 15, 17]);
});
