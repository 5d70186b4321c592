import {
  OAuthAuthorizationServer,
  OAuthError,
  type OAuthHelpers,
} from "@cloudflare/workers-oauth-provider";
import { ToolError } from "../../../base/errors.js";
import { readRequestBody } from "../../base/request-body.js";
import { fingerprintOf } from "../../base/cryptography.js";
import type { Store } from "../../base/store.js";
import type { SignInHost } from "./host.js";
import { IDLE_SECONDS, type LinkKey, type Links } from "./links.js";
import { fetchDocumentsWith } from "./provider-globals.js";

const MAX_BODY_BYTES = 16 * 1024;

/**
 * The OAuth endpoints, which the library implements. Its "user" is the id of a link, so that a
 * token tells nothing of who holds it, and its `props` are the link's key.
 */
export class Provider {
  readonly helpers: OAuthHelpers;
  readonly #host: SignInHost;
  readonly #links: Links;
  readonly #server: OAuthAuthorizationServer<object>;
  readonly #env: object;

  constructor(host: SignInHost, links: Links) {
    const { resource, issuer, store, log, fetchPublic } = host;
    if (fetchPublic) {
      fetchDocumentsWith(async (url, init) => {
        await spendSignInLimit(store, "documents");
        return fetchPublic(url, init);
      });
    }
    this.#host = host;
    this.#links = links;
    this.#env = { OAUTH_KV: keyValueStore(host, links) };
    this.#server = new OAuthAuthorizationServer<object>({
      issuer,
      resources: [resource],
      authorizeEndpoint: this.#urlOf("authorize"),
      tokenEndpoint: this.#urlOf("token"),
      clientRegistrationEndpoint: this.#urlOf("register"),
      clientIdMetadataDocumentEnabled: fetchPublic !== undefined,
      refreshTokenTTL: IDLE_SECONDS,
      refreshTokenIdleTTL: IDLE_SECONDS,
      async tokenExchangeCallback({ userId: id, props }) {
        const key = { id, key: (props as LinkKey).key };
        const link = await links.read(key);
        if (!link || !host.allows(link.user))
          throw new OAuthError("invalid_grant", { description: "The user must sign in again." });
        await links.save(key, link);
      },
      onError: ({ code, description }) =>
        log.warn({ outcome: code, error: description.slice(0, 256) }, "OAuth request refused"),
    });
    this.helpers = this.#server.getOAuthApi(this.#env);
  }

  async linkOf(token: string): Promise<LinkKey | undefined> {
    const valid = await this.#server.validateToken<LinkKey>(this.#host.resource, token, this.#env);
    return valid ? { id: valid.userId, key: valid.props.key } : undefined;
  }

  metadata(): Promise<Response> {
    const { origin, pathname } = new URL(this.#host.issuer);
    const path = `/.well-known/oauth-authorization-server${pathname.replace(/\/$/, "")}`;
    return this.#fetch(new Request(origin + path));
  }

  /** Issues, refreshes and revokes. */
  token(request: Request): Promise<Response> {
    return this.#post(request, "token", async (body, send) => {
      const form = new URLSearchParams(body);
      const grant = form.get("grant_type");
      const field = !grant ? "token" : grant === "refresh_token" ? grant : "code";
      const [id = ""] = form.get(field)?.split(":") ?? [];
      // The library reads a grant and then writes it, so two requests at once could both use a code.
      return (await this.#links.exists(id)) ? this.#links.exclusively(id, send) : send();
    });
  }

  register(request: Request, address: string | undefined): Promise<Response> {
    return this.#post(request, "register", async (_, send) => {
      await spendSignInLimit(this.#host.store, "registrationsByAddress", address);
      await spendSignInLimit(this.#host.store, "dailyRegistrationsByAddress", address);
      return send();
    });
  }

  async #post(
    request: Request,
    endpoint: string,
    work: (body: string, send: () => Promise<Response>) => Promise<Response>,
  ): Promise<Response> {
    if (request.method !== "POST")
      return new Response(null, { status: 405, headers: { allow: "POST" } });
    const bytes = await readRequestBody(request, MAX_BODY_BYTES).catch(() => undefined);
    if (!bytes) return failure(413, "invalid_request", "The body is too large.");
    const body = new TextDecoder().decode(bytes);
    // Behind a proxy the request has another address than the one that the library expects.
    const headers = [...request.headers].filter(([name]) =>
      /^(?:authorization|content-type)$/.test(name),
    );
    const own = new Request(this.#urlOf(endpoint), { method: "POST", headers, body });
    return work(body, () => this.#fetch(own)).catch((error: unknown) => {
      if (!(error instanceof ToolError)) throw error;
      this.#host.log.warn({ outcome: error.code, error: error.message }, "OAuth request refused");
      const status = error.code === "RATE_LIMITED" ? 429 : 503;
      return failure(status, "temporarily_unavailable", error.message, retryHeaders(error));
    });
  }

  #urlOf(endpoint: string): string {
    return signInUrl(this.#host, `/oauth/${endpoint}`);
  }

  #fetch(request: Request): Promise<Response> {
    return this.#server.fetch(request, this.#env, {});
  }
}

/** The public address of a path below the endpoint. */
export function signInUrl({ resource }: SignInHost, path: string): string {
  return resource.replace(/\/$/, "") + path;
}

function failure(status: number, error: string, text: string, headers?: string[][]): Response {
  return Response.json({ error, error_description: text }, { status, headers });
}

/** The part of Workers KV that the library uses. */
function keyValueStore({ store: { records }, log }: SignInHost, links: Links): object {
  const nameOf = (key: string): string => `oauth:${key}`;
  return {
    async get(key: string, options?: string | { type?: string }): Promise<unknown> {
      const text = await records.get(nameOf(key));
      const type = typeof options === "string" ? options : options?.type;
      return text === undefined ? null : type === "json" ? JSON.parse(text) : text;
    },
    put(key: string, value: string, options: { expiration?: number; expirationTtl?: number } = {}) {
      const { expiration, expirationTtl = IDLE_SECONDS } = options;
      const ttlMs = expiration ? expiration * 1000 - Date.now() : expirationTtl * 1000;
      return records.put(nameOf(key), value, Math.max(1, ttlMs));
    },
    async delete(key: string): Promise<void> {
      const [kind, id = ""] = key.split(":");
      if (kind === "grant") await links.remove(id);
      await records.delete(nameOf(key));
      if (kind === "grant") log.info("A sign-in was revoked");
    },
    // It lists only to delete the tokens of a revoked grant, and those end with their link.
    list: async () => ({ keys: [], list_complete: true }),
  };
}

const MINUTE_MS = 60_000;

/** Behind a proxy all visitors have one address, so limits by address are loose or brief. */
const LIMITS = {
  failuresByName: [5, 15 * MINUTE_MS],
  failuresByAddress: [20, MINUTE_MS],
  visitsByAddress: [300, MINUTE_MS],
  registrationsByAddress: [20, MINUTE_MS],
  dailyRegistrationsByAddress: [2000, 24 * 60 * MINUTE_MS],
  documents: [300, MINUTE_MS],
} as const;

/** Counts one use, and gives the function that takes it back. Throws `RATE_LIMITED`. */
export async function spendSignInLimit(
  store: Store,
  limit: keyof typeof LIMITS,
  subject = "",
): Promise<() => Promise<unknown>> {
  const [most, windowMs] = LIMITS[limit];
  // A name may be a password that was typed in the wrong place.
  const key = `sign-in:${limit}:${await fingerprintOf(subject)}`;
  const { count, resetMs } = await store.count(key, windowMs);
  if (count <= most) return () => store.count(key, windowMs, -1);
  throw new ToolError("RATE_LIMITED", `There have been too many attempts (${limit}).`, {
    details: { retryAfterSeconds: Math.max(1, Math.ceil(resetMs / 1000)) },
  });
}

export function retryHeaders(error: unknown): [string, string][] {
  const seconds = error instanceof ToolError ? error.details?.retryAfterSeconds : undefined;
  return typeof seconds === "number" ? [["retry-after", String(seconds)]] : [];
}
