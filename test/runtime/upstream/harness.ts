import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo, Server, Socket } from "node:net";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import * as z from "zod";
import type { ApiSettings } from "../../../src/contract/api-settings.js";
import { type Environment, LOCAL_IDENTITY } from "../../../src/runtime/base/caller.js";
import { ToolError } from "../../../src/base/errors.js";
import { createLogger, LogWriter } from "../../../src/runtime/base/logger.js";
import { readSettings } from "../../../src/runtime/base/settings.js";
import { createMemoryStore } from "../../../src/runtime/base/store.js";
import { upstreamPlatform } from "../../../src/runtime/node/upstream-platform.js";
import type { Operation } from "../../../src/contract/operation.js";
import type { Reply, UpstreamHooks } from "../../../src/runtime/upstream/types.js";
import type { UpstreamCall } from "../../../src/runtime/upstream/sending.js";
import { createUpstream } from "../../../src/runtime/upstream/upstream.js";

export interface Received {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  bytes: Buffer;
  text: string;
}

export interface Answer {
  status?: number;
  headers?: Record<string, string>;
  json?: unknown;
  body?: string | Uint8Array;
}

/** Returns nothing when it takes charge of the response, or means never to answer. */
type Responder = (
  request: Received,
  count: number,
  response: ServerResponse,
) => Answer | void | Promise<Answer | void>;

/** Listens on loopback until the test ends, and gives the port. */
export async function listen(server: Server): Promise<number> {
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => sockets.add(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return (server.address() as AddressInfo).port;
}

export async function startService(respond: Answer | Responder = { json: {} }) {
  const requests: Received[] = [];
  const server = createServer((request, response) => {
    void buffer(request).then(async (bytes) => {
      const { method = "", url = "", headers } = request;
      const received = { method, url, headers, bytes, text: bytes.toString() };
      requests.push(received);
      const answer =
        typeof respond === "function"
          ? await respond(received, requests.length, response)
          : respond;
      if (!answer) return;
      const isJson = answer.json !== undefined;
      response.writeHead(answer.status ?? 200, {
        ...(isJson && { "content-type": "application/json" }),
        ...answer.headers,
      });
      response.end(isJson ? JSON.stringify(answer.json) : answer.body);
    });
  });
  const port = await listen(server);
  return { url: `http://127.0.0.1:${port}`, port, requests, server };
}

export interface Setup {
  api?: ApiSettings;
  apis?: Record<string, ApiSettings>;
  env?: Environment;
  hooks?: UpstreamHooks;
}

export function connect({ api = {}, apis, env = {}, hooks }: Setup) {
  const secrets = new Set<string>();
  const logged: string[] = [];
  const log = createLogger(
    new LogWriter({ write: (line) => logged.push(line) }, "debug"),
    (fields) => fields,
  );
  const upstream = createUpstream(
    { api, apis },
    {
      settings: readSettings({ API_RETRIES: "0", ...env }, { api, apis }),
      platform: upstreamPlatform,
      log,
      hooks,
      records: async () => createMemoryStore().records,
      onSecret: (secret) => secrets.add(secret),
    },
  );
  onTestFinished(() => upstream.close());
  const call = (
    operation: Partial<Operation> = {},
    args: Record<string, unknown> = {},
    details: Partial<UpstreamCall> = {},
  ): Promise<Reply> =>
    upstream.call(
      { method: "GET", path: "/things", input: () => z.looseObject({}), ...operation },
      args,
      {
        capability: "probe",
        identity: LOCAL_IDENTITY,
        signal: new AbortController().signal,
        ...details,
      },
    );
  return { call, secrets, logged };
}

/** A service, and an upstream whose base URL it is. */
export async function serve(respond?: Answer | Responder, setup: Setup = {}) {
  const service = await startService(respond);
  return { ...service, ...connect({ ...setup, env: { API_BASE_URL: service.url, ...setup.env } }) };
}

export async function failure(call: Promise<unknown>): Promise<ToolError> {
  const outcome = await call.catch((error: unknown) => error);
  if (outcome instanceof ToolError) return outcome;
  throw new Error(`Expected a ToolError, got ${JSON.stringify(outcome)}`, { cause: outcome });
}
