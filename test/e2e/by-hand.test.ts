import { once } from "node:events";
import { cpSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { specOf } from "../commands/generate/support.js";
import { type Answering, CLIENTS, connect } from "../support/clients.js";
import { build, mcpkiln, succeed, typecheck, workspace } from "../support/project.js";

const MANIFEST = `version: 1
name: by-hand
api: { source: spec.json }
uses: [POST /orders]
synonyms: [[pet, critter]]
redact: { everywhere: [phone] }
tools:
  list_pets: GET /pets
  get_pet: GET /pets/{id}
`;
const Thing = { type: "object", required: ["id"], properties: { id: { type: "integer" } } };

const space = workspace();
let project: string;
let orders = 0;
const api = createServer(({ method }, response) => {
  response.writeHead(method === "POST" ? 201 : 404, { "content-type": "application/json" });
  response.end(JSON.stringify(method === "POST" ? { id: ++orders } : {}));
});

beforeAll(async () => {
  await once(api.listen(0, "127.0.0.1"), "listening");
  const pets = { "GET /pets": { reply: { type: "array", items: Thing } }, "GET /pets/{id}": {} };
  space.write("spec.json", specOf({ ...pets, "POST /orders": { reply: Thing } }));
  project = await space.create("server", ["--from", space.write("mcp.yaml", MANIFEST)]);
  cpSync(new URL("fixtures/by-hand/server.ts", import.meta.url), join(project, "src/server.ts"));
  await succeed(mcpkiln(["generate"], { cwd: project }));
  await succeed(build(project));
});

afterAll(() => {
  api.close();
  space.remove();
});

async function open(kind?: (typeof CLIENTS)[number], answer?: Answering, env = {}) {
  const API_BASE_URL = `http://127.0.0.1:${(api.address() as AddressInfo).port}`;
  const { client } = await connect(project, { API_BASE_URL, ...env }, kind, answer);
  onTestFinished(() => client.close());
  const call = async (name: string, args = {}) => {
    const { content } = await client.callTool({ name, arguments: args });
    return (content as { text: string }[])[0].text;
  };
  return { client, call };
}

it("type-checks", async () => {
  expect(await typecheck(project)).toMatchObject({ status: 0, stdout: "" });
});

describe.each(CLIENTS)("a form, through the %s client", (kind) => {
  it("is shown again after a bad answer, and the write before it is made once", async () => {
    const answers = [{ city: "Hefei", floor: 1.5 }, { city: "Hefei" }];
    const shown: string[] = [];
    const { call } = await open(kind, ({ message }) => {
      shown.push(message);
      return { action: "accept", content: answers.shift() };
    });
    const id = orders + 1;
    expect(JSON.parse(await call("place_order"))).toEqual({
      id,
      address: { city: "Hefei", floor: 1 },
    });
    expect(orders).toBe(id);
    expect(shown).toEqual(["Where to?", expect.stringContaining("floor")]);
  });

  it("can be declined", async () => {
    const { call } = await open(kind, () => ({ action: "decline" }));
    expect(JSON.parse(await call("place_order"))).toMatchObject({ address: "declined" });
  });
});

it("tells a client without forms that the write was already made", async () => {
  const { call } = await open();
  expect(await call("place_order")).toMatch(
    /^CONFIRMATION_REQUIRED[^]*write was made.*POST \/orders/,
  );
});

it("lists and checks a Zod 3 schema", async () => {
  const { client, call } = await open();
  const { tools } = await client.listTools();
  expect(tools.find(({ name }) => name === "repeat_word")?.inputSchema).toMatchObject({
    properties: { word: { type: "string", description: "The word." } },
    required: ["word"],
  });
  expect(await call("repeat_word", { word: "ha" })).toBe("haha");
  expect(await call("repeat_word", { word: 5, times: "x" })).toContain("INVALID_ARGUMENTS");
});

it("lists, completes, reads and masks a resource in code", async () => {
  const { client } = await open();
  expect((await client.listResources()).resources.map(({ uri }) => uri)).toContain(
    "branches://Hefei",
  );
  const ref = { type: "ref/resource", uri: "branches://{city}" } as const;
  const { completion } = await client.complete({ ref, argument: { name: "city", value: "H" } });
  expect(completion.values).toEqual(["Hangzhou", "Hefei"]);
  const read = JSON.stringify(await client.readResource({ uri: "branches://Hefei" }));
  expect(read).toContain("[redacted]");
  expect(read).not.toContain("13800138000");
  await expect(client.readResource({ uri: "branches://Oslo" })).rejects.toThrow(
    /no such|not found/i,
  );
});

it("converts the arguments of a prompt in code", async () => {
  const { client } = await open();
  const prompt = await client.getPrompt({ name: "visit", arguments: { city: "Hefei", days: "2" } });
  expect(prompt.messages).toMatchObject([{ content: { text: "Plan 3 nights in Hefei." } }]);
});

it("says where an id comes from in search, in describe_tool and after a 404", async () => {
  const { call } = await open(undefined, undefined, { MCP_TOOLS: "search" });
  expect(JSON.parse(await call("search_tools", { query: "critter" })).results).toContainEqual(
    expect.objectContaining({ name: "get_pet", idsFrom: { id: "list_pets" } }),
  );
  expect(JSON.parse(await call("describe_tool", { name: "get_pet" })).idsFrom).toEqual({
    id: ["list_pets"],
  });
  const failure = await call("call_read_tool", { name: "get_pet", arguments: { id: "Rex" } });
  expect(failure).toMatch(/^NOT_FOUND[^]*Look up id with list_pets\./);
});

it("covers tools in code in lint and in the generated README", async () => {
  const { stdout, stderr } = await mcpkiln(["lint", "--verbose"], { cwd: project });
  expect(stdout + stderr).toMatch(/src\/server\.ts:\d+.*delete_all_notes/);
  const readme = readFileSync(join(project, "src/generated/README.md"), "utf8");
  for (const name of ["place_order", "branches://{city}", "visit"]) expect(readme).toContain(name);
});

it("says that the code is stale after an edit to the manifest, until it is generated", async () => {
  space.write(
    "server/mcp.yaml",
    `${readFileSync(join(project, "mcp.yaml"), "utf8")}instructions: New.\n`,
  );
  expect((await build(project)).stderr).toContain("stale");
  expect((await mcpkiln(["list"], { cwd: project })).stderr).toContain("stale");
  await succeed(mcpkiln(["generate"], { cwd: project }));
  expect((await build(project)).stderr).toBe("");
});
