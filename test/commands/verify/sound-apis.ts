// Three services that do what their specs say, with the habits that could pass for faults.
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
} from "./mock-api.js";

const ORDERS = rowsOf(23, (n) => ({
  id: n,
  // Both have the form of something private.
  orderNo: `139000000${10 + n}`,
  checksum: `ab${13_900_000_000 + n}ff`,
  status: n % 3 ? "open" : "paid",
  amount: n * 10,
  currency: "CNY",
  note: null,
  createdAt: `2024-03-${10 + (n % 9)}T08:00:00Z`,
}));

/** The server puts an object in place of such a file. */
const RECEIPT = btoa(`%PDF-1.7${"\xe2\xe3".repeat(400)}`);

export const plainRest = () =>
  serveApi(
    {
      "GET /health": { id: "get_health", answer: () => ({ status: "UP", message: "All is well" }) },
      "GET /orders": {
        id: "list_orders",
        query: {
          page: { ...integer, minimum: 1, default: 1 },
          limit: integer,
          status: { enum: ["all", "open", "paid"] },
          currency: { enum: ["CNY", "USD"] },
          minAmount: integer,
          maxAmount: integer,
          createdFrom: dateTime,
          createdTo: dateTime,
          sort: text,
          q: text,
        },
        reply: object({ items: listOf(ref("Order")), total: integer }),
        answer({ page = 1, limit, status, currency = "CNY", q = "", ...range }) {
          // It uses neither end of a range without the other, and gives its last page again past the end.
          const rows = matching(ORDERS, status === "all" ? {} : { status }, "status")
            .filter(({ orderNo }) => orderNo.includes(q))
            .filter(
              ({ amount }) =>
                !(range.minAmount && range.maxAmount) ||
                (amount >= range.minAmount && amount <= range.maxAmount),
            )
            .filter(
              ({ createdAt }) =>
                !(range.createdFrom && range.createdTo) ||
                (createdAt >= range.createdFrom && createdAt <= range.createdTo),
            )
            .map((row) => ({ ...row, currency }));
          const last = Math.ceil(rows.length / (limit ?? 10));
          return {
            items: pageOf(rows, Math.max(Math.min(page, last), 1) - 1, limit),
            total: rows.length,
          };
        },
      },
      "GET /orders/{id}": {
        id: "get_order",
        reply: ref("Order"),
        answer: ({ id }) =>
          ORDERS[id - 1] ? { ...ORDERS[id - 1], etag: "a", receipt: RECEIPT } : new Raw(404),
      },
      "GET /orders/{id}/invoice": { id: "get_invoice", answer: () => new Raw(404) },
      "GET /orders/{id}/label": {
        id: "get_label",
        answer: () => new Raw(302, "", { location: "http://localhost:1/label.pdf" }),
      },
      "GET /orders/{id}/cancel": { id: "cancel_order", answer: () => ({}) },
      "GET /cache/kick": { id: "kick", answer: () => ({}) },
      "POST /orders": { id: "create_order", body: ref("Order"), answer: () => ({}) },
      "GET /coupons/{code}": {
        id: "get_coupon",
        answer: ({ code }) => (code === "SPRING-SALE-9" ? { percent: 5 } : new Raw(404)),
      },
      "GET /notices": {
        id: "list_notices",
        answer: () => ({ message: "None", took: 3, data: [] }),
      },
      "GET /stores": {
        id: "list_stores",
        answer: () => [
          { id: 1, address: "1 Harbour Road", email: "support@example.com", phone: "400-820-8820" },
          {
            id: 2,
            email: "office@example.com",
            phone: "+1 800 555 0100",
            supportPhone: "010-88886666",
          },
        ],
      },
    },
    {
      security: [{ key: [] }],
      components: {
        securitySchemes: { key: { type: "http", scheme: "bearer" } },
        schemas: {
          Order: object(
            {
              id: integer,
              orderNo: text,
              checksum: text,
              status: text,
              amount: integer,
              currency: text,
              note: text,
              receipt: text,
              createdAt: dateTime,
            },
            ["id"],
          ),
        },
      },
    },
  );

const USERS = rowsOf(12, (n) => ({
  userId: n,
  姓名: `测试${n}`,
  状态: n % 2 ? "在职" : "离职",
  deptId: 100 + (n % 3),
  phone: `139****00${10 + n}`,
  idCard: "11010519491231002X",
  password: `made-up-hash-${n}`,
}));
const wrapped = (fields: Json) =>
  object({ code: { ...integer, description: "200 成功" }, msg: text, ...fields });

export const ruoyiLike = () =>
  serveApi({
    "GET /system/user/list": {
      id: "list_users",
      query: { pageNum: integer, pageSize: integer, 状态: text, deptId: integer },
      reply: wrapped({ rows: listOf({ type: "object" }), total: integer }),
      answer(given) {
        // The top department holds the others.
        const rows = matching(USERS, given, "状态", given.deptId === "100" ? "" : "deptId");
        return {
          code: 200,
          msg: "查询成功",
          rows: pageOf(rows, (given.pageNum ?? 1) - 1, given.pageSize),
          total: rows.length,
        };
      },
    },
    "GET /system/user/{userId}": {
      id: "get_user",
      reply: wrapped({ data: { type: "object" } }),
      answer: ({ userId }) =>
        USERS[userId - 1]
          ? { code: 200, msg: "操作成功", data: USERS[userId - 1] }
          : { code: 500, msg: "用户不存在" },
    },
  });

const EVENTS = rowsOf(7, (n) => ({ id: `e${n}`, kind: n % 2 ? "push" : "fork" }));

export const cursorPaged = () =>
  serveApi(
    {
      "GET /events": {
        id: "list_events",
        query: { cursor: text, limit: integer, kind: text },
        reply: object({
          data: listOf(object({ id: text, kind: text })),
          next_cursor: { ...text, nullable: true },
        }),
        answer({ cursor = "c0", limit = 5, ...given }) {
          const [rows, from] = [matching(EVENTS, given, "kind"), Number(cursor.slice(1))];
          const to = from + Number(limit);
          return { data: rows.slice(from, to), next_cursor: to < rows.length ? `c${to}` : null };
        },
      },
      "GET /kinds": { id: "list_kinds", answer: () => ["push", "fork"] },
    },
    {
      security: [{ login: [] }],
      components: { securitySchemes: { login: { type: "http", scheme: "basic" } } },
    },
  );
