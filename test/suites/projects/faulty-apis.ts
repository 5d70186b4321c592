// Services with planted faults. Each real value holds CANARY or 13912, and no report may.
import { workbookOf } from "../../support/workbook.js";
import {
  dateTime,
  integer,
  type Json,
  listOf,
  matching,
  object,
  pageOf,
  Raw,
  ref,
  rowsOf,
  serveApi,
  text,
} from "../../commands/verify/mock-api.js";

const PRODUCTS = rowsOf(14, (n) => ({
  id: n,
  name: `CANARY ${n}`,
  colour: n % 2 ? "red" : "blue",
  price: `${n}.50`,
  stock: n,
  addedAt: `2024-03-${10 + n}T08:00:00Z`,
  vendorRef: "CANARY-ref",
}));
const NOTES = rowsOf(7, (n) => ({ id: n, body: `Write to CANARY${n}@example.com` }));
const PAGED = { page: { ...integer, minimum: 1, default: 1 }, size: integer };
const PAGE = object({ items: listOf(object({ id: integer })), total: integer });
const IDS = rowsOf(14, (id) => ({ id }));
const page = (items: Json[], total = IDS.length) => ({ items, total });

export const faultyShop = () =>
  serveApi(
    {
      "GET /products": {
        id: "list_products",
        query: {
          name: text,
          colour: text,
          keyword: text,
          shade: { enum: ["red", "blue"] },
          addedAt: dateTime,
          minStock: integer,
          addedAfter: dateTime,
          addedBefore: dateTime,
        },
        reply: listOf(ref("Product")),
        answer: (given) =>
          matching(PRODUCTS, given, "name").filter(
            ({ addedAt }) => addedAt > (given.addedAfter ?? ""),
          ),
      },
      "PUT /products/{id}": { id: "update_product", body: ref("Product"), answer: () => ({}) },
      "GET /products/{id}": {
        id: "get_product",
        reply: ref("Product"),
        answer: ({ id }) => PRODUCTS[id - 1] ?? new Raw(404),
      },
      "GET /settings": {
        id: "get_settings",
        reply: listOf(ref("Settings")),
        answer: () => ({ theme: "dark", level: "3" }),
      },
      "GET /profile": {
        id: "get_profile",
        reply: object({ age: integer, plan: text }, ["plan"]),
        answer: () => ({
          age: "41",
          contacts: { CANARY: "CANARY@example.com" },
          lines: { CANARY: "+1 415 555 0132" },
          CANARYS: 2,
        }),
      },
      "GET /zero-based": {
        id: "list_zero_based",
        query: PAGED,
        reply: PAGE,
        // Without a number, it gives all.
        answer: (given) => page(given.page ? pageOf(IDS, Number(given.page), given.size) : IDS),
      },
      "GET /stuck": {
        id: "list_stuck",
        query: PAGED,
        reply: PAGE,
        answer: ({ size }) => page(pageOf(IDS, 0, size)),
      },
      "GET /unpaged": { id: "list_unpaged", query: PAGED, reply: PAGE, answer: () => page(IDS) },
      "GET /miscounted": {
        id: "list_miscounted",
        query: PAGED,
        reply: PAGE,
        answer: (given) => page(pageOf(IDS, (given.page ?? 1) - 1, given.size), 19),
      },
      "GET /notes": {
        id: "list_notes",
        query: { cursor: text, limit: integer },
        answer({ cursor = "at0", limit = 10 }) {
          const [from, to] = [Number(cursor.slice(2)), Number(cursor.slice(2)) + Number(limit)];
          return { items: NOTES.slice(from, to), resume: to < NOTES.length ? `at${to}` : null };
        },
      },
      "GET /reports/{day}": {
        id: "get_report",
        answer: ({ day }) =>
          /^\d{8}$/.test(day) ? { sales: 3 } : new Raw(400, { message: "Bad day for CANARY" }),
      },
      "GET /stats": {
        id: "get_stats",
        answer: () => new Raw(500, { message: "No row for CANARY" }),
      },
      "GET /tips": { id: "list_tips", query: { limit: integer }, answer: () => IDS },
      "GET /changes": {
        id: "list_changes",
        query: { since: dateTime },
        answer: ({ since }) => (!since || /^\d{10}$/.test(since) ? [] : new Raw(400)),
      },
      "GET /summary": {
        id: "get_summary",
        reply: object({ sales: integer }),
        answer: () => new Raw(200, "CANARY", { "content-type": "text/plain" }),
      },
      "GET /suppliers/export": {
        id: "export_suppliers",
        mediaType: "text/csv",
        answer: () =>
          new Raw(200, "name,phone,reach\r\nCANARY,020 7913 9120,(415) 555-0132\r\n", {
            "content-type": "text/csv",
          }),
      },
      "GET /logo": {
        id: "get_logo",
        mediaType: "image/png",
        answer: () =>
          new Raw(200, Uint8Array.of(0x89, 0x50, 0x4e, 0x47, 0), { "content-type": "image/png" }),
      },
    },
    {
      security: [{ key: [] }],
      components: {
        securitySchemes: { key: { type: "apiKey", in: "header", name: "Authorization" } },
        schemas: {
          Product: object({
            id: integer,
            name: text,
            colour: text,
            price: { type: "number" },
            stock: integer,
            addedAt: dateTime,
          }),
          Settings: object({ theme: text, level: text }),
        },
      },
    },
  );

const MEMBERS = rowsOf(12, (n) => ({
  id: n,
  姓名: `CANARY${n}`,
  gender: n % 2 ? "男" : "女",
  联系电话: `139120000${10 + n}`,
  joinTime: `2024-03-${10 + n} 08:00:00`,
}));
const ok = (data: unknown) => ({ code: "00000", msg: "好的", data });
const refusal = (msg: string) => ({ code: "B0001", msg, data: null });
const REPLY = object({ code: text, msg: text, data: {} });
const SHEET = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

export const faultyMembers = () =>
  serveApi({
    "POST /members/query": {
      id: "query_members",
      body: object({ filter: object({ gender: text, id: integer }), beginTime: dateTime }),
      reply: REPLY,
      answer({ filter = {}, beginTime = "" }) {
        if (/T/.test(beginTime)) return refusal("CANARY 日期格式错误");
        return ok(matching(MEMBERS, filter, "id").filter(({ joinTime }) => joinTime >= beginTime));
      },
    },
    "GET /members": {
      id: "list_members",
      reply: REPLY,
      answer: ({ pageNo = 1, pageSize }) =>
        ok({ list: pageOf(MEMBERS, pageNo - 1, pageSize), total: MEMBERS.length }),
    },
    "GET /members/export": {
      id: "export_members",
      mediaType: SHEET,
      answer: () =>
        new Raw(
          200,
          workbookOf([["编号", "备用"], ...MEMBERS.map((each) => [each.id, each.联系电话])]),
          { "content-type": SHEET },
        ),
    },
    "GET /members/{id}": {
      id: "get_member",
      reply: REPLY,
      answer: ({ id }) => (MEMBERS[id - 1] ? ok(MEMBERS[id - 1]) : refusal("CANARY 不存在")),
    },
  });

/** Its envelope has none of the usual names. */
export const faultyLedger = () =>
  serveApi({
    "GET /books": { id: "list_books", answer: () => ({ rc: "A0", why: "fine", data: IDS }) },
    "GET /books/{id}": {
      id: "get_book",
      answer: ({ id }) =>
        IDS[id - 1] ? { rc: "A0", why: "fine", data: IDS[id - 1] } : { rc: "B4", why: "CANARY" },
    },
  });
