import { expect, it } from "vitest";
import * as z from "zod";
import { defineServer, defineTool } from "../../../src/runtime/index.js";
import { errorOf, useTestServer } from "../../../src/runtime/testing/test-server.js";

const renew = defineTool({
  name: "renew",
  description: "Renews a loan.",
  confirm: true,
  input: z.object({}),
  handler: async (_, { ask }) => (await ask("For how long?", z.object({ days: z.int() }))) ?? "No",
});
const catalog = { name: "desk", version: "1", toolMode: "list" as const, groups: [] };
const server = useTestServer(defineServer({ catalog, tools: [renew] }));

it("confirms a call, and then fills in its handler's form", async () => {
  const result = await server.call("renew", {}, { answers: [true, { days: 7 }] });
  expect(result.structuredContent).toEqual({ days: 7 });
  expect(server.questions).toEqual([expect.stringContaining("renew"), "For how long?"]);
  expect(server.logs.at(-1)).toMatchObject({ outcome: "ok", confirmedBy: "user" });
});

it("declines either", async () => {
  expect(errorOf(await server.call("renew", {}, { answers: [false] }))?.code).toBe("DECLINED");
  const { content } = await server.call("renew", {}, { answers: [true, false] });
  expect(content).toEqual([{ type: "text", text: "No" }]);
});

it("fails a test whose answers are not the ones asked for", async () => {
  await expect(server.call("renew", {}, { answers: [true] })).rejects.toThrow("For how long?");
  await expect(server.call("renew", {}, { answers: [false, true] })).rejects.toThrow("2 answers");
});

it("is a host that cannot ask when it has no answers", async () => {
  expect(errorOf(await server.call("renew"))?.code).toBe("CONFIRMATION_REQUIRED");
});
