import fc from "fast-check";
import { expect, it } from "vitest";
import type { Api, ApiOperation } from "../../../src/compiler/api/api.js";
import { assignOperations } from "../../../src/compiler/plan/assign.js";
import { type EntryKind, KINDS } from "../../../src/commands/add/entry.js";
import { type Roles, selectionOf, suggestedKind } from "../../../src/commands/wizard/roles.js";

function get(path: string, rest: Partial<ApiOperation> = {}): ApiOperation {
  return {
    route: `GET ${path}`,
    method: "GET",
    path,
    pointer: "",
    tags: [],
    deprecated: false,
    parameters: [],
    reply: { status: 200, mediaTypes: ["application/json"] },
    ...rest,
  };
}

it("turns any answers into flags that give the same roles", () => {
  const answer = fc.record({
    folder: fc.constantFrom("a", "b", "c"),
    tags: fc.subarray(["pets", "Pets", "店", "a b"], { maxLength: 2 }),
    deprecated: fc.constantFrom(false, false, true),
    role: fc.constantFrom<EntryKind | undefined>(...KINDS, "tool", undefined, undefined),
  });
  const property = fc.property(fc.array(answer, { minLength: 1, maxLength: 9 }), (answers) => {
    const roles: Roles = new Map();
    const operations = answers.map(({ folder, role, ...rest }, index) => {
      const operation = get(`/${folder}/item${index}`, rest);
      if (role) roles.set(operation, role);
      return operation;
    });
    const api = { operations, schemas: new Map() } as unknown as Api;
    const sections = assignOperations(api, selectionOf(operations, roles), ({ code }) =>
      expect(code).toBe("unknown-effect"),
    );
    const drafted = KINDS.flatMap((kind) => sections[`${kind}s`].map(({ value }) => [value, kind]));
    expect(Object.fromEntries(drafted)).toEqual(
      Object.fromEntries([...roles].map(([{ route }, kind]) => [route, kind])),
    );
  });
  fc.assert(property, { seed: 3, numRuns: 400 });
});

it("keeps the command short for 1,200 operations", () => {
  const operations = Array.from({ length: 1200 }, (_, index) =>
    get(`/v1/item${index}`, { tags: [`t${index % 40}`] }),
  );
  const exposing = (test: (tag: string | undefined) => boolean): object =>
    selectionOf(
      operations,
      new Map(operations.filter(({ tags }) => test(tags[0])).map((each) => [each, "tool"])),
    );
  const none = { resource: [], prompt: [] };
  expect(exposing((tag) => tag === "t7")).toEqual({ include: ["tag:t7"], ...none });
  expect(exposing((tag) => tag !== "t7")).toEqual({ exclude: ["tag:t7"], ...none });
  expect(exposing(() => true)).toEqual({ exclude: [], ...none });
});

it.each([
  [get("/countries"), "resource"],
  [get("/files/{id}", { reply: { status: 200, mediaTypes: ["application/pdf"] } }), "resource"],
  [get("/claims/{id}/summary"), "prompt"],
  [get("/claims"), "tool"],
  [get("/delete/settings"), "tool"],
])("suggests a kind for $route", (operation, kind) => {
  expect(suggestedKind(operation)).toBe(kind);
});
