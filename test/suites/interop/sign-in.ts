import { auth } from "@modelcontextprotocol/client";
import { publicOAuthClient } from "../../support/oauth-client.js";

/** Never visited: the browser below stops when it is sent here. */
const REDIRECT_URL = "http://127.0.0.1/callback";

/** Plays the user at oidc-provider's login and consent pages, and gives the final query. */
async function browse(start: URL, user: string): Promise<URLSearchParams> {
  const cookies = new Map<string, string>();
  let url = start;
  let form: URLSearchParams | undefined;
  while (!url.href.startsWith(REDIRECT_URL)) {
    const headers = { cookie: [...cookies.values()].join("; ") };
    const method = form ? "POST" : "GET";
    const reply = await fetch(url, { method, headers, body: form, redirect: "manual" });
    for (const [pair = ""] of reply.headers.getSetCookie().map((cookie) => cookie.split(";"))) {
      cookies.set(pair.split("=")[0] ?? "", pair);
    }
    const page = await reply.text();
    const location = reply.headers.get("location");
    const prompt = /name="prompt" value="(\w+)"/.exec(page)?.[1];
    if (!location && !prompt) throw new Error(`Unexpected page at ${url.href}:\n${page}`);
    form = prompt ? new URLSearchParams({ prompt, login: user, password: "any" }) : undefined;
    url = new URL(location ?? url, url);
  }
  return url.searchParams;
}

/**
 * Signs in as a host does, knowing only the MCP server's URL: the SDK finds the issuer, registers,
 * and runs the authorization code flow with PKCE. Gives the access token.
 */
export async function signIn(serverUrl: string, user: string, scope?: string): Promise<string> {
  let callback: URLSearchParams | undefined;
  const { provider, saved } = publicOAuthClient(
    REDIRECT_URL,
    async (url) => void (callback = await browse(url, user)),
  );

  await auth(provider, { serverUrl, scope });
  const [authorizationCode, iss] = ["code", "iss"].map((name) => callback?.get(name) ?? undefined);
  if (!authorizationCode) throw new Error(`Sign-in failed: ${String(callback)}`);
  await auth(provider, { serverUrl, authorizationCode, iss });
  return saved.tokens?.access_token ?? "";
}
