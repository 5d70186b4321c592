import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { type HttpServer, serveOverHttp } from "../../support/http-server.js";
import { run, succeed, workspace } from "../../support/project.js";
import { emitClaims, startClaimsApi } from "./claims.js";
import { INSPECTOR, installNodeTools, installPython, TOOLS } from "./tools.js";

const TOKEN = "a-token-for-other-clients";

const space = workspace();
const api = await startClaimsApi();
let entry: string;
let server: HttpServer;

beforeAll(async () => {
  const project = await emitClaims(space, "claims");
  entry = join(project, "dist", "server.js");
  server = await serveOverHttp(project, {
    API_BASE_URL: api.url,
    MCP_TOKENS: `tester:${TOKEN}`,
    MCP_SCOPES: "tester:claims:write",
  });
});

afterAll(async () => {
  await server?.stop();
  api.close();
  space.remove();
});

describe.each(["stdio", "HTTP"])("over %s", (transport) => {
  it.each([
    ["legacy", "2025-11-25"],
    ["auto", "2026-07-28"],
  ])("the Python SDK in %s mode calls, reads, prompts and confirms", async (mode, version) => {
    const target = transport === "HTTP" ? [server.url, TOKEN] : [process.execPath, entry];
    const args = [join(TOOLS, "python_client.py"), mode, ...target];
    const python = await installPython();
    api.requests.length = 0;
    const { stdout } = await succeed(run(python, args, { env: { API_BASE_URL: api.url } }));

    expect(JSON.parse(stdout)).toEqual({
      version,
      tools: ["get_claim", "withdraw_claim"],
      claim: { id: "理赔-1", status: "open" },
      missing: expect.stringMatching(/^NOT_FOUND: .*No such claim/),
      resource: expect.stringMatching(/"id": ?"7"/),
      prompt: expect.stringMatching(/^Review claim 8: .*"open"/s),
      withdrawn: { ok: true, status: 204 },
      questions: [expect.stringContaining("withdraw_claim")],
    });
    expect(api.requests.filter(({ line }) => line === "DELETE /claims/9")).toHaveLength(1);
  });

  it.each(["legacy", "modern"])("the Inspector CLI lists and calls in the %s era", async (era) => {
    const node = await installNodeTools();
    const target =
      transport === "HTTP"
        ? [server.url, "--header", `Authorization: Bearer ${TOKEN}`]
        : [process.execPath, entry, "-e", `API_BASE_URL=${api.url}`];
    const env = { MCP_INSPECTOR_SECRET_STORE: "memory", HOME: space.dir };
    async function inspect(...args: string[]) {
      const command = [INSPECTOR, "--cli", ...target, "--protocol-era", era, "--method", ...args];
      return JSON.parse((await succeed(run(node, command, { env }))).stdout);
    }

    // --strict also lints the schemas, and fails on an error.
    expect((await inspect("tools/list", "--strict")).tools).toHaveLength(2);
    const result = await inspect("tools/call", "--tool-name", "get_claim", "--tool-arg", "id=C-1");
    expect(result.structuredContent).toEqual({ id: "C-1", status: "open" });
  });
});
