import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { workbookOf } from "../../support/workbook.js";
import { type Responder, json, raw } from "../support/api.js";
import { ID_NUMBER, getClaim, tool } from "../support/catalog.js";
import { failureOf, start, textOf } from "../support/session.js";

const XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
const workbook = (...sheets: Parameters<typeof workbookOf>) => raw(XLSX, workbookOf(...sheets));

async function read(respond: Responder, more: object = {}, everywhere = ["身份证号", "phone"]) {
  const { call } = await start({
    entries: [tool("export", getClaim)],
    respond,
    catalog: { builtins: ["call_read_tool"], redact: { everywhere } },
  });
  return call("call_read_tool", { name: "export", arguments: { id: "1" }, rows: true, ...more });
}

const CSV = `姓名,身份证号,备注\r\n张三,${ID_NUMBER},"一, ""二"""\r\n\r\n李四,,="007"\r\n`;

test.each<[string, Responder]>([
  ["UTF-8 with a mark", raw("text/csv", `\uFEFF${CSV}`)],
  [
    "GBK under Excel's label",
    raw("application/vnd.ms-excel;charset=GBK", iconv.encode(CSV, "gbk")),
  ],
  [
    "UTF-16 with tabs",
    raw("application/octet-stream", iconv.encode(CSV.replace(/,(?! )/g, "\t"), "utf-16")),
  ],
  ["a stated delimiter", raw("text/csv", `sep=;\n${CSV.replace(/,(?! )/g, ";")}`)],
  [
    "a workbook",
    workbook([
      ["姓名", "身份证号", "备注"],
      ["张三", ID_NUMBER, '一, "二"'],
      [],
      ["李四", null, "007"],
    ]),
  ],
])("gives the same masked rows for %s", async (_, respond) => {
  expect((await read(respond)).structuredContent).toEqual({
    rows: [
      { 姓名: "张三", 身份证号: "[redacted]", 备注: '一, "二"' },
      { 姓名: "李四", 身份证号: null, 备注: "007" },
    ],
  });
});

test("titles, stacked and repeated headings, totals and further sheets leave the rows right", async () => {
  const headings = [
    ["编号", "被保险人", null, "phone", "金额"],
    [null, "身份证号", "phone"],
  ];
  const result = await read(
    workbook(
      [
        ["赔付清单"],
        ["导出人：", "李四"],
        ...headings,
        [1873456789012345679n, ID_NUMBER, "10000000001", "10000000002", 0.1],
      ],
      [...headings, [2, null, null, null, 0.2], ["合计", null, null, null, 0.3]],
      [["code"], ["A"]],
    ),
  );
  const blank = { 身份证号: null, phone: null, "D.phone": null };
  const masked = { 身份证号: "[redacted]", phone: "[redacted]", "D.phone": "[redacted]" };
  expect(result.structuredContent).toEqual({
    rows: [
      { 编号: "1873456789012345679", ...masked, 金额: 0.1 },
      { 编号: 2, ...blank, 金额: 0.2 },
    ],
    totals: [{ 编号: "合计", ...blank, 金额: 0.3 }],
    above: [["赔付清单"], ["导出人：", "李四"]],
    fromSheets: [
      { name: "S0", count: 1 },
      { name: "S1", count: 1 },
    ],
    otherSheets: [{ name: "S2", rows: [{ code: "A" }] }],
  });
});

test("a label masks the value beside it, and a filter sees only the mask", async () => {
  const form = workbook([
    ["姓名", "张三"],
    ["身份证号", ID_NUMBER],
  ]);
  const result = await read(form, { filter: '[.rows[][] | test("1949")]' });
  expect(result.structuredContent).toEqual({ result: [false, false] });
});

test("an entry's rows can be switched off for a call, and JSON is left alone", async () => {
  const entry = { ...tool("export", getClaim), rows: true };
  const { call } = await start({
    entries: [entry],
    respond: raw("text/csv", "a\n1"),
    catalog: { builtins: ["call_read_tool"] },
  });
  expect((await call("export", { id: "1" })).structuredContent).toEqual({ rows: [{ a: "1" }] });
  expect(
    textOf(await call("call_read_tool", { name: "export", arguments: { id: "1" }, rows: false })),
  ).toBe("a\n1");
  expect((await read(json({ url: "/later" }))).structuredContent).toEqual({ url: "/later" });
});

test.each<[RegExp, Responder]>([
  [/no headings/, workbook([["张三", ID_NUMBER]])],
  [/damaged/, raw(XLSX, "PK\x03\x04 cut short")],
  [/not an \.xlsx/, raw("application/pdf", "%PDF-1.7")],
  [/3000000 cells/, workbook('<row r="1000000"><c r="XFD1000000"><v>1</v></c></row>')],
])("a file that cannot be read says why: %s", async (why, respond) => {
  expect(failureOf(await read(respond)).error).toMatch(why);
});

test("CSV with a stray quote stays text, and does not lose rows", async () => {
  const text = textOf(await read(raw("text/csv", 'a,b\n"1,2\n3,4'), {}, []));
  expect(text).toMatch(/3,4\n.*not closed/);
});
