import { expect, it } from "vitest";
import { useTestServer } from "../src/runtime/testing/index.js";
import definition from "../src/server.js";

const server = useTestServer(definition);

it("puts the style guide before the code, and leaves the code as it is", async () => {
  const code = 'if (a < b && c) render("{{name}}");';
  const { messages } = await server.client.getPrompt({ name: "review_code", arguments: { code } });
  expect(messages.map(({ content }) => content)).toMatchObject([
    { resource: { uri: "guide://style", text: expect.stringContaining("# Style guide") } },
    { text: expect.stringContaining(code) },
  ]);
});

it("fills in the defaults of a lesson", async () => {
  const { messages } = await server.client.getPrompt({
    name: "teach_vocabulary",
    arguments: { topic: "travel", count: "8" },
  });
  expect(messages[0]?.content).toMatchObject({
    text: expect.stringContaining("Teach me 8 English words about travel, at beginner level."),
  });
});
