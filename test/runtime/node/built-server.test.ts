// Bundling changes how dynamic imports and CommonJS libraries load, so each is used once here.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type RequestListener, createServer, request as httpRequest } from "node:http";
import { createServer as createTlsServer } from "node:https";
import * as net from "node:net";
import { join } from "node:path";
import { text as readText } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import iconv from "iconv-lite";
import { SignJWT, exportJWK, generateKeyPair } from "jose";
import { afterAll, beforeAll, beforeEach, expect, it, onTestFinished } from "vitest";
import { connect } from "../../support/clients.js";
import { serveOverHttp } from "../../support/http-server.js";
import { buildInProcess, workspace } from "../../support/project.js";
import { json, object, specOf, text } from "../../support/specs.js";
import { selfSignedCertificate } from "../upstream/certificate.js";

const MANIFEST = `
version: 1
name: claims
api: { source: spec.json }
tools:
  get_claim: { operation: "GET /claim", outputSchema: true }
  get_scan: GET /scan
  upload_scan: POST /scan
  delete_claim: DELETE /claim
resources:
  rules: { uri: "claims://rules", file: rules.md }
prompts:
  review: { description: Reviews., operation: "GET /claim", template: "Review {{data.status}}." }
`;

const file = object({ file: { type: "string", format: "binary" } });
const SPEC = specOf(
  {
    "GET /claim": { summary: "查询理赔", responses: { 200: json(object({ status: text })) } },
    "DELETE /claim": {},
    "GET /scan": {},
    "POST /scan": { requestBody: { content: { "multipart/form-data": { schema: file } } } },
  },
  { servers: [] },
);

const CLAIM = { status: "已结案" };
/** Too large to go in a result, so it is saved. */
const SCAN = "%PDF".padEnd(100_000);
const AUDIENCE = "claims";
const certificate = selfSignedCertificate();
const keys = await generateKeyPair("ES256");
const jwks = { keys: [await exportJWK(keys.publicKey)] };

/** Serves as the API and as the OAuth issuer. */
const service: RequestListener = (request, response) => {
  const answer = (value: unknown) =>
    response.setHeader("content-type", "application/json").end(JSON.stringify(value));
  if (request.url === "/keys") answer(jwks);
  else if (request.url?.startsWith("/.well-known/")) {
    const issuer = "encrypted" in request.socket ? origins.https : origins.http;
    answer({ issuer, jwks_uri: `${issuer}/keys` });
  } else if (request.method === "POST") void readText(request).then((body) => answer({ body }));
  else if (request.url === "/scan")
    response
      .setHeader("content-type", "application/pdf")
      .setHeader("content-disposition", "attachment; filename=scan.pdf")
      .end(SCAN);
  else {
    response.setHeader("content-type", "application/json; charset=GBK");
    response.setHeader("content-encoding", "gzip");
    response.end(gzipSync(iconv.encode(JSON.stringify(CLAIM), "gbk")));
  }
};

const proxied: string[] = [];
const proxy = createServer((request, response) => {
  const { url = "", method, headers } = request;
  proxied.push(url);
  const onward = httpRequest(origins.http + new URL(url).pathname, { method, headers }, (reply) =>
    reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
  );
  request.pipe(onward);
}).on("connect", (request, socket) => {
  proxied.push(`CONNECT ${request.url}`);
  const onward = net.connect(Number(new URL(origins.https).port), "127.0.0.1");
  socket.write("HTTP/1.1 200 OK\r\n\r\n");
  for (const side of [socket, onward]) side.on("error", () => {});
  socket.pipe(onward).pipe(socket);
});

/** Speaks just enough of Redis's protocol to count one call. */
const redisCommands: string[] = [];
const redis = net.createServer((socket) => {
  socket.on("error", () => {});
  socket.on("data", (data) => {
    for (const [, command = ""] of String(data).matchAll(/^\*\d+\r\n\$\d+\r\n(\w+)/gm)) {
      redisCommands.push(command);
      socket.write(command === "EVAL" ? "*2\r\n:1\r\n:60000\r\n" : "+OK\r\n");
    }
  });
});

async function listen(protocol: string, server: net.Server): Promise<string> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  afterAll(() => void server.close());
  return `${protocol}://127.0.0.1:${(server.address() as net.AddressInfo).port}`;
}

const origins = {
  http: await listen("http", createServer(service)),
  https: await listen("https", createTlsServer(certificate, service)),
  proxy: await listen("http", proxy),
  redis: await listen("redis", redis),
};

const space = workspace();
let project = "";

beforeAll(async () => {
  space.write("spec.json", SPEC);
  space.write("rules.md", iconv.encode("理赔规则", "utf-16"));
  project = await buildInProcess(space, "project", space.write("mcp.yaml", MANIFEST));
  space.write("project/ca.pem", certificate.cert);
  space.write("project/files/note.txt", "a note");
});
beforeEach(() => {
  proxied.length = 0;
  space.write("project/.env", "");
});
afterAll(() => space.remove());

async function overStdio(env: Record<string, string>) {
  const connection = await connect(project, env, "2.x legacy");
  onTestFinished(() => connection.client.close());
  return connection;
}

async function overHttp(env: Record<string, string>, token: string) {
  const server = await serveOverHttp(project, env);
  const client = new Client({ name: "tests", version: "1.0.0" });
  onTestFinished(async () => {
    await client.close();
    await server.stop();
  });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(server.url), { requestInit }));
  return { client, server };
}

const call = async (client: Client, name: string, args = {}) =>
  (await client.callTool({ name, arguments: args })).structuredContent;

it("keeps the guards in .env, and warns of mistakes without quoting a value", async () => {
  const lines = ["API_HEADERS= ", `API_BASE_URL=${origins.http}`, " ", "MCP_READ_ONLY=1"];
  const mistakes = ["MCP_TOKENS alice:hunter2", "PASSPHRASE=hunter2#hunter2"];
  space.write("project/.env", [...lines, ...mistakes].join("\n"));
  const connection = await overStdio({
    API_BASE_URL: "",
    MCP_READ_ONLY: "${READ_ONLY}",
    MCP_SECRET: "${MCP_SECRET}",
    MCP_TAG: "hunter2",
    MCP_RATE_LIMIT: "not for stdio",
  });

  const { client } = connection;
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name).sort()).toEqual(["get_claim", "get_scan"]);
  expect(await call(client, "get_claim")).toEqual(CLAIM);
  for (const warning of [
    "Line 5 of .env does not set MCP_TOKENS",
    "Line 6 of .env cuts the value of PASSPHRASE at a #",
    "MCP_READ_ONLY holds a variable that was never expanded, so .env sets it",
    "MCP_SECRET holds a variable that was never expanded",
    "does not read MCP_TAG. Did you mean MCP_TAGS?",
  ]) {
    expect(connection.log()).toContain(warning);
  }
  expect(connection.log()).not.toContain("hunter2");
});

it("refuses to serve HTTP with tokens that were never expanded", async () => {
  const starting = serveOverHttp(project, { MCP_TOKENS: "${TOKENS}" });
  await expect(starting.then((server) => server.stop())).rejects.toThrow(
    /"fatal".*MCP_TOKENS holds a variable that was never expanded/,
  );
});

it.each(["http", "https"] as const)("reaches an %s API and issuer by proxy", async (protocol) => {
  const origin = origins[protocol];
  const token = await new SignJWT({ iss: origin, aud: AUDIENCE, sub: "alice" })
    .setProtectedHeader({ alg: "ES256" })
    .setExpirationTime("10m")
    .sign(keys.privateKey);
  space.write("project/.env", "NODE_EXTRA_CA_CERTS=ca.pem");
  const env = {
    [`${protocol.toUpperCase()}_PROXY`]: origins.proxy,
    API_BASE_URL: origin,
    MCP_OAUTH_ISSUER: origin,
    MCP_OAUTH_AUDIENCE: AUDIENCE,
  };
  const through = (path: string) =>
    protocol === "http" ? origin + path : `CONNECT ${new URL(origin).host}`;

  const { client } = await overHttp(env, token);
  expect(proxied.splice(0)).toContain(through("/keys"));
  expect(await call(client, "get_claim")).toEqual(CLAIM);
  expect(proxied).toEqual([through("/claim")]);
});

it("goes directly to a range in NO_PROXY, trusting a CA that the host names by a relative path", async () => {
  const { client } = await overStdio({
    API_BASE_URL: origins.https,
    HTTPS_PROXY: origins.proxy,
    NO_PROXY: "127.0.0.0/8",
    NODE_EXTRA_CA_CERTS: "ca.pem",
  });
  expect(await call(client, "get_claim")).toEqual(CLAIM);
  expect(proxied).toEqual([]);
});

it("counts calls in Redis", async () => {
  const token = "a-token-of-some-length";
  const env = {
    API_BASE_URL: origins.http,
    MCP_TOKENS: `a:${token}`,
    MCP_REDIS_URL: origins.redis,
  };
  const { client, server } = await overHttp(env, token);
  expect(await call(client, "get_claim")).toEqual(CLAIM);
  expect(redisCommands).toContain("EVAL");
  expect(server.log()).not.toContain("Redis is down");
});

it("loads search, templates, uploads, downloads, files and confirmation on first use", async () => {
  const env = { API_BASE_URL: origins.http, MCP_FILES_DIR: "files", MCP_TOOLS: "search" };
  const { client } = await overStdio(env);
  const shown = async (name: string, args: Record<string, unknown>) =>
    JSON.stringify(await client.callTool({ name, arguments: args }));

  expect(await shown("search_tools", { query: "理赔" })).toContain("get_claim");
  expect(await shown("search_tools", { query: "uploading scans" })).toContain("upload_scan");
  expect(await call(client, "describe_tool", { name: "upload_scan" })).toHaveProperty(
    "inputSchema",
  );

  const upload = { name: "upload_scan", arguments: { file: { path: "note.txt" } } };
  expect(await call(client, "call_write_tool", upload)).toEqual({
    body: expect.stringMatching(/Content-Type: text\/plain\s+a note/),
  });
  expect(await shown("call_read_tool", { name: "get_scan" })).toContain("scan.pdf");
  expect(readFileSync(join(project, "files", "scan.pdf"), "utf8")).toBe(SCAN);
  expect(await shown("call_write_tool", { name: "delete_claim" })).toContain(
    "CONFIRMATION_REQUIRED",
  );

  expect((await client.getPrompt({ name: "review" })).messages).toMatchObject([
    { content: { text: "Review 已结案." } },
  ]);
  expect((await client.readResource({ uri: "claims://rules" })).contents).toMatchObject([
    { mimeType: "text/markdown", text: "理赔规则" },
  ]);
});
