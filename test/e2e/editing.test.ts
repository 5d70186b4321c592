import { describe, expect, it } from "vitest";
import type { StubReply } from "../../src/runtime/testing/stub.js";
import { errorOf } from "../../src/runtime/testing/test-server.js";
import { runTests, succeed, typecheck } from "../support/project.js";
import { useStaffProject } from "./staff-project.js";

const server = useStaffProject();
const call = (name: string, args: Record<string, unknown>) =>
  server.client.callTool({ name, arguments: args });

const ID_CARD = "11010519491231002X";
const STORED = `{"id":1790000000000000001,"name":"王芳","phone":"1","idCard":"${ID_CARD}","salary":12.10,"hiredAt":"2020-01-02 03:04:05","tags":["a","b"],"address":{"city":"北京","street":"东路","geo":"x"},"dept":{"id":3,"name":"ICU"},"roleIds":null,"createdBy":"admin","unlisted":true}`;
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
    expect(server.stub.requests.map(({ url }) => url)).toEqual(["/staff/9", "/staff/9"]);
    expect(written()[0]?.headers["if-match"]).toBe('"v7"');
    expect(String(written()[0]?.body)).toBe(
      `{"id":1790000000000000001,"name":"王芳","phone":"2","idCard":"${ID_CARD}","salary":12.10,"hiredAt":"2020-01-02 03:04:05","tags":["a","b"],"address":{"city":"北京","street":"东路"},"dept":{"id":3,"name":"ICU"},"roleIds":[2,5],"unlisted":true,"org":"north"}`,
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
    ]);
    expect(written()[0]?.headers["if-match"]).toBeUndefined();
  });

  it.for<[string, StubReply, string]>([
    ["a 404", { status: 404 }, "NOT_FOUND"],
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
