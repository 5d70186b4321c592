import { isFields } from "../../../base/fields.js";
import type { FetchDocument } from "./verifier.js";

const TIMEOUT_MS = 5000;

/** Requests a JSON document of the issuer. A body makes it a POST. */
export function askIssuer(
  fetchDocument: FetchDocument,
  url: string,
  { headers, body }: { headers?: Record<string, string>; body?: string } = {},
): Promise<Response> {
  return fetchDocument(url, {
    method: body === undefined ? "GET" : "POST",
    headers: { accept: "application/json", ...headers },
    body,
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
}

/** An endpoint that the issuer's metadata names. `variable` is what would name it instead. */
export async function discover(
  fetchDocument: FetchDocument,
  issuer: string,
  field: string,
  variable: string,
): Promise<URL> {
  for (const url of metadataUrls(new URL(issuer))) {
    const reply = await askIssuer(fetchDocument, url);
    const data: unknown = await reply.json().catch(() => undefined);
    if (!reply.ok || !isFields(data) || typeof data.issuer !== "string") continue;
    const endpoint = data[field];
    if (typeof endpoint !== "string" || !/^https?:/.test(endpoint)) continue;
    if (data.issuer === issuer) return new URL(endpoint);
    throw new Error(`The issuer calls itself ${data.issuer}. Set MCP_OAUTH_ISSUER to just that.`);
  }
  throw new Error(`${issuer} publishes no metadata with a ${field}. Set ${variable}.`);
}

/** RFC 8414 puts the well-known part before an issuer's path, and OpenID Connect after it. */
function metadataUrls({ origin, pathname }: URL): Set<string> {
  const path = pathname.replace(/\/$/, "");
  return new Set([
    `${origin}/.well-known/oauth-authorization-server${path}`,
    `${origin}/.well-known/openid-configuration${path}`,
    `${origin}${path}/.well-known/openid-configuration`,
  ]);
}

/** Loads on first use, so that the server starts while the issuer is down, and again after a failure. */
export function untilLoaded<Value>(load: () => Promise<Value>): () => Promise<Value> {
  let loading: Promise<Value> | undefined;
  return () =>
    (loading ??= load().catch((error: unknown) => {
      loading = undefined;
      throw error;
    }));
}
