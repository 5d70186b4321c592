import { once } from "node:events";
import { cpSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { serveOverHttp } from "../../support/http-server.js";
import { run, workspace } from "../../support/project.js";
import { emitClaims } from "./claims.js";

const space = workspace();
/** `dist/` alone, as in the container image: no sources and no `node_modules`. */
const image = join(space.dir, "image");

beforeAll(async () => {
  cpSync(join(await emitClaims(space, "claims"), "dist"), join(image, "dist"), { recursive: true });
});

afterAll(() => space.remove());

it("refuses to start on a public address without authentication", async () => {
  const args = ["dist/server.js", "--http", "--host", "0.0.0.0"];
  const { status, stderr } = await run(process.execPath, args, { cwd: image });
  expect(status).toBe(1);
  expect(JSON.parse(stderr)).toMatchObject({
    level: "fatal",
    msg: expect.stringContaining("MCP_TOKENS"),
  });
});

describe.each(["legacy", "auto"] as const)(
  "with a call from a client in %s mode at the API",
  (mode) => {
    async function startCall() {
      const api = createServer();
      await once(api.listen(0, "127.0.0.1"), "listening");
      const { port } = api.address() as AddressInfo;
      const server = await serveOverHttp(image, { API_BASE_URL: `http://127.0.0.1:${port}` });
      const client = new Client(
        { name: "test", version: "1.0.0" },
        { versionNegotiation: { mode } },
      );
      onTestFinished(async () => {
        await client.close();
        api.close().closeAllConnections();
        await server.stop();
      });
      await client.connect(new StreamableHTTPClientTransport(new URL(server.url)));
      const call = client.callTool({ name: "get_claim", arguments: { id: "1" } });
      const reply: ServerResponse = (await once(api, "request"))[1];
      return { server, client, call, reply };
    }

    it("finishes it after SIGTERM, logs it and exits with 0", async () => {
      const { server, call, reply } = await startCall();
      const exit = server.stop();
      await expect.poll(() => server.log(), { timeout: 20_000 }).toContain("Stopping");
      reply.setHeader("content-type", "application/json").end('{"late":true}');
      expect((await call).structuredContent).toEqual({ late: true });
      expect(await exit).toBe(0);
      expect(server.log()).toContain('"outcome":"ok"');
    });

    it("hangs up on the API when the client hangs up", async () => {
      const { server, client, call, reply } = await startCall();
      await Promise.all([once(reply, "close"), expect(call).rejects.toThrow(), client.close()]);
      await expect.poll(() => server.log(), { timeout: 20_000 }).toContain('"outcome":"CANCELLED"');
    });
  },
);
