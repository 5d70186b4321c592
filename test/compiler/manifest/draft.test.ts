import { expect, it } from "vitest";
import { manifestOf, parseManifest } from "../../../src/compiler/manifest/parse.js";
import type { Draft } from "../../../src/compiler/manifest/print.js";

const EMPTY: Draft = {
  name: "shop",
  apis: [{ settings: { source: "shop.json", baseUrl: undefined }, notes: [] }],
  tools: [],
  resources: [],
  prompts: [],
  skip: [],
};

const AWKWARD: Draft = {
  name: "007",
  apis: [undefined, "pets"].map((name) => ({
    name,
    settings: { source: "../宠物 #1.yaml", envelope: { field: "code", success: [0, "000"] } },
    notes: ["a note: with a colon"],
  })),
  tools: [
    { name: "null", tag: "a: b", value: "GET /a#b: c" },
    {
      name: "get_pet",
      tag: "pets",
      value: { operation: "GET /pets/{id}", args: { true: { from: "query.1.10" } } },
    },
  ],
  resources: [{ name: "pet_list", tag: "pets", value: "GET /pets" }],
  prompts: [{ name: "review_pet", tag: "pets", value: "GET /pets/{id}/notes" }],
  skip: [{ selector: "*/internal/**", reason: "excluded" }],
};

it.each([EMPTY, AWKWARD])("gives what reading its own text gives, for $name", (draft) => {
  const { manifest, diagnostics, text } = manifestOf(draft);
  const read = parseManifest(text, "mcp.yaml");
  expect(manifest).toEqual(read.manifest);
  expect(diagnostics).toEqual(read.diagnostics);
});

it("locates an entry in the printed text", () => {
  const { text, locate } = manifestOf(AWKWARD);
  const line = text.split("\n").indexOf("  pet_list: GET /pets") + 1;
  expect(locate(["resources", "pet_list"])).toEqual({ file: "mcp.yaml", line, column: 3 });
});
