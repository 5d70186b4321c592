import { expect, it } from "vitest";
import * as z from "zod";
import type { Dates } from "../../../src/contract/api-settings.js";
import { dateSettingProblem } from "../../../src/wire/dates/convert.js";
import { date, dateTime, time } from "../../../src/runtime/generated.js";
import { toWire } from "../../../src/runtime/schema/wire.js";

const PLAIN = "yyyy-MM-dd HH:mm:ss";
const SHANGHAI = { format: PLAIN, zone: "Asia/Shanghai" };
const MILLIS = { format: "epoch-millis", zone: "Asia/Shanghai" };
const NEW_YORK = { format: "epoch-millis", zone: "America/New_York" };

const send = (at: string, dates?: Dates, field: z.ZodType = dateTime()): unknown =>
  toWire(z.object({ at: field }), { at }, { dates }).at;

it.each<[string, Dates | undefined, unknown]>([
  ["whenever", undefined, "whenever"],
  ["2024-03-01T10:00:00+05:30", {}, "2024-03-01T10:00:00+05:30"],
  ["2024-02-29T20:00:00Z", SHANGHAI, "2024-03-01 04:00:00"],
  ["2024-03-01T10:00+08:00", SHANGHAI, "2024-03-01 10:00:00"],
  ["2024-03-01T10:00:00.5", SHANGHAI, "2024-03-01 10:00:00"],
  ["2024-03-01 10:00:00", { format: PLAIN }, "2024-03-01 10:00:00"],
  ["2024-03-01T02:00:00Z", { format: PLAIN, zone: "GMT+8" }, "2024-03-01 10:00:00"],
  ["2024-03-01T10:00:00.25", MILLIS, Date.parse("2024-03-01T02:00:00.250Z")],
  ["2024-07-01T10:00:00", NEW_YORK, Date.parse("2024-07-01T14:00:00Z")],
  ["2024-03-01T10:00:00-01:00", { format: "epoch-millis" }, Date.parse("2024-03-01T11:00:00Z")],
  ["1709258400000", MILLIS, 1_709_258_400_000],
  ["2024/03/01 10:00", { format: "yyyy/MM/dd HH:mm" }, "2024/03/01 10:00"],
  ["2024-03-01T10:05:00", { format: "yyyy年M月d日 H时mm分" }, "2024年3月1日 10时05分"],
  ["2024-03-01T13:00:00Z", { format: "EEE, dd MMM yy hh:mm a Z" }, "Fri, 01 Mar 24 01:00 PM +0000"],
  [
    "2024-03-01T10:00:00",
    { ...SHANGHAI, format: "yyyy-MM-dd'T'HH:mm:ss.SSSXXX" },
    "2024-03-01T10:00:00.000+08:00",
  ],
  [
    "2024-03-01T10:00:00+08:00",
    { format: "yyyy-MM-dd'T'HH:mm:ss[.SSS]XXX" },
    "2024-03-01T10:00:00+08:00",
  ],
  ["2024-03-01T10:00:00.5", { format: "yyyy-MM-dd'T'HH:mm:ss[.SSS]" }, "2024-03-01T10:00:00.500"],
  ["2024-03-01T02:00:00Z", { zone: "Asia/Shanghai" }, "2024-03-01T10:00:00+08:00"],
  ["2024-02-29T20:00:00Z", { ...SHANGHAI, format: "yyyy-MM-dd" }, "2024-03-01"],
])("sends %s under %j as %s", (given, dates, expected) => {
  expect(send(given, dates)).toBe(expected);
});

it.each<[string, Dates, RegExp]>([
  ["2024-03-01T10:00:00Z", { format: PLAIN }, /no offset/],
  ["2024-03-01T10:00:00", { format: "epoch-millis" }, /with an offset/],
  ["2024-03-01", SHANGHAI, /ISO 8601/],
  ["2023-02-29 10:00:00", SHANGHAI, /ISO 8601/],
  ["2023/02/30 10:00", { format: "yyyy/MM/dd HH:mm" }, /ISO 8601/],
  ["yesterday", MILLIS, /ISO 8601/],
  ["1709258400", MILLIS, /ISO 8601/],
  ["2024-03-10T02:30:00", NEW_YORK, /clocks change/],
  ["2024-11-03T01:30:00", NEW_YORK, /clocks change/],
  ["2024-03-01T15:00:00", { format: "yyyy-MM-dd hh:mm:ss" }, /after noon/],
])("refuses %s under %j", (given, dates, message) => {
  expect(() => send(given, dates)).toThrow(
    expect.objectContaining({ code: "INVALID_ARGUMENTS", message: expect.stringMatching(message) }),
  );
});

it("prefers a field's own format and zone", () => {
  const field = dateTime({ format: "yyyyMMddHHmm", zone: "UTC" }).optional().describe("Paid at");
  expect(send("2024-03-01T10:00:00+08:00", SHANGHAI, field)).toBe("202403010200");
  expect(send("2024-03-01", SHANGHAI, date({ format: "dd/MM/yyyy" }))).toBe("01/03/2024");
  expect(send("2024-03-01", SHANGHAI, date({ format: "epoch-millis" }))).toBe(
    Date.parse("2024-02-29T16:00Z"),
  );
  expect(send("09:30:00", SHANGHAI, time({ format: "HH:mm" }))).toBe("09:30");
});

it("uses the query format outside JSON, and converts once where two schemas describe a field", () => {
  const at = "2024-03-01T02:00:00Z";
  const visit = z.object({ at: dateTime() });
  const schema = z.object({ since: dateTime(), visits: z.array(z.intersection(visit, visit)) });
  const options = {
    dates: { ...MILLIS, queryFormat: PLAIN },
    outsideJson: (name: string) => name === "since",
  };
  expect(toWire(schema, { since: at, visits: [{ at }] }, options)).toEqual({
    since: "2024-03-01 10:00:00",
    visits: [{ at: Date.parse(at) }],
  });
});

it("says why a setting cannot be used", () => {
  expect(dateSettingProblem(SHANGHAI)).toBeUndefined();
  expect(dateSettingProblem({ format: "yyyy-ww" })).toContain("letter w");
  expect(dateSettingProblem({ zone: "Mars/Olympus" })).toContain("Mars/Olympus");
});
