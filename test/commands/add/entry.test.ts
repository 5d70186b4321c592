import { expect, it } from "vitest";
import { entryOf } from "../../../src/commands/add/entry.js";

it("types a new prompt's arguments by how its template uses them", () => {
  const template =
    "{{tone}} {{#if items}}{{#each items}}{{this}}{{/each}}{{/if}} {{user.name}} {{#each rows}}{{id}}{{/each}}";
  expect(entryOf({ kind: "prompt", name: "greet", template }, undefined).value).toMatchObject({
    input: {
      tone: { type: "string" },
      items: { items: { type: "string" } },
      user: { type: "object" },
      rows: { items: { type: "object" } },
    },
  });
});
