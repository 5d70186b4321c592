import { expect, test } from "vitest";
import * as z from "zod";
import type { Operation } from "../../../src/contract/operation.js";
import { json } from "../support/api.js";
import { ID_NUMBER, tool } from "../support/catalog.js";
import { start } from "../support/session.js";

type Case = [what: string, args: Record<string, unknown>, reply: unknown];

const OTHER_ID = "440524188001010014";
const column = (name: string, ...values: unknown[]) => values.map((value) => ({ [name]: value }));

/** What `_ignored` says for each case, on one server. */
async function ignoredIn(cases: Case[], settings: Partial<Operation> = {}) {
  let reply: unknown;
  const names = [...new Set(cases.flatMap(([, args]) => Object.keys(args)))];
  const list: Operation = {
    method: "GET",
    path: "/members",
    input: () => z.looseObject({ stage: z.enum(["new", "paid", "success", "done"]).optional() }),
    parameters: names.map((name) => ({ name, in: "query" })),
    ...settings,
  };
  const { call } = await start({
    entries: [tool("list", list, { readOnly: true })],
    respond: (...exchange) => json(reply)(...exchange),
    catalog: { redact: { everywhere: ["idCard"] } },
  });
  const said: Record<string, unknown> = {};
  for (const [what, args, body] of cases) {
    reply = body;
    const result = await call("list", args);
    expect(result.isError, what).toBeFalsy();
    said[what] = (result.structuredContent as { _ignored?: string[] })._ignored;
  }
  return said;
}

test("rows that plainly contradict a filter name it in _ignored", async () => {
  const cases: Case[] = [
    ["a code", { gender: "女" }, column("gender", "男", "女")],
    ["a code that no row has", { gender: "女" }, column("gender", "男")],
    ["a code inside another", { gender: "male" }, column("gender", "male", "female")],
    ["a state", { status: "paid" }, { rows: column("status", "PAID", "UNPAID"), total: 2 }],
    ["an opposite", { state: "open" }, column("state", "open", "closed")],
    ["an enum", { stage: "paid" }, column("stage", "new")],
    ["RuoYi's 0", { status: "0" }, column("status", "0", "1")],
    ["a name", { name: "张三" }, { data: { list: column("name", "张三丰", "李四") } }],
    ["another casing", { user_id: 7 }, column("userId", 7, 71)],
    ["a flag", { enabled: true }, column("enabled", true, false)],
    ["several values", { ids: [1, 2] }, column("id", 1, 3)],
    ["a list in the row", { tag: "red" }, column("tag", ["red"], ["blue"])],
    [
      "a label that Gitea does not know",
      { labels: "nope" },
      column("labels", [{ id: 1, name: "stale" }], []),
    ],
    ["a record in the row", { owner: "wang" }, column("owner", { id: 1, login: "zhao" })],
    ["a short word", { color: "red" }, column("color", "blue")],
    ["a department's name", { department: "Cardio" }, column("department", "Cardio", "Neuro")],
    ["a state that is not active", { status: "active" }, column("status", "active", "pending")],
    ["a namesake", { name: "John Smith" }, column("name", "John Doe")],
    ["a birthday", { birthDate: "1990-01-01" }, column("birthDate", "1985-03-04")],
    [
      "a day with rows on both sides",
      { date: "2024-01-01" },
      column("date", "2023-05-01", "2024-07-01"),
    ],
    ["JSON:API", { gender: "女" }, { data: [{ id: "1", attributes: { gender: "男" } }] }],
    ["a year", { year: 2024 }, column("year", 2023)],
    ["a lower bound", { minAmount: 100 }, column("amount", 150, 5)],
    ["a number with rows on both sides", { age: 30 }, column("age", 20, 41)],
    ["another person", { idCard: ID_NUMBER }, column("idCard", OTHER_ID)],
    ["another person, alone", { idCard: ID_NUMBER }, { id: 1, idCard: OTHER_ID, plans: [] }],
  ];
  expect(await ignoredIn(cases)).toEqual(
    Object.fromEntries(cases.map(([what, args]) => [what, Object.keys(args)])),
  );
});

test("rows that may be a fair answer get no note", async () => {
  const said = await ignoredIn([
    ["a part", { name: "son" }, column("name", "Johnson", "Sonia")],
    ["words in any order", { name: "jose smith" }, column("name", "Smith, José")],
    ["case", { status: "in_progress" }, column("status", "IN_PROGRESS", "InProgress")],
    [
      "a part of a code",
      { type: "门诊", role: "admin" },
      [{ type: "普通门诊", role: "ROLE_ADMIN" }],
    ],
    ["a log's level", { level: "warn" }, column("level", "warn", "error")],
    ["a span of time", { time: "7d" }, column("time", "2024-03-05T10:00Z")],
    ["all", { state: "all" }, column("state", "open", "closed")],
    ["全部", { status: "全部" }, column("status", "启用", "停用")],
    ["0 for any", { type: 0 }, column("type", 1, 2)],
    ["a label for a code", { status: 1 }, column("status", "启用")],
    ["a short code", { country: "CN" }, column("country", "China")],
    ["a broad state", { status: "open" }, column("status", "open", "in_review")],
    ["another field", { stage: "success" }, [{ stage: "done", conclusion: "success" }]],
    ["a nickname", { name: "老王" }, [{ name: "王建国", nickname: "老王" }]],
    ["several values", { status: "paid,sent" }, column("status", "paid", "sent")],
    ["a tree", { deptId: 100 }, column("deptId", 100, 103)],
    ["an ancestor", { name: "用户" }, [{ name: "系统", children: column("name", "用户管理") }]],
    ["a period", { startDate: "2024-01-01" }, column("startDate", "2024-03-05")],
    ["a bound", { rating: 4 }, column("rating", 4, 5)],
    ["a range", { price: [10, 20] }, column("price", 12, 19)],
    ["within a bound", { max_amount: 100 }, column("amount", 100, 5)],
    ["an operator", { score: ">=3" }, column("score", "4")],
    ["a pattern", { code: "A*1" }, column("code", "AB1")],
    ["no filter", { sort: "name", format: "full" }, [{ sort: "first", format: "epub" }]],
    ["also", { archived: true }, column("archived", true, false)],
    [
      "a label",
      { labels: "stale" },
      column("labels", [
        { id: 1, name: "bug" },
        { id: 2, name: "stale" },
      ]),
    ],
    ["a list that is never filled", { roles: "admin" }, column("roles", [], [])],
    ["a null", { city: "上海" }, column("city", "上海市", null)],
    ["a service's own mask", { phone: "13800001111" }, column("phone", "138****1111")],
    ["a record's lines", { id: 5 }, { id: 5, items: column("id", 1, 2) }],
    ["a wrapper's code", { code: "100" }, { code: 200, msg: "ok", data: null }],
    // Otherwise the note would tell which digits a masked number has.
    ["a part of a masked value", { idCard: "9999" }, column("idCard", OTHER_ID)],
  ]);
  expect(Object.keys(said).filter((what) => said[what])).toEqual([]);
});

test("a query's body holds filters too", async () => {
  const query = { method: "POST", effect: "read", parameters: [] } satisfies Partial<Operation>;
  const args = { city: "上海", filter: { gender: "女" } };
  expect(
    await ignoredIn([["body", args, [{ city: "上海", gender: "男" }]]], {
      ...query,
      body: { mediaType: "application/json" },
    }),
  ).toEqual({ body: ["filter.gender"] });
});
