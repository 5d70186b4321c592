import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { createRemoteJWKSet, jwtVerify } from "jose";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { type HttpServer, serveOverHttp } from "../../support/http-server.js";
import { workspace } from "../../support/project.js";
import { emitClaims, startClaimsApi } from "./claims.js";
import { signIn } from "./sign-in.js";
import { installNodeTools, TOOLS } from "./tools.js";

const API_AUDIENCE = "urn:example:claims-api";

const space = workspace();
let provider: ChildProcess;
let issuer: string;
let api: Awaited<ReturnType<typeof startClaimsApi>>;

beforeAll(async () => {
  const script = join(TOOLS, "authorization-server.js");
  provider = spawn(await installNodeTools(), [script], { stdio: ["ignore", "pipe", "ignore"] });
  issuer = JSON.parse(String((await once(provider.stdout!, "data"))[0])).issuer;

  // The API is a resource server too, so an MCP token would be refused there.
  const keys = createRemoteJWKSet(new URL(`${issuer}/jwks`));
  api = await startClaimsApi(async ({ authorization = "", "tenant-id": tenant }) => {
    const token = authorization.replace("Bearer ", "");
    const { payload } = await jwtVerify(token, keys, { issuer, audience: API_AUDIENCE });
    return { seenAs: payload.sub, tenant };
  });
});

afterAll(() => {
  provider?.kill();
  api?.close();
  space.remove();
});

async function serve(type: string, client: string, settings: object = {}): Promise<HttpServer> {
  const auth = {
    type,
    tokenUrl: `${issuer}/token`,
    resource: API_AUDIENCE,
    scopes: ["claims:read"],
  };
  return serveOverHttp(await emitClaims(space, client, { auth, ...settings }), {
    API_BASE_URL: api.url,
    API_AUTH: `${client}:${client}-secret`,
    MCP_OAUTH_ISSUER: issuer,
  });
}

async function connect(url: string, token: string, mode: "auto" | "legacy" = "auto") {
  const client = new Client({ name: "test", version: "1.0.0" }, { versionNegotiation: { mode } });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  onTestFinished(() => client.close());
  return client;
}

const getClaim = async (client: Client) =>
  (await client.callTool({ name: "get_claim", arguments: { id: "1" } })).structuredContent;

/** A token for a program rather than a person. */
async function batchToken(resource: string): Promise<string> {
  const reply = await fetch(`${issuer}/token`, {
    method: "POST",
    headers: { authorization: `Basic ${btoa("batch:batch-secret")}` },
    body: new URLSearchParams({ grant_type: "client_credentials", resource }),
  });
  return ((await reply.json()) as { access_token: string }).access_token;
}

const sentUpstream = () =>
  new Set(api.requests.map(({ headers }) => headers.authorization?.slice(7) ?? ""));

describe("with token exchange", () => {
  let server: HttpServer;
  beforeAll(async () => {
    const headers = { "tenant-id": { claim: "tenant" } };
    server = await serve("token_exchange", "exchanger", { headers });
    return () => server.stop();
  });

  it("shows the API each signed-in user, and never their MCP token", async () => {
    const tokens = [await signIn(server.url, "alice"), await signIn(server.url, "bob")] as const;
    const alice = await connect(server.url, tokens[0]);
    const bob = await connect(server.url, tokens[1], "legacy");
    api.requests.length = 0;

    const replies = await Promise.all([alice, bob, alice, bob].map(getClaim));
    const expected = ["alice", "bob", "alice", "bob"];
    expect(replies).toMatchObject(
      expected.map((user) => ({ seenAs: user, tenant: `tenant-of-${user}` })),
    );

    expect(sentUpstream().size).toBe(2);
    for (const token of tokens) expect(JSON.stringify(api.requests)).not.toContain(token);
    await expect.poll(() => server.log()).toContain('"caller":"bob"');
    for (const secret of [...tokens, ...sentUpstream(), "exchanger-secret"]) {
      expect(server.log()).not.toContain(secret);
    }
    expect(server.log()).not.toContain("service account");
  });

  it("lists a tool only for those who were granted its scope", async () => {
    const toolsFor = async (scope?: string) => {
      const client = await connect(server.url, await signIn(server.url, "carol", scope));
      return (await client.listTools()).tools.map(({ name }) => name);
    };
    // With no scope given, the client asks for those in the server's metadata.
    expect(await toolsFor()).toEqual(["get_claim", "withdraw_claim"]);
    expect(await toolsFor("claims:read")).toEqual(["get_claim"]);
  });

  it("refuses a real token that was issued for another audience", async () => {
    const headers = { authorization: `Bearer ${await batchToken(API_AUDIENCE)}` };
    const reply = await fetch(server.url, { method: "POST", headers });
    expect(reply.status).toBe(401);
    expect(reply.headers.get("www-authenticate")).toMatch(/invalid_token.*aud/);
  });
});

describe("with client credentials", () => {
  it("calls as the service account, says so, and renews its token", async () => {
    const server = await serve("client_credentials", "service-account");
    onTestFinished(async () => {
      await server.stop();
    });
    const client = await connect(server.url, await batchToken(server.url));
    api.requests.length = 0;

    const failures: unknown[] = [];
    async function tokensUsed(): Promise<number> {
      const reply = await getClaim(client);
      if (reply?.seenAs !== "service-account") failures.push(reply);
      return sentUpstream().size;
    }
    await expect.poll(tokensUsed, { timeout: 30_000, interval: 200 }).toBeGreaterThan(1);
    expect(failures).toEqual([]);
    expect(server.log()).toContain("shares one service account");
  });
});
