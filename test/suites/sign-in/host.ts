import {
  Client,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import type { Browser, Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { publicOAuthClient } from "../../support/oauth-client.js";
import { listen } from "../../runtime/support/api.js";

/** One user's host, which is the SDK's client, and their browser. It knows only the server's URL. */
export async function openHost(browser: Browser, url: string) {
  const redirectUrl = `${await listen((_, response) => response.end("Signed in."))}/callback`;
  let consentPage: URL | undefined;
  const { provider: authProvider, saved } = publicOAuthClient(
    redirectUrl,
    (to) => void (consentPage = to),
    "Test host",
  );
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
    consentPage = undefined;
    await expect(call(tool)).rejects.toThrow(UnauthorizedError);
    expect(consentPage).toBeDefined();
  }

  return {
    context,
    saved,
    call,
    expectSignedOut,
    async signIn(tool: string, act: (page: Page) => Promise<void>): Promise<void> {
      await expectSignedOut(tool);
      const page = await context.newPage();
      await page.goto(consentPage!.href);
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
