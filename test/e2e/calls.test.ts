import { readdirSync, readFileSync } from "node:fs";
import { afterAll, describe, expect, it, onTestFinished } from "vitest";
import { startStub } from "../../src/runtime/testing/stub.js";
import { connect } from "../support/clients.js";
import { buildInProcess, workspace } from "../support/project.js";

const CASES = new URL("fixtures/calls/", import.meta.url);
const space = workspace();
afterAll(() => space.remove());

// Each case is a one-operation spec, a call, the upstream's reply and what must happen.
describe.each(readdirSync(CASES))("%s", (file) => {
  const {
    why,
    spec,
    args,
    reply,
    expect: wanted,
  } = JSON.parse(readFileSync(new URL(file, CASES), "utf8"));

  it(why, async () => {
    const project = await buildInProcess(space, file.replace(".json", ""), space.write(file, spec));
    const stub = await startStub();
    onTestFinished(() => stub.close());

    for (const kind of ["1.x", "2.x modern"] as const) {
      stub.reply(reply);
      const { client } = await connect(
        project,
        { API_BASE_URL: stub.url, MCP_CONFIRM: "host" },
        kind,
      );
      onTestFinished(() => client.close());
      await client.listTools();
      const result = await client.callTool({ name: "probe", arguments: args });

      const printed = JSON.stringify(result);
      expect(Boolean(result.isError), printed).toBe(wanted.isError);
      for (const text of wanted.resultIncludes ?? []) expect(printed).toContain(text);
      for (const text of wanted.resultExcludes ?? []) expect(printed).not.toContain(text);

      expect(stub.requests).toHaveLength(wanted.noRequest ? 0 : 1);
      const [request] = stub.requests;
      if (!request) continue;
      const [path, query] = request.url.split("?");
      if (wanted.method) expect(request.method).toBe(wanted.method);
      if (wanted.url) expect(request.url).toBe(wanted.url);
      if (wanted.path) expect(path).toBe(wanted.path);
      if (wanted.query)
        expect(sorted([...new URLSearchParams(query)])).toEqual(sorted(wanted.query));
      if (wanted.json) expect(JSON.parse(String(request.body))).toEqual(wanted.json);
      for (const text of wanted.bodyIncludes ?? []) expect(String(request.body)).toContain(text);
      for (const [name, value] of Object.entries(wanted.headers ?? {})) {
        expect(String(request.headers[name]).split(";")[0]).toBe(value);
      }
    }
  });
});

function sorted(pairs: string[][]): string[] {
  return pairs.map((pair) => JSON.stringify(pair)).sort();
}
