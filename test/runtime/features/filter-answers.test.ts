import { loadJq } from "jq-wasm";
import { describe, expect, test } from "vitest";
import { json, raw } from "../support/api.js";
import { getClaim, tool } from "../support/catalog.js";
import { start } from "../support/session.js";

/** Runs a filter over a reply. A string is the reply's JSON text, and `{ text }` is a text reply. */
async function run(reply, filter, everywhere = []) {
  const { call } = await start({
    entries: [tool("list", getClaim)],
    respond: reply.text
      ? raw("text/csv", reply.text)
      : typeof reply === "string"
        ? raw("application/json", reply)
        : json(reply),
    catalog: { builtins: ["call_read_tool"], redact: { everywhere } },
  });
  const result = await call("call_read_tool", { name: "list", arguments: { id: "1" }, filter });
  expect(result.isError, `${filter} ${JSON.stringify(result.content)}`).toBeFalsy();
  return result.structuredContent as {
    result: unknown;
    _filter: { unmatched: string[]; warning: string };
  };
}

const amounts = (...values: unknown[]) => values.map((a, id) => ({ id, a }));
const LINES = [
  { dept: "内科", price: 19.99, qty: 3, paid: 59.97 },
  { dept: "内科", price: 0.1, qty: 3, paid: 0.3 },
  { dept: "外科", price: 1.1, qty: 1.1, paid: 1.2, refund: 0.01 },
];
const TEXTS = amounts("10.50", "9.00", "100", null);
const LONG = '[{"id":999999999999999999,"a":"1"},{"id":1234567890123456789,"a":"2"}]';
const PAGE = {
  code: 200,
  total: 2,
  rows: [{ status: "OK", owner: { name: "李" } }, { status: "NO" }],
};

test.each<[unknown, string, unknown]>([
  [
    Array(1000).fill(19.99),
    ".result | [add, add(.[]), reduce .[] as $x (0; . + $x)]",
    [19990, 19990, 19990],
  ],
  [LINES, ".result | map(.price * .qty - .paid)", [0, 0, 0.01]],
  [LINES, ".result | map(select(.price * .qty == .paid)) | length", 2],
  [LINES, ".result | group_by(.dept) | map(map(.paid) | add)", [60.27, 1.2]],
  [LINES, "reduce .result[] as $r ({}; .[$r.dept] += $r.price) | [.[]]", [20.09, 1.1]],
  [LINES, "[0.1 + 0.2, 0.3 / 0.1, (1.005 * 100 | round), 1 / 3]", [0.3, 3, 101, 1 / 3]],
  [amounts(1000000.1, -1000000), ".result | map(.a) | add", 0.1],
  [amounts(12345678901234.56, 0.01), ".result | map(.a) | add", 12345678901234.57],
  [amounts(1e-9, 2e-12), ".result | map(.a) | add", 1e-9 + 2e-12],
  [
    TEXTS,
    ".result | [max_by(.a).a, (map(.a) | add, max), (sort_by(.a, .id) | map(.id))]",
    ["100", 119.5, "100", [3, 1, 0, 2]],
  ],
  [TEXTS, '.result | [map(select(.a > 10)), map(select(.a >= "9.5")) | length]', [2, 2]],
  [TEXTS, ".result | [.[0].a + .[1].a, .[0].a * 2, .[2].a - 1, -.[2].a]", [19.5, 21, 99, -100]],
  [amounts("02134", "10001", "00501"), ".result | map(.a) | sort", ["00501", "02134", "10001"]],
  [amounts("2024-10-01", "2024-09-30"), '.result | [min_by(.a).id, .[0].a > "2024-09"]', [1, true]],
  [
    { y: 2024, m: 11 },
    '["\\(.y)\\(.m)", "0" * 2, (["a", "b"] | add), ([] | add)]',
    ["202411", "00", "ab", null],
  ],
  [
    { y: 2024, m: "12", days: ["20240105", "20231201"], months: ["10", "9", "10"] },
    '[(.y | tostring) + .m, "86" + .m, (.days | map(. >= "2024")), (.months | unique)]',
    ["202412", "8612", [true, false], ["9", "10"]],
  ],
  [LONG, ".result | max_by(.id).id", "1234567890123456789"],
  [LONG, ".result | map(select(.id == 1234567890123456789) | .a | tonumber) | add", 2],
  [LONG, ".result | map(select(.id | IN(1234567890123456788, 999999999999999999)).a)", ["1"]],
  [LONG, ".result | map(.id) | index(1234567890123456789)", 1],
  [LINES, ".result | [.[0].refund, (map(.refund // 0) | add)]", [null, 0.01]],
  [LINES, ".result | [{a: 1}, {b: 2}] | map(.a) | add", 1],
  [LINES, ".result | map(.due = 1 | {n: .due}) | map(.n) | add", 3],
  [
    LINES,
    '.result[0] | {(.dept): 1} | [.内科, (to_entries[] | .key), ("7" | capture("(?<d>.)").d)]',
    [1, "内科", "7"],
  ],
  [PAGE, "[.rows[1].owner.name, (.rows[2:][] | .nope)]", [null]],
  [{ text: "[1,2,3]" }, ".text | fromjson | length", 3],
  [{ text: "[2024-01-01] up" }, ".text | length", 15],
])("%# is right, with no note", async (reply, filter, result) => {
  expect(await run(reply, filter)).toEqual({ result });
});

test.each<[unknown, string, string[]]>([
  [LINES, "{n: (.result | length), sum: (.result | map(.amt) | add)}", ["amt"]],
  [PAGE, '.rows | map(select(.state != "OK")) | length', ["state"]],
  [PAGE, ".rows | map(select(.code != 200 and .name == null)) | length", ["code", "name"]],
  [PAGE, '.rows | map(.["金额"] // ."a b" // 0) | add', ["金额", "a b"]],
  [PAGE, '.rows | map({status, note}, "\\(.owner.nick)")', ["note", "nick"]],
  [PAGE, '.rows | map(select(has("paid")), getpath(["due"]))', ["paid", "due"]],
  [PAGE, "[.rows[] as $row | $row.amount?] | length", ["amount"]],
  [PAGE, ".rows | map({s: .status}) | group_by(.status) | length", ["status"]],
])("%# names the fields that no row has", async (reply, filter, unmatched) => {
  expect((await run(reply, filter))._filter.unmatched).toEqual(unmatched);
});

test.each<[unknown, string, RegExp]>([
  [amounts("1,200.00", "900.00"), ".result | max_by(.a)", /as text/],
  [amounts("¥10", "¥20"), ".result | map(.a) | add", /as text/],
  [amounts("10", "9", "N/A"), ".result | sort_by(.a)", /as text/],
  [amounts(5, "待定"), ".result | map(select(.a > 100))", /as text/],
  [amounts("10", "20"), ".result | .[0].a + .[1].a", /as text/],
  [{ text: '[{"id":1}]' }, ".text | length", /wrapped/],
  [{ text: '{"id":1}\n{"id":2}' }, "length", /wrapped/],
  [{ data: "[1, 2]", ok: true }, ".data | length", /wrapped/],
  [LONG, ".result[1].id | tonumber % 10", /rounded/],
])("%# says why it may be wrong", async (reply, filter, warning) => {
  expect((await run(reply, filter))._filter.warning).toMatch(warning);
});

describe.each(["full", "partial", "token"])("over a mask of style %s", (style) => {
  const people = ["13800001111", "13900002222", "13800001111"].map((phone, id) => ({ id, phone }));
  const over = (filter: string) => run(people, `.result | ${filter}`, [{ field: "phone", style }]);

  test.each([
    'map(select(.phone == "13800001111"))',
    'map(select(.phone | startswith("138")))',
    'map(select(.phone[3:7] == "0000") | .id)',
    'map(.phone) | index("13800001111")',
    "map(.phone | tonumber?)",
    "sort_by(.phone)",
  ])("%s says so", async (filter) => {
    expect((await over(filter))._filter.warning).toMatch(/masked/);
  });

  test("passing it on needs no note, and only tokens can be counted", async () => {
    const passed = await over(
      'map(select(.phone != null) | {id, phone, s: "tel \\(.phone)"}) | unique',
    );
    expect(passed._filter).toBeUndefined();
    const { result, _filter } = await over("map(.phone) | unique | length");
    expect(_filter ? "doubted" : result).toBe(style === "token" ? 2 : "doubted");
  });
});

test("a program means what it does in jq itself", async () => {
  const data = { a: { b: [3, 1, 2], "c d": "x" }, s: "héllo, wörld", n: null, t: [[2, "b"], [1]] };
  const programs =
    String.raw`.a.b[1:], .a.b[:-1][0], .s[1:3], .a."c d", .a["c d"], .a.["c d"], ["a"], .["a"].b.[0]
    .a.b |= map(. + 1) | .a.b[0] += 1 | del(.a."c d", .t[1:]) | .z.y //= 2 | .a.b[1:] = [9]
    [paths], path(.a.b[0]), pick(.a.b), ([..] | length), [.. | .b?], .s.x?, (try .s.x catch "no")
    def f(g; $x): g + $x; f(.a.b[0]; 2), (.a as {b: [$p, $q]} | $p - $q), {"n", "k\(1)": .a.b[0]}
    if .n then .a elif .s then .t else 0 end, (if . then .a else . end).b, if . then .a else . end.b
    reduce .a.b[] as $x ([]; . + [$x]), [foreach .a.b[] as $x (0; . + $x; [$x, .])], [(1,2) + (10,20)]
    @base64 "x\(.s)", "a\("b\(.a.b[0])").s\"", (.s | sub("(?<v>l+)"; "<\(.v)>"), split(", "), test("L"; "i"))
    (.t | sort, min, max, add, flatten), (.a.b | sort_by(-.), unique, . - [1], index(2), index(7)), ([] | sort, max)
    .a * {e: 1}, .a + .n, .n + 1, .s / ",", "ab" * 2, 7 % 3, .n < 1, .n == 0, false == 0, ([true] | add), ([null] | add)
    label $out | .a.b[] | if . == 1 then break $out else . end # .nope`.split("\n");
  const jq = await loadJq();
  for (const program of programs) {
    const filter = `[${program}\n]`;
    const { result, _filter } = await run(data, filter);
    expect({ result, _filter }, program).toEqual({ result: jq.first(data, filter) });
  }
});
