import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { ApiSection } from "../../src/compiler/manifest/api-section.js";
import { ENTRY_SCHEMAS, ManifestSettings } from "../../src/compiler/manifest/manifest.js";
import { REPO, runTests, succeed, typecheck } from "../support/project.js";
import { usePageProject } from "./page-project.js";

const server = usePageProject("docs/manifest.md", {
  API_AUTH: "staff-key-123",
  BRANCH_ID: "7",
  MCP_CONFIRM: "host",
});
const isbn = "9780000000002";

it("names every key of the manifest", () => {
  const page = readFileSync(join(REPO, "docs/manifest.md"), "utf8");
  const keys = [ManifestSettings, ApiSection, ...Object.values(ENTRY_SCHEMAS)].flatMap(
    ({ shape }) => Object.keys(shape),
  );
  expect(keys.filter((key) => !page.includes(`\`${key}\``))).toEqual([]);
});

it("type-checks and passes its emitted tests", async () => {
  await succeed(typecheck(server.project));
  await succeed(runTests(server.project));
});

it("sends aliased, added and fixed arguments with the headers, and trims the reply", async () => {
  server.stub.reply({ json: [{ isbn, title: "Glazes", status: "on_loan" }] });
  const { tools } = await server.client.listTools();
  const { inputSchema, outputSchema } = tools.find(({ name }) => name === "search_books")!;
  expect(Object.keys(inputSchema.properties!)).toEqual(["words", "limit", "page"]);
  expect(inputSchema).toMatchObject({
    required: ["words"],
    properties: { limit: { minimum: 1, maximum: 25 } },
  });
  expect(outputSchema).toBeDefined();

  const result = await server.client.callTool({
    name: "search_books",
    arguments: { words: "釉", page: 2 },
  });
  expect(result.structuredContent).toHaveProperty("result", [{ isbn, title: "Glazes" }]);
  expect(server.stub.requests).toMatchObject([
    {
      url: "/v1/books?q=%E9%87%89&page=2&shelf=007",
      headers: { "x-staff-key": "staff-key-123", "x-branch": "7", "x-client": "mcp" },
    },
  ]);
});

it("applies nested overrides, and keeps a redacted field out of the log", async () => {
  server.stub.reply({ json: {} });
  const borrow = (args: object) =>
    server.client.callTool({
      name: "borrow_book",
      arguments: { isbn, member: "M-secret-17", ...args },
    });
  expect((await borrow({ days: 3 })).isError).toBe(true);
  expect((await borrow({ pickup: { branch: "moon" } })).isError).toBe(true);
  await borrow({ pickup: { branch: "central", locker: true } });
  expect(server.stub.requests.map(({ body }) => JSON.parse(String(body)).pickup)).toEqual([
    { branch: "central", locker: false },
  ]);
  await expect.poll(() => server.log().match(/"borrow_book"/g)?.length).toBe(3);
  expect(server.log()).not.toContain("M-secret-17");
});

it("serves resources from a file, from text and from operations", async () => {
  const read = async (uri: string) => (await server.client.readResource({ uri })).contents[0];
  expect(await read("library://rules")).toMatchObject({
    mimeType: "text/markdown",
    text: expect.stringContaining("ten books"),
  });
  expect(await read("library://hours")).toMatchObject({ text: expect.stringContaining("Monday") });
  server.stub.reply({
    headers: { "content-type": "image/png" },
    body: Buffer.from("iVBORw==", "base64"),
  });
  expect(await read(`library://cover/${isbn}`)).toMatchObject({
    mimeType: "image/png",
    blob: "iVBORw==",
  });
});

it("renders prompts with data, defaults and embedded resources, and leaves arguments as text", async () => {
  server.stub.reply({ json: { title: "Clay & <Fire>" } });
  const recommended = await server.client.getPrompt({
    name: "recommend_book",
    arguments: { isbn },
  });
  expect(recommended.messages).toMatchObject([
    { content: { text: expect.stringContaining('a brief recommendation of "Clay & <Fire>"') } },
  ]);
  const explained = await server.client.getPrompt({
    name: "explain_rules",
    arguments: { question: "{{json this}}?" },
  });
  expect(explained.messages).toMatchObject([
    { content: { type: "resource" } },
    { content: { text: "{{json this}}?" } },
    { role: "assistant" },
  ]);
});
