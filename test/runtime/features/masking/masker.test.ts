import fc from "fast-check";
import { expect, test } from "vitest";
import { MaskingPolicy } from "../../../../src/runtime/features/masking/policy.js";
import { ID_NUMBER as ID } from "../../support/catalog.js";

const policy = new MaskingPolicy({ everywhere: ["idCard", "身份证号"], logs: ["phone"] }, []);
await policy.forCall([]).readFormats();
const mask = <Value>(value: Value): Value => policy.masker("result").mask(value);
const _ = "[redacted]";

test.each([
  [`/people?idCard=${ID}&page=2 failed`, `/people?idCard=${_}&page=2 failed`],
  [`a=1&user%5Bid_card%5D=${ID}`, `a=1&user%5Bid_card%5D=${_}`],
  [`${encodeURIComponent("身份证号")}=${ID}&a=1`, `${encodeURIComponent("身份证号")}=${_}&a=1`],
  [`Person(name=Li, idCard=${ID}, age=3)`, `Person(name=Li, idCard=${_}, age=3)`],
  [`ID Card: 110105 19491231 002X\nName: Li`, `ID Card: ${_}\nName: Li`],
  [`患者身份证号：${ID}，姓名：李`, `患者身份证号：${_}，姓名：李`],
  [`患者idCard：${ID}`, `患者idCard：${_}`],
  [`{"idCard": "a\\"b", "n": 1}`, `{"idCard": "${_}", "n": 1}`],
  [`{"idCard":110105194912310021,"n":1}`, `{"idCard":"${_}","n":1}`],
  [`{"idCard":{"no":"}1"},"n":1}`, `{"idCard":"${_}","n":1}`],
  [`{"\\u8eab\\u4efd\\u8bc1\\u53f7":"${ID}"}`, `{"\\u8eab\\u4efd\\u8bc1\\u53f7":"${_}"}`],
  [`{ idCard: '${ID}' }`, `{ idCard: '${_}' }`],
  [
    `<p:IdCard t="1"><![CDATA[${ID}]]></p:IdCard><n>1</n>`,
    `<p:IdCard t="1"><![CDATA[${_}]]></p:IdCard><n>1</n>`,
  ],
  [
    `<p idCard="${ID}"/><f name="idCard" value="x"/>`,
    `<p idCard="${_}"/><f name="idCard" value="${_}"/>`,
  ],
  [
    `name,idCard,n\r\n"Li, Si",${ID},1\r\nWu,"x",2\r\n`,
    `name,idCard,n\r\n"Li, Si",${_},1\r\nWu,"${_}",2\r\n`,
  ],
  [`Export\n姓名\t身份证号\n李\t${ID}`, `Export\n姓名\t身份证号\n李\t${_}`],
  [`idCard\n${ID}\n`, `idCard\n${_}\n`],
  [`| name | idCard |\n|---|---|\n| Li | ${ID} |`, `| name | idCard |\n|---|---|\n| Li | ${_} |`],
  [
    `on field 'idCard': rejected value [${ID}]; codes`,
    `on field 'idCard': rejected value [${_}]; codes`,
  ],
  [`idCard: invalid ${ID}`, `idCard: invalid ${_}`],
  [`No one has idCard ${ID}.`, `No one has idCard ${_}.`],
  [`The ID card number is 'E12345678'`, `The ID card number is '${_}'`],
  [`身份证号码为${ID}的被保人`, `身份证号码为${_}的被保人`],
  [`/people/idCard/${ID}/claims/20240001`, `/people/idCard/${_}/claims/20240001`],
  [`<dt>身份证号</dt>\n  <dd>${ID}</dd>`, `<dt>身份证号</dt>\n  <dd>${_}</dd>`],
  [`name,Li\nidCard,${ID}\nlimit,500`, `name,Li\nidCard,${_}\nlimit,500`],
  [`no,idCard\n20240001,${ID}`, `no,idCard\n20240001,${_}`],
  [`idCard,202401\n${ID},5`, `idCard,202401\n${_},5`],
  [`name, idCard\nLi, ${ID}`, `name, idCard\nLi, ${_}`],
  [
    `| 项目 | 内容 |\n|---|---|\n| 身份证号 | A1 |\n| 保额 | 50万 |`,
    `| 项目 | 内容 |\n|---|---|\n| 身份证号 | ${_} |\n| 保额 | 50万 |`,
  ],
  [
    `<table><tr><th>身份证号</th><td>${ID}</td><tr><th>保额<td>50万</table>`,
    `<table><tr><th>身份证号</th><td>${_}</td><tr><th>保额<td>50万</table>`,
  ],
  [
    `<table><tr><th>n<th><b>idCard</b><tr><td>1<td>${ID}</table><table><tr><td>a<td>b</table>`,
    `<table><tr><th>n<th><b>idCard</b><tr><td>1<td>${_}</table><table><tr><td>a<td>b</table>`,
  ],
])("masks %j", (text, masked) => {
  expect(mask(text)).toBe(masked);
});

test.each([
  "idCard: must not be blank",
  `{"idCard":null}`,
  "At 2026-01-02T03:04:05 see https://a.example/b?c=d",
  "a,b\n1,2",
  "Bring name, idCard, phone\nCovered: aspirin, ibuprofen, insulin",
  "# 理赔需提供身份证号\n\n等待期为三十天。\n免赔额一万元",
  "The idCard is missing. 20240001 was refused",
])("leaves %j", (text) => expect(mask(text)).toBe(text));

test("masks JSON in text however often it was escaped", () => {
  let text = JSON.stringify({ idCard: 'a"b\\', keep: "yes" });
  for (let depth = 1; depth <= 3; depth++) {
    let parsed: unknown = mask(text);
    for (let count = 0; count < depth; count++) parsed = JSON.parse(parsed as string);
    expect(parsed).toEqual({ idCard: _, keep: "yes" });
    text = JSON.stringify(text);
  }
});

test("masks a named value wherever it recurs, as text, number or key", () => {
  const value = {
    note: `见${ID.toLowerCase()}附件`,
    people: [{ ID_CARD: ID }, { idCard: 12345678 }, { idCard: null }],
    copy: 12345678,
    byId: { [ID]: 1 },
    errors: [{ field: "user.idCard", rejectedValue: "12", message: "Too short" }],
  };
  expect(mask(value)).toEqual({
    note: `见${_}附件`,
    people: [{ ID_CARD: _ }, { idCard: _ }, { idCard: null }],
    copy: _,
    byId: { [`${_} 1`]: 1 },
    errors: [{ field: "user.idCard", rejectedValue: _, message: "Too short" }],
  });
});

test.each([
  [{ columns: ["name", "idCard"], rows: [["Li", ID]] }],
  [{ columns: [{ name: "name" }, { name: "id_card", type: "text" }], data: [["Li", ID]] }],
  [
    [
      ["name", "身份证号"],
      ["Li", ID],
    ],
  ],
  [
    [
      ["name", "Li"],
      ["idCard", ID],
    ],
  ],
])("masks the cell of the JSON table %j", (table) => {
  expect(JSON.stringify(mask(table))).toBe(JSON.stringify(table).replace(ID, _));
});

test("a placeholder or a type under a masked name stays readable elsewhere", () => {
  const others = { status: "unknown", gender: "未知", hint: "请带身份证" };
  const people = [
    { idCard: "unknown" },
    { idCard: "未知" },
    { idCard: { type: "身份证", no: ID } },
  ];
  expect(mask({ ...others, people, note: ID })).toMatchObject({ ...others, note: _ });
});

test("a pattern masks fields by name and text by content", () => {
  const masker = new MaskingPolicy({ everywhere: ["/\\d{17}[\\dX]/i", "/^bank/"] }, []).masker(
    "result",
  );
  expect(masker.mask({ ocr: `公民身份号码${ID} 有效`, bankNo: "62", n: 1, [ID]: "x" })).toEqual({
    ocr: `公民身份号码${_} 有效`,
    bankNo: _,
    n: 1,
    [`${_} 4`]: _,
  });
  expect(() => new MaskingPolicy({ logs: ["/(/"] }, [])).toThrow("not a valid pattern");
});

test("each reader has its own names", () => {
  const value = { nextPageToken: "abc", tokenCount: 3, phone: "138", idCard: "1" };
  expect(policy.masker("result").mask(value)).toEqual({ ...value, idCard: _ });
  expect(policy.masker("message").mask(value)).toEqual({ ...value, idCard: _, nextPageToken: _ });
  expect(policy.masker("log").mask(value)).toEqual({
    tokenCount: 3,
    idCard: _,
    nextPageToken: _,
    phone: _,
  });
});

test("a credential is masked in any spelling, and a short one only where it stands alone", () => {
  const own = new MaskingPolicy({}, ["p@ss/w+rd=", "123456"]);
  expect(
    own
      .masker("result")
      .mask(["xp@ss/w+rd=x", "k=p%40ss%2Fw%2Brd%3D", "key 123456", "PA-123456", 123456]),
  ).toEqual([`x${_}x`, `k=${_}`, `key ${_}`, "PA-123456", 123456]);
});

test("callers' tokens are forgotten in time, and the server's own never", () => {
  const own = new MaskingPolicy({}, ["the-service-key"]);
  for (let index = 0; index < 3000; index++) own.secrets.add(`token-${index}-of-a-caller`);
  const found = own.secrets.foundIn("the-service-key token-500-of-a-caller token-2999-of-a-caller");
  expect(found).toEqual(["the-service-key", "token-2999-of-a-caller"]);
});

test("JSON with nothing to hide is unchanged, and a planted number never survives", () => {
  const redacting = new MaskingPolicy({ everywhere: ["idCard"] }, []);
  fc.assert(
    fc.property(fc.jsonValue(), fc.string(), (value, noise) => {
      const plain: unknown = JSON.parse(JSON.stringify(value));
      expect(redacting.masker("result").mask(plain)).toEqual(plain);
      const planted = [noise + ID + noise, JSON.stringify({ plain, inner: [{ idCard: ID }] })];
      expect(JSON.stringify(redacting.masker("result").mask(planted))).not.toContain(ID);
    }),
    { seed: 7, numRuns: 200 },
  );
});

test("keeps ID numbers out of logs with no setting, whatever they look like", () => {
  const plain = new MaskingPolicy({}, []);
  const others = { paidCard: "gold", validNo: "12", idCardType: "1", userId: "7" };
  const value = {
    ...others,
    holderIdCardNo: ID,
    ID_NO: "a",
    患者身份证号: "b",
    error: `${ID} is taken`,
  };
  expect(plain.masker("log").mask(value)).toEqual({
    ...others,
    holderIdCardNo: _,
    ID_NO: _,
    患者身份证号: _,
    error: `${_} is taken`,
  });
});
