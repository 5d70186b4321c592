import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import type { Diagnostic, KilnError } from "../../../src/compiler/diagnostics/diagnostic.js";
import { DIALECTS, readSource } from "../../../src/commands/project/frameworks.js";
import type { ReadOptions, Source } from "../../../src/compiler/openapi/source.js";
import { detectDialect } from "../../../src/compiler/dialects/dialect.js";
import { type JsonObject, valueAtPointer } from "../../../src/base/json.js";

type Handler = (response: ServerResponse, request: IncomingMessage) => void;
type Pages = Record<string, Handler | string | object>;

/** Serves pages by path and query. `*` is any other. */
async function serve(pages: Pages): Promise<{ origin: string; asked: string[] }> {
  const asked: string[] = [];
  const server = createServer((request, response) => {
    asked.push(request.url ?? "");
    const page = pages[request.url ?? ""] ?? pages["*"] ?? status(404);
    if (typeof page === "function") page(response, request);
    else response.end(typeof page === "string" ? page : JSON.stringify(page));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return { origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, asked };
}

function status(code: number, headers: Record<string, string> = {}): Handler {
  return (response) => response.writeHead(code, headers).end();
}

function spec(path: string, more: JsonObject = {}): JsonObject {
  const paths = { [path]: { get: { responses: { 200: { description: "OK" } } } } };
  return { openapi: "3.0.1", info: { title: "服务", version: "1" }, paths, ...more };
}

async function discover(pages: Pages, path = "", options: Partial<ReadOptions> = {}) {
  const { origin } = await serve(pages);
  const source: Source = await readSource(origin + path, { cwd: ".", ...options });
  return {
    source,
    paths: Object.keys(source.document.paths),
    base: source.baseUrl?.replace(origin, ""),
  };
}

async function failure(finding: Promise<unknown>): Promise<Diagnostic | undefined> {
  return finding.then(
    () => expect.unreachable(),
    (error: KilnError) => error.diagnostics.at(-1),
  );
}

describe("one spec", () => {
  const generated = {
    servers: [{ url: "http://inner.invalid/wrong", description: "Generated server url" }],
  };

  test.each([
    "/ctx",
    "/ctx/",
    "/ctx/swagger-ui/index.html#/pets",
    "/ctx/swagger-ui.html",
    "/ctx/doc.html#/home",
    "/ctx/v3/api-docs",
  ])("is found from %s, and answers there", async (path) => {
    const { paths, base, source } = await discover(
      { "/ctx/v3/api-docs": spec("/pets", generated) },
      path,
    );
    expect([paths, base]).toEqual([["/pets"], "/ctx"]);
    expect(detectDialect(source, DIALECTS)?.name).toBe("spring");
  });

  const text = JSON.stringify(spec("/pets"));
  const base64 = Buffer.from(text).toString("base64");
  test.each([
    ["quoted base64", JSON.stringify(base64)],
    ["bare base64", base64],
    ["a JSON string", JSON.stringify(text)],
    ["a list of bytes", JSON.stringify([...Buffer.from(text)])],
  ])("may come as %s", async (_, body) => {
    for (const path of ["", "/v3/api-docs"]) {
      const { source } = await discover({ "/v3/api-docs": body }, path);
      expect(source.document.info.title).toBe("服务");
    }
  });

  test("of another framework keeps its base path, and is not taken for Spring's", async () => {
    const pages = {
      "/openapi.json": spec("/pets", { servers: [{ url: "https://api.invalid/v1" }] }),
      "*": "<html>",
    };
    const { base, source } = await discover(pages, "/docs");
    expect([base, source.dialectEvidence]).toEqual(["/v1", undefined]);
  });

  test("that has been moved is found through Swagger UI's script", async () => {
    const { paths, base } = await discover(
      {
        "/ctx/swagger-ui/swagger-initializer.js": `SwaggerUIBundle({ "configUrl" : "/ctx/spec/swagger-config" })`,
        "/ctx/spec/swagger-config": { url: "/ctx/spec" },
        "/ctx/spec": spec("/pets", generated),
      },
      "/ctx",
    );
    expect([paths, base]).toEqual([["/pets"], "/ctx"]);
  });

  test("whose paths repeat the context path does not get it twice", async () => {
    expect((await discover({ "/ctx/v3/api-docs": spec("/ctx/pets") }, "/ctx")).base).toBe("");
    const real = spec("/ctx/pets", { servers: [{ url: "/ctx" }] });
    expect((await discover({ "/ctx/v3/api-docs": real }, "/ctx")).base).toBe("/ctx");
  });

  test.each([
    ["Knife4j on springfox 2.10 repeats it", { "x-order": "1" }, ""],
    ["plain springfox 2 means it", {}, "/ctx"],
  ])("with the context path in its base path and its paths: %s", async (_, marks, expected) => {
    const get = { operationId: "listUsingGET", responses: {}, ...marks };
    const page = { swagger: "2.0", info: {}, basePath: "/ctx", paths: { "/ctx/pets": { get } } };
    for (const address of ["/ctx", "/ctx/v2/api-docs"])
      expect((await discover({ "/ctx/v2/api-docs": page }, address)).base).toBe(expected);
  });

  test.each([
    ["", "/dev-api/pets", ["/pets"], ""],
    ["/ctx", "/dev-api/ctx/pets", ["/ctx/pets"], ""],
    ["/prod-api", "/dev-api/pets", ["/pets"], "/prod-api"],
    ["/dev-api", "/dev-api/pets", ["/dev-api/pets"], ""],
  ])("found under %j with RuoYi's proxy prefix in %s", async (prefix, path, paths, base) => {
    const get = { operationId: "listUsingGET", responses: {} };
    const page = spec(path, { paths: { [path]: { get } } });
    const docs = `${prefix}/v3/api-docs`;
    for (const given of [prefix, docs])
      expect(await discover({ [docs]: page }, given)).toMatchObject({ paths, base });
  });

  test("that fails inside an HTTP 200 is reported with the cause and its whole address", async () => {
    const { source } = await discover(
      {
        "/ctx/swagger-resources": ["a", "b"].map((name) => ({
          name,
          url: `/v2/api-docs?group=${name}`,
        })),
        "/ctx/v2/api-docs?group=a": { code: 500, msg: "getIn() is null" },
        "/ctx/v2/api-docs?group=b": spec("/pets"),
      },
      "/ctx",
    );
    expect(source.diagnostics[0]?.message).toContain("getIn() is null");
    expect(source.diagnostics[0]?.fix).toContain("/ctx/v2/api-docs?group=a");
  });

  test("above the given path is taken with a warning", async () => {
    const { base, source } = await discover({ "/v3/api-docs": spec("/api/pets") }, "/api");
    expect([base, source.diagnostics[0]?.code]).toEqual(["", "spec-found-above"]);
  });

  test("behind a login is read with the given headers", async () => {
    const locked: Handler = (response, { headers }) =>
      headers.authorization
        ? response.end(JSON.stringify(spec("/pets")))
        : response.writeHead(401).end();
    const options = { headers: { Authorization: "Bearer t" } };
    expect((await discover({ "/v3/api-docs": locked }, "", options)).paths).toEqual(["/pets"]);
  });
});

describe("groups", () => {
  const withUser = (path: string, field: string): JsonObject =>
    spec(path, {
      components: {
        schemas: {
          User: { properties: { [field]: { type: "string" } } },
          Page: { properties: { first: { $ref: "#/components/schemas/User" } } },
          Id: { type: "integer" },
        },
      },
    });
  const springdoc = {
    "/ctx/v3/api-docs/swagger-config": {
      urls: [
        { name: "管理", url: "/ctx/v3/api-docs/admin" },
        { name: "App", url: "/ctx/v3/api-docs/app" },
      ],
    },
    "/ctx/v3/api-docs/admin": withUser("/admin", "role"),
    "/ctx/v3/api-docs/app": withUser("/app", "nickname"),
  };

  test("of one application merge, and schemas that differ stay apart", async () => {
    const { paths, base, source } = await discover(springdoc, "/ctx");
    const schemas = source.document.components?.schemas as JsonObject;
    expect([paths, base]).toEqual([["/admin", "/app"], "/ctx"]);
    expect(Object.keys(schemas).sort()).toEqual(["Id", "Page", "PageApp", "User", "UserApp"]);
    expect(valueAtPointer(schemas, "/PageApp/properties/first/$ref")).toBe(
      "#/components/schemas/UserApp",
    );
    expect(source.locate("/paths/~1app/get").file).toMatch(/api-docs\/app$/);
  });

  test.each(["admin", "管理"])("are chosen by %s", async (group) => {
    expect((await discover(springdoc, "/ctx", { group })).paths).toEqual(["/admin"]);
  });

  test("are chosen from the address of the default spec", async () => {
    const pages = { ...springdoc, "/ctx/v3/api-docs": spec("/all") };
    expect((await discover(pages, "/ctx/v3/api-docs", { group: "app" })).paths).toEqual(["/app"]);
  });

  test("are named when an unknown one is asked for", async () => {
    expect(await failure(discover(springdoc, "/ctx", { group: "x" }))).toMatchObject({
      code: "unknown-group",
      fix: "Choose one of: 管理, App.",
    });
  });

  test("are served by name where there is no list", async () => {
    const pages = { "/v3/api-docs": spec("/all"), "/v3/api-docs/app": spec("/app") };
    expect((await discover(pages, "", { group: "app" })).paths).toEqual(["/app"]);
  });

  test("of springfox are under the context path", async () => {
    const { openapi: _, ...swagger } = spec("/pets", { swagger: "2.0", basePath: "/ctx" });
    const { paths, base } = await discover(
      {
        "/ctx/swagger-resources": [{ name: "宠物", location: "/v2/api-docs?group=宠物" }],
        [encodeURI("/ctx/v2/api-docs?group=宠物")]: swagger,
      },
      "/ctx",
    );
    expect([paths, base]).toEqual([["/pets"], "/ctx"]);
  });

  test("follow a proxy that changes the context path", async () => {
    const list = { configUrl: "/inner/v3/api-docs/swagger-config", url: "/inner/v3/api-docs" };
    const pages = {
      "/outer/v3/api-docs/swagger-config": list,
      "/outer/v3/api-docs": spec("/pets"),
    };
    expect((await discover(pages, "/outer")).base).toBe("/outer");
  });

  test("on another origin are reported, and never asked for", async () => {
    const other = await serve({ "*": spec("/secret") });
    const urls = [
      { name: "far", url: `${other.origin}/v3/api-docs` },
      { name: "near", url: "/v3/api-docs/near" },
    ];
    const { paths, source } = await discover({
      "/": `<script>SwaggerUIBundle({ url: "${other.origin}/openapi.json" })</script>`,
      "/v3/api-docs/swagger-config": { urls },
      "/v3/api-docs/near": spec("/near"),
    });
    expect([paths, other.asked]).toEqual([["/near"], []]);
    expect(source.diagnostics).toMatchObject([{ severity: "warning", code: "group-not-read" }]);
  });
});

describe("a gateway", () => {
  const gateway = {
    "/v3/api-docs/swagger-config": {
      urls: [
        { name: "用户服务", url: "/user/v3/api-docs?group=default", contextPath: "/user" },
        { name: "orders", url: "/order/v3/api-docs" },
      ],
    },
    "/user/v3/api-docs?group=default": spec("/user/list"),
    "/order/v3/api-docs": spec("/list"),
  };

  test("needs a group", async () => {
    await expect(discover(gateway)).rejects.toMatchObject({ groups: ["用户服务", "orders"] });
  });

  test.each([
    ["orders", "/order", "/list"],
    ["user", "", "/user/list"],
  ])("routes to %s, adding its prefix once", async (group, prefix, path) => {
    const { base, paths } = await discover(gateway, "", { group });
    expect([base, paths]).toEqual([prefix, [path]]);
  });

  test("can be read whole", async () => {
    const { base, paths } = await discover(gateway, "", { allGroups: true });
    expect([base, paths]).toEqual(["", ["/user/list", "/order/list"]]);
  });
});

test.each<[string, Pages, string]>([
  ["HTTP 404", {}, "context path"],
  ["a web page", { "*": "<html></html>" }, "Java source"],
  ["HTTP 401", { "*": status(401) }, "--header"],
  ["code 401 in the reply", { "*": { code: 401, msg: "认证失败" } }, "--header"],
  ["/login", { "*": status(302, { location: "/login" }), "/login": "<form>" }, "--header"],
  [
    "Knife4j's refusal",
    { "*": "You do not have permission to access this page" },
    "production mode",
  ],
])(
  "a failure says what was tried, that it gave %s, and what to do",
  async (outcome, pages, advice) => {
    const problem = await failure(discover(pages, "/ctx"));
    expect(problem?.message).toContain("/ctx/v3/api-docs");
    expect(problem?.message).toContain(outcome);
    expect(problem?.fix).toContain(advice);
  },
);
