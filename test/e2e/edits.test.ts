import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { parse } from "yaml";
import { type Stub, startStub } from "../../src/runtime/testing/stub.js";
import { errorOf } from "../../src/runtime/testing/test-server.js";
import { type Answering, type Connection, connect } from "../support/clients.js";
import { build, runTests, succeed, workspace } from "../support/project.js";
import { json, object, specOf, text } from "../support/specs.js";
import { EDIT_CASES, type EditCase, hive, skep, staff } from "./edit-cases.js";

const SECRET = "hunter2-old";
const grant = {
  read: "GET /grants/{id}",
  update: "PUT /grants/{id}",
  about: { description: "This cannot be undone." },
  schema: object({ name: text, password: text, limit: { type: "integer" } }),
  stored: { name: "王芳", password: SECRET, limit: 100 },
};

const space = workspace();
const connections: Connection[] = [];
let project: string;
let stub: Stub;
let tools: Map<string, string>;
let answer: Answering;

function spec() {
  const routes: Record<string, Record<string, unknown>> = {};
  for (const edit of [...Object.values(EDIT_CASES), grant] as EditCase[]) {
    const [read, query] = edit.read?.split("?") ?? [];
    const parameters = query && [{ name: query, in: "query", schema: { type: "integer" } }];
    if (read)
      routes[read] = { parameters, responses: { 200: json(edit.readSchema ?? edit.schema) } };
    routes[edit.update] = { ...edit.about, requestBody: json(edit.schema) };
  }
  const document = specOf(routes);
  for (const { parameters } of Object.values(document.paths))
    for (const each of parameters as { schema: object }[]) each.schema = { type: "integer" };
  return document;
}

async function open(env = {}, kind?: "1.x" | "2.x modern") {
  const settings = { API_BASE_URL: stub.url, API_RETRIES: "0", MCP_TOOLS: "list", ...env };
  connections.push(await connect(project, settings, kind, kind && ((form) => answer(form))));
  return connections.at(-1) as Connection;
}

/** Serves the case's record, and gives a way to call its update. */
function serve({ update, stored, shown, save = (_, body) => body }: Omit<EditCase, "args">) {
  const service = {
    stored,
    writes: () => stub.requests.filter(({ method }) => method !== "GET"),
    call: ({ client }: Connection, args: Record<string, unknown>) =>
      client.callTool({ name: tools.get(update) ?? "", arguments: args }),
  };
  stub.reply((request) => {
    const record = service.stored as Record<string, unknown>;
    if (request.method === "GET") return shown?.(record, request) ?? { json: record };
    service.stored = save(record, JSON.parse(String(request.body)));
    return { json: {} };
  });
  return service;
}

let unasked: Connection;

beforeAll(async () => {
  project = await space.create("edits", ["--from", space.write("spec.json", spec())]);
  const path = join(project, "mcp.yaml");
  const manifest = readFileSync(path, "utf8");
  expect(manifest).not.toMatch(/mergeFrom|body_id/);
  const entries = Object.entries<string | { operation: string }>(parse(manifest).tools);
  tools = new Map(
    entries.map(([name, entry]) => [typeof entry === "string" ? entry : entry.operation, name]),
  );
  await succeed(build(project));
  stub = await startStub();
  unasked = await open();
});

afterAll(async () => {
  for (const { client } of connections) await client.close();
  await stub?.close();
  space.remove();
});

it("passes its emitted tests, which check the fields that are kept", async () => {
  await succeed(runTests(project, "tools"));
  const folder = join(project, "test/generated/tools");
  const emitted = readdirSync(folder)
    .map((file) => readFileSync(join(folder, file), "utf8"))
    .join("");
  expect(emitted).toContain('keeps: ["notes", "frames", "inspected"]');
});

it.for(Object.entries(EDIT_CASES))("an untuned update: %s", async ([, edit]) => {
  const service = serve(edit);
  const result = await service.call(unasked, edit.args);
  if (edit.after) {
    expect(errorOf(result)).toBeUndefined();
    expect(service.stored).toEqual(edit.after);
    expect(service.writes()).toHaveLength(1);
    expect((result.structuredContent as { _edit?: object })._edit).toEqual(edit.note);
  } else {
    expect(errorOf(result)?.error).toContain(edit.says ?? "");
    expect(service.writes()).toEqual([]);
  }
});

it("reads without compression, so that a proxy leaves the ETag as it is", async () => {
  const service = serve({
    ...hive,
    shown: (json, { headers }) => ({
      json,
      headers: { etag: String(headers["accept-encoding"]).includes("gzip") ? 'W/"7"' : '"7"' },
    }),
  });
  await service.call(unasked, { id: 1, frames: 12 });
  expect(stub.requests.map(({ method }) => method)).toEqual(["GET", "PUT", "GET"]);
  expect(service.writes()[0]?.headers["if-match"]).toBe('"7"');
});

it("does not let the host's approval cover a loss", async () => {
  const service = serve(skep);
  const error = errorOf(
    await service.call(await open({ MCP_CONFIRM: "host" }), { id: 1, frames: 1 }),
  );
  expect(error).toMatchObject({
    code: "CONFIRMATION_REQUIRED",
    error: expect.stringContaining("name, notes, inspected"),
  });
  expect(service.writes()).toEqual([]);
});

describe.for(["1.x", "2.x modern"] as const)("a question to a %s client", (kind) => {
  let asking: Connection;
  beforeAll(async () => void (asking = await open({}, kind)));

  function agree(meanwhile = () => {}) {
    const questions: string[] = [];
    answer = ({ message }) => {
      if (questions.push(message) > 1) return { action: "decline" };
      meanwhile();
      return { action: "accept", content: { confirm: true } };
    };
    return questions;
  }

  it("names what may be emptied, and the stars are then left out", async () => {
    const service = serve({ ...staff, stored: { name: "张*", code: "A" } });
    const questions = agree();
    await service.call(asking, { id: 1, note: "new" });
    expect(questions).toEqual([expect.stringContaining("may be emptied: name.")]);
    expect(service.stored).toEqual({ code: "A", note: "new" });
  });

  it("shows values before and after, masked, and keeps a change to another field", async () => {
    const service = serve(grant);
    const questions = agree(
      () => (service.stored = { ...grant.stored, name: "王芳", note: "meanwhile" }),
    );
    await service.call(asking, { id: 1, limit: 200, password: "hunter2-new" });
    expect(questions[0]).toContain('Record: {"name":"王芳"}');
    expect(questions[0]).toContain("limit: 100 → 200");
    expect(questions[0]).not.toContain("hunter2");
    expect(service.stored).toMatchObject({ limit: 200, note: "meanwhile" });
  });

  it("writes nothing if a value that it showed has changed", async () => {
    const service = serve(grant);
    const questions = agree(() => (service.stored = { ...grant.stored, limit: 500 }));
    const error = errorOf(await service.call(asking, { id: 1, limit: 200 }));
    // A client that repeats the call is asked again, and declines this time.
    if (kind === "1.x") expect(error?.code).toBe("CONFLICT");
    else expect(questions[1]).toContain("limit: 500 → 200");
    expect(service.writes()).toEqual([]);
  });
});
