import { fileURLToPath } from "node:url";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect } from "vitest";
import { type DeskApi, ID_NUMBER } from "../../support/desk.js";

export const TOOLS = fileURLToPath(new URL("tools", import.meta.url));
export const TOKENS = { MCP_TOKENS: "alice:alice-token-0123456789,bob:bob-token-0123456789" };

/** A client whose user agrees to every question. */
export function agreeingClient(mode: "auto" | "legacy" = "auto"): Client {
  const options = { versionNegotiation: { mode }, capabilities: { elicitation: { form: {} } } };
  const client = new Client({ name: "shipping", version: "1.0.0" }, options);
  client.setRequestHandler("elicitation/create", () => ({
    action: "accept",
    content: { confirm: true },
  }));
  return client;
}

export async function connectTo(url: URL | string, mode?: "auto" | "legacy"): Promise<Client> {
  const client = agreeingClient(mode);
  const requestInit = { headers: { authorization: "Bearer alice-token-0123456789" } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  return client;
}

export async function call(client: Client, name: string, args = {}): Promise<string> {
  return JSON.stringify(await client.callTool({ name, arguments: args }));
}

export const COUNT = { name: "list_claims", filter: '"rows: \\(.result | length)"' };

/** What every form must do: call both APIs, mask, fail, confirm, and serve a file and a prompt. */
export async function expectWorking(client: Client, api: DeskApi): Promise<void> {
  api.requests.length = 0;
  const claim = await call(client, "get_claim", { id: "C1" });
  expect(claim).toContain("门诊");
  expect(claim).not.toContain(ID_NUMBER);
  expect(await call(client, "get_policy", { id: "P1" })).toContain("P1");
  expect(await call(client, "get_claim", { id: "missing" })).toContain("NOT_FOUND");
  expect(await call(client, "delete_claim", { id: "C1" })).not.toContain('"isError":true');
  expect(await call(client, "file_claim")).toContain("The outcome is unknown");
  expect(api.requests).toEqual([
    "GET /claims/C1 Bearer desk-token",
    "GET /policies/P1",
    "GET /claims/missing Bearer desk-token",
    // The question shows the record.
    "GET /claims/C1 Bearer desk-token",
    "DELETE /claims/C1 Bearer desk-token",
    "POST /claims Bearer desk-token",
  ]);
  expect((await client.readResource({ uri: "desk://rules" })).contents).toMatchObject([
    { text: "理赔规则" },
  ]);
  const { messages } = await client.getPrompt({ name: "review", arguments: { id: "C1" } });
  expect(messages).toMatchObject([{ content: { text: "审核 C1" } }]);
}

/** One call without a session, as bob unless the headers say otherwise. */
export async function answerOf(url: URL | string, headers = {}): Promise<string> {
  const params = { name: "get_claim", arguments: { id: "C1" } };
  const response = await fetch(url, {
    method: "POST",
    headers: {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      authorization: "Bearer bob-token-0123456789",
      ...headers,
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
  });
  return `${response.status} ${await response.text()}`;
}

export const RATE_LIMIT = 30;

export async function expectGuarded(url: URL | string): Promise<void> {
  expect(await answerOf(url, { authorization: "Bearer wrong" })).toMatch(/^401/);
  expect(await answerOf(url, { origin: "https://other.example" })).toMatch(/^403/);
  for (let count = 0; count < RATE_LIMIT; count++) expect(await answerOf(url)).toContain("门诊");
  expect(await answerOf(url)).toContain("RATE_LIMITED");
}
