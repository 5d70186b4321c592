import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { describedPrefix } from "../../../src/compiler/api/token-prefix.js";
import { apiOf } from "../../support/specs.js";
import { json, type Responder } from "../support/api.js";
import { getClaim, tool } from "../support/catalog.js";
import { failureOf, start, temporaryFolder } from "../support/session.js";
import { failure, serve, startService } from "./harness.js";

it.each([
  ['Token-based authentication with required prefix "Token"', "Token "],
  ['API tokens must be prepended with "token" followed by a space.', "token "],
  ['JWT Authorization header using the Bearer scheme. Example: "Bearer {token}"', "Bearer "],
  ["Enter 'Bearer' [space] and then your token.\nExample: 'Bearer 12345abcdef'", "Bearer "],
  ["Type the word Bearer followed by a space and your JWT", "Bearer "],
  ["Send `Authorization: Api-Key <key>`", "Api-Key "],
  ["SSWS {API Token}", "SSWS "],
  ["The key, with the format `Token token=<API_KEY>`", "Token token="],
  ["请输入Token，格式为 Bearer {token}", "Bearer "],
  ["需要加上Bearer前缀", "Bearer "],
  ["Your API token", undefined],
  ["Pass your <api key> here", undefined],
  ['Copy it from "API Keys", under "Access Token"', undefined],
  ["Find it under 'My Token' or `Your <key>`", undefined],
  ['Keys are prefixed with "live"', undefined],
  ['Keys have the prefix "token_"', undefined],
  ['Send it without the "Bearer" prefix', undefined],
  ["直接输入token，无需Bearer前缀", undefined],
  ["`Token <token>` (v1) or `Bearer <key>.<token>` (v2)", undefined],
])("the prefix in %j is %j", (description, prefix) => {
  expect(describedPrefix(description, "Authorization")).toBe(prefix);
});

describe("a declared client credentials flow", () => {
  const flows = (tokenUrl: string) => ({ clientCredentials: { tokenUrl, scopes: {} } });
  const lowered = (tokenUrl: string) =>
    apiOf(
      { "GET /a": {}, "GET /b": { security: [{ oauth: ["write"] }] } },
      {
        servers: [{ url: "https://api.example.test/v1" }],
        security: [{ oauth: ["read"] }],
        components: { securitySchemes: { oauth: { type: "oauth2", flows: flows(tokenUrl) } } },
      },
    );
  const { schemes, security, operations } = lowered("https://api.example.test/oauth/token");
  const issuing = (API_AUTH_OAUTH: string) =>
    serve(
      ({ url, text }) => {
        const scope = new URLSearchParams(text).get("scope");
        if (scope === "unknown") return { status: 400, json: { error: "invalid_scope" } };
        return { json: url === "/oauth/token" ? { access_token: `for-${scope}` } : {} };
      },
      { api: { schemes, security }, env: { API_AUTH_OAUTH } },
    );

  it("follows the base URL only where its token service is on the API's host", () => {
    const urls = ["https://api.example.test/v1/token", "https://id.example.test/token"];
    expect(urls.map((url) => lowered(url).schemes.oauth)).toMatchObject([
      { tokenUrl: "./token" },
      { tokenUrl: urls[1] },
    ]);
  });

  it("gets one token for each operation's own scopes", async () => {
    const { call, requests, secrets } = await issuing("robot:s3cret");
    const scopes = [...operations.map(({ clientScopes }) => clientScopes), ["read"], ["unknown"]];
    for (const clientScopes of scopes) await call({ clientScopes });
    const sent = requests.filter(({ url }) => url === "/things");
    expect(sent.map(({ headers }) => headers.authorization)).toEqual(
      ["read", "write", "read", "null"].map((scope) => `Bearer for-${scope}`),
    );
    expect(requests).toHaveLength(8);
    expect(requests[0]?.headers.authorization).toBe(`Basic ${btoa("robot:s3cret")}`);
    expect(secrets).toContain("s3cret");
  });

  it.each(["pasted", "Bearer with:colon"])("sends the token %j as it is", async (token) => {
    const { call, requests } = await issuing(token);
    await call();
    expect(requests).toMatchObject([
      { headers: { authorization: expect.stringContaining(token) } },
    ]);
  });
});

const entries = [tool("get_claim", getClaim)];
/** An API that takes only the token which `current` gives, and echoes it. */
const accepting =
  (current: () => string): Responder =>
  (response, request) => {
    const { authorization } = request.headers;
    json({ seen: authorization }, authorization === `Bearer ${current()}` ? 200 : 401)(
      response,
      request,
    );
  };

describe("a refresh token", () => {
  it("is replaced at each use, and shared by processes that start later or run beside it", async () => {
    let [issued, valid] = [0, 0];
    const issuer = await startService(({ text }) => {
      if (new URLSearchParams(text).get("refresh_token") !== `refresh-token-${issued}`)
        return { status: 400, json: { error: "invalid_grant" } };
      valid = ++issued;
      return {
        json: { access_token: `access-token-${issued}`, refresh_token: `refresh-token-${issued}` },
      };
    });
    const MCP_STATE_DIR = temporaryFolder();
    const open = (API_AUTH_REFRESH_TOKEN = "refresh-token-0") =>
      start({
        entries,
        catalog: { api: { auth: { type: "refresh_token", tokenUrl: issuer.url } } },
        env: { MCP_STATE_DIR, API_AUTH: "public-client", API_AUTH_REFRESH_TOKEN },
        respond: accepting(() => `access-token-${valid}`),
      });
    const sessions = [await open(), await open()];
    for (let round = 1; round <= 3; round++) {
      const results = await Promise.all(sessions.map(({ call }) => call("get_claim", { id: "1" })));
      expect(results.filter(({ isError }) => isError)).toEqual([]);
      expect(issuer.requests).toHaveLength(round);
      const files = readdirSync(MCP_STATE_DIR).map((name) =>
        readFileSync(join(MCP_STATE_DIR, name), "utf8"),
      );
      expect(JSON.stringify([results, files, sessions.map(({ logs }) => logs)])).not.toContain(
        "-token-",
      );
      valid = 0;
      sessions.push(await open());
    }
    const dead = failureOf(await (await open("revoked-token")).call("get_claim", { id: "1" }));
    expect(dead.hint).toContain("API_AUTH_REFRESH_TOKEN");
  });

  it("is asked for by name", async () => {
    const auth = { type: "refresh_token", tokenUrl: "http://127.0.0.1:1" } as const;
    const { call } = await serve({ status: 401 }, { api: { auth } });
    expect((await failure(call())).hint).toContain("Set API_AUTH_REFRESH_TOKEN");
  });
});

describe("a command", () => {
  async function open(script: string, current: () => string, ...args: string[]) {
    const root = temporaryFolder();
    writeFileSync(join(root, "token.cjs"), script);
    const auth = { type: "command" as const, command: ["node", "token.cjs", ...args] };
    return start({ entries, root, catalog: { api: { auth } }, respond: accepting(current) });
  }
  const COUNT = `const fs = require("fs"); fs.appendFileSync("runs", "x"); const runs = fs.statSync("runs").size;`;

  it("runs once for many calls, without a shell, and again after a 401", async () => {
    let wanted = 1;
    const script = `${COUNT} console.log("printed-" + process.argv[2] + runs)`;
    const { call, logs } = await open(script, () => `printed-$(id);*${wanted}`, "$(id);*");
    const get = () => call("get_claim", { id: "1" });
    const results = await Promise.all([get(), get(), get()]);
    wanted = 2;
    results.push(await get());
    expect(results.filter(({ isError }) => isError)).toEqual([]);
    expect(JSON.stringify([results, logs])).not.toContain("printed-");
  });

  it("runs again when its token expires", async () => {
    let wanted = 0;
    const script = `${COUNT} console.log(JSON.stringify({ access_token: "t" + runs, expires_in: 1e-9 }))`;
    const { call, requests } = await open(script, () => `t${++wanted}`);
    for (const id of ["1", "2"]) await call("get_claim", { id });
    expect(requests.map(({ headers }) => headers.authorization)).toEqual([
      "Bearer t1",
      "Bearer t2",
    ]);
  });

  it.each([
    ['console.log("hush"); console.error("hush"); process.exit(3)', "exit status 3"],
    ['console.log("Signing in\\nhush")', "other than one token"],
  ])("never has its output quoted when it fails: %s", async (script, message) => {
    const { call, logs, requests } = await open(script, () => "");
    const failed = failureOf(await call("get_claim", { id: "1" }));
    expect(failed.error).toContain(message);
    expect(JSON.stringify([failed, logs])).not.toContain("hush");
    expect(requests).toEqual([]);
  });
});
