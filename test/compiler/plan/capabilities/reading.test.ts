import { expect, it } from "vitest";
import { draftEntry } from "../../../../src/compiler/plan/assign.js";
import { apiOf, json, object, planOf, text } from "../../../support/specs.js";

const api = apiOf({
  "POST /jobs": { responses: { 202: { description: "Started" } } },
  "GET /file": { responses: { 200: json(object({ content: text, encoding: text })) } },
  "GET /export": {
    responses: { 200: { description: "", content: { "application/vnd.ms-excel": {} } } },
  },
});

function reading(tools: string) {
  const [exported, file, job] = planOf(`tools:\n${tools}`, api).server.tools;
  return [exported!.listing.rows, file!.operation!.data.decode, job!.operation!.data.poll];
}

it("plans rows, decode and poll for entries that do not state them, and drafts none", () => {
  expect(reading("  a: GET /export\n  b: GET /file\n  c: POST /jobs")).toEqual([
    true,
    ["content"],
    {},
  ]);
  for (const operation of api.operations) expect(draftEntry(operation, api)).toBe(operation.route);
});

it("lets an entry turn each off", () => {
  expect(
    reading(`  a: { operation: GET /export, rows: false }
  b: { operation: GET /file, decode: false }
  c: { operation: POST /jobs, poll: false }`),
  ).toEqual([undefined, undefined, false]);
});

it("leaves a handler's `api` raw", () => {
  const [tool] = planOf('tools:\n  a: { uses: ["GET /file", "POST /jobs"] }', api).server.tools;
  expect(tool!.handler!.uses.map(({ data }) => data.decode ?? data.poll)).toEqual([
    undefined,
    undefined,
  ]);
});
