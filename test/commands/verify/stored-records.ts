// A service that keeps records in memory. Each kind of record has a habit of its own.
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

type Row = Record<string, unknown>;

const json = (schema: object) => ({ content: { "application/json": { schema } } });
const gives = (schema: object) => ({ responses: { 200: { description: "OK", ...json(schema) } } });
const FIELDS = {
  name: { type: "string" },
  remark: { type: "string" },
  floor: { type: "integer" },
  tags: { type: "array", items: { type: "string" } },
  openedAt: { type: "string", format: "date-time" },
  isDefault: { type: "boolean" },
};
const RECORD = { type: "object", properties: { id: { type: "integer" }, ...FIELDS } };
const LIST = { type: "array", items: RECORD };
const takes = (required: string[], properties: object = FIELDS) => ({
  requestBody: { required: true, ...json({ type: "object", required, properties }) },
});
const id = (place: string) => [
  { name: "id", in: place, required: true, schema: { type: "integer" } },
];

function routes(noun: string, { update = "put", deletes = true, description = "" } = {}) {
  const named = (verb: string) => ({ operationId: `${verb}_${noun}`, ...gives(RECORD) });
  return {
    [`/${noun}s`]: {
      get: { operationId: `list_${noun}s`, ...gives(LIST) },
      post: { ...named("create"), ...takes(["name"]), description },
    },
    [`/${noun}s/{id}`]: {
      parameters: id("path"),
      get: named("get"),
      [update]: { ...named("update"), ...takes([]) },
      ...(deletes && { delete: named("delete") }),
    },
  };
}

const COUNT = gives({ type: "integer" });

export const SPEC = {
  openapi: "3.1.0",
  info: { title: "Clinic", version: "1" },
  paths: {
    ...routes("plan"),
    // Its PATCH replaces the record.
    ...routes("bed", { update: "patch" }),
    // These two creates answer with the first record, and the second overwrites it.
    ...routes("room"),
    ...routes("desk"),
    // So does this one, which has no list.
    ...routes("chair"),
    "/chairs": { post: routes("chair")["/chairs"]!.post },
    // Its delete succeeds and deletes nothing.
    ...routes("locker"),
    // Its create stores the record, and then fails.
    ...routes("shift"),
    // Its create refuses a floor.
    ...routes("lift"),
    ...routes("visit", { deletes: false }),
    ...routes("payment"),
    ...routes("message"),
    ...routes("permission"),
    ...routes("booking", { description: "Sends a text to the patient." }),
    // As MyBatis does, these answer with the number of rows, which is also another record's id.
    "/ward/list": { get: { operationId: "list_wards", ...gives(LIST) } },
    "/ward/get": { get: { operationId: "get_ward", parameters: id("query"), ...gives(RECORD) } },
    "/ward/add": { post: { operationId: "add_ward", ...takes([], RECORD.properties), ...COUNT } },
    "/ward/update": {
      post: { operationId: "update_ward", ...takes(["id"], RECORD.properties), ...COUNT },
    },
    "/ward/delete": { post: { operationId: "delete_ward", parameters: id("query"), ...COUNT } },
  },
};

const seeded = (): Row[] =>
  [1, 2].map((each) => ({
    id: each,
    name: `Stored ${each}`,
    remark: "Private",
    createdAt: "2024-03-01",
    floor: each,
    openedAt: "2024-03-01 08:00:00",
  }));

export async function startStore() {
  const tables = new Map<string, Row[]>();
  const rowsOf = (noun: string) => tables.get(noun) ?? tables.set(noun, seeded()).get(noun)!;
  const store = {
    /** Each request, as `METHOD /path`. */
    requests: [] as string[],
    /** Runs before a write is answered. */
    onWrite: async (_request: string) => {},
    /** The kinds whose records differ from those that they started with. */
    changed: () =>
      Object.fromEntries(
        [...tables].filter(([, rows]) => JSON.stringify(rows) !== JSON.stringify(seeded())),
      ),
    reset() {
      tables.clear();
      store.requests = [];
      store.onWrite = async () => {};
    },
  };

  function answer(method: string, url: URL, body: Row): [number, unknown] {
    const [, plural = "", part] = url.pathname.split("/");
    const noun = plural.replace(/s$/, "");
    const rows = rowsOf(noun);
    const key = Number(part) || Number(url.searchParams.get("id") ?? body.id);
    const at = rows.findIndex((row) => row.id === key);
    const done = (row: unknown): [number, unknown] => [200, noun === "ward" ? 1 : row];
    if (method === "GET" && !key) return [200, rows];
    if (method === "POST" && (!part || part === "add")) {
      if (noun === "lift" && "floor" in body) return [400, { message: "No such floor" }];
      if (noun === "room") return done(rows[0]);
      if (noun === "desk" || noun === "chair") return done(Object.assign(rows[0]!, body));
      rows.push({ id: 77, ...body });
      return noun === "shift" ? [500, {}] : done(rows.at(-1));
    }
    if (at === -1) return [404, {}];
    if (method === "GET") return [200, rows[at]];
    if (method !== "DELETE" && part !== "delete") return done((rows[at] = { id: key, ...body }));
    return done(noun === "locker" ? {} : rows.splice(at, 1)[0]);
  }

  async function serve(request: IncomingMessage, response: ServerResponse) {
    const { method = "", url = "" } = request;
    store.requests.push(`${method} ${url}`);
    const body = JSON.parse((await text(request)) || "{}");
    const [status, reply] = answer(method, new URL(url, "http://localhost"), body);
    if (method !== "GET") await store.onWrite(`${method} ${url}`);
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(reply));
  }

  const server = createServer((request, response) => void serve(request, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return Object.assign(store, { url, close: () => server.close() });
}
