import { afterEach, expect, it, vi } from "vitest";
import { MEANINGS, PATH_MEANINGS } from "../../src/base/lexicon/meanings.js";
import { USES } from "../../src/base/lexicon/uses.js";

afterEach(() => void vi.resetModules());

/** The names, effects and masks of a small server, as freshly loaded code plans them. */
async function planned() {
  const { apiOf, json, object, planOf, text } = await import("../support/specs.js");
  const { assignOperations } = await import("../../src/compiler/plan/assign.js");
  const { maskedFields } = await import("../../src/compiler/plan/masking/redaction.js");
  const responses = { 200: json(object({ password: text, blorp: text, 咕噜: text })) };
  const routes = ["GET /订单/咕噜", "GET /订单/作废", "GET /pets/blorp", "POST /pets/blorp"];
  const api = apiOf(Object.fromEntries(routes.map((route) => [route, { responses }])));
  const entries = assignOperations(api, {}, () => {}).tools.map(({ name, value }) => [name, value]);
  const tools = JSON.stringify(Object.fromEntries(entries));
  const { server } = planOf(`redact: { everywhere: [password] }\ntools: ${tools}`, api);
  return server.tools.map((tool) => [tool.name, tool.effects, maskedFields(server)(tool)]);
}

async function withWords(tag: string, uses: Partial<typeof USES>) {
  vi.resetModules();
  const added = `delete${tag}, password, blorp, 咕噜${tag}`;
  vi.doMock("../../src/base/lexicon/meanings.js", () => ({
    MEANINGS: `${MEANINGS}${added}\n`,
    PATH_MEANINGS,
  }));
  vi.doMock("../../src/base/lexicon/uses.js", () => ({ USES: { ...USES, ...uses } }));
  return planned();
}

it("a word that is added for search changes no name, effect or mask", async () => {
  const before = await planned();
  const forSearch = Object.entries(USES)
    .filter(([use]) => use.startsWith("search."))
    .map(([use, words]) => [use, `${words} blorp 咕噜`]);
  expect(await withWords("", Object.fromEntries(forSearch))).toEqual(before);
  // The same words do change them once they are tagged for it.
  expect(await withWords("*", {})).not.toEqual(before);
});

it("the words that translate a path are these", async () => {
  const tagged = `${MEANINGS}${PATH_MEANINGS}`
    .split("\n")
    .map((line) => line.split(", ").filter((word) => word.endsWith("*")))
    .filter((words) => words.length > 0)
    .map((words) => words.join(" ").replaceAll("*", ""));
  await expect(`${tagged.toSorted().join(", ")}\n`).toMatchFileSnapshot("path-words.txt");
});
