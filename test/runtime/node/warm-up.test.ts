import { expect, it } from "vitest";
import { rehearseCall } from "../../../src/runtime/node/warm-up.js";
import { createNodeApp } from "../../../src/runtime/node/app.js";

// A server ignores a rehearsal that fails, so only this shows that it still reaches a result.
it("answers its made-up call from memory", async () => {
  const catalog = { name: "real", version: "1", toolMode: "list" as const, groups: [] };
  const { platform } = createNodeApp({ catalog }, { env: {}, root: ".", logTo: { write() {} } });
  expect(await rehearseCall(platform)).toMatchObject({ result: { structuredContent: { id: 1 } } });
});
