import { expect, it } from "vitest";
import { runTests, succeed, typecheck } from "../support/project.js";
import { usePageProject } from "./page-project.js";

const server = usePageProject("docs/handlers.md", { API_RETRIES: "0" });
const call = (name: string, args = {}) => server.client.callTool({ name, arguments: args });
const isbn = "9780000000002";

it("type-checks and passes its tests, with those of unwritten handlers to do", async () => {
  await succeed(typecheck(server.project));
  expect((await succeed(runTests(server.project))).stdout).toContain("todo");
  expect(JSON.stringify(await call("renew_loan"))).toContain("NOT_IMPLEMENTED");
});

it("applies a default before the handler runs", async () => {
  server.stub.reply({ json: { id: 1, title: "Glazes", status: "on_shelf" } });
  await call("borrow_if_free", { isbn, member: "M-17" });
  expect(JSON.parse(String(server.stub.requests[1]?.body))).toEqual({
    isbn,
    member: "M-17",
    days: 14,
  });
});

it("serves the resource and the prompt", async () => {
  expect(JSON.stringify(await server.client.readResource({ uri: "branch://central" }))).toContain(
    "Kiln Lane",
  );
  await expect(server.client.readResource({ uri: "branch://harbour" })).rejects.toThrow(
    /not found/i,
  );
  const { messages } = await server.client.getPrompt({
    name: "greet_member",
    arguments: { name: "林" },
  });
  expect(messages).toMatchObject([{ content: { text: "Write a welcome for 林." } }]);
});

it("runs the hooks and the tool in code", async () => {
  server.stub.reply({ status: 203, json: {} });
  expect(JSON.stringify(await call("get_book", { isbn }))).toContain("From a cache");
  expect(server.stub.requests[0]?.headers["x-desk"]).toBe("front");
  server.stub.reply({ status: 503 });
  expect((await call("get_book", { isbn })).structuredContent).toMatchObject({
    advice: expect.any(String),
    _fallback: expect.anything(),
  });
  expect((await call("compute_fine", { daysLate: 3 })).structuredContent).toEqual({ cents: 60 });
});
