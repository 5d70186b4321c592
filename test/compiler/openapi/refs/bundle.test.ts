import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, it } from "vitest";
import { readSource } from "../../../../src/commands/project/frameworks.js";
import { at, BODY, codes, folderWith, refusal, serve, specPosting } from "../support.js";

const readFiles = (files: Record<string, string | Uint8Array>, allowRemoteRefs = false) =>
  readSource("api/spec.yaml", { cwd: folderWith(files), allowRemoteRefs });

describe("files", () => {
  it("are bundled, and pointers lead back into them", async () => {
    const source = await readFiles({
      "api/spec.yaml": `openapi: 3.0.3
info: { description: { $ref: intro.md } }
paths:
  /a/{id}: { $ref: "paths/保单 a.yaml" }
  /b: { $ref: "paths/保单 a.yaml" }
components:
  schemas:
    Id: { type: integer }
`,
      "api/intro.md": "# Claims: all",
      "api/paths/保单 a.yaml": `post:
  parameters:
    - { name: id, in: path, schema: { $ref: "../spec.yaml#/components/schemas/Id" } }
  requestBody: { content: { application/json: { schema: { $ref: "../../common.yaml#/Node" } } } }
`,
      "common.yaml": Buffer.from(
        '\ufeffNode:\n  properties:\n    next: { $ref: "#/Node", nullable: true }\n',
        "utf16le",
      ),
    });
    expect(at(source, "info", "description")).toBe("# Claims: all");
    expect(at(source, "paths", "/a/{id}", "post", "parameters", 0, "schema")).toEqual({
      $ref: "#/components/schemas/Id",
    });
    expect(at(source, "components", "schemas", "Node", "properties", "next")).toEqual({
      anyOf: [{ $ref: "#/components/schemas/Node" }, { type: "null" }],
    });
    expect(source.locate("/components/schemas/Node/properties/next")).toMatchObject({
      file: "common.yaml",
      line: 3,
    });
    expect(source.locate("/components/schemas/Id")).toMatchObject({
      file: "api/spec.yaml",
      line: 8,
    });
    expect(source.diagnostics).toMatchObject([
      { code: "stray-path-parameter", location: { file: "api/paths/保单 a.yaml", line: 3 } },
    ]);
    expect(source.files).toHaveLength(4);
  });

  it("keep two schemas of one name apart in a Swagger spec", async () => {
    const schema = { allOf: [{ $ref: "a/Pet.json" }, { $ref: "b/Pet.json" }] };
    const paths = { "/a": { post: { parameters: [{ in: "body", name: "b", schema }] } } };
    const source = await readFiles({
      "api/spec.yaml": JSON.stringify({ swagger: "2.0", paths }),
      "api/a/Pet.json": '{"title": "a"}',
      "api/b/Pet.json": '{"title": "b"}',
    });
    expect(Object.values(at(source, "components", "schemas") as object)).toEqual([
      { title: "a" },
      { title: "b" },
    ]);
  });

  it("are followed from places that the spec's version does not know", async () => {
    const body = { in: "body", name: "b", schema: { oneOf: [{ $ref: "c.yaml/#/Seed" }] } };
    const operation = { parameters: [{ $ref: "c.yaml#/Row" }, body] };
    const source = await readFiles({
      "api/spec.yaml": JSON.stringify({
        swagger: "2.0",
        paths: { a: { post: operation }, "/b": { POST: operation } },
        "x-ms-paths": { "/c?op=sow": { post: operation } },
      }),
      "api/c.yaml": "Seed: { type: object }\nRow: { name: row, in: query, type: string }",
    });
    expect(codes(source)).toEqual(["invalid-path"]);
    expect(at(source, "components", "schemas")).toEqual({ Seed: { type: "object" } });
    for (const path of ["/a", "/b", "/c?op=sow"])
      expect(at(source, "paths", path, "post", "parameters", 0, "name")).toBe("row");
  });

  it("may hold all the components", async () => {
    const source = await readFiles({
      "api/spec.yaml": specPosting({ $ref: "Bed.yaml" }, { components: { $ref: "all.yaml" } }),
      "api/all.yaml": "schemas: { Seed: { items: { $ref: Bed.yaml } } }",
      "api/Bed.yaml": "type: string",
    });
    expect(at(source, "components", "schemas")).toEqual({
      Bed: { type: "string" },
      Seed: { items: { $ref: "#/components/schemas/Bed" } },
    });
  });

  it("that are missing are dangling refs, named without an absolute path", async () => {
    const source = await readFiles({ "api/spec.yaml": specPosting({ $ref: "gone.yaml#/A" }) });
    expect(at(source, ...BODY)).toEqual({ "x-unresolved": true });
    expect(source.diagnostics[0]?.message).toContain("The $ref to api/gone.yaml#/A was not read.");
  });

  it("that are broken stop the run", async () => {
    const files = {
      "api/spec.yaml": specPosting({ $ref: "a.yaml" }),
      "api/a.yaml": "a:\n  b: 1\n c: 2",
    };
    expect((await refusal(() => readFiles(files))).message).toMatch(
      /api\/a\.yaml .*Line 3, column 2/,
    );
  });

  it("are joined although a schema refers only to itself", async () => {
    const loop = { $ref: "#/components/schemas/Loop" };
    const schema = { properties: { loop, name: { $ref: "name.yaml" } } };
    const { diagnostics } = await readFiles({
      "api/spec.yaml": specPosting(schema, { components: { schemas: { Loop: loop } } }),
      "api/name.yaml": "type: string",
    });
    expect(diagnostics.map(({ severity }) => severity)).not.toContain("error");
    expect(JSON.stringify(diagnostics)).toContain("#/components/schemas/Loop");
  });

  it.each([
    ["itself", "$ref: a.yaml"],
    ["a part of itself", "$ref: '#/part'"],
    ["another that leads back", "$ref: b.yaml#/the%20way"],
    ["the place that named it", "$ref: spec.yaml#/components/schemas/A"],
  ])("are joined although one refers only to %s", async (_, a) => {
    const properties = { a: { $ref: "#/components/schemas/A" }, name: { $ref: "b.yaml#/Name" } };
    const source = await readFiles({
      "api/spec.yaml": specPosting(
        { properties },
        { components: { schemas: { A: { $ref: "a.yaml" } } } },
      ),
      "api/a.yaml": a,
      "api/b.yaml": "the way: { $ref: a.yaml }\nName: { type: string }",
    });
    expect(at(source, "components", "schemas")).toEqual({
      A: { "x-unresolved": true },
      Name: { type: "string" },
    });
    expect(source.diagnostics).toMatchObject([{ severity: "warning", code: "dangling-ref" }]);
  });

  it("keep their other operations when a path item is a ring of refs", async () => {
    const source = await readFiles({
      "api/spec.yaml": "openapi: 3.1.0\npaths: { /a: { $ref: a.yaml }, /b: { get: {} } }",
      "api/a.yaml": "$ref: b.yaml",
      "api/b.yaml": "$ref: a.yaml",
    });
    expect(at(source, "paths")).toEqual({ "/a": {}, "/b": { get: {} } });
    expect(codes(source)).toEqual(["dangling-ref"]);
  });
});

describe("another origin", () => {
  it("is not contacted without the flag", async () => {
    const other = await serve({ "/a.json": '{"type": "string"}' });
    const remote = { $ref: `${other.origin}/a.json` };
    const components = { schemas: { A: { items: remote } } };

    const needed = {
      "api/spec.yaml": specPosting({ $ref: "#/components/schemas/A" }, { components }),
    };
    expect(await refusal(() => readFiles(needed))).toMatchObject({
      code: "remote-ref",
      fix: expect.stringContaining("--allow-remote-refs"),
    });
    const unneeded = await readFiles({ "api/spec.yaml": specPosting({}, { components }) });
    expect(unneeded.diagnostics).toMatchObject([{ severity: "warning", code: "remote-ref" }]);
    expect(other.requests).toEqual([]);
  });

  it("never gets the source's headers", async () => {
    const other = await serve({ "/b.json": '{"type": "string"}' });
    const own = await serve({
      "/v1/spec.json": specPosting({ $ref: "a.json", default: { $ref: "data.json" } }),
      "/v1/a.json": JSON.stringify({ items: { $ref: `${other.origin}/b.json` } }),
    });
    const address = `${own.origin.replace("//", "//me:s3cret@")}/v1/spec.json`;
    const source = await readSource(address, {
      cwd: ".",
      headers: { "x-key": "k" },
      allowRemoteRefs: true,
    });

    expect(codes(source)).toEqual([]);
    expect(at(source, "components", "schemas", "b")).toEqual({ type: "string" });
    const sent = [...own.requests, ...other.requests].map(({ headers }) => [
      headers["x-key"],
      headers.authorization,
    ]);
    const credentials = ["k", `Basic ${btoa("me:s3cret")}`];
    expect(sent).toEqual([credentials, credentials, [undefined, undefined]]);
    expect(JSON.stringify([source, source.locate("/components/schemas/a")])).not.toContain(
      "s3cret",
    );
  });
});

it("never reads a local file for a spec from a URL", async () => {
  const local = pathToFileURL(
    join(folderWith({ "a.json": '{"title": "private"}' }), "a.json"),
  ).href;
  const { origin } = await serve({
    "/spec.json": specPosting({ $ref: local }),
    "/a.json": JSON.stringify({ items: { $ref: local } }),
  });

  const direct = await refusal(() =>
    readSource(`${origin}/spec.json`, { cwd: ".", allowRemoteRefs: true }),
  );
  const indirect = await refusal(() =>
    readFiles({ "api/spec.yaml": specPosting({ $ref: `${origin}/a.json` }) }, true),
  );
  expect([direct.code, indirect.code]).toEqual(["local-ref", "local-ref"]);
});
