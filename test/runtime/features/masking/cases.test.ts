import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import * as z from "zod";
import { getClaim, promptOf, resourceOf, tool, user } from "../../support/catalog.js";
import { start } from "../../support/session.js";

const texts = z.array(z.string());
const Case = z.strictObject({
  reply: z.strictObject({
    status: z.number(),
    headers: z.record(z.string(), z.string()),
    body: z.string(),
  }),
  hidden: texts,
  kept: texts,
});
const { everywhere, cases } = z
  .strictObject({ everywhere: texts, cases: z.record(z.string(), Case) })
  .parse(JSON.parse(readFileSync(new URL("fixtures/replies.json", import.meta.url), "utf8")));

test.each(Object.keys(cases))(
  "%s: a result, a resource, a prompt and the log hide and keep what they should",
  async (id) => {
    const { reply, hidden, kept } = cases[id];
    const { client, call, logs } = await start({
      entries: [tool("get", getClaim)],
      catalog: {
        redact: { everywhere },
        resources: [resourceOf("claim", "claim://{id}", { operation: getClaim })],
        prompts: [
          promptOf("review", {
            operation: getClaim,
            operationArguments: ["id"],
            messages: user("{{json data}}"),
          }),
        ],
      },
      env: { LOG_RESULTS: "1", LOG_LEVEL: "debug" },
      respond: (response) => void response.writeHead(reply.status, reply.headers).end(reply.body),
    });
    const failure = (error) => [error.message, error.data];
    const result = await call("get", { id });
    const resource = await client.readResource({ uri: `claim://${id}` }).catch(failure);
    const prompt = await client.getPrompt({ name: "review", arguments: { id } }).catch(failure);
    for (const shown of [result, resource, prompt, logs]) {
      const text = JSON.stringify(shown);
      for (const value of hidden) expect(text).not.toContain(value);
      // Only a tool's result shows headers.
      if (reply.headers.link && shown !== result) continue;
      for (const value of kept) expect(text).toContain(value);
      expect(text).not.toContain("withheld");
    }
  },
);
