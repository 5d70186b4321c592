import { readFileSync } from "node:fs";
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
  const blank = { 身份证号: null, "被保险人.phone": null, phone: null };
  const masked = { 身份证号: "[redacted]", "被保险人.phone": "[redacted]", phone: "[redacted]" };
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
  expect(result.structuredContent).toMatchObject({ result: [false, false] });
});

test("an entry's rows can be switched off for a call, and JSON is left alone", async () => {
  const entry = { ...tool("export", getClaim), rows: true };
  const { call } = await start({
    entries: [entry],
    respond: raw("text/csv", "a\n1"),
    catalog: { builtins: ["call_read_tool"] },
  });
  expect((await call("export", { id: "1" })).structuredContent).toEqual({ rows: [{ a: 1 }] });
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

const csv = (text: string) => raw("text/csv; charset=utf-8", text.replaceAll("|", "\n"));
const table = async (respond: Responder, everywhere: string[] = []) =>
  (await read(respond, {}, everywhere)).structuredContent as {
    rows: object[];
    _rows: { message: string };
  };
const column = (rows: object[], index: number) => rows.map((row) => Object.values(row).at(index));

test.each<[string, unknown[]]>([
  ["a,n|x,10|y,-2.50|z,", [10, -2.5, null]],
  ['a,n|x,"1,234.50"|y,7', [1234.5, 7]],
  ["a;n|x;1.234,50|y;7,5", [1234.5, 7.5]],
  ["a,n|x,(3.25)|y,２０|z,−1|w,4.5-|v,1.2E+03", [-3.25, 20, -1, -4.5, 1200]],
  ["a,id|x,1.10101E+17", ["1.10101E+17"]],
  ['a,n|x,"101,102"|y,7', ["101,102", "7"]],
  ["a,zip|x,02134|y,10001", ["02134", "10001"]],
  ["a,id|x,1234567890123456789|y,7", ["1234567890123456789", "7"]],
  ["a,tel|x,13800001111|y,13900002222", ["13800001111", "13900002222"]],
  ['a,code|x,="12"|y,="7"', ["12", "7"]],
])("a CSV column holds numbers only if all its cells are plain ones: %s", async (text, cells) => {
  expect(column((await table(csv(text))).rows, 1)).toEqual(cells);
});

test.each<[string, unknown[]]>([
  ["name,cur,amount|a,USD,1|b,USD,2|Total,USD,3", [1, 2]],
  ["region,amount|North,1|North,2|North Total,3|South,4|South Total,4|Grand Total,7", [1, 2, 4]],
  ["科室,金额|内科,1|内科,2|内科 汇总,3|合计（元）,3", [1, 2]],
  ["序号,科室,金额|1,内科,1|2,外科,2|3,合计,3", [1, 2]],
  ["科室,人,金额|合计,,3|内科,甲,1|内科,乙,2|内科,小计,3", [1, 2]],
  ["name,amount|Total,3|a,1|b,2", [1, 2]],
  ["name,amount|a,1.5|b,2|,3.5", [1.5, 2]],
  ["name,city,amount|a,x,1|b,y,2|Total (all pages),,90", [1, 2]],
  ["payee,amount|Shell,10|Total,45|BP,55", [10, 45, 55]],
  ["payee,amount|Shell,10|BP,20|Total,25", [10, 20, 25]],
  ["no,payee,amount|1,Shell,10|2,Total Wine,20|3,Total,7", [10, 20, 7]],
  ["date,payee,amount|2024-01-02,Shell,10|2024-01-03,Total,10", [10, 10]],
  ["项目,备注,金额|门诊,已计入合计,1|费用汇总,,5|住院,,2", [1, 5, 2]],
  ["Account Name,Everyday|Currency,USD||Date,Payee,Amount|2024-01-02,Shop,10.00", [10]],
  ["Account,Everyday|Balance,9.50||Payee,Amount|Shop,10|Cafe,2", [10, 2]],
  ["账号,6222|户名,张三|日期,摘要,金额|2024-01-02,转账,10", [10]],
  ["name,amount||a,1||b,2|name,amount|c,3", [1, 2, 3]],
  ["姓名,科室,金额|甲,内科,1|合计,,1|制表人：李四,审核：王五|注：单位为元", [1]],
  ["name,amount|,(USD)|a,1", [1]],
  ["name,amount", []],
  ["No.,Date of first visit,Amt.", []],
  ["payee,amount|Shell,10|Total,10|BP,5", [10, 10, 5]],
  ["payee,memo,amount|Shell,fuel,10|Total,,45|BP,oil,5", [10, 45, 5]],
  ["date,payee,amount|2024-01-01,a,1|2024-01-02,b,2|2024-01-03,Total,3", [1, 2, 3]],
  ["dept,name,amount|E total,,3|E,a,1|E,b,2|W total,,9|W,c,4|W,d,5", [1, 2, 4, 5]],
  ["姓名,金额|甲,1|乙,2|总金额,3|平均,1.5|制表人：张三,审核：李四", [1, 2]],
  ["name,dept|a,x|b,y|Total,2", ["x", "y"]],
  ["name,amount|a,.5|b,0.30000000000000004|Acme Inc.", [0.5, 0.1 + 0.2, null]],
  ["Account:,Everyday|Currency:,USD|name,amount|a,1", [1]],
  ["Sales report,March 2024|name,amount|a,1", [1]],
  ["Account,Everyday||name,amount|a,1", [1]],
  ["name,amount||a,N/A|b,1", ["N/A", "1"]],
])("only rows are rows, with no note: %s", async (text, amounts) => {
  const { rows, _rows } = await table(csv(text));
  expect([column(rows, -1), _rows]).toEqual([amounts, undefined]);
});

test("a workbook reads as it is shown", async () => {
  const shown: [number, string, unknown][] = [
    [1.5625, "[hh]:mm:ss", "37:30:00"],
    [1.5625, '[h]"小时"mm"分"', "37小时30分"],
    [83.45 / 86400, "mm:ss.00", "01:23.45"],
    [2134, "[$-804]000000", "002134"],
    [0.354166666, "h:mm", "08:30:00"],
    [45351, 'yyyy"年"m"月"d"日"', "2024-02-29"],
    [2134, "00000", "02134"],
    [12345678, "0000-00-000", "0123-45-678"],
    [0.1 + 0.2, '#,##0.00 "USD"', 0.3],
    [12, '0 "days"', 12],
  ];
  const grid = [
    ["Claims report", null, "March 2024"],
    ["dept", "n", "value"],
    ...shown.map(([value, format], n) => [n === 0 ? "Cardio" : null, n, { value, format }]),
  ];
  expect(await table(workbook({ grid, merges: ["A3:A12"] }))).toEqual({
    rows: shown.map(([, , value], n) => ({ dept: "Cardio", n, value })),
    above: [["Claims report", "March 2024"]],
  });
});

test("a cover sheet is not the table", async () => {
  const { rows } = await table(
    workbook(
      [["Export"], ["Made today"]],
      [
        ["a", "b"],
        [1, 2],
      ],
    ),
  );
  expect(rows).toEqual([{ a: 1, b: 2 }]);
});

test("an .xls has its merges, dates, durations and hidden sheets read", async () => {
  const file = readFileSync(new URL("fixtures/chinese.xls", import.meta.url));
  const { rows, _rows } = await table(raw("application/vnd.ms-excel", file));
  expect(rows).toEqual([
    { 科室: "内科", 日期: "2024-02-29", 时长: "37:30:00", 金额: 1.1 },
    { 科室: "内科", 日期: "2024-03-01", 时长: "75:00:00", 金额: 2.1 },
  ]);
  expect(_rows.message).toContain("草稿 is hidden");
});

test.each<[RegExp, Responder]>([
  [
    /no saved value.*B2/,
    workbook([
      ["item", "amount"],
      ["a", { formula: "2*3" }],
    ]),
  ],
  [/S0 is hidden/, workbook({ grid: [["a"], [1]], hidden: true }, [["a"], [2]])],
  [
    /under fee are merged/,
    workbook({ grid: [["item", "fee"], ["a", 5], ["b"]], merges: ["B2:B3"] }),
  ],
  [/not the sum/, csv("payee,amount|Shell,10|BP,20|Total,45")],
  [/further table/, csv("name,amount|a,1|b,2||Refunds|who,refund|c,3")],
  [/a message/, csv("Service is under maintenance")],
  [/a message/, csv("Export failed, try again")],
  [/a message/, csv("导出失败,请联系管理员")],
  [/no table, only: 没有数据/, workbook([["没有数据"]])],
  [/a message/, csv("Sorry, no data was found.")],
  [/a message/, csv("系统维护中，请稍后再试")],
])("what a sum could get wrong is named: %s", async (why, respond) => {
  expect(textOf(await read(respond, {}, []))).toMatch(why);
});

test.each<[string, Responder]>([
  [
    "over subheadings",
    workbook({
      grid: [
        ["Dept", "Phone"],
        [null, "Home", "Work"],
        ["a", "x0134", "x0135"],
      ],
      merges: ["A1:A2", "B1:C1"],
    }),
  ],
  [
    "alone",
    workbook({
      grid: [
        ["Dept", "Phone"],
        ["a", "x0134", "x0135"],
      ],
      merges: ["B1:C1"],
    }),
  ],
  ["in CSV", csv("Dept,Phone,|,Home,Work|a,x0134,x0135")],
])("a heading over several columns masks them all: %s", async (_, respond) => {
  const { rows } = await table(respond, ["phone"]);
  expect(rows.map(Object.values)).toEqual([["a", "[redacted]", "[redacted]"]]);
});
