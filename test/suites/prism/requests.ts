import { type Example, exampleOf } from "../../../src/compiler/emit/tests/example.js";
import { createProject } from "../../../src/index.js";
import { Sampler } from "../../../src/compiler/emit/samples/sampler.js";
import type { Server } from "../../../src/compiler/plan/server.js";
import { buildServer } from "../../../src/runtime/node/build/bundle.js";
import { startStub, type StubRequest } from "../../../src/runtime/testing/stub.js";
import { connect } from "../../support/clients.js";
import { lendDependencies, workspace } from "../../support/project.js";

export interface Sent {
  route: string;
  /** Only what is required, or every argument. */
  size: "minimal" | "full";
  request: StubRequest;
}

/** Generates and builds a spec's server, calls each tool twice over stdio, and records what it sends. */
export async function recordRequests(spec: string): Promise<Sent[]> {
  const space = workspace();
  const stub = await startStub();
  try {
    const { root, server } = await createProject({ dir: "server", cwd: space.dir, from: spec });
    await buildServer({}, lendDependencies(root));
    const env = { ...credentialsFor(server), API_BASE_URL: stub.url, LOG_LEVEL: "silent" };
    // An edit that may empty a field needs the user's own agreement.
    const { client } = await connect(root, env, "1.x", () => ({
      action: "accept",
      content: { confirm: true },
    }));

    const sent: Sent[] = [];
    try {
      for (const { name, example, stored, ...call } of callsTo(server)) {
        const { valid, sends, reads } = example;
        // A key may be added to the query.
        const isRead = ({ method, url }: StubRequest): boolean =>
          method === reads?.method && url.split("?")[0] === reads.url.split("?")[0];
        stub.reply((request) => (isRead(request) ? { json: stored } : { status: 204 }));
        const result = await client.callTool({ name, arguments: valid });
        const request = stub.requests.find((each) => each.method === sends.method && !isRead(each));
        if (!request) throw new Error(`${call.route} sent nothing: ${JSON.stringify(result)}`);
        sent.push({ ...call, request });
      }
    } finally {
      await client.close();
    }
    return sent;
  } finally {
    await stub.close();
    space.remove();
  }
}

function* callsTo(server: Server) {
  const sampler = new Sampler(server.schemas, { dates: server.api?.dates });
  for (const { name, operation } of server.tools) {
    if (!operation) continue;
    const { route } = operation.source;
    const everything = operation.input.properties.map((property) => property.name);
    const [minimal, full] = [[], everything].map((also) => exampleOf(operation, sampler, also));
    if (!minimal || !full) throw new Error(`No valid arguments were found for ${route}.`);
    // The arguments of a merged tool are optional at every depth, so the body's own schema adds what it requires.
    const { body, pointer } = operation.source;
    const properties = body && full.reads ? [{ name: "body", ...body, required: true }] : [];
    const needed = sampler.input({ kind: "object", pointer, properties }, {})?.wire.body;
    const values = { ...((full.sends.json ?? full.valid) as object), ...(needed as object) };
    for (const [size, example] of [
      ["minimal", minimal],
      ["full", full],
    ] as const)
      yield { name, route, size, example, stored: storedFor(example, values) };
  }
}

/** The reply to an edit's read. A merge sends it back, so its placeholders become valid values. */
function storedFor({ reads }: Example, values: Record<string, unknown>): unknown {
  const text = JSON.stringify(reads?.reply ?? null, (name, value: unknown) =>
    value === `stored ${name}` ? values[name] : value,
  );
  return JSON.parse(text);
}

function credentialsFor({ api }: Server): Record<string, string> {
  const schemes = Object.values(api?.schemes ?? {});
  return Object.fromEntries(
    schemes.map(({ variable, type }) => [variable, type === "basic" ? "ann:secret" : "secret"]),
  );
}
