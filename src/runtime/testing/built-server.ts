import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { buildServer } from "../node/build/bundle.js";
import type { Catalog } from "../../contract/catalog.js";
import { startStub } from "./stub.js";
import { testEnvironment } from "./isolation.js";

const BUILD_TIMEOUT_MS = 120_000;

/** Builds the project and starts it as a host would. */
export function testBuiltServer(catalog: Catalog): void {
  describe("the built server", () => {
    let entry = "";
    beforeAll(async () => {
      // Not dist/, which a host may be running.
      entry = await buildServer(catalog, process.cwd(), ".mcpkiln/test-build");
    }, BUILD_TIMEOUT_MS);

    it.each(["legacy", "auto"] as const)("answers over stdio (%s negotiation)", async (mode) => {
      const stub = await startStub();
      const client = new Client(
        { name: "tests", version: "1.0.0" },
        { versionNegotiation: { mode } },
      );
      onTestFinished(async () => {
        await client.close();
        await stub.close();
      });
      // A list of no tags serves them all. An empty value would give way to the project's .env.
      const env = { ...testEnvironment(catalog, stub), MCP_READ_ONLY: "0", MCP_TAGS: "," };
      await client.connect(
        new StdioClientTransport({
          command: process.execPath,
          args: [entry],
          env,
          stderr: "ignore",
        }),
      );

      expect(client.getServerVersion()?.name).toBe(catalog.name);
      const { tools } = await client.listTools();
      const listed = new Set(tools.map(({ name }) => name));
      expect(
        catalog.groups.flatMap(({ names }) => names).filter((name) => !listed.has(name)),
      ).toEqual([]);
    });
  });
}
