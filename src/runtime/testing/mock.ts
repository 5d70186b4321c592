import { readdirSync, readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { nestedAt, parsePath } from "../../base/dotted-path.js";
import { expandShared } from "../../base/shared-json.js";
import { apisOf, type WithApis } from "../../wire/apis.js";
import type { Catalog } from "../../contract/catalog.js";
import type { Sample } from "../../contract/test-cases.js";
import { mockPrefix } from "../../conventions/runtime-package.js";
import { apiVariable } from "../../conventions/variables.js";
import type { ServerDefinition } from "../core/definition.js";
import { isolated, testEnvironment } from "./isolation.js";
import { startStub, type Responder, type StubReply } from "./stub.js";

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
    .flatMap((file) =>
      expandShared(JSON.parse(readFileSync(new URL(file, folder), "utf8")) as Sample[]),
    );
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

const NOTICE = "Sample data from the mock, not from the real API.";

export function sampleResponder(catalog: WithApis, samples: Sample[]): Responder {
  // `/pets/search` must be tried before `/pets/{id}`.
  const routes = samples
    .map((sample) => ({
      sample,
      pattern: patternOf(sample),
      fixed: sample.path.replace(/\{[^}]*\}/g, "").length,
    }))
    .sort((a, b) => b.fixed - a.fixed);

  return ({ method, url }) => {
    const [path = ""] = url.split("?");
    for (const [name, { auth }] of apisOf(catalog)) {
      if (auth?.type !== "login") continue;
      if (![auth.path, auth.csrf?.path].some((own) => path === mockPrefix(name) + own)) continue;
      return {
        headers: { "set-cookie": "XSRF-TOKEN=sample-token" },
        json: nestedAt(parsePath(auth.token ?? "token"), "sample-token"),
      };
    }
    const route = routes.find(
      ({ sample, pattern }) => sample.method === method && pattern.test(path),
    );
    return route
      ? replyOf(route.sample, askedFor(route.sample, route.pattern, url))
      : { status: 404, json: { message: `The mock has no ${method} ${path}.` } };
  };
}

function patternOf({ path, spans }: Sample): RegExp {
  const pieces = (path.split("?")[0] ?? "").split(/\{[^}]*\}/);
  const literal = (piece: string): string =>
    piece.replace(/[^!-~]+/g, encodeURI).replace(/[.*+?^$()|[\]\\{}]/g, "\\$&");
  return new RegExp(`^${pieces.map(literal).join(spans ? "(.+)" : "([^/]+)")}$`);
}

/** The values that a request names its record by. An update refuses a record that has others. */
function askedFor({ path }: Sample, pattern: RegExp, url: string): Map<string, string> {
  const [own = "", query] = url.split("?");
  const values = pattern.exec(own)?.slice(1) ?? [];
  const names = Array.from(path.matchAll(/\{([^}]*)\}/g), ([, name]) => name);
  const pairs = names.map((name, index) => `${name}=${values[index]}`);
  const asked = new Map(new URLSearchParams([query, ...pairs].join("&")));
  const id = [...asked].findLast(([name]) => /(?:^id|Id|_id)$/.test(name))?.[1];
  return id === undefined ? asked : asked.set("id", id);
}

function replyOf(
  { status, json, dataAt, mediaType }: Sample,
  asked: Map<string, string>,
): StubReply {
  if (json !== undefined)
    return {
      status,
      json: labelled(json, asked, dataAt === undefined ? undefined : parsePath(dataAt)),
    };
  return mediaType
    ? {
        status,
        headers: { "content-type": "text/plain" },
        body: `${NOTICE} It stands in for ${mediaType}.`,
      }
    : { status };
}

/**
 * The label is in the data, since that is all that a model sees. Beside an envelope's data it would
 * keep the envelope from being taken off.
 */
function labelled(
  value: unknown,
  asked?: Map<string, string>,
  [key, ...rest]: string[] = [],
): unknown {
  if (Array.isArray(value)) return value.map((item) => labelled(item));
  if (typeof value !== "object" || value === null) return value;
  if (key !== undefined && Object.hasOwn(value, key))
    return { ...value, [key]: labelled(Reflect.get(value, key), asked, rest) };
  const members = Object.entries(value).map(([name, sample]) => {
    const text = typeof sample === "object" ? undefined : asked?.get(name);
    const isNumber = typeof sample === "number" && /^\d{1,15}$/.test(text ?? "");
    return [name, isNumber ? Number(text) : (text ?? sample)];
  });
  return { _sample: NOTICE, ...Object.fromEntries(members) };
}
