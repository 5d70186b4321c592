import { describe, expect, test } from "vitest";
import type { OpenApiDocument } from "../../../src/compiler/openapi/document.js";
import { spring } from "../../../src/spring/dialect/spring.js";
import { type JsonObject, valueAtPointer } from "../../../src/base/json.js";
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
  TEXT,
} from "./documents.js";

// The shapes are those that springfox 2.9.2, 2.10.5 and 3.0.0 publish.

const LONG = { type: "integer", format: "int64" };
const BYTE = { type: "string", format: "byte" };
const FORM = { style: "form" };

function springfox(operation: JsonObject, schemas?: JsonObject): OpenApiDocument {
  return documentWith({ operationId: "saveUsingPOST", ...operation }, schemas);
}

function warningsOf(document: OpenApiDocument): string[] {
  const codes: string[] = [];
  spring.repair(document, {}, ({ severity, code }) => {
    if (severity === "warning") codes.push(code);
  });
  return codes;
}

test("a context path that Knife4j writes twice is sent once", () => {
  const servers = (): JsonObject => ({ servers: [{ url: "http://127.0.0.1:1/things" }] });
  const twice = { ...springfox({ "x-order": "1" }), ...servers() };
  expect(repaired(twice).document.servers).toEqual([{ url: "http://127.0.0.1:1" }]);
  expect(repaired({ ...springfox({}), ...servers() }).document).toMatchObject(servers());
});

describe("a list in a query", () => {
  const piped = query("codes", { ...list(TEXT), enum: ["A", "B"] }, { style: "pipeDelimited" });

  test("of a DTO repeats its name, and its enum is its items'", () => {
    expect(repaired(springfox({ parameters: [piped] })).parameters).toEqual([
      query("codes", list({ ...TEXT, enum: ["A", "B"] })),
    ]);
  });

  test("keeps pipes that an author chose", () => {
    const chosen = springfox({ parameters: [{ ...piped, explode: false }] });
    for (const document of [chosen, documentWith({ parameters: [piped] })])
      expect(repaired(document).parameters[0]?.style).toBe("pipeDelimited");
  });

  test("that is declared as its element is a list", () => {
    const parameters = [query("ids", LONG, { ...FORM, explode: true }), query("id", LONG, FORM)];
    const schemas = repaired(springfox({ parameters })).parameters.map(({ schema }) => schema);
    expect(schemas).toEqual([list(LONG), LONG]);
  });
});

test("a DTO's map is sent in brackets, whatever style springfox 3 gives it", () => {
  const parameters = [query("params", { type: "object" }, FORM), query("createBy", TEXT, FORM)];
  expect(repaired(springfox({ parameters })).parameters[0]?.style).toBe("deepObject");
});

test("Byte and BigInteger take integers", () => {
  const Dto = bean({ flag: BYTE, big: { type: "number", format: "biginteger" } });
  const parameters = [query("status", BYTE)];
  const result = repaired(springfox({ parameters }, { Dto }));
  const either = { type: ["integer", "string"] };
  expect(result.parameters[0]?.schema).toEqual(either);
  expect(valueAtPointer(result.document, "/components/schemas/Dto")).toEqual(
    bean({ flag: either, big: LONG }),
  );
  expect(repaired(springfox({ parameters, deprecated: false })).parameters).toEqual(parameters);
});

test("springdoc's Byte takes integers too", () => {
  const servers = [{ url: "/", description: "Generated server url" }];
  const document = { ...documentWith({ parameters: [query("status", BYTE)] }), servers };
  expect(repaired(document).parameters[0]?.schema).toEqual({ type: ["integer", "string"] });
});

test("a map of Object holds any value, and a map of beans does not", () => {
  const mapOf = (values: unknown): JsonObject => ({ type: "object", additionalProperties: values });
  const schemas = { Open: mapOf({ type: "object" }), Typed: mapOf(fields("id")) };
  expect(repaired(springfox({}, schemas)).document.components).toEqual({
    schemas: { ...schemas, Open: mapOf(true) },
  });
});

describe("a required filter", () => {
  const demanded = (name: string, description = "说明"): JsonObject =>
    query(name, TEXT, { required: true, description });
  const requiredIn = (parameters: JsonObject[]): string[] => {
    const document = springfox(
      { parameters },
      { User: fields("user_name", "phone", "email", "id") },
    );
    document.paths["/users"] = { put: { requestBody: content("application/json", ref("User")) } };
    return repaired(document).parameters.flatMap(({ name, required }) => (required ? name : []));
  };

  test("is optional when it is a field of an entity or of a nested object", () => {
    const entity = [demanded("userName"), query("phone"), query("email"), demanded("id", "id")];
    expect(requiredIn([...entity, demanded("addr.city"), demanded("year")])).toEqual([
      "id",
      "year",
    ]);
  });

  test("stays when only its name is an entity's", () => {
    expect(requiredIn([demanded("phone"), query("email")])).toEqual(["phone"]);
  });
});

describe("dates and times", () => {
  test.each(["LocalTimeReq", "LocalTime_1"])("%s is text", (name) => {
    const { document } = repaired(
      springfox({}, { [name]: fields("hour", "minute", "second", "nano") }),
    );
    expect(valueAtPointer(document, `/components/schemas/${name}/type`)).toBe("string");
  });

  test.each([
    ["date", ["era", "leapYear"]],
    ["date-time", ["hour", "nano"]],
  ])("a spread array of them is a list of %s", (format, own) => {
    const getters = ["chronology.id", "dayOfMonth", "monthValue", "year", ...own];
    const parameters = getters.map((getter) => query(`range[0].${getter}`));
    expect(repaired(springfox({ parameters })).parameters).toEqual([
      query("range", list({ ...TEXT, format })),
    ]);
  });
});

describe("an upload with no fields", () => {
  test("is the part that its description names", () => {
    const requestBody = {
      description: "excel",
      required: true,
      ...content("multipart/form-data", FILE),
    };
    expect(repaired(springfox({ requestBody })).operation.requestBody).toMatchObject(
      content("multipart/form-data", bean({ excel: FILE }, ["excel"])),
    );
  });

  test("is a warning when its name is a guess", () => {
    const requestBody = content("application/json", FILE);
    expect(warningsOf(springfox({ requestBody }))).toEqual(["spring-part-name"]);
  });
});

describe("swagger annotations that mislead", () => {
  test("a swapped name and description are put back", () => {
    const parameters = [query("姓名", TEXT, { description: "name" })];
    expect(repaired(springfox({ parameters })).parameters).toEqual([
      query("name", TEXT, { description: "姓名" }),
    ]);
  });

  test.each([
    ["保单", "保单号", ["spring-parameter-name"]],
    ["policy_no", "保单号", ["spring-parameter-name"]],
    ["policy_no", "policy_no", []],
  ])("%s, described as %s", (name, description, warnings) => {
    const parameters = [query(name, TEXT, { description }), query("holderName")];
    expect(warningsOf(springfox({ parameters }))).toEqual(warnings);
  });

  test("parameters that describe the body's fields are dropped", () => {
    const requestBody = content("application/json", fields("name", "deptId"));
    const namesWith = (schema: JsonObject): string[] => {
      const parameters = [query("name"), query("deptId", schema), query("dryRun", {})];
      return repaired(springfox({ parameters, requestBody })).names;
    };
    expect(namesWith({})).toEqual(["dryRun"]);
    expect(namesWith(LONG)).toEqual(["name", "deptId", "dryRun"]);
  });

  test("an optional String body may be a parameter", () => {
    const body = content("application/json", TEXT);
    expect(warningsOf(springfox({ requestBody: body }))).toEqual(["spring-text-body"]);
    expect(warningsOf(springfox({ requestBody: { ...body, required: true } }))).toEqual([]);
  });
});
