import { describe, expect, it } from "vitest";
import { at, BODY, codes, read, refusal, specPosting } from "../support.js";

const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });

describe("a $ref to a schema", () => {
  const schemas = {
    "Page«a/b»": { type: "object" },
    Pet: { $id: "https://a.test/pet", $anchor: "pet", type: "object" },
    Tag: { $anchor: "tag", type: "string" },
  };

  it.each([
    ["#/components/schemas/Page%C2%ABa~1b%C2%BB", "Page«a~1b»"],
    ["#/components/schemas/Page«a/b»", "Page«a~1b»"],
    ["#/definitions/Tag", "Tag"],
    ["#components/schemas/Tag", "Tag"],
    ["Tag", "Tag"],
    ["spec#/components/schemas/Tag", "Tag"],
    ["#tag", "Tag"],
    ["https://a.test/pet", "Pet"],
    ["https://a.test/pet#pet", "Pet"],
  ])("may be spelled %s", async ($ref, name) => {
    const source = await read(specPosting({ $ref }, { openapi: "3.1.0", components: { schemas } }));
    expect(at(source, ...BODY)).toEqual(ref(name));
    expect(codes(source)).toEqual([]);
  });

  it("survives the reshaping of the place that it points into", async () => {
    const A = { nullable: true, allOf: [{ properties: { b: { type: "string" } } }] };
    const source = await read(
      specPosting(ref("A/allOf/0/properties/b"), { components: { schemas: { A } } }),
    );
    expect(at(source, ...BODY)).toEqual(ref("A_b"));
    expect(at(source, "components", "schemas", "A_b")).toEqual({ type: "string" });
  });

  it("may pass through another $ref", async () => {
    const both = { A: { items: ref("B") }, B: { properties: { c: { type: "string" } } } };
    const source = await read(
      specPosting(ref("A/items/properties/c"), { components: { schemas: both } }),
    );
    expect(at(source, ...BODY)).toEqual(ref("B_c"));
  });

  it.each(["responses/Seed", "parameters/Seed"])("may name %s, which holds it", async (name) => {
    const schema = { type: "integer" };
    const components = {
      responses: { Seed: { content: { "application/json": { schema } } } },
      parameters: { Seed: { name: "seed", in: "query", schema } },
    };
    const source = await read(specPosting({ $ref: `#/components/${name}` }, { components }));
    expect(at(source, ...BODY)).toEqual(ref("Seed"));
    expect(at(source, "components", "schemas")).toEqual({ Seed: schema });
  });

  it("may be relative to a pasted JSON Schema", async () => {
    const pasted = { items: { $ref: "#/$defs/N" }, $defs: { N: { items: { $ref: "#/$defs/N" } } } };
    const source = await read(specPosting(pasted));
    expect(at(source, "components", "schemas")).toEqual({ N: { items: ref("N") } });
  });

  it("may lead through an extension, and to a name like __proto__", async () => {
    const types = JSON.parse(
      '{"A": {"items": {"$ref": "#/x-t/__proto__"}}, "__proto__": {"type": "int"}}',
    ) as object;
    const source = await read(specPosting({ $ref: "#/x-t/A" }, { "x-t": types }));
    expect(at(source, "components", "schemas", "x-t___proto__", "type")).toBe("integer");
  });
});

it("copies in a path item, and wraps a schema used as a response", async () => {
  const source = await read({
    openapi: "3.1.0",
    paths: { "/a": { $ref: "#/components/pathItems/A" }, "/b": { $ref: "#/paths/~1a" } },
    components: { pathItems: { A: { get: { responses: { 200: ref("S") } } } }, schemas: { S: {} } },
  });
  expect(at(source, "paths", "/b", "get", "responses", 200, "content")).toEqual({
    "application/json": { schema: ref("S") },
  });
});

it("follows Swagger's definitions from any place, and makes a list of one parameter", async () => {
  const source = await read(`swagger: "2.0"
paths:
  /a: { get: { parameters: { $ref: "#/parameters/Row" }, responses: { 200: { $ref: "#/definitions/B" } } } }
parameters:
  Row: { name: row, in: query, type: string }
definitions:
  A: { properties: { a: { type: string } } }
  B: { properties: { $ref: "#/definitions/A/properties" } }
`);
  expect(codes(source)).toEqual([]);
  expect(at(source, "paths", "/a", "get")).toMatchObject({
    parameters: [{ name: "row" }],
    responses: { 200: { content: { "application/json": { schema: ref("B") } } } },
  });
  expect(at(source, "components", "schemas", "B")).toEqual(
    at(source, "components", "schemas", "A"),
  );
});

describe("a dangling $ref", () => {
  it.each([
    ["#/components/schemas/Gone", "leads nowhere"],
    ["#/components/responses/Empty", "leads to the wrong kind of thing (response, not schema)"],
    ["#/components/schemas/A", "leads only back to itself"],
  ])("to %s says that it %s", async ($ref, fault) => {
    const components = { schemas: { A: { $ref } }, responses: { Empty: {} } };
    const { diagnostics } = await read({ openapi: "3.0.3", components });
    expect(diagnostics).toMatchObject([{ message: expect.stringContaining(fault) }]);
  });

  it("gives way to the loosest thing of its kind, with a warning on its line", async () => {
    const source = await read(`openapi: 3.0
paths:
  /a:
    post:
      parameters:
        - $ref: "#/components/parameters/Alias"
        - { name: q, in: query, schema: { $ref: "#/constructor" } }
      requestBody: { $ref: "#/components/requestBodies/Gone" }
      responses: { 200: { $ref: "#/gone" } }
components:
  parameters:
    Alias: { $ref: "#/components/parameters/Gone" }
`);
    expect(at(source, "paths", "/a", "post")).toEqual({
      parameters: [{ name: "q", in: "query", schema: { "x-unresolved": true } }],
      requestBody: { content: { "application/json": { schema: {} } } },
      responses: { 200: { description: "" } },
    });
    expect(source.diagnostics.map(({ location }) => location?.line)).toEqual([7, 8, 9, 12]);
  });

  it("includes refs that lead only to each other", async () => {
    const source = await read(
      specPosting(ref("A"), { components: { schemas: { A: ref("B"), B: ref("A") } } }),
    );
    expect(at(source, "components", "schemas")).toEqual({
      A: { "x-unresolved": true },
      B: ref("A"),
    });
  });

  it("may end a very long chain", async () => {
    const link = (n: number) => [`p${n}`, { $ref: `#/components/parameters/p${n + 1}` }];
    const parameters = Object.fromEntries(Array.from({ length: 12_000 }, (_, n) => link(n)));
    const source = await read({ openapi: "3.0.0", components: { parameters } });
    expect(at(source, "components", "parameters")).toEqual({});
  });

  it("is not looked for in examples", async () => {
    const source = await read(specPosting({ default: { $ref: "./gone.json" } }));
    expect(at(source, ...BODY)).toEqual({ default: { $ref: "./gone.json" } });
  });
});

it("refuses refs that would be copied in without end", async () => {
  const paths = Object.fromEntries(
    Array.from({ length: 400 }, (_, n) => [`/${n}`, { $ref: "#/x-item" }]),
  );
  const spec = { openapi: "3.0.0", paths, "x-item": { description: "x".repeat(100_000) } };
  expect((await refusal(() => read(spec))).code).toBe("ref-expansion");
});
