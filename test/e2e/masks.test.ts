// A generated server whose manifest says nothing of masking, except for two places that lift a mask.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type IncomingMessage, type ServerResponse, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text as bodyOf } from "node:stream/consumers";
import { afterAll, beforeAll, beforeEach, expect, it } from "vitest";
import { connect } from "../support/clients.js";
import { build, mcpkiln, succeed, workspace } from "../support/project.js";
import { json, object, text } from "../support/specs.js";

const ID = "110101199003070011";
const CREDENTIAL = "made-up-service-key-1";
const NOTE = "Checked ID 110101 19900307 0011_front.jpg, and logged in with password=Xk29pq7";

const Member = object({ id: text, idCard: text, ssn: { type: "integer" }, note: text, bio: text });
const id = { name: "id", in: "path", required: true, schema: text };
const replying = (schema: object) => ({
  responses: { 200: { description: "OK", ...json(schema) } },
});
const query = (name: string, schema: object = text) => ({ name, in: "query", schema });
const update = { ...replying(Member), requestBody: json(Member) };
const paths = {
  "/members": {
    get: {
      ...replying(Member),
      parameters: [query("certNo"), query("ssn", { type: "integer" }), query("q")],
    },
    post: update,
  },
  "/members/{id}": { parameters: [id], get: replying(Member), put: update, patch: update },
  "/keys": { post: replying(object({ id: text, key: text })) },
  "/api-keys": { post: replying(object({ id: text, secret: text })) },
};
const MANIFEST = `name: members
api: { source: spec.json, auth: { type: bearer } }
redact: { reveal: [cardNumber] }
tools:
  find_member: GET /members
  get_member: { operation: "GET /members/{id}", outputSchema: true }
  add_member: POST /members
  put_member: PUT /members/{id}
  patch_member: PATCH /members/{id}
  create_key: { operation: POST /keys, confirm: false }
  create_shown_key: { operation: POST /api-keys, confirm: false, reveal: [secret] }
`;

let members: Record<string, Record<string, unknown>>;
let requests: string[];
const api = createServer((request, response) => void answer(request, response));

async function answer(request: IncomingMessage, response: ServerResponse) {
  const { method, url = "" } = request;
  const [body, key] = [await bodyOf(request), url.split("/")[2] ?? "1"];
  requests.push(`${method} ${url}`);
  if (method === "PUT") members[key] = JSON.parse(body);
  if (method === "PATCH") Object.assign(members[key]!, JSON.parse(body));
  const issued = { id: "7", [url === "/keys" ? "key" : "secret"]: "made-up-issued-2" };
  response.setHeader("content-type", "application/json");
  response.end(JSON.stringify(url.endsWith("keys") ? issued : members[key]));
}

const space = workspace();
let project: string;
let env: Record<string, string>;
let session: Awaited<ReturnType<typeof connect>>;
const call = async (name: string, args = {}): Promise<Record<string, string>> => {
  const result = await session.client.callTool({ name, arguments: args });
  return (
    (result.structuredContent as Record<string, string>) ?? {
      error: JSON.stringify(result.content),
    }
  );
};
const writes = () => requests.filter((each) => !each.startsWith("GET"));

beforeAll(async () => {
  await once(api.listen(0, "127.0.0.1"), "listening");
  const API_BASE_URL = `http://127.0.0.1:${(api.address() as AddressInfo).port}`;
  env = { API_BASE_URL, API_AUTH: CREDENTIAL, MCP_CONFIRM: "host" };
  space.write("spec.json", { openapi: "3.1.0", info: { title: "Members", version: "1" }, paths });
  project = await space.create("server", ["--from", space.write("mcp.yaml", MANIFEST)]);
  await succeed(build(project));
  session = await connect(project, env);
  await session.client.listTools();
});
beforeEach(() => {
  requests = [];
  members = {
    1: { id: "1", idCard: ID, ssn: 219099999, note: NOTE, bio: "" },
    2: { id: "2", idCard: "E12345678", ssn: 219099998, note: "", bio: "" },
  };
});
afterAll(async () => {
  await session.client.close();
  api.close();
  space.remove();
});

it("a masked number is a token, which the output schema allows and a lookup takes", async () => {
  const { ssn, idCard } = await call("get_member", { id: "1" });
  expect([ssn, idCard]).toEqual(Array(2).fill(expect.stringMatching(/^mtk_/)));
  await call("find_member", { ssn, certNo: idCard });
  expect(requests.at(-1)).toBe(`GET /members?certNo=${ID}&ssn=219099999`);
  await call("find_member", { q: idCard });
  expect(requests.at(-1)).toBe(`GET /members?q=${ID}`);
  expect((await call("find_member", { q: `a ${idCard}` })).error).toContain("another field");
  expect(await call("find_member", { q: "mtk_platform_driver_register" })).toHaveProperty("id");
});

it("a session is read by its token, which no write takes as a name", async () => {
  const session = "0a1b2c3d4e5f60718293a4b5";
  Object.assign(members, { 1: { sessionId: session }, [session]: { bio: "found" } });
  const { sessionId } = await call("get_member", { id: "1" });
  expect(await call("get_member", { id: sessionId })).toEqual({ bio: "found" });
  expect((await call("put_member", { id: sessionId })).error).toContain("another field");
});

it.each(["put_member", "patch_member"])("%s edits around the tokens in a text", async (name) => {
  const before = structuredClone(members[1]);
  const { note } = await call("get_member", { id: "1" });
  expect(note).toMatch(/^Checked ID mtk_\S+_front.jpg, and logged in with password=mtk_\S+$/);
  const result = await call(name, { id: "1", note: `Done. ${note} today` });
  expect(members[1]).toEqual({ ...before, note: `Done. ${NOTE} today` });
  expect(JSON.stringify(result)).not.toMatch(/19900307|Xk29|_edit/);
});

it("a token in a text goes to no other field or record", async () => {
  const { note } = await call("get_member", { id: "1" });
  for (const [name, args] of [
    ["put_member", { id: "1", bio: note }],
    ["patch_member", { id: "2", note }],
    ["add_member", { note }],
  ] as const)
    expect((await call(name, args)).error).toContain("another field or record");
  const encoded = Buffer.from(note).toString("base64");
  expect((await call("put_member", { id: "1", note: encoded })).error).toContain("A mask stands");
  expect(writes()).toEqual([]);
});

it("the server's own credential is no token, and its mask is not written back", async () => {
  Object.assign(members[1]!, { token: CREDENTIAL, note: `Authorization: Bearer ${CREDENTIAL}` });
  const shown = await call("get_member", { id: "1" });
  expect(shown).toMatchObject({ token: "[redacted]", note: "Authorization: [redacted]" });
  expect((await call("put_member", { id: "1", note: shown.note })).error).toContain(
    "A mask stands",
  );
});

it("a call that issues a secret needs reveal, or a user who agrees to lose it", async () => {
  expect((await call("create_key")).error).toContain("reveal: [key]");
  expect(requests).toEqual([]);
  expect(await call("create_shown_key")).toMatchObject({ secret: "made-up-issued-2" });

  const questions: string[] = [];
  const { client } = await connect(
    project,
    { ...env, MCP_CONFIRM: "ask" },
    undefined,
    (question) => {
      questions.push(question.message);
      return { action: "accept", content: { confirm: true } };
    },
  );
  const result = await client.callTool({ name: "create_key", arguments: {} });
  await client.close();
  expect(result.structuredContent).toMatchObject({ key: expect.stringMatching(/^mtk_/) });
  expect(questions).toEqual([expect.stringContaining("nobody would get to see it")]);
});

it("the README shows each place where a mask is lifted", () => {
  expect(readFileSync(join(project, "src/generated/README.md"), "utf8")).toContain(
    "- Everywhere: `cardNumber`\n- In `create_shown_key`: `secret`",
  );
});

it("consecutive commands share their tokens, by a key that git ignores", async () => {
  const run = async (name: string, args: object) => {
    const flags = ["call", name, "--args", JSON.stringify(args), "--json"];
    return JSON.parse((await succeed(mcpkiln(flags, { cwd: project, env }))).stdout);
  };
  const { idCard } = (await run("get_member", { id: "1" })).structuredContent;
  await run("find_member", { certNo: idCard });
  expect(requests.at(-1)).toBe(`GET /members?certNo=${ID}`);
  expect(readFileSync(join(project, ".mcpkiln/.gitignore"), "utf8")).toBe("*\n");
});
