import { describe, expect, it } from "vitest";
import { at, codes, read } from "../support.js";

const withPaths = (paths: object) => read({ openapi: "3.0.0", paths });
const parameter = (name: string, place = "path") => ({
  name,
  in: place,
  schema: { type: "integer" },
});
const names = (parameters: unknown): string[] =>
  ((parameters ?? []) as { name: string; in: string }[]).map((each) => `${each.in} ${each.name}`);

describe("path keys", () => {
  it.each([
    ["a", "/a", undefined, []],
    ["/a/{id:[0-9]{3}}", "/a/{id}", undefined, ["path id"]],
    ["/a/:id/b", "/a/{id}/b", undefined, ["path id"]],
    ["/a/{{id}}", "/a/{id}", undefined, ["path id"]],
    ["/v1/{name=jobs/*}:cancel", "/v1/{name}:cancel", undefined, ["path name"]],
    ["/a{?x,y}", "/a", undefined, ["query x", "query y"]],
    ["/a?q={text}", "/a", undefined, ["query q"]],
    ["/a#list", "/a#list", "/a", []],
    ["/a?action=list&acl", "/a?action=list&acl", undefined, []],
    ["https://a.test/a", "/a", undefined, []],
    ["localhost:8080/a", "/localhost:8080/a", "/a", []],
    ["/https://a.test/a", "/https://a.test/a", "/a", []],
    ["/a.test:8443/a/:id", "/a.test:8443/a/{id}", "/a/{id}", ["path id"]],
    ["{{crm}}/a", "/{crm}/a", "/a", []],
    ["/{{base_url}}/a", "/{base_url}/a", "/a", []],
    ["/{{ip}}:{{port}}/a", "/{ip}:{port}/a", "/a", []],
    ["/{{tenant}}/a", "/{tenant}/a", undefined, ["path tenant"]],
    ["/{host}/a", "/{host}/a", undefined, ["path host"]],
    ["/storage.k8s.io/v1", "/storage.k8s.io/v1", undefined, []],
  ])("reads %s as %s", async (written, key, path, parameters) => {
    const source = await withPaths({ [written]: { get: {} } });
    expect(Object.keys(source.document.paths)).toEqual([key]);
    expect(at(source, "paths", key, "get", "x-path")).toBe(path);
    expect(names(at(source, "paths", key, "get", "parameters"))).toEqual(parameters);
  });

  it.each<[string, object, boolean]>([
    ["{x=jobs/*}", {}, true],
    ["{x=**}", {}, true],
    ["{+x}", {}, true],
    ["{x+}", {}, true],
    ["{*x}", {}, true],
    ["{x:path}", {}, true],
    ["<path:x>", {}, true],
    ["{x: .+}", {}, true],
    ["{x}", { "x-multi-segment": true }, true],
    ["{x}", { schema: { pattern: "^(orgs|users)/[^/]+$" } }, true],
    ["{x}", { schema: { pattern: "^\\w+(\\/\\w+)+$" } }, true],
    ["{x=*}", {}, false],
    ["{x:[0-9]+}", {}, false],
    ["{x:[^/]*}", {}, false],
    ["{x}", { schema: { pattern: "[^/]+" } }, false],
    ["{x}", { schema: { pattern: "^\\d+$|^\\w+/\\w+$" } }, false],
    ["{x}", { schema: { pattern: "^\\w+(/\\w+)?$" } }, false],
    ["{x}", { schema: { pattern: "^arn:aws:ecs:.*:cluster/.+$" } }, false],
  ])("tells whether %s with %j spans segments", async (variable, declared, spans) => {
    const parameters = [{ name: "x", in: "path", ...declared }];
    const source = await withPaths({ [`/a/${variable}`]: { get: { parameters } } });
    expect(at(source, "paths", "/a/{x}", "get", "parameters", 0, "x-style")).toBe(
      spans ? "segments" : undefined,
    );
  });

  it("keeps every operation when keys collapse to one route", async () => {
    const source = await withPaths({
      "/a{?x}": { get: { operationId: "x" } },
      a: { get: { operationId: "bare" } },
      "/a": { get: { operationId: "plain" } },
    });
    expect(source.document.paths).toMatchObject({
      "/a{?x}": { get: { operationId: "x", "x-path": "/a" } },
      "/a#alternative": { get: { operationId: "bare", "x-path": "/a" } },
      "/a": { get: { operationId: "plain" } },
    });
  });

  it("merges keys whose methods differ, without mixing their parameters", async () => {
    const source = await withPaths({
      a: { parameters: [parameter("x", "query")], GET: {} },
      "/a": { post: {} },
    });
    expect(source.document.paths).toEqual({
      "/a": { get: { parameters: [parameter("x", "query")] }, post: {} },
    });
  });

  it.each(["/a/{id", "/files/**", "/a/#env/b/{id}"])("marks %s as not callable", async (key) => {
    const source = await withPaths({ [key]: { get: {} } });
    expect(at(source, "paths", key, "get", "x-unsupported")).toEqual(expect.any(String));
  });
});

describe("parameters", () => {
  it.each([
    ["/a/{id}", [], ["path id"], ["undeclared-path-parameter"]],
    ["/a", [parameter("id")], [], ["stray-path-parameter"]],
    ["/a/{id}", [parameter("petId")], ["path id"], ["stray-path-parameter"]],
    [
      "/a",
      [parameter("x", "query"), parameter("x", "QUERY")],
      ["query x"],
      ["duplicate-parameter"],
    ],
    [
      "/a",
      [parameter("X-A", "header"), parameter("x-a", "header")],
      ["header X-A"],
      ["duplicate-parameter"],
    ],
    [
      "/a/{id}",
      [{ name: "id" }, { in: "query" }],
      ["path id"],
      ["invalid-parameter", "invalid-parameter"],
    ],
    ["/a?type=x", [parameter("type", "query")], [], []],
    ["/a/{proxy+}", [parameter("proxy+")], ["path proxy+"], []],
  ])("agree with %s (case %#)", async (key, parameters, expected, warnings) => {
    const source = await withPaths({ [key]: { get: { parameters } } });
    expect(names(at(source, "paths", key, "get", "parameters"))).toEqual(expected);
    expect(codes(source)).toEqual(warnings);
  });

  it("renames a shared parameter for one path only", async () => {
    const item = { parameters: [{ $ref: "#/components/parameters/Id" }], get: {} };
    const source = await read({
      openapi: "3.1.0",
      paths: { "/a/{petId}": item, "/b/{id}": item },
      components: { parameters: { Id: parameter("id") } },
    });
    expect(source.document.paths).toEqual({
      "/a/{petId}": { get: { parameters: [{ ...parameter("petId"), required: true }] } },
      "/b/{id}": item,
    });
  });
});
