import { once } from "node:events";
import {
  type IncomingHttpHeaders,
  type RequestListener,
  type ServerResponse,
  createServer,
} from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";

export interface Received {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
}

export type Responder = (response: ServerResponse, request: Received) => void;

export const json =
  (value: unknown, status = 200, headers: Record<string, string> = {}): Responder =>
  (response) =>
    response
      .writeHead(status, { "content-type": "application/json", ...headers })
      .end(JSON.stringify(value));

export const raw =
  (mediaType: string, body: string | Uint8Array, headers: Record<string, string> = {}): Responder =>
  (response) =>
    response.writeHead(200, { "content-type": mediaType, ...headers }).end(body);

/** Serves on loopback until the test ends, and gives the URL. */
export async function listen(listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export async function startApi(respond: Responder): Promise<{ url: string; requests: Received[] }> {
  const requests: Received[] = [];
  const url = await listen((request, response) => {
    let body = "";
    request.on("data", (chunk) => (body += chunk));
    request.on("end", () => {
      const received = {
        method: request.method!,
        url: request.url!,
        headers: request.headers,
        body,
      };
      requests.push(received);
      respond(response, received);
    });
  });
  return { url, requests };
}
