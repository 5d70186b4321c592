import { EventEmitter, once } from "node:events";
import Anthropic from "@anthropic-ai/sdk";
import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
import { McpServer } from "@modelcontextprotocol/server";
import { expect, it, onTestFinished } from "vitest";
import * as z from "zod";
import { converse } from "../src/converse.js";
import { calls, says, startScriptedModel, type Turn } from "./scripted-model.js";

const text = (value: string) => ({ content: [{ type: "text" as const, text: value }] });

/** Both SDKs are real. Only the model's words come from a script. */
async function start(turns: Turn[]) {
  const server = new McpServer({ name: "tools", version: "1.0.0" }, { instructions: "Be brief." });
  const shouted: string[] = [];
  server.registerTool(
    "shout",
    { description: "Upper-cases a word.", inputSchema: z.object({ word: z.string() }) },
    ({ word }) => {
      shouted.push(word);
      return text(word.toUpperCase());
    },
  );
  const door = new EventEmitter();
  server.registerTool("wait", {}, () => once(door, "knock").then(() => text("Come in")));
  server.registerTool("knock", {}, () => text(door.emit("knock") ? "Heard" : "Nobody there"));
  server.registerTool("draw", {}, () => ({
    content: [{ type: "image", mimeType: "image/png", data: "AAAA" }],
  }));

  const mcp = new Client({ name: "tests", version: "1.0.0" });
  const [near, far] = InMemoryTransport.createLinkedPair();
  await server.connect(far);
  await mcp.connect(near);
  const model = await startScriptedModel(turns);
  onTestFinished(async () => {
    model.close();
    await mcp.close();
  });

  const anthropic = new Anthropic({ baseURL: model.url, apiKey: "scripted", authToken: null });
  const ask = () => converse("Hello?", { anthropic, mcp, model: "scripted", maxTurns: 3 });
  const lastResults = () => model.requests.at(-1)?.messages.at(-1)?.content;
  return { ask, shouted, requests: model.requests, lastResults };
}

it("hands over the tools, and feeds back a result until the model stops", async () => {
  const call = calls({ a: ["shout", { word: "hi" }] });
  const { ask, requests } = await start([call, says("It is HI.")]);

  expect(await ask()).toBe("It is HI.");
  expect(requests[0]).toMatchObject({ model: "scripted", system: "Be brief." });
  expect(requests[0]?.tools?.[0]).toMatchObject({
    name: "shout",
    description: "Upper-cases a word.",
    input_schema: { type: "object", required: ["word"] },
  });
  expect(requests[1]?.messages).toEqual([
    { role: "user", content: "Hello?" },
    { role: "assistant", content: call.content },
    { role: "user", content: [{ type: "tool_result", tool_use_id: "a", content: "HI" }] },
  ]);
});

it("runs a turn's calls at the same time, and answers them in order", async () => {
  // The first cannot end until the second has run.
  const { ask, lastResults } = await start([
    calls({ a: ["wait", {}], b: ["knock", {}] }),
    says(""),
  ]);
  await ask();
  expect(lastResults()).toMatchObject([
    { tool_use_id: "a", content: "Come in" },
    { tool_use_id: "b", content: "Heard" },
  ]);
});

it("tells the model of a failed call, an unknown tool and content that it left out", async () => {
  const turn = calls({ a: ["shout", { word: 7 }], b: ["whisper", {}], c: ["draw", {}] });
  const { ask, lastResults } = await start([turn, says("Sorry.")]);
  expect(await ask()).toBe("Sorry.");
  expect(lastResults()).toMatchObject([
    { is_error: true, content: expect.stringContaining("word") },
    { is_error: true, content: expect.stringContaining("whisper") },
    { content: "[This host does not pass on image content.]" },
  ]);
});

it("stops a model that keeps calling, without running its last calls", async () => {
  const words = ["one", "two", "three", "four"];
  const { ask, shouted } = await start(words.map((word) => calls({ [word]: ["shout", { word }] })));
  await expect(ask()).rejects.toThrow("no answer after 3 turns");
  expect(shouted).toEqual(["one", "two"]);
});

it("runs no call from a reply that was cut off", async () => {
  const turn = calls({ a: ["shout", { word: "h" }] });
  const { ask, shouted } = await start([{ ...turn, stop_reason: "max_tokens" }]);
  await expect(ask()).rejects.toThrow("max_tokens");
  expect(shouted).toEqual([]);
});

it("fails with the API's own message", async () => {
  const { ask } = await start([]);
  await expect(ask()).rejects.toThrow("The script is over");
});
