import { expect, it } from "vitest";
import type { ApiOperation } from "../../../src/compiler/api/api.js";
import { findMoves, type LostOperation } from "../../../src/compiler/diff/moves.js";
import type { Surface } from "../../../src/compiler/diff/surface.js";

/** Operations are written `METHOD /path operationId`. Gives each vanished one's verdict. */
function moves(before: string[], after: string[]): string[] {
  const parse = (text: string) => {
    const [method = "", path = "", operationId] = text.split(" ");
    return { route: `${method} ${path}`, method, path, operationId };
  };
  const operations = after.map((text): ApiOperation => ({
    ...parse(text),
    pointer: "",
    tags: [],
    deprecated: false,
    parameters: [],
    reply: { status: 200, mediaTypes: [] },
  }));
  const tools = Object.fromEntries(
    before.map((text) => [text, { operation: parse(text), arguments: {} }]),
  );
  const surface: Surface = { tools, resources: {}, prompts: {}, schemas: {} };
  const lost = before
    .filter((text) => !operations.some(({ route }) => route === parse(text).route))
    .map((name): LostOperation => ({
      kind: "vanished",
      section: "tools",
      name,
      reference: parse(name).route,
      inUses: false,
      diagnostic: { severity: "error", code: "unknown-operation", message: "" },
    }));
  return [...findMoves(lost, operations, surface).values()].map(
    ({ certain, candidates }) => candidates.join(" or ") + (certain ? "" : "?"),
  );
}

it.each([
  [
    "a renamed parameter",
    ["GET /pets/{id}"],
    ["GET /pets/{petId}", "GET /pets"],
    ["GET /pets/{petId}"],
  ],
  [
    "a new version",
    ["GET /v1/pets", "POST /v1/pets"],
    ["GET /v2/pets", "POST /v2/pets", "GET /v2/users"],
    ["GET /v2/pets", "POST /v2/pets"],
  ],
  [
    "a telling id",
    ["GET /pets listPets"],
    ["GET /animals listPets", "GET /users listUsers"],
    ["GET /animals"],
  ],
  [
    "an id that settles a tie",
    ["GET /v1/pets listPets"],
    ["GET /v2/pets listPets", "GET /v3/pets x"],
    ["GET /v2/pets"],
  ],
  [
    "PUT becoming PATCH",
    ["PUT /pets/{id} updatePet"],
    ["PATCH /pets/{id} updatePet"],
    ["PATCH /pets/{id}"],
  ],
])("follows %s", (_, before, after, expected) => {
  expect(moves(before, after)).toEqual(expected);
});

it.each([
  ["a tie", ["GET /v1/pets"], ["GET /v2/pets", "GET /v3/pets"], ["GET /v2/pets or GET /v3/pets?"]],
  [
    "two that claim one",
    ["GET /v1/pets", "GET /v2/pets"],
    ["GET /v3/pets"],
    ["GET /v3/pets?", "GET /v3/pets?"],
  ],
  ["a mere likeness", ["GET /pets"], ["GET /admin/pets"], ["GET /admin/pets?"]],
  ["a read that became a write", ["GET /pets findPets"], ["POST /pets findPets"], ["POST /pets?"]],
  ["an id that the framework handed on", ["GET /pets findAll"], ["GET /users findAll"], ["?"]],
  [
    "an operation that was already exposed",
    ["GET /v1/pets", "GET /v2/pets"],
    ["GET /v2/pets"],
    ["?"],
  ],
  ["another method on the same path", ["GET /pets/{id}"], ["DELETE /pets/{id}"], ["?"]],
])("does not follow %s", (_, before, after, expected) => {
  expect(moves(before, after)).toEqual(expected);
});
