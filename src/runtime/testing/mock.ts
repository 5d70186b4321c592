import { readdirSync, readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import type { Catalog } from "../../contract/catalog.js";
import { apisOf } from "../../contract/apis.js";
import { mockPrefix, type Sample } from "../../contract/test-cases.js";
import { apiVariable } from "../../contract/variables.js";
import { sampleResponder } from "./samples.js";
import { startStub } from "./stub.js";

const DEFAULT_PORT = "4010";

/** Serves the samples in a folder until the process is stopped. */
export async function serveMock(catalog: Catalog, folder: URL): Promise<void> {
  const { port } = parseArgs({
    options: { port: { type: "string", default: process.env.PORT ?? DEFAULT_PORT } },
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
    console.log(`${request.method} ${request.url.split("?")[0]} ${reply.status ?? 200}`);
    return { ...reply, headers: { ...reply.headers, "x-sample-data": "true" } };
  });
  const addresses = apisOf(catalog).map(
    ([name]) => `  ${apiVariable("API_BASE_URL", name)}=${stub.url}${mockPrefix(name)}\n`,
  );
  console.log(
    `Mock of ${catalog.name}: every reply is made-up sample data. Start the server with\n\n${addresses.join("")}`,
  );
}
