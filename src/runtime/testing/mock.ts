import { readdirSync, readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import type { Catalog } from "../../contract/catalog.js";
import { apisOf } from "../../contract/apis.js";
import { mockPrefix, type Sample } from "../../contract/test-cases.js";
import { apiVariable } from "../../contract/variables.js";
import type { ServerDefinition } from "../core/definition.js";
import { isolated, testEnvironment } from "./isolation.js";
import { sampleResponder } from "./samples.js";
import { startStub } from "./stub.js";

const DEFAULT_PORT = "4010";

/**
 * Serves the samples in a folder until the process is stopped. With `--stdio`, this process is also
 * the MCP server, and calls nothing but those samples.
 */
export async function serveMock(
  catalog: Catalog,
  folder: URL,
  loadServer: () => Promise<{ default: ServerDefinition }>,
): Promise<void> {
  const { stdio, port = stdio ? "0" : (process.env.PORT ?? DEFAULT_PORT) } = parseArgs({
    options: { port: { type: "string" }, stdio: { type: "boolean" } },
  }).values;
  const samples = readdirSync(folder)
    .filter((file) => file.endsWith(".json"))
    .flatMap((file) => JSON.parse(readFileSync(new URL(file, folder), "utf8")) as Sample[]);
  const stub = await startStub(Number(port)).catch((error: unknown) => {
    console.error(
      `The mock cannot listen on port ${port} (${String(error)}). Choose another: npm run mock -- --port 4011`,
    );
    return process.exit(1);
  });

  const answer = sampleResponder(catalog, samples);
  stub.reply(async (request) => {
    stub.requests.length = 0;
    const reply = await answer(request);
    if (!stdio)
      console.log(`${request.method} ${request.url.split("?")[0]} ${reply.status ?? 200}`);
    return { ...reply, headers: { ...reply.headers, "x-sample-data": "true" } };
  });
  const urls = apisOf(catalog).map(([name]) => [
    apiVariable("API_BASE_URL", name),
    stub.url + mockPrefix(name),
  ]);
  if (stdio) {
    const { MCP_TOOLS: _listed, ...env } = testEnvironment(catalog, stub);
    Object.assign(process.env, env, Object.fromEntries(urls), { NO_PROXY: "*", no_proxy: "*" });
    process.argv.length = 2;
    const { serve } = await import("../node/index.js");
    return serve(async () => ({ default: isolated((await loadServer()).default) }));
  }
  const addresses = urls.map((pair) => `  ${pair.join("=")}\n`);
  console.log(
    `Mock of ${catalog.name}: every reply is made-up sample data. Start the server with\n\n${addresses.join("")}`,
  );
}
