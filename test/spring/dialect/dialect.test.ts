import { describe, expect, test } from "vitest";
import { valueAtPointer, type JsonObject } from "../../../src/base/json.js";
import {
  bean,
  content,
  documentWith,
  fields,
  FILE,
  list,
  query,
  ref,
  repaired,
  replying,
  TEXT,
} from "./documents.js";

const JSON_TYPE = "application/json";
const MULTIPART = "multipart/form-data";

test("a repair says what it changed, where, and how to switch it off", () => {
  const given = replying(fields("id"), "*/*");
  expect(repaired(documentWith(given)).diagnostics).toEqual([
    {
      severity: "info",
      code: "spring-media-types",
      message: expect.stringContaining("POST /things"),
      fix: expect.stringContaining("api.repairs.mediaTypes"),
      location: { pointer: "/paths/~1things/post" },
    },
  ]);
  const off = repaired(documentWith(given), { repairs: { mediaTypes: false } });
  expect([off.operation, off.diagnostics]).toEqual([given, []]);
});

test.each<[JsonObject, string]>([
  [fields("id"), JSON_TYPE],
  [{ ...TEXT, enum: ["ON"] }, JSON_TYPE],
  [TEXT, "text/plain"],
  [{ ...TEXT, format: "byte" }, "application/octet-stream"],
  [fields("inputStream", "readable", "filename"), "application/octet-stream"],
])("a */* reply of %j is %s", (schema, type) => {
  const { operation } = repaired(documentWith(replying(schema, "*/*")));
  expect(Object.keys(valueAtPointer(operation, "/responses/200/content") as JsonObject)).toEqual([
    type,
  ]);
});

test("a @RequestBody String goes as text, because Spring would keep JSON's quotes", () => {
  const { operation } = repaired(documentWith({ requestBody: content(JSON_TYPE, TEXT) }));
  expect(operation.requestBody).toEqual(content("text/plain", TEXT));
});

describe("files", () => {
  test("in JSON become multipart, and other parts stay JSON", () => {
    const schema = bean({ file: FILE, meta: fields("title") }, ["file"]);
    const { operation } = repaired(documentWith({ requestBody: content(JSON_TYPE, schema) }));
    expect(operation.requestBody).toEqual({ required: true, ...content(MULTIPART, schema) });
  });

  test("in the query, or in a query object, move to the body", () => {
    const parameters = [
      query("scans", list(ref("MultipartFile"))),
      query("dto", bean({ cover: FILE, note: TEXT })),
    ];
    const { operation, names } = repaired(
      documentWith({ parameters }, { MultipartFile: fields("bytes", "name") }),
    );
    expect(names).toEqual(["note"]);
    expect(operation.requestBody).toEqual(
      content(MULTIPART, bean({ scans: list(FILE), cover: FILE })),
    );
  });

  test("are not base64 fields", () => {
    const requestBody = content(JSON_TYPE, bean({ photo: { ...TEXT, format: "byte" } }));
    expect(repaired(documentWith({ requestBody })).operation).toEqual({ requestBody });
  });
});

test.each(["application/x-www-form-urlencoded", MULTIPART])(
  "a DTO in %s is bound by path",
  (type) => {
    const Form = bean({ name: TEXT, addr: fields("city") });
    const { operation } = repaired(
      documentWith({ requestBody: content(type, ref("Form")) }, { Form }),
    );
    expect(operation.requestBody).toEqual({
      content: { [type]: { schema: ref("Form"), encoding: { addr: { "x-style": "spring" } } } },
    });
  },
);

test("an API key named Authorization is a bearer token", () => {
  const key = (name: string): JsonObject => ({ type: "apiKey", in: "header", name });
  const components = { securitySchemes: { jwt: key("Authorization"), other: key("X-Key") } };
  const { document } = repaired({ ...documentWith({}), components });
  expect(document.components?.securitySchemes).toEqual({
    jwt: { type: "http", scheme: "bearer" },
    other: key("X-Key"),
  });
});

describe("dates", () => {
  const moment = { ...TEXT, format: "date-time" };
  const formatOf = (schema: JsonObject, preset?: "yudao"): unknown => {
    const { document } = repaired(documentWith({}, { At: schema }), { preset });
    return valueAtPointer(document, "/components/schemas/At/x-date-format");
  };

  test.each<[JsonObject, string | undefined]>([
    [{ ...moment, examples: ["2024-05-01 08:00:00"] }, "yyyy-MM-dd HH:mm:ss"],
    [{ ...moment, examples: [1714521600000] }, "epoch-millis"],
    [{ ...moment, description: "时间，格式 yyyy/MM/dd HH:mm" }, "yyyy/MM/dd HH:mm"],
    [{ ...moment, pattern: String.raw`^\d{4}-\d{2}-\d{2} \d{2}:\d{2}$` }, "yyyy-MM-dd HH:mm"],
    [{ ...TEXT, pattern: "yyyyMMdd" }, "yyyyMMdd"],
    [{ ...moment, examples: ["2024-05-01T08:00:00Z"] }, undefined],
    [{ ...TEXT, examples: ["2024-05-01 08:00:00"] }, undefined],
    [{ ...moment, "x-date-format": "HH:mm", examples: ["2024-05-01 08:00"] }, "HH:mm"],
  ])("%j has the format %s", (schema, format) => {
    expect(formatOf(schema)).toBe(format);
  });

  test("an example does not overrule yudao's milliseconds", () => {
    expect(formatOf({ ...moment, examples: ["2024-05-01 08:00:00"] }, "yudao")).toBeUndefined();
  });

  test("a parameter's own example counts, and is dropped", () => {
    const parameters = [query("from", moment, { example: "2024-05-01 08:00" })];
    expect(repaired(documentWith({ parameters })).parameters).toEqual([
      query("from", { ...moment, "x-date-format": "yyyy-MM-dd HH:mm" }),
    ]);
  });
});

test("a bare number is a decimal, wherever a schema stands and nowhere else", () => {
  const [bare, double] = [{ type: "number" }, { type: "number", format: "double" }];
  const Money = { ...bean({ default: bare, rate: double }), examples: [bare] };
  expect(repaired(documentWith({}, { Money })).document.components?.schemas).toEqual({
    Money: { ...bean({ default: { ...bare, format: "decimal" }, rate: double }), examples: [bare] },
  });
});

describe("schemaNames", () => {
  test("spells generics out, and names the rest from where they are used", () => {
    const { document } = repaired(
      documentWith(
        { requestBody: content(JSON_TYPE, ref("用户")), ...replying(ref("Map«string,List«Pet»»")) },
        {
          用户: bean({ home: ref("地址") }),
          地址: fields("city"),
          "Map«string,List«Pet»»": fields("a"),
        },
      ),
    );
    expect(document.components?.schemas).toEqual({
      ThingsRequest: { ...bean({ home: ref("ThingsHome") }), description: "用户" },
      ThingsHome: { ...fields("city"), description: "地址" },
      MapOfStringAndListOfPet: fields("a"),
    });
  });

  test("keeps the value that a discriminator sends", () => {
    const Pet = { oneOf: [ref("猫")], discriminator: { propertyName: "kind" } };
    const { document } = repaired(documentWith({}, { Pet, 猫: fields("kind") }));
    expect(valueAtPointer(document, "/components/schemas/Pet/discriminator/mapping")).toEqual({
      猫: "#/components/schemas/Model",
    });
  });
});
