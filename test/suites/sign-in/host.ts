import {
  Client,
  type OAuthClientInformationMixed,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type OAuthTokens,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import type { Browser, Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { listen } from "../../runtime/support/api.js";

/** One user's host, which is the SDK's client, and their browser. It knows only the server's URL. */
export async function openHost(browser: Browser, url: string) {
  const redirectUrl = `${await listen((_, response) => response.end("Signed in."))}/callback`;
  const saved: {
    client?: OAuthClientInformationMixed;
    discovery?: OAuthDiscoveryState;
    tokens?: OAuthTokens;
    verifier?: string;
    consentPage?: URL;
  } = {};
  const authProvider: OAuthClientProvider = {
    redirectUrl,
    clientMetadata: {
      client_name: "Test host",
      redirect_uris: [redirectUrl],
      token_endpoint_auth_method: "none",
    },
    clientInformation: () => saved.client,
    saveClientInformation: (client) => void (saved.client = client),
    discoveryState: () => saved.discovery,
    saveDiscoveryState: (discovery) => void (saved.discovery = discovery),
    tokens: () => saved.tokens,
    saveTokens: (tokens) => void (saved.tokens = tokens),
    invalidateCredentials: () => void (saved.tokens = undefined),
    codeVerifier: () => saved.verifier ?? "",
    saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
    redirectToAuthorization: (to) => void (saved.consentPage = to),
  };
  const transport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider });
  const context = await browser.newContext();
  onTestFinished(() => context.close());

  async function call(name: string, args = {}): Promise<string> {
    const client = new Client(
      { name: "host", version: "1.0.0" },
      { versionNegotiation: { mode: "auto" } },
    );
    try {
      await client.connect(transport());
      return JSON.stringify(await client.callTool({ name, arguments: args }));
    } finally {
      await client.close();
    }
  }

  /** Fails unless the client is sent to the consent page. */
  async function expectSignedOut(tool: string): Promise<void> {
    saved.consentPage = undefined;
    await expect(call(tool)).rejects.toThrow(UnauthorizedError);
    expect(saved.consentPage).toBeDefined();
  }

  return {
    context,
    saved,
    call,
    expectSignedOut,
    async signIn(tool: string, act: (page: Page) => Promise<void>): Promise<void> {
      await expectSignedOut(tool);
      const page = await context.newPage();
      await page.goto(saved.consentPage!.href);
      expect(await page.getByRole("heading", { level: 1 }).textContent()).toContain("Test host");
      await act(page);
      await page.waitForURL(`${redirectUrl}?**`);
      await transport().finishAuth(new URL(page.url()).searchParams);
      await page.close();
    },
    async revoke(): Promise<void> {
      const metadata = saved.discovery!.authorizationServerMetadata as {
        revocation_endpoint: string;
      };
      const form = { client_id: saved.client!.client_id, token: saved.tokens!.refresh_token! };
      const reply = await fetch(metadata.revocation_endpoint, {
        method: "POST",
        body: new URLSearchParams(form),
      });
      expect(reply.status).toBe(200);
    },
  };
}
