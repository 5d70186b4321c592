import { exampleOf } from "../../../src/compiler/emit/tests/example.js";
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
    const { client } = await connect(root, {
      ...credentialsFor(server),
      API_BASE_URL: stub.url,
      MCP_CONFIRM: "host",
      LOG_LEVEL: "silent",
    });

    const sent: Sent[] = [];
    try {
      for (const { name, args, ...call } of callsTo(server)) {
        stub.reply({ status: 204 });
        const result = await client.callTool({ name, arguments: args });
        const [request] = stub.requests;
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
    for (const size of ["minimal", "full"] as const) {
      const example = exampleOf(operation, sampler, size === "full" ? everything : []);
      if (!example) throw new Error(`No valid arguments were found for ${route}.`);
      yield { name, route, size, args: example.valid };
    }
  }
}

function credentialsFor({ api }: Server): Record<string, string> {
  const schemes = Object.values(api?.schemes ?? {});
  return Object.fromEntries(
    schemes.map(({ variable, type }) => [variable, type === "basic" ? "ann:secret" : "secret"]),
  );
}
