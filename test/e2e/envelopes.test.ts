import { afterAll, beforeAll, expect, it } from "vitest";
import { type Stub, startStub } from "../../src/runtime/testing/stub.js";
import { errorOf } from "../../src/runtime/testing/test-server.js";
import { type Connection, connect } from "../support/clients.js";
import { build, succeed, workspace } from "../support/project.js";
import { object, specOf, text } from "../support/specs.js";

const spec = (code: object) => {
  const schema = object({ code, msg: text, data: object({ name: text, city: text }) });
  const responses = { 200: { description: "OK", content: { "application/json": { schema } } } };
  return specOf({ "GET /member": { responses }, "POST /notes": { responses } });
};
// Neither API states an envelope, and `select` leads through the wrapper.
const MANIFEST = `name: members
api: { source: known.json }
apis: { other: { source: unknown.json } }
tools:
  get_name: { operation: GET /member, select: [data.name] }
  add_note: { operation: other POST /notes, select: [data.name] }
  add_quietly: { description: Adds a note., uses: [other POST /notes], input: { fails: { type: boolean } } }
`;
const HANDLER = `export default async function (input, { api }) {
  await api["other POST /notes"]({});
  if (input.fails) throw new Error("A fault of the handler");
}`;

const space = workspace();
let stub: Stub;
let server: Connection;

async function call(name: string, json: object, args = {}) {
  stub.reply(() => ({ json }));
  const lines = () =>
    server
      .log()
      .split("\n")
      .filter((line) => line.includes('"outcome"'));
  const before = lines().length;
  const result = await server.client.callTool({ name, arguments: args });
  await expect.poll(() => lines().length).toBeGreaterThan(before);
  return { result, audit: JSON.parse(lines().at(-1)!).outcome };
}

beforeAll(async () => {
  space.write("known.json", spec({ type: "integer", description: "0 on success" }));
  space.write("unknown.json", spec({ type: "integer" }));
  const project = await space.create("members", ["--from", space.write("mcp.yaml", MANIFEST)]);
  space.write("members/src/handlers/add_quietly.ts", HANDLER);
  await succeed(build(project));
  stub = await startStub();
  server = await connect(project, { API_BASE_URL: stub.url, OTHER_API_BASE_URL: stub.url });
});
afterAll(async () => {
  await server.client.close();
  await stub.close();
  space.remove();
});

it("judges by a detected envelope, and leaves it on for `select`", async () => {
  const { result, audit } = await call("get_name", { code: 0, data: { name: "王芳", city: "a" } });
  expect([result.structuredContent, audit]).toEqual([{ data: { name: "王芳" } }, "ok"]);
  const failed = await call("get_name", { code: 1001, msg: "无此会员", data: null });
  expect(errorOf(failed.result)).toMatchObject({ code: "REJECTED", error: "无此会员" });
});

it("claims no success for a code that is not known", async () => {
  const json = { code: 1001, msg: "余额不足", data: null };
  const { result, audit } = await call("add_note", json);
  expect([result.structuredContent, audit]).toEqual([json, "unknown"]);
  expect((await call("add_note", { ...json, code: 500 })).audit).toBe("REJECTED");

  const quiet = await call("add_quietly", json, { fails: false });
  expect(quiet.result.structuredContent).toEqual({ outcome: "unknown", result: null });
  const { hint } = errorOf((await call("add_quietly", json, { fails: true })).result);
  expect(hint).toMatch(/^The outcome is unknown/);
});
