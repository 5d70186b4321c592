import { describe, expect, it } from "vitest";
import type { StubReply } from "../../src/runtime/testing/stub.js";
import { errorOf } from "../../src/runtime/testing/test-server.js";
import { runTests, succeed, typecheck } from "../support/project.js";
import { useStaffProject } from "./staff-project.js";

const server = useStaffProject();
const call = (name: string, args: Record<string, unknown>) =>
  server.client.callTool({ name, arguments: args });

const ID_CARD = "11010519491231002X";
const STORED = `{"id":9,"no":1790000000000000001,"name":"王芳","phone":"1","idCard":"${ID_CARD}","salary":12.10,"hiredAt":"2020-01-02 03:04:05","tags":["a","b"],"address":{"city":"北京","street":"东路","geo":"x"},"dept":{"id":3,"name":"ICU"},"roleIds":null,"createdBy":"admin","unlisted":true}`;
const SAVED = { json: { code: 0, msg: "ok", data: "saved" } };

function serve(read: StubReply, write: StubReply = SAVED): void {
  server.stub.reply(({ method }) => (method === "GET" ? read : write));
}

function record(data = STORED, headers = {}): StubReply {
  return {
    headers: { "content-type": "application/json", ...headers },
    body: `{"code":0,"msg":"ok","data":${data},"roleIds":[2,5]}`,
  };
}

const written = () => server.stub.requests.filter(({ method }) => method !== "GET");
const body = () => JSON.parse(String(written()[0]?.body)) as Record<string, unknown>;

it("type-checks and passes its emitted tests", async () => {
  await succeed(typecheck(server.project));
  await succeed(runTests(server.project, "tools"));
});

describe("mergeFrom", () => {
  it("requires only what finds the record", async () => {
    const { tools } = await server.client.listTools();
    const required = Object.fromEntries(tools.map((it) => [it.name, it.inputSchema.required]));
    expect(required).toMatchObject({
      edit_staff: ["id"],
      edit_ward: ["wardId"],
      edit_note: ["no"],
    });
  });

  it("writes back every other field as it was stored", async () => {
    serve(record(STORED, { etag: '"v7"' }));
    expect(errorOf(await call("edit_staff", { id: "9", phone: "2" }))).toBeUndefined();
    expect(server.stub.requests.map(({ url }) => url)).toEqual([
      "/staff/9",
      "/staff/9",
      "/staff/9",
    ]);
    expect(written()[0]?.headers["if-match"]).toBe('"v7"');
    expect(String(written()[0]?.body)).toBe(
      `{"id":9,"no":1790000000000000001,"name":"王芳","phone":"2","idCard":"${ID_CARD}","salary":12.10,"hiredAt":"2020-01-02 03:04:05","tags":["a","b"],"address":{"city":"北京","street":"东路"},"dept":{"id":3,"name":"ICU"},"roleIds":[2,5],"unlisted":true,"org":"north"}`,
    );
  });

  it("merges objects, and replaces lists and references to other records", async () => {
    serve(record());
    const change = { address: { city: "上海" }, tags: ["c"], dept: { id: 4 } };
    await call("edit_staff", { id: "9", ...change, hiredAt: "2021-05-06T00:00:00Z" });
    const { address, tags, dept, hiredAt } = body();
    expect({ address, tags, dept, hiredAt }).toEqual({
      ...change,
      address: { city: "上海", street: "东路" },
      hiredAt: "2021-05-06 08:00:00",
    });
  });

  it("fills a write's query, with arguments paired by hand and no If-Match", async () => {
    serve(record('{"name":"内科","floor":3}', { etag: '"v1"' }));
    await call("edit_ward", { wardId: "4", floor: "5" });
    expect(server.stub.requests.map(({ url }) => decodeURI(url))).toEqual([
      "/ward/get?id=4",
      "/ward/update?wardId=4&name=内科&floor=5",
      "/ward/get?id=4",
    ]);
    expect(written()[0]?.headers["if-match"]).toBeUndefined();
  });

  it.for<[string, StubReply, string]>([
    ["a 404, when the call is no whole record", { status: 404 }, "INVALID_ARGUMENTS"],
    ["the record of another id", record('{"id":10,"name":"李雷"}'), "CONFLICT"],
    ["a failing envelope", { json: { code: 500, msg: "No" } }, "REJECTED"],
    ["null data", record("null"), "NOT_FOUND"],
    ["no data", { json: { code: 0, msg: "ok" } }, "NOT_FOUND"],
    ["a blank record", record('{"id":null,"name":null}'), "NOT_FOUND"],
    ["an empty reply", { status: 204 }, "NOT_FOUND"],
    ["a list", record("[]"), "UPSTREAM_ERROR"],
    ["another record", { json: { colour: "red" } }, "UPSTREAM_ERROR"],
    ["text", { body: "maintenance" }, "UPSTREAM_ERROR"],
    ["a record without a required field", record('{"id":9}'), "INVALID_ARGUMENTS"],
    ["a value that the service masked", record('{"name":"王**"}'), "INVALID_ARGUMENTS"],
  ])("writes nothing after reading %s", async ([, reply, code]) => {
    serve(reply);
    const error = errorOf(await call("edit_staff", { id: "9", phone: "2" }));
    expect(error).toMatchObject({ code, hint: expect.stringContaining("Nothing was written") });
    expect(written()).toEqual([]);
  });

  it("checks each call when the spec does not describe the record", async () => {
    serve({ json: { no: "1", title: "Old" } });
    expect(errorOf(await call("edit_note", { no: "1", title: "New" }))?.error).toContain("body");
    expect(written()).toEqual([]);
    await call("edit_note", { no: "1", body: "Text" });
    expect(body()).toEqual({ no: "1", title: "Old", body: "Text" });
  });

  it("reports a record that changed meanwhile as a conflict", async () => {
    serve(record(STORED, { etag: '"v7"' }), { status: 412 });
    expect(errorOf(await call("edit_staff", { id: "9", phone: "2" }))?.code).toBe("CONFLICT");
    expect(written()).toHaveLength(1);
  });

  it("masks a stored value that the write's error quotes", async () => {
    serve(record(), { json: { code: 500, msg: `Duplicate entry ${ID_CARD}` } });
    const result = await call("edit_staff", { id: "9", phone: "2" });
    expect(errorOf(result)?.error).toContain("Duplicate entry");
    expect(JSON.stringify(result) + server.log()).not.toContain(ID_CARD);
  });

  it("merges what a handler sends through `upstream`, and never loses a field unasked", async () => {
    const args = { id: "9", name: "李雷", org: "north" };
    serve(record());
    expect(errorOf(await call("raise_staff", args))).toBeUndefined();
    expect(body()).toMatchObject({ id: 9, name: "李雷", salary: 20, phone: "1", roleIds: [2, 5] });
    serve(record('{"id":9,"phone":"138****1234"}'));
    expect(errorOf(await call("raise_staff", args))?.error).toContain("phone");
    expect(written()).toEqual([]);
  });

  it("keeps both of two edits that are made at once", async () => {
    let stored = STORED;
    server.stub.reply(async ({ method, body: sent }) => {
      if (method !== "GET") return ((stored = String(sent)), SAVED);
      const reply = record(stored);
      await new Promise((resolve) => setTimeout(resolve, 30));
      return reply;
    });
    await Promise.all([
      call("edit_staff", { id: "9", phone: "2" }),
      call("edit_staff", { id: "9", name: "李雷" }),
    ]);
    expect(JSON.parse(stored)).toMatchObject({ phone: "2", name: "李雷" });
  });
});

describe("a Spring service's nulls", () => {
  it("are accepted in optional fields at any depth, and refused in required ones", async () => {
    serve(record());
    await call("edit_staff", { id: "9", phone: null, address: { city: null } });
    expect(body()).toMatchObject({ phone: null, address: { city: null, street: "东路" } });
    expect(errorOf(await call("edit_staff", { id: "9", name: null }))?.code).toBe(
      "INVALID_ARGUMENTS",
    );
  });

  it("pass through a handler that reads and writes", async () => {
    serve(record('{"name":"王芳","phone":null}'));
    expect(errorOf(await call("rename_staff", { name: "李雷" }))).toBeUndefined();
    expect(body()).toEqual({ name: "李雷", phone: null, tags: ["a"] });
  });
});

describe("a reply that is declared as a file", () => {
  it.for(['{"b": 1.10,\n  "2": 0, "code": 0, "data": 1}\n', "[1.0]", " ", ""])(
    "keeps the text %j",
    async (text) => {
      for (const type of ["text/plain", "application/json"]) {
        serve({ headers: { "content-type": type }, body: text });
        const { content } = await call("get_file", { name: "a" });
        expect(content).toEqual([{ type: "text", text }]);
      }
    },
  );

  it("is still a failure when it holds a failing envelope", async () => {
    serve({ json: { code: 500, msg: "No such file" } });
    expect(errorOf(await call("get_file", { name: "a" }))?.code).toBe("REJECTED");
  });

  it("is not a Spring handler's String, which may be JSON", async () => {
    serve({ headers: { "content-type": "text/plain" }, body: '{"code":0,"data":{"a":1}}' });
    expect((await call("get_legacy", {})).structuredContent).toEqual({ a: 1 });
  });
});

describe("after a write", () => {
  it("null data says ok, with the service's message", async () => {
    const reply = { json: { code: 0, msg: "已保存", data: null } };
    serve(record(), reply);
    const { structuredContent } = await call("edit_staff", { id: "9", phone: "2" });
    expect(structuredContent).toMatchObject({
      ok: true,
      status: 200,
      message: "已保存",
      result: null,
    });
    serve(reply);
    expect((await call("get_staff", { id: "9" })).structuredContent).toEqual({ result: null });
  });

  it("a handler's Map and Set keep their members", async () => {
    serve(record());
    const { structuredContent } = await call("rename_staff", { name: "a" });
    expect(structuredContent).toEqual({ byName: { a: [1, 2] } });
  });

  const made = { retryable: false, hint: expect.stringContaining("The write was made: PUT /") };

  it.for(["throw", "cycle"])("a handler's failure says that it was made: %s", async (name) => {
    serve(record());
    expect(errorOf(await call("rename_staff", { name }))).toMatchObject(made);
  });

  it("a reply that is withheld says that it was made", async () => {
    serve({}, { headers: { "content-type": "application/pdf" }, body: "%PDF-1.7" });
    expect(errorOf(await call("save_note", {}))).toMatchObject({ code: "FORBIDDEN", ...made });
  });

  it("JSON that a closed connection cut short is an error", async () => {
    const cut = {
      headers: {
        "content-type": "application/json",
        connection: "close",
        "transfer-encoding": "identity",
      },
      body: '{"code":0,"data":[{"note":"a}]}',
    };
    serve(cut, cut);
    const code = "UPSTREAM_UNAVAILABLE";
    expect(errorOf(await call("get_staff", { id: "9" }))).toMatchObject({ code, retryable: true });
    expect(errorOf(await call("save_note", {}))).toMatchObject({ code, ...made });
    // The part that is missing may have been an envelope's failure.
    serve(record(), cut);
    expect(errorOf(await call("edit_staff", { id: "9" }))?.details).toEqual({ outcome: "unknown" });
  });
});
