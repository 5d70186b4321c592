import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { parse } from "yaml";
import { type Stub, startStub } from "../../src/runtime/testing/stub.js";
import { type Connection, connect } from "../support/clients.js";
import { build, runTests, succeed, typecheck, workspace } from "../support/project.js";

const string = (more = {}) => ({ type: "string", ...more });
const object = (properties: object, required?: string[]) => ({
  type: "object",
  properties,
  required,
});
const content = (schema: object, type = "application/json") => ({
  content: { [type]: { schema } },
});
const ok = (schema: object, type?: string) => ({
  200: { description: "", ...content(schema, type) },
});
const post = (operationId: string, body: object, responses: object = ok({})) => ({
  post: { operationId, requestBody: { required: true, ...body }, responses },
});
const FILE = object(
  { content: string({ format: "byte", description: "The new content, which must be base64." }) },
  ["content"],
);

const SPEC = {
  openapi: "3.1.0",
  info: { title: "Archive", version: "1" },
  paths: {
    "/commits": post(
      "commit",
      content(object({ branch: string(), files: { type: "array", items: FILE } }, ["files"])),
    ),
    "/scans": post("scan", content(FILE)),
    "/uploads": post(
      "upload",
      content(object({ file: string({ format: "binary" }) }), "multipart/form-data"),
    ),
    "/exports": post("export", content(object({})), { 202: { description: "" } }),
    "/files": {
      get: {
        operationId: "files",
        responses: ok({
          type: "array",
          items: object({
            content: string(),
            encoding: string(),
            cursor: string({ format: "byte" }),
          }),
        }),
      },
    },
    "/feed": { get: { operationId: "feed", responses: ok(string(), "text/event-stream") } },
  },
};

const space = workspace();
let project: string;
let stub: Stub;
let server: Connection;
/** By route, since the names are not what is tested. */
let tools: Record<string, { name: string; entry: unknown }>;
const call = (route: string, args: Record<string, unknown> = {}) =>
  server.client.callTool({ name: tools[route]!.name, arguments: args });
const base64 = (text: string | Buffer) => Buffer.from(text).toString("base64");

beforeAll(async () => {
  project = await space.create("archive", ["--from", space.write("spec.json", SPEC)]);
  const manifest = parse(readFileSync(join(project, "mcp.yaml"), "utf8")) as { tools: object };
  tools = Object.fromEntries(
    Object.entries(manifest.tools).map(([name, entry]) => [
      entry.operation ?? entry,
      { name, entry },
    ]),
  );
  await succeed(build(project));
  stub = await startStub();
  server = await connect(project, { API_BASE_URL: stub.url });
});

afterAll(async () => {
  await server?.client.close();
  await stub?.close();
  space.remove();
});

it("drafts the settings for feeds and base64 arguments, and none for jobs or base64 replies", () => {
  expect(tools).toMatchObject({
    "POST /commits": { entry: { args: { "files.content": { encode: "base64" } } } },
    "POST /scans": { entry: "POST /scans" },
    "POST /exports": { entry: "POST /exports" },
    "GET /files": { entry: "GET /files" },
    "GET /feed": { entry: { stream: { waitMs: 5000 } } },
  });
});

it("type-checks and passes its emitted tests", async () => {
  await succeed(typecheck(project));
  await succeed(runTests(project, "tools"));
});

it("encodes plain text, and does not ask the model for base64", async () => {
  const listed = (await server.client.listTools()).tools;
  const commit = listed.find(({ name }) => name === tools["POST /commits"]!.name);
  expect(JSON.stringify(commit)).toContain("The new content. Plain text");
  expect(JSON.stringify(commit)).not.toMatch(/base64/i);

  stub.reply({ json: {} });
  const texts = ["\uFEFF理赔 😀\r\n", "", '{"a":1}', "YWJj"];
  await call("POST /commits", { files: texts.map((text) => ({ content: text })) });
  expect(JSON.parse(String(stub.requests.at(-1)?.body))).toEqual({
    files: texts.map((text) => ({ content: base64(text) })),
  });
});

it("decodes the fields that hold text, and names those that do not", async () => {
  const [gbk, cursor] = [base64(Buffer.from([0xc0, 0xed, 0xc5, 0xe2])), base64("next")];
  const others = [
    { content: gbk, encoding: "base64" },
    { content: "abcd", encoding: "none" },
    { content: null },
  ];
  const wrapped = base64("\uFEFF理赔\n").replace(/.{4}/, "$&\n");
  stub.reply({ json: [{ content: wrapped, encoding: "base64", cursor }, ...others] });
  expect((await call("GET /files")).structuredContent).toMatchObject({
    result: [{ content: "\uFEFF理赔\n", encoding: "utf-8", cursor }, ...others],
    _encoded: { paths: ["[1].content"] },
  });
});

it("uploads a file that is given as text", async () => {
  stub.reply({ json: {} });
  await call("POST /uploads", { file: { filename: "名单.csv", text: "姓名\n张三" } });
  expect(String(stub.requests.at(-1)?.body)).toContain("text/csv\r\n\r\n姓名\n张三\r\n");
  const both = await call("POST /uploads", { file: { text: "a", base64: "YQ==" } });
  expect(both.isError).toBe(true);
});
