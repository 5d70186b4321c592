import { describe, expect, test } from "vitest";
import type { JsonObject } from "../../../src/base/json.js";
import { springEvidence } from "../../../src/spring/dialect/detect.js";
import {
  bean,
  content,
  documentWith,
  fields,
  list,
  query,
  ref,
  repaired,
  replying,
  TEXT,
} from "./documents.js";

const REQUIRED = { required: true };
const queries = (...names: string[]): JsonObject[] => names.map((name) => query(name));

describe("pageable", () => {
  test.each<[string, JsonObject, JsonObject]>([
    [
      "springdoc's object",
      { parameters: [query("p", ref("Pageable"), REQUIRED)] },
      fields("page", "size", "sort"),
    ],
    [
      "an object of getters",
      { parameters: [query("p", ref("Pageable"), REQUIRED)] },
      fields("offset", "sort", "pageNumber", "pageSize", "paged", "unpaged"),
    ],
    [
      "flattened getters",
      { parameters: queries("offset", "pageNumber", "pageSize", "sort.sorted", "sort.unsorted") },
      {},
    ],
    [
      "a body",
      { requestBody: content("application/json", ref("Pageable")) },
      fields("offset", "pageNumber", "pageSize", "sort"),
    ],
  ])("replaces %s with three optional parameters", (_, given, Pageable) => {
    const { names, parameters, operation } = repaired(documentWith(given, { Pageable }));
    expect(names).toEqual(["page", "size", "sort"]);
    expect(parameters.filter(({ required }) => required)).toEqual([]);
    expect(operation.requestBody).toBeUndefined();
  });

  test("keeps a page parameter that the author declared", () => {
    const own = query("page", { type: "integer", default: 1 });
    const given = { parameters: [own, ...queries("pageNumber", "paged")] };
    const { names, parameters } = repaired(documentWith(given));
    expect(names).toEqual(["page", "size", "sort"]);
    expect(parameters[0]).toEqual(own);
  });

  test("replaces MyBatis-Plus's Page", () => {
    const Page = fields(
      "records",
      "total",
      "size",
      "current",
      "orders",
      "optimizeCountSql",
      "pages",
    );
    const { names } = repaired(
      documentWith({ parameters: [query("page", ref("Page"))] }, { Page }),
    );
    expect(names).toEqual(["current", "size"]);
  });

  test("leaves a service's own paging alone", () => {
    const names = ["pageNumber", "pageSize", "offset", "sort"];
    expect(repaired(documentWith({ parameters: queries(...names) })).names).toEqual(names);

    const Pageable = fields("pageNo", "limit");
    const given = documentWith({ parameters: [query("p", ref("Pageable"))] }, { Pageable });
    expect(repaired(given).names).toEqual(["pageNo", "limit"]);
  });

  test("stays as it was when switched off", () => {
    const parameter = query("pageable", ref("Pageable"), REQUIRED);
    const given = documentWith(
      { parameters: [parameter] },
      { Pageable: fields("page", "size", "sort") },
    );
    expect(repaired(given, { repairs: { pageable: false } }).parameters).toEqual([parameter]);
  });
});

describe("queryObjects", () => {
  const schemas = {
    Address: bean({ city: TEXT, owner: ref("Search") }, ["city"]),
    Base: bean({ params: { type: "object", additionalProperties: TEXT } }),
    Search: {
      allOf: [
        ref("Base"),
        bean(
          {
            name: { ...TEXT, description: "姓名" },
            computed: { ...TEXT, readOnly: true },
            addr: ref("Address"),
            items: list(ref("Address")),
            children: list(ref("Search")),
          },
          ["name"],
        ),
      ],
    },
  };
  const parameters = [query("search", ref("Search"), REQUIRED)];

  test("flattens as Spring binds, and cuts cycles", () => {
    expect(repaired(documentWith({ parameters }, schemas)).parameters).toMatchObject([
      { name: "params", style: "deepObject" },
      { name: "name", description: "姓名", required: true },
      { name: "addr.city" },
      { name: "items", "x-style": "spring" },
    ]);
  });

  test("requires nothing of an entity that doubles as a filter", () => {
    const requestBody = content("application/json", ref("Search"));
    const result = repaired(documentWith({ parameters, requestBody }, schemas));
    expect(result.parameters.filter(({ required }) => required)).toEqual([]);
  });

  test("gives a name once, and leaves the path's other operations as they were", () => {
    const document = documentWith({ parameters }, schemas);
    Object.assign(document.paths["/things"]!, { parameters: [query("name")], get: {} });
    const result = repaired(document);
    expect(result.names).toEqual(["name", "params", "addr.city", "items"]);
    expect(result.document.paths["/things"]?.get).toEqual({ parameters: [query("name")] });
  });

  test("makes a @RequestParam Map optional", () => {
    const map = query("all", { type: "object", additionalProperties: TEXT }, REQUIRED);
    expect(repaired(documentWith({ parameters: [map] })).parameters).toMatchObject([
      { name: "all", required: false, style: "form", explode: true },
    ]);
  });

  test("warns when a large model is cut", () => {
    const level = (next: JsonObject): JsonObject =>
      bean({
        id: TEXT,
        ...Object.fromEntries("abcdefghijklm".split("").map((name) => [name, next])),
      });
    const model = { A: level(ref("B")), B: level(ref("C")), C: level(TEXT) };
    const { names, diagnostics } = repaired(
      documentWith({ parameters: [query("a", ref("A"))] }, model),
    );
    expect(names).toHaveLength(14);
    expect(diagnostics[0]).toMatchObject({ severity: "warning", code: "spring-deep-query-object" });
  });
});

test("indexedParameters regroups springfox's first elements into lists", () => {
  const parameters = [
    query("authors[0].name", TEXT, REQUIRED),
    query("id"),
    query("authors[0].books[0].isbn"),
    query("authors[0].home.city"),
  ];
  const author = bean({ name: TEXT, books: list(fields("isbn")), home: fields("city") }, ["name"]);
  expect(repaired(documentWith({ parameters })).parameters).toEqual([
    query("authors", list(author), { "x-style": "spring" }),
    query("id"),
  ]);
});

describe("principal", () => {
  const authentication = [
    "authenticated",
    "authorities[0].authority",
    "credentials",
    "details",
    "principal",
  ];

  test.each([
    [[...authentication, "name", "status"], ["status"]],
    [["creationTime", "id", "lastAccessedTime", "servletContext.majorVersion", "q"], ["q"]],
    [
      ["name", "details"],
      ["name", "details"],
    ],
    [
      ["principal", "rate"],
      ["principal", "rate"],
    ],
  ])("%j leaves %j", (given, kept) => {
    expect(repaired(documentWith({ parameters: queries(...given) })).names).toEqual(kept);
  });

  test("keeps a `name` that the handler declares", () => {
    const parameters = [...queries(...authentication), query("name", TEXT, REQUIRED)];
    expect(repaired(documentWith({ parameters })).names).toEqual(["name"]);
  });

  test.each([
    ["application/json", ["status"]],
    // A form may really fill a user's fields.
    ["application/x-www-form-urlencoded", ["id", "username", "password", "role", "status"]],
  ])("a user's own class beside %s leaves %j", (type, kept) => {
    const user = queries("id", "username", "password", "role");
    const requestBody = content(type, fields("name"));
    const given = documentWith({ parameters: [...user, query("status")] });
    const paths = {
      "/orders/my": { get: { parameters: [...user, query("page")] } },
      "/products": { post: { parameters: user, requestBody } },
      "/admin/users": { get: { parameters: user } },
    };
    Object.assign(given.paths ?? {}, paths);
    const evidence = springEvidence({
      kind: "file",
      document: given,
      files: [],
      diagnostics: [],
      locate: () => ({}),
    });
    expect(evidence !== undefined).toBe(kept.length === 1);
    const { names, document } = repaired(given);
    expect(names).toEqual(kept);
    expect(document.paths?.["/admin/users"]?.get?.parameters).toHaveLength(4);
  });

  test("tells java.security.Principal from a school's", () => {
    const given = { parameters: [query("who", ref("Principal"))] };
    expect(repaired(documentWith(given, { Principal: fields("name") })).names).toEqual([]);
    const school = { Principal: fields("name", "school") };
    expect(repaired(documentWith(given, school)).names).toEqual(["name", "school"]);
  });
});

test("credentials leave the parameters, and their sample values leave the document", () => {
  const header = (name: string): JsonObject => ({
    name,
    in: "header",
    schema: { ...TEXT, default: "Bearer test1" },
  });
  const shared = { $ref: "#/components/parameters/tenant" };
  const language = { name: "Accept-Language", in: "header" };
  const document = documentWith({
    parameters: [header("Authorization"), shared, language, query("token")],
  });
  document.components = { parameters: { tenant: header("tenant-id") } };

  const result = repaired(document);
  expect(result.names).toEqual(["Accept-Language", "token"]);
  expect(result.document["x-credential-headers"]).toEqual(["Authorization", "tenant-id"]);
  expect(JSON.stringify(result.document)).not.toContain("test1");
});

describe("paging", () => {
  const table = replying(fields("code", "msg", "rows", "total"));

  test("adds RuoYi's parameters to what replies with a table", () => {
    const { names } = repaired(documentWith({ ...table, parameters: queries("pageSize") }), {
      preset: "ruoyi",
    });
    expect(names).toEqual(["pageSize", "pageNum", "orderByColumn", "isAsc"]);
  });

  test("finds pig's page inside the envelope", () => {
    const given = documentWith(replying(bean({ data: fields("records", "total") })));
    expect(repaired(given, { preset: "pig" }).names).toEqual(["current", "size", "ascs", "descs"]);
  });

  test("takes a list whose reply is not described for a page", () => {
    const document = documentWith({});
    document.paths["/users/list"] = { get: replying({ type: "object" }) };
    const { paths } = repaired(document, { preset: "ruoyi" }).document;
    expect(paths["/users/list"]?.get).toHaveProperty("parameters.0.name", "pageNum");
  });

  test("adds none without a preset, without a page, or when the body pages", () => {
    const requestBody = content("application/json", fields("pageNum"));
    expect(repaired(documentWith(table)).names).toEqual([]);
    expect(repaired(documentWith(replying(fields("code"))), { preset: "ruoyi" }).names).toEqual([]);
    expect(repaired(documentWith({ ...table, requestBody }), { preset: "ruoyi" }).names).toEqual(
      [],
    );
  });
});
