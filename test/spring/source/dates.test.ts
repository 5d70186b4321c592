import { describe, expect, it } from "vitest";
import { convertDate, dateTarget } from "../../../src/wire/dates/convert.js";
import { overruleAssumedDates } from "../../../src/compiler/dialects/dialect.js";
import type { JsonObject } from "../../../src/base/json.js";
import { deepFrozen } from "../dialect/documents.js";
import { readApi, type Reading } from "./support.js";

const MOMENT = "2025-01-15T02:00:00.250Z";

function read(field: string, settings = "", classes: string[] = []): Promise<Reading> {
  return readApi(
    `@PostMapping("/x") void x(@RequestBody Dto body, Dto query) {}`,
    [`@Data class Dto { ${field} at; }`, ...classes],
    settings,
  );
}

/** What an emitted server in Shanghai sends for one moment: in a body, then in a query. */
function sent(api: Reading): unknown[] {
  const schemas = [api.properties("Dto").at, api.parameters("POST /x").at?.schema] as JsonObject[];
  return schemas.map((schema) => {
    const field = {
      format: schema["x-date-format"] as string,
      zone: schema["x-date-zone"] as string,
    };
    const dates = { zone: "Asia/Shanghai", ...(api.source.document["x-dates"] as JsonObject) };
    const isDay = schema.format === "date";
    return convertDate(
      isDay ? "2025-01-15" : MOMENT,
      dateTarget(isDay ? "date" : "date-time", field, dates),
    );
  });
}

const LOCAL = "2025-01-15T10:00:00.250";
const OFFSET = `${LOCAL}+08:00`;
const SPACED = "2025-01-15 10:00:00";
const JACKSON = `spring.jackson: { date-format: "yyyy-MM-dd HH:mm:ss", time-zone: GMT+8 }`;
const MVC = `spring.mvc.format: { date: dd/MM/yyyy, date-time: "yyyy-MM-dd HH:mm:ss" }`;

describe("what is sent", () => {
  it.each([
    ["LocalDateTime", "", LOCAL, LOCAL],
    ["OffsetDateTime", "", OFFSET, OFFSET],
    ["Instant", "", MOMENT, MOMENT],
    ["Date", "", OFFSET, "2025/01/15 10:00:00"],
    ["LocalDate", JACKSON, "2025-01-15", "2025-01-15"],
    ["LocalDateTime", JACKSON, LOCAL, LOCAL],
    ["Date", JACKSON, SPACED, "2025/01/15 10:00:00"],
    ["LocalDateTime", MVC, LOCAL, SPACED],
    ["LocalDate", MVC, "2025-01-15", "15/01/2025"],
    [`@JsonFormat(pattern = "yyyy-MM-dd HH:mm:ss") LocalDateTime`, "", SPACED, LOCAL],
    [
      `@JsonFormat(pattern = "yyyy-MM-dd HH:mm:ss") Date`,
      "",
      "2025-01-15 02:00:00",
      "2025/01/15 10:00:00",
    ],
    [
      `@JsonFormat(pattern = "yyyyMMddHH", timezone = "GMT+9") @DateTimeFormat(iso = ISO.DATE_TIME) Date`,
      "",
      "2025011511",
      OFFSET,
    ],
    [`@DateTimeFormat(iso = DateTimeFormat.ISO.DATE_TIME) LocalDateTime`, MVC, LOCAL, LOCAL],
    [
      `@DateTimeFormat(pattern = DatePattern.NORM_DATETIME_PATTERN) LocalDateTime`,
      "",
      LOCAL,
      SPACED,
    ],
  ])("%s with %j", async (field, settings, body, query) => {
    expect(sent(await read(field, settings))).toEqual([body, query]);
  });

  it("follows the service's own deserializers and converters", async () => {
    const api = await read("LocalDateTime", "", [
      `class Config { @Bean Module dates() { SimpleModule m = new SimpleModule(); m.addDeserializer(LocalDateTime.class, Millis.INSTANCE); return m; } }`,
      `class Millis { LocalDateTime deserialize(JsonParser p) { return of(Instant.ofEpochMilli(p.getValueAsLong())); } }`,
      `class FromText implements Converter<String, LocalDateTime> { public LocalDateTime convert(String s) { return Dates.parse(s); } }`,
      `class Dates { static String[] ALL = { "yyyyMMddHHmmss", "yyyy-MM-dd", "yyyy-MM-dd HH:mm:ss" }; }`,
    ]);
    expect(sent(api)).toEqual([Date.parse(MOMENT), SPACED]);
  });

  it("reads a registration that spans lines", async () => {
    const api = await read("LocalDateTime", "", [
      `class Dates extends SimpleModule { Dates() {
         addDeserializer(LocalDateTime.class,
           new LocalDateTimeDeserializer(DateTimeFormatter.ofPattern(DatePattern.NORM_DATETIME_PATTERN)));
       } }`,
    ]);
    expect(sent(api)[0]).toBe(SPACED);
  });

  it("takes no format from a mapper that only a cache uses", async () => {
    const api = await read("LocalDateTime", "", [
      `class Cache { @Bean RedisTemplate redis() { new SimpleModule().addDeserializer(LocalDateTime.class, new LocalDateTimeDeserializer(ofPattern("yyyyMMddHHmmss"))); } }`,
    ]);
    expect(sent(api)[0]).toBe(LOCAL);
  });
});

it("asks for a setting when it cannot tell the format", async () => {
  const api = await read(`@JsonFormat(pattern = Jar.FORMAT) LocalDateTime`);
  expect(api.properties("Dto").at).toEqual({ type: "string", format: "date-time" });
  expect(api.warnings).toMatchObject([
    { code: "java-date-format", fix: expect.stringContaining("api.dates.format") },
  ]);
});

it.each([
  ["LocalDateTime", "", { manifest: { format: "epoch-millis" } }, false],
  ["LocalDateTime", "", { preset: { format: "epoch-millis" } }, false],
  ["LocalDateTime", "", { manifest: { zone: "UTC" } }, true],
  ["LocalDateTime", JACKSON, { preset: { format: "yyyy-MM-dd HH:mm:ss" } }, true],
  [
    `@JsonFormat(pattern = "yyyyMMddHH") LocalDateTime`,
    "",
    { manifest: { format: "epoch-millis" } },
    true,
  ],
])(
  "lets settings overrule only an assumed format: %s %j %j",
  async (field, settings, stated, keeps) => {
    const api = await read(field, settings);
    api.source.document = overruleAssumedDates(deepFrozen(api.source.document), stated);
    expect(api.properties("Dto").at?.["x-date-format"] !== undefined).toBe(keeps);
  },
);
