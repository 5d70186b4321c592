import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { ToolError } from "../../base/errors.js";
import type { App } from "../mcp/app.js";

const OPENERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "open",
  win32: "rundll32 url.dll,FileProtocolHandler",
};

/** Serves the approval pages of a stdio server on loopback, until `signal` says that its host has left. */
export async function serveLocalPages(
  app: App,
  signal: AbortSignal,
): Promise<(token: string) => Promise<void>> {
  const server = createServer().unref();
  await once(server.listen({ port: 0, host: "127.0.0.1", signal }), "listening");
  signal.addEventListener("abort", () => server.closeAllConnections());
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const origin = `http://${host}`;

  async function respond(request: Request): Promise<Response> {
    // Another name for this address is a web page's attempt at DNS rebinding.
    if (request.headers.get("host") !== host) return new Response(null, { status: 403 });
    const token = new URL(request.url).pathname.slice(1);
    return (await app.approvals()).respond(request, token, origin);
  }
  const listener = getRequestListener(respond, { overrideGlobalObjects: false });
  server.on("request", (request, response) => void listener(request, response));
  return (token) => openBrowser(app, `${origin}/${token}`);
}

/** Rejects if the program fails. Neither its output nor its error is passed on: both may quote the address. */
async function openBrowser({ env, settings }: App, url: string): Promise<void> {
  const browser = env.BROWSER?.trim() || (OPENERS[process.platform] ?? "xdg-open");
  const program = existsSync(browser) ? `"${browser}"` : browser;
  // BROWSER is the user's own command line, and the address has no character that a shell reads.
  const command = program.includes("%s") ? program.replace("%s", url) : `${program} ${url}`;
  const harmless = Object.entries({ ...process.env, ...env }).filter(
    ([, value = ""]) => !settings.secrets.includes(value.trim()),
  );
  const child = spawn(command, {
    shell: true,
    env: Object.fromEntries(harmless),
    stdio: "ignore",
    // A browser that this starts must outlive the server.
    detached: process.platform !== "win32",
    windowsHide: true,
  });
  child.unref();
  const [status] = await once(child, "exit").catch(() => []);
  if (status === 0) return;
  throw new ToolError(
    "CONFIRMATION_REQUIRED",
    "The user must be asked on a page, and no browser could be opened for it.",
    {
      hint: "Tell the user, who can name their browser's program in BROWSER, in the server's .env.",
    },
  );
}
