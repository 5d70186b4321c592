import fc from "fast-check";
import { expect, test } from "vitest";
import { MaskingPolicy } from "../../../../src/runtime/features/masking/policy.js";

const everywhere = [
  "idCard",
  "身份证号",
  "phone",
  "手机号",
  "patientName",
  "患者姓名",
  "address",
  "家庭住址",
];
const policy = new MaskingPolicy({ everywhere }, []);
await policy.forCall([]).readFormats();
const mask = <Value>(value: Value): Value => policy.masker("result").mask(value);

/** What stands between « and » must be masked, and every other character must stay. */
test.each([
  "患者姓名：«欧阳娜娜» 性别：女 年龄：34岁 手机号：«138 1234 5678» 过敏史：头孢",
  "患者姓名：«张伟»过敏史：青霉素",
  "患者姓名：«张伟»，男，56岁，因胸痛3小时入院",
  "患者姓名：«王建国»因胸痛入院，«王建国»否认过敏史",
  "患者姓名:«李娜» 青霉素过敏",
  "【患者姓名】«张伟»【诊断】肺炎【手机号】«13812345678»",
  "手机号：«13812345678»（本人）、«13987654321»（女儿） 血压 130/85",
  "手机号：«13812345678» 2型糖尿病",
  "手机号：«13812345678» 500 mg bid",
  "手机号：«１３８１２３４５６７８»；诊断：房颤",
  "手机号：«+86-138-1234-5678»。明日复诊",
  "手机号：未提供 过敏史：青霉素",
  "手机号： 过敏史：青霉素",
  "身份证号：«110101 19900307 1234» 2024-03-01 入院",
  "身份证号«11010119900307123X»已参保，保额500000元",
  "家庭住址：«北京市朝阳区建国路88号3单元501室» 诊断：高血压",
  "家庭住址：«上海市浦东新区张江路12号»，既往有哮喘史",
  "Patient name: «John Smith» Allergies: penicillin Phone: «(415) 555-0134» Dose: 20 mg",
  "patientName: «Mary O'Neil», allergic to latex",
  "address: «12 Baker Street, London»; diagnosis: asthma",
  "phone=«13812345678» status=active dose=5mg",
  "Patient{id=7, patientName='«张伟»', address='«北京市朝阳区, 建国路88号»', allergy='青霉素'}",
  "PatientDTO(patientName=«张伟», phone=null, diagnosis=肺炎)",
  "{patientName=«张伟», allergy=青霉素, phone=«13812345678»}",
  "{'patientName': '«张伟»', 'allergy': '青霉素'}",
  "INSERT INTO patient (id, patient_name, phone, allergy) VALUES (7, '«张伟»', '«13812345678»', '青霉素')",
  "UPDATE patient SET patient_name = '«张伟»', allergy = '青霉素' WHERE phone = '«13812345678»'",
  "Key (patient_name, ward)=(«张伟», 心内科) already exists.",
  "patient:\n  patientName: «张伟»\n  allergy: 青霉素\n  phone: «13812345678»\n",
  '{"phone":"«13812345678»","a":1}\n{"phone":"«13987654321»","a":2}\n',
  'data: {"patientName":"«张伟»","dx":"肺炎"}\n\ndata: {"note":"«张伟»好转"}\n\n',
  '{"patientName":"«\\u5f20\\u4f1f»","note":"«\\u5f20\\u4f1f»\\u590d\\u8bca"}',
  '{"dx":"肺炎","patientName":"«张伟»","phone":"«1381234»',
  "/p?patientName=«%E5%BC%A0%E4%BC%9F»&ward=3&phone=«%2B8613812345678»#top",
  "/login?next=%2Fp%3Fphone%3D«13812345678»%26page%3D2",
  '序号,患者姓名,备注,手机号\n1,«张伟»,"头痛,\n发热",«13812345678»\n2,«李娜»,"他说""好""",«13987654321»\n',
  "序号;患者姓名;诊断\r\n1;«张伟»;肺炎\r\n2;;房颤\r\n3;«买买提·艾力»;哮喘\r\n合计;;3\r\n",
  "住院患者名单\n导出时间：2024-03-01\n\n床号\t患者姓名\t诊断\n01\t«张伟»\t肺炎\n",
  "患者姓名,诊断\n«张伟»,肺炎\n\n药品,用法\n阿司匹林,口服\n",
  "患者姓名,诊断\n«高峰»,高血压\n«白云»,白血病\n",
  "患者姓名,«张伟»,性别,男\n手机号,«13812345678»,过敏史,青霉素\n",
  "项目,甲,乙\n患者姓名,«张伟»,«李娜»\n诊断,肺炎,房颤\n",
  "| 患者姓名 | 诊断 |\n|:--|:--|\n| «张伟» | 肺炎 |\n\n以上患者均需复诊。",
  "- **患者姓名**：«张伟»\n- **过敏史**：青霉素",
  "床号  患者姓名  诊断\n01    «张伟»      肺炎\n02    «李娜»      房颤",
  '<table><tr><th rowspan="2">患者姓名</th><th colspan="2">联系</th></tr><tr><th>手机号</th><th>科室</th></tr><tr><td>«张伟»</td><td>«13812345678»</td><td>心内科</td></tr></table>',
  '<table><thead><tr><td>患者姓名</td><td>诊断</td></tr></thead><tbody><tr><td colspan="2">心内科</td></tr><tr><td>«&#24352;&#20255;»</td><td>冠心病</td></tr></tbody></table>',
  "<table><tr><td>患者姓名：</td><td>«张伟»</td></tr><tr><td>手机号：</td><td></td></tr><tr><td>过敏史：</td><td>青霉素</td></tr></table>",
  '<div><label>患者姓名</label><span>«张伟»</span></div><input name="phone" value="«13812345678»"><input name="dose" value="20">',
  "<p>患者姓名：«张伟»<br>过敏史：青霉素&nbsp;手机号：«13812345678»</p>",
  '<a href="/p?phone=«13812345678»&amp;x=1" data-phone="«13987654321»">详情</a>',
  "<病历><患者姓名>«张伟»</患者姓名><诊断>肺炎</诊断></病历>",
  '<r><item><name>手机号</name><value>«13812345678»</value></item><field name="patientName">«张伟»</field><field name="dx">肺炎</field></r>',
  '<r><![CDATA[{"patientName":"«张伟»","dx":"肺炎"}]]></r>',
  '<r><phone/><dose>20</dose><phone xsi:nil="true"></phone><dx>肺炎</dx></r>',
  '{"xml":"<r><patientName>«张伟»<\\/patientName><dx>肺炎<\\/dx><\\/r>"}',
  '{"csv":"患者姓名,诊断\\n«张伟»,肺炎\\n"}',
  '{"phone":"«13812345678»","sms":"已发送至«138-1234-5678»，单号2024030112345"}',
  '{"patientName":"«王芳»","drug":"王不留行","dept":"芳香治疗"}',
  '{"address":"«朝阳区»","hospital":"朝阳区医院"}',
  '{"idCard":"«无»","note":"无过敏史"}',
  "请核对患者姓名和手机号是否正确，然后给药20mg",
  "手机号格式不正确，应为11位数字",
])("masks only the values of %j", (marked) => {
  expect(mask(marked.replace(/[«»]/g, ""))).toBe(marked.replace(/«[^»]*»/g, "[redacted]"));
});

test("withholds what names a masked field and cannot be masked in part", () => {
  const file = Buffer.from("患者姓名,诊断\n张伟,肺炎\n").toString("base64");
  const deep = `${"[".repeat(600)}{"patientName":"张伟"}${"]".repeat(600)}`;
  const withheld = expect.stringContaining("withheld");
  expect(mask({ file, deep, dx: "肺炎" })).toEqual({ file: withheld, deep: withheld, dx: "肺炎" });
});

test.each([
  ["cn-resident-id", "证«11010519491231002X»，单110105194912310021"],
  ["cn-mobile", "致电«138 1234 5678»或«+8613987654321»，时间1709280000000，单12812345678"],
  ["bank-card", "卡«4111 1111 1111 1111» 20元，单4111111111111112"],
  ["email", "写给«li.na+a@example.com.cn»，图logo@2x.png"],
  ["us-ssn", "SSN «219-09-9999», not 000-12-3456 or 2024-03-0111"],
] as const)("%s masks only what it can verify", (detect, marked) => {
  const masker = new MaskingPolicy({ everywhere: [{ detect }] }, []).masker("result");
  expect(masker.mask(marked.replace(/[«»]/g, ""))).toBe(marked.replace(/«[^»]*»/g, "[redacted]"));
});

const digits = (count: number) =>
  fc.string({
    unit: fc.constantFrom(..."0123456789".split("")),
    minLength: count,
    maxLength: count,
  });
const person = fc
  .tuple(
    fc.constantFrom(..."王李张黄周林高罗马何".split(""), "欧阳"),
    fc.string({
      unit: fc.constantFrom(..."伟芳娜敏静强磊洋艳杰涛明".split("")),
      minLength: 1,
      maxLength: 2,
    }),
  )
  .map((parts) => parts.join(""));
const street = fc
  .tuple(
    fc.constantFrom("北京市朝阳区建国路", "杭州市西湖区文三路"),
    fc.integer({ min: 1, max: 999 }),
  )
  .map(([road, no]) => `${road}${no}号`);
const COLUMNS = [
  { names: ["患者姓名", "patientName", "患者姓名(必填)"], values: person, isMasked: true },
  {
    names: ["手机号", "phone", "手机号码"],
    values: digits(9).map((rest) => `13${rest}`),
    isMasked: true,
  },
  {
    names: ["身份证号", "id_card"],
    values: digits(4).map((rest) => `11010119900307${rest}`),
    isMasked: true,
  },
  { names: ["家庭住址", "address"], values: street, isMasked: true },
  {
    names: ["过敏史", "allergy"],
    values: fc.constantFrom("青霉素", "磺胺类药物", "latex", "花生"),
  },
  {
    names: ["诊断", "diagnosis"],
    values: fc.constantFrom("2型糖尿病", "高血压", "房颤", "白内障", "黄疸", "asthma"),
  },
  { names: ["剂量", "dose"], values: fc.constantFrom("1000 mg", "0.5g", "20ml") },
  {
    names: ["金额", "amount"],
    values: fc.integer({ min: 100, max: 999_999 }).map((cents) => (cents / 100).toFixed(2)),
  },
  { names: ["入院日期", "date"], values: fc.constantFrom("2024-03-01", "2023/12/31") },
  { names: ["单号", "orderNo"], values: digits(8).map((rest) => `PA${rest}`) },
];

type Rows = string[][];
const lines = (rows: Rows, joint: string, end = "\n") =>
  rows.map((row) => row.join(joint)).join(end);
const pairs = (names: string[], rows: Rows, write: (name: string, value: string) => string): Rows =>
  rows.map((row) => row.map((value, x) => write(names[x]!, value)));
const records = (names: string[], rows: Rows) =>
  rows.map((row) => Object.fromEntries(row.map((value, x) => [names[x], value])));
const tagged = (tag: string, row: string[]) =>
  `<tr>${row.map((cell) => `<${tag}>${cell}</${tag}>`).join("")}</tr>`;
const tagOf = (name: string) => name.replace(/\(.*/, "");

const FORMATS: Record<string, (names: string[], rows: Rows) => string> = {
  json: (names, rows) => JSON.stringify(records(names, rows)),
  grid: (names, rows) => JSON.stringify({ columns: names, rows }),
  pairs: (names, rows) =>
    JSON.stringify(rows.map((row) => row.map((value, x) => ({ label: names[x], value })))),
  csv: (names, rows) => lines([names, ...rows], ",", "\r\n"),
  quoted: (names, rows) =>
    lines(
      [names, ...rows].map((row) => row.map((cell) => `"${cell}"`)),
      ",",
    ),
  tsv: (names, rows) => lines([names, ...rows], "\t"),
  form: (names, rows) =>
    lines(
      pairs(names, rows.slice(0, 1), (name, value) => `${name},${value}`),
      "\n",
    ),
  markdown: (names, rows) =>
    `| ${lines([names, names.map(() => "---"), ...rows], " | ", " |\n| ")} |`,
  html: (names, rows) =>
    `<table>${tagged("th", names)}${rows.map((row) => tagged("td", row)).join("")}</table>`,
  xml: (names, rows) =>
    `<r>${lines(
      pairs(names.map(tagOf), rows, (name, value) => `<${name}>${value}</${name}>`),
      "",
      "</r><r>",
    )}</r>`,
  query: (names, rows) =>
    `/p?${lines(
      pairs(names, rows, (name, value) => `${name}=${value.replace(" ", "+")}`),
      "&",
      "\n/p?",
    )}`,
  java: (names, rows) =>
    `Row(${lines(
      pairs(names.map(tagOf), rows, (name, value) => `${name}=${value}`),
      ", ",
      "), Row(",
    )})`,
  spaces: (names, rows) =>
    lines(
      pairs(names, rows, (name, value) => `${name}：${value}`),
      " ",
    ),
  commas: (names, rows) =>
    lines(
      pairs(names, rows, (name, value) => `${name}：${value}`),
      "，",
      "。",
    ),
  lines: (names, rows) =>
    lines(
      pairs(names, rows, (name, value) => `${name}: ${value}`),
      "\n",
      "\n\n",
    ),
};

const ascii = (json: string) =>
  json.replace(/[^ -~]/g, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, "0")}`);
/** How a text is put inside another, and taken out again. */
const WRAPPERS: Record<string, [(text: string) => string, (text: string) => string]> = {
  none: [String, String],
  json: [(text) => JSON.stringify({ text }), (text) => JSON.parse(text).text],
  ascii: [(text) => ascii(JSON.stringify({ text })), (text) => JSON.parse(text).text],
  xml: [
    (text) => `<return>${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</return>`,
    (text) => text.slice(8, -9).replaceAll("&lt;", "<").replaceAll("&amp;", "&"),
  ],
  url: [(text) => `/l?q=${encodeURIComponent(text)}`, (text) => decodeURIComponent(text.slice(5))],
};

test.each(Object.keys(FORMATS))(
  "generated records as %s lose their masked values and nothing else",
  (format) => {
    const tables = fc.shuffledSubarray(COLUMNS, { minLength: 2 }).chain((columns) =>
      fc.record({
        isMasked: fc.constant(columns.map(({ isMasked }) => isMasked)),
        names: fc.tuple(...columns.map(({ names }) => fc.constantFrom(...names))),
        rows: fc.array(fc.tuple(...columns.map(({ values }) => values)), {
          minLength: 1,
          maxLength: 4,
        }),
      }),
    );
    fc.assert(
      fc.property(
        tables,
        fc.constantFrom(...Object.keys(WRAPPERS)),
        ({ isMasked, names, rows }, wrapper) => {
          const [wrap, unwrap] = WRAPPERS[wrapper]!;
          const expected = rows.map((row) =>
            row.map((value, x) => (isMasked[x] ? "[redacted]" : value)),
          );
          expect(unwrap(mask(wrap(FORMATS[format]!(names, rows))))).toBe(
            FORMATS[format]!(names, expected),
          );
        },
      ),
      { seed: 13, numRuns: Number(process.env.RUNS ?? 60) },
    );
  },
);
