import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { parse } from "yaml";
import { createProject } from "../../../src/index.js";
import { readSource } from "../../../src/commands/project/frameworks.js";
import type { JsonObject } from "../../../src/base/json.js";
import { startService } from "../../runtime/upstream/harness.js";
import { workspace } from "../../support/project.js";
import { documentWith, fields, query, replying } from "./documents.js";

const space = workspace();
afterAll(() => space.remove());

const MOMENT = { type: "string", format: "date-time" };
let count = 0;

function springSpec(operation: JsonObject): JsonObject {
  return { ...documentWith(operation), info: { title: "OpenAPI definition", version: "v0" } };
}

async function create(operation: JsonObject, options: JsonObject = {}) {
  const dir = `project-${++count}`;
  const from = space.write(`${dir}.json`, springSpec(operation));
  const { root, diagnostics } = await createProject({ dir, cwd: space.dir, from, ...options });
  const { api } = parse(readFileSync(join(root, "mcp.yaml"), "utf8")) as { api: JsonObject };
  return { api, codes: diagnostics.map(({ code }) => code) };
}

test.each<[string, JsonObject, JsonObject, boolean]>([
  ["an input of unknown format", { parameters: [query("at", MOMENT)] }, {}, true],
  [
    "one that a preset settles",
    { parameters: [query("at", MOMENT)] },
    { envelope: "ruoyi" },
    false,
  ],
  ["one in a reply", replying({ properties: { at: MOMENT } }), {}, false],
])("a date-time as %s", async (_, operation, options, warns) => {
  expect((await create(operation, options)).codes.includes("unknown-date-format")).toBe(warns);
});

test.each([
  ["true", { field: "success", success: [true], code: "code" }],
  ["200", { field: "code", success: [200], ignore: ["success"] }],
])("a success of %s belongs to the flag or to the code", async (envelopeSuccess, envelope) => {
  const operation = replying(fields("success", "code", "respDesc", "output"));
  const { api } = await create(operation, { envelopeSuccess });
  expect(api.envelope).toEqual({ ...envelope, message: "respDesc", data: "output" });
});

test("a group is reported as choosing nothing in a spec file or at a spec's address", async () => {
  const spec = springSpec({});
  const { url } = await startService({ json: spec });
  for (const from of [space.write("one.json", spec), `${url}/one.json`]) {
    const { diagnostics } = await readSource(from, { cwd: space.dir, group: "admin" });
    expect(diagnostics).toContainEqual(expect.objectContaining({ code: "group-ignored" }));
  }
});

test.each([
  ["http://127.0.0.1:1/things", true],
  ["http://127.0.0.1:1/api", false],
  ["http://things", false],
])("a base URL of %s repeats the start of every path: %s", async (baseUrl, warns) => {
  expect((await create({}, { baseUrl })).codes.includes("repeated-base-path")).toBe(warns);
});
