import { createHash, randomUUID } from "node:crypto";
import { onTestFinished } from "vitest";
import { joinApis } from "../../../../src/compiler/api/api.js";
import { lowerApi } from "../../../../src/compiler/api/lower.js";
import { parseManifest } from "../../../../src/compiler/manifest/parse.js";
import { planServer } from "../../../../src/compiler/plan/plan.js";
import type { Catalog } from "../../../../src/contract/catalog.js";
import { createMemoryStore } from "../../../../src/runtime/base/store.js";
import { createHttpHandler, type HandlerOptions } from "../../../../src/runtime/http/handler.js";
import { createNodeApp } from "../../../../src/runtime/node/app.js";
import { openStateFolder } from "../../../../src/runtime/node/services.js";
import type { UpstreamHooks } from "../../../../src/runtime/upstream/types.js";
import { json, object, specOf, text } from "../../../support/specs.js";
import {
  catalogOf,
  type Entry,
  getClaim,
  handled,
  resourceOf,
  tool,
} from "../../support/catalog.js";
import { startService } from "./service.js";

export const ORIGIN = "http://127.0.0.1:3000";
export const CALLBACK = "https://host.example.test/callback";
export const LOGIN = { perUser: true, auth: { type: "login", path: "/login", token: "token" } };
export const OAUTH = {
  perUser: true,
  oauth: { authorizationUrl: "/authorize", tokenUrl: "/token" },
};
export const OAUTH_ENV = { API_OAUTH_CLIENT: "kiln:clientsecret" };

const SPEC = specOf(
  { "GET /user": { responses: { 200: json(object({ login: text })) } }, "GET /notes/{id}": {} },
  {
    components: { securitySchemes: { key: { type: "apiKey", in: "header", name: "X-Api-Key" } } },
    security: [{ key: [] }],
  },
);
export const getNote = { ...getClaim, path: "/notes/{id}" };

export interface Setup {
  api?: object;
  apis?: Record<string, object>;
  env?: Record<string, string>;
  hooks?: UpstreamHooks;
  tools?: Entry[];
  catalog?: Partial<Catalog>;
  options?: HandlerOptions;
  service?: Awaited<ReturnType<typeof startService>>;
}

/** A server whose API settings come from the real planner. It is reached without a socket. */
export async function start(setup: Setup = {}) {
  const { api = { perUser: true }, apis, hooks, options, service = await startService() } = setup;
  const section = (own: object) => ({ source: "spec.yaml", baseUrl: service.url, ...own });
  const named = Object.entries(apis ?? {});
  const manifest = {
    name: "notes",
    api: section(api),
    apis: apis && Object.fromEntries(named.map(([name, own]) => [name, section(own)])),
  };
  const { server } = planServer({
    manifest: parseManifest(JSON.stringify(manifest), "mcp.yaml"),
    api: joinApis(
      [undefined, ...named.map(([name]) => name)].map((name) => lowerApi(SPEC, {}, () => {}, name)),
    ),
  });
  const tools = [
    tool("get_note", getNote),
    tool(
      "by_handler",
      handled((args, context) => context.api["GET /notes/{id}"](args), {
        uses: { "GET /notes/{id}": getNote },
      }),
    ),
    ...named.map(([name]) => tool(`get_${name}`, { ...getNote, api: name })),
    ...(setup.tools ?? []),
  ];
  const catalog = catalogOf(tools, {
    name: "notes",
    api: server.api,
    apis: server.apis,
    resources: [
      resourceOf("note", "notes://{id}", { operation: getNote }, { arguments: [{ name: "id" }] }),
    ],
    signIn: () => import("../../../../src/runtime/features/sign-in/index.js"),
    ...setup.catalog,
  });
  let log = "";
  const env = { MCP_SECRET: "a-secret-of-the-tests", API_RETRIES: "0", ...setup.env };
  const app = createNodeApp(
    { catalog, hooks },
    { env, logTo: { write: (line) => void (log += line) } },
  );
  const store = options?.store ?? openStateFolder(app) ?? createMemoryStore();
  const listener = { host: "127.0.0.1", origin: () => ORIGIN };
  const handler = createHttpHandler(app, { listener, ...options, store });
  onTestFinished(() => handler.close().then(() => app.close()));

  const send = (url: string, init?: RequestInit): Promise<Response> =>
    url.startsWith(service.url)
      ? fetch(url, { ...init, redirect: "manual" })
      : handler.fetch(new Request(new URL(url, ORIGIN), init), { address: "192.0.2.1" });
  return { ...actorsAt(send), send, service, store, log: () => log };
}

export type Server = Awaited<ReturnType<typeof start>>;
type Send = (url: string, init?: RequestInit) => Promise<Response>;

/** Keeps cookies, and follows redirects until one leads to the host. */
export class Browser {
  readonly cookies = new Map<string, string>();
  page = "";
  constructor(readonly send: Send) {}

  async open(url: string, init: RequestInit = {}): Promise<Response> {
    const headers = { cookie: [...this.cookies.values()].join("; "), ...(init.headers as object) };
    const response = await this.send(url, { ...init, headers });
    for (const [pair] of response.headers.getSetCookie().map((line) => line.split(";")))
      this.cookies.set(pair.split("=")[0], pair);
    const location = response.headers.get("location");
    if (location && !location.startsWith(CALLBACK)) return this.open(location);
    this.page = await response.text();
    return response;
  }

  submit(fields: Record<string, string>, page = this.page, headers = {}): Promise<Response> {
    const visit = /name="visit" value="(.*?)"/.exec(page)?.[1] ?? "";
    const body = new URLSearchParams({ visit, decision: "allow", ...fields });
    return this.open(/action="(.*?)"/.exec(page)![1], { method: "POST", body, headers });
  }
}

export const queryOf = (response: Response): Record<string, string> =>
  Object.fromEntries(new URL(response.headers.get("location") ?? "x:").searchParams);

/** What a host and its user do. */
function actorsAt(send: Send) {
  const register = (metadata = {}) =>
    send("/mcp/oauth/register", {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({
        client_name: "Host",
        redirect_uris: [CALLBACK],
        token_endpoint_auth_method: "none",
        ...metadata,
      }),
    });

  async function token(form: Record<string, string>) {
    const response = await send("/mcp/oauth/token", {
      method: "POST",
      body: new URLSearchParams(form),
    });
    return { status: response.status, ...JSON.parse((await response.text()) || "{}") };
  }

  /** Opens the consent page. */
  async function visit(
    query: Record<string, string> = {},
    headers = {},
    browser = new Browser(send),
  ) {
    const client_id: string = query.client_id ?? (await (await register()).json()).client_id;
    const code_verifier = randomUUID() + randomUUID();
    const search = new URLSearchParams({
      client_id,
      response_type: "code",
      redirect_uri: CALLBACK,
      state: "the-state",
      code_challenge: createHash("sha256").update(code_verifier).digest("base64url"),
      code_challenge_method: "S256",
      ...query,
    });
    const response = await browser.open(`/mcp/oauth/authorize?${search}`, { headers });
    const redemption = (back: Response) => ({
      grant_type: "authorization_code",
      code: queryOf(back).code,
      client_id,
      code_verifier,
    });
    return { browser, response, client_id, redemption };
  }

  async function signIn(fields: Record<string, string> = {}, query = {}) {
    const { browser, client_id, redemption } = await visit(query);
    const { access_token, refresh_token } = await token(redemption(await browser.submit(fields)));
    if (!access_token) throw new Error(`Signing in failed: ${browser.page}`);
    const refresh = { grant_type: "refresh_token", client_id, refresh_token };
    return {
      token: access_token as string,
      refresh,
      revoke: { client_id, token: refresh_token },
      browser,
    };
  }

  /** Gives the status, or the body of a 200. */
  async function rpc(bearer: string, method: string, params: object): Promise<string> {
    const response = await send("/mcp", {
      method: "POST",
      headers: {
        authorization: `Bearer ${bearer}`,
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
    });
    return response.ok ? response.text() : String(response.status);
  }

  const call = (bearer: string, name = "get_note", args: object = { id: "1" }) =>
    rpc(bearer, "tools/call", { name, arguments: args });
  return { register, token, visit, signIn, rpc, call };
}
