import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { afterAll, beforeAll, expect, it } from "vitest";
import { specOf } from "./generate/support.js";
import { mcpkiln, workspace } from "../support/project.js";

/** The one call that the scripted model makes for each request. */
const SCRIPT: Record<string, [tool: string, args: object]> = {
  "Show pet 7": ["get_pet", { id: "7" }],
  "Show pet 8": ["get_pet", { id: "9" }],
  "Which orders are there?": ["list_pets", {}],
  "Delete pet 7": ["delete_pet", { id: "7" }],
};
const CASES = `cases:
  - { ask: Show pet 7, calls: [{ tool: get_pet, args: { id: 7 } }] }
  - { ask: Show pet 8, calls: [{ tool: get_pet, args: { id: 8 } }] }
  - { ask: "Which orders are there?", calls: [{ tool: list_orders }] }
  - { ask: Delete pet 7, calls: [{ tool: delete_pet }] }
`;

function openAiReply(call?: [string, object]): object {
  const tool_calls = call && [
    { id: "1", type: "function", function: { name: call[0], arguments: JSON.stringify(call[1]) } },
  ];
  const message = { role: "assistant", content: call ? null : "Done.", tool_calls };
  return {
    choices: [{ message, finish_reason: call ? "tool_calls" : "stop" }],
    usage: { prompt_tokens: 100, completion_tokens: 10 },
  };
}

function anthropicReply(call?: [string, object]): object {
  const block = call
    ? { type: "tool_use", id: "1", name: call[0], input: call[1] }
    : { type: "text", text: "Done." };
  return {
    type: "message",
    content: [block],
    stop_reason: call ? "tool_use" : "end_turn",
    usage: { input_tokens: 100, output_tokens: 10 },
  };
}

/** It is the model under /v1, and the real API elsewhere. */
const apiRequests: string[] = [];
const server = createServer((request, response) => {
  response.setHeader("content-type", "application/json");
  if (!request.url?.startsWith("/v1/")) {
    apiRequests.push(`${request.method} ${request.url}`);
    response.writeHead(409).end("{}");
    return;
  }
  void json(request).then((body) => {
    const { messages } = body as { messages: { role: string }[] };
    const ask = Object.keys(SCRIPT).find((each) => JSON.stringify(messages).includes(each)) ?? "";
    const call = messages.some(({ role }) => role === "assistant") ? undefined : SCRIPT[ask];
    const reply = request.url === "/v1/messages" ? anthropicReply : openAiReply;
    response.end(JSON.stringify(reply(call)));
  });
});

const space = workspace();
let project: string;
let origin: string;

beforeAll(async () => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const spec = specOf({
    "GET /pets": { id: "listPets" },
    "GET /pets/{id}": { id: "getPet" },
    "DELETE /pets/{id}": { id: "deletePet" },
    "GET /orders": { id: "listOrders" },
  });
  project = await space.create("shop", [
    "--from",
    space.write("spec.json", spec),
    "--base-url",
    origin,
  ]);
  space.write("shop/evals.yaml", CASES);
});

afterAll(() => {
  server.close();
  space.remove();
});

const evaluate = (...flags: string[]) =>
  mcpkiln(["eval", "--model", "scripted", "--model-url", `${origin}/v1`, ...flags], {
    cwd: project,
  });
const outcomesOf = (stdout: string): string[] =>
  JSON.parse(stdout).cases.map((each) => each.attempts[0].outcome);

it.each(["openai", "anthropic"])(
  "tells kinds of miss apart through %s's API, on the mock",
  async (provider) => {
    const { status, stdout } = await evaluate("--provider", provider, "--json", "--repeat", "2");
    expect(status).toBe(1);
    expect(outcomesOf(stdout)).toEqual(["passed", "wrong-argument", "wrong-tool", "passed"]);
    const { cases, confusions } = JSON.parse(stdout);
    expect(cases[0].attempts[1].tokens).toEqual({ input: 200, output: 20 });
    expect(confusions).toEqual([{ expected: "list_orders", chosen: "list_pets", count: 2 }]);
    expect(apiRequests).toEqual([]);
  },
);

it("makes no write on the real API, and compares with a saved run", async () => {
  const saved = space.write("saved.json", { cases: [{ ask: "Show pet 7", rate: 1 }] });
  const { stdout } = await evaluate("--real-api", "--compare", saved);
  expect(stdout).toMatch(/0%, was 100% +Show pet 7\n.*tool-failed/);
  expect(stdout).toContain("(not run)");
  expect(apiRequests.splice(0)).toEqual(["GET /pets/7", "GET /pets/9", "GET /pets"]);
});

it("checks search with no model, and refuses a case that names no tool", async () => {
  const search = (...flags: string[]) =>
    mcpkiln(["eval", "--search-only", ...flags], { cwd: project });
  expect(await search()).toMatchObject({ status: 0, stdout: expect.stringContaining("4 of 4") });
  const file = space.write("bad.yaml", "cases: [{ ask: Hello, never: [delete_pets] }]");
  expect(await search("--file", file)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Did you mean "delete_pet"'),
  });
});
