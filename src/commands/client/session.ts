import { resolve } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import {
  Client,
  type ElicitRequestFormParams,
  type ElicitResult,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { clip, oneLine } from "../../base/line.js";
import { fail } from "../../compiler/diagnostics/diagnostic.js";
import { publicUrl, withUrlCredentials, isUrl } from "../../compiler/input/url.js";
import { tokenKey } from "../project/env-file.js";
import { tell } from "../terminal.js";
import { VERSION } from "../../version.js";
import { builtServer } from "./build.js";

const LONGEST_REASON = 400;

export type Target =
  /** `nodeArgs` start the server in its folder, in place of its build. */
  | { dir: string; env?: Record<string, string>; nodeArgs?: string[] }
  | { url: string; headers?: Record<string, string> };

interface SessionOptions {
  /** Show each JSON-RPC message on stderr. */
  trace?: boolean;
  /** Without it, the client does not declare that it can ask the user. */
  answer?: (question: ElicitRequestFormParams) => Promise<ElicitResult>;
  /** Takes each line of a project's log, which otherwise goes straight to stderr. */
  onLog?: (line: string) => void;
}

/** Connects, runs `work` and disconnects. */
export async function withSession<T>(
  target: Target,
  options: SessionOptions,
  work: (client: Client) => Promise<T>,
): Promise<T> {
  const { client, close } = await openSession(target, options);
  try {
    return await work(client);
  } finally {
    await close();
  }
}

export async function openSession(
  target: Target,
  { trace, answer, onLog }: SessionOptions,
): Promise<{ client: Client; close: () => Promise<void> }> {
  const transport = "url" in target ? overHttp(target) : await overStdio(target, onLog);
  if (trace) traceMessages(transport);
  const client = new Client(
    { name: "mcpkiln", version: VERSION },
    {
      capabilities: answer ? { elicitation: { form: {} } } : {},
      // Over stdio, asking which revisions a server speaks would start it twice.
      versionNegotiation: { mode: "url" in target ? "auto" : "legacy" },
    },
  );
  if (answer) {
    client.setRequestHandler("elicitation/create", ({ params }) =>
      params.mode === "url" ? { action: "decline" } : answer(params),
    );
  }
  const close = async (): Promise<void> => {
    // If this fails, the server has gone and its session with it.
    if (transport instanceof StreamableHTTPClientTransport)
      await transport.terminateSession().catch(() => {});
    await client.close();
  };
  await client.connect(transport).catch(async (error: unknown) => {
    await close();
    cannotConnect(target, error);
  });
  return { client, close };
}

async function overStdio(
  { dir, env, nodeArgs }: Extract<Target, { dir: string }>,
  onLog: SessionOptions["onLog"],
): Promise<Transport> {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: nodeArgs ?? [await builtServer(resolve(dir))],
    cwd: nodeArgs && resolve(dir),
    env: { ...(process.env as Record<string, string>), ...tokenKey(resolve(dir)), ...env },
    stderr: onLog ? "pipe" : "inherit",
  });
  if (onLog) createInterface(transport.stderr as Readable).on("line", onLog);
  return transport;
}

function overHttp({ url, headers }: Extract<Target, { url: string }>): Transport {
  const endpoint = parseEndpoint(url);
  const requestInit = { headers: withUrlCredentials(endpoint, headers) };
  endpoint.username = endpoint.password = "";
  return new StreamableHTTPClientTransport(endpoint, { requestInit });
}

function traceMessages(transport: Transport): void {
  const send = transport.send.bind(transport);
  transport.send = (message, options) => {
    tell(`--> ${JSON.stringify(message)}`);
    return send(message, options);
  };
  // The client keeps an existing handler, and calls it before its own.
  transport.onmessage = (message) => tell(`<-- ${JSON.stringify(message)}`);
}

function cannotConnect(target: Target, error: unknown): never {
  const message = reasonOf(error);
  if (!("url" in target)) {
    fail({
      code: "server-did-not-start",
      message: `The server did not start: ${message}`,
      fix: "Its log, above, should say why.",
      cause: error,
    });
  }
  const isRefused = /\b40[13]\b|unauthori[sz]ed|invalid_token/i.test(message);
  return fail({
    code: "cannot-connect",
    message: `Cannot connect to ${publicUrl(target.url)}: ${message}`,
    fix: isRefused
      ? 'Give a valid credential: --header "Authorization: Bearer <token>"'
      : "Check that the server is running, and that the URL has its path, usually /mcp.",
    cause: error,
  });
}

/** `fetch` keeps the real reason, such as a refused connection, in a chain of causes. */
export function reasonOf(error: unknown): string {
  const reasons: string[] = [];
  for (let link = error; link instanceof Error; link = link.cause) {
    const reason = link.message || ((link as NodeJS.ErrnoException).code ?? "");
    if (!reasons.some((earlier) => earlier.includes(reason))) reasons.push(reason);
  }
  return clip(oneLine(reasons.join(": ")), LONGEST_REASON);
}

/** Reads `--url`. A fault never echoes it, since it may hold a password. */
export function parseEndpoint(url: string): URL {
  if (isUrl(url) && URL.canParse(url)) return new URL(url);
  return fail({
    code: "invalid-url",
    message: "--url is not an http:// or https:// URL.",
    fix: "For example: --url http://127.0.0.1:3000/mcp",
  });
}
