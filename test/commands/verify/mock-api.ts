import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

// oxlint-disable-next-line typescript/no-explicit-any -- A mock reads whatever it is sent.
export type Json = Record<string, any>;

export class Raw {
  constructor(
    readonly status: number,
    readonly body: unknown = {},
    readonly headers: Record<string, string> = {},
  ) {}
}

export interface Route {
  /** The operationId, which is also the tool's name. */
  id: string;
  /** The schemas of the query's arguments. A name that ends in `!` is required. */
  query?: Record<string, Json>;
  body?: Json;
  reply?: Json;
  mediaType?: string;
  /** It gets the path's, the query's and the body's values, and gives JSON or a `Raw`. */
  answer: (given: Json) => unknown;
}

export interface MockApi {
  url: string;
  /** Each request, as `GET /path?query`. */
  requests: string[];
  /** Answers a request before any route does. */
  gate?: (request: IncomingMessage) => Raw | undefined | Promise<Raw | undefined>;
  spec: Json;
  close(): void;
}

export const text = { type: "string" };
export const integer = { type: "integer" };
export const dateTime = { type: "string", format: "date-time" };
export const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });
export const listOf = (items: Json) => ({ type: "array", items });
export const object = (properties: Json, required?: string[]) => ({
  type: "object",
  properties,
  required,
});

/** Serves routes such as `GET /pets/{id}` on loopback under `/api`, and describes them. */
export async function serveApi(routes: Record<string, Route>, more: Json = {}): Promise<MockApi> {
  const respond = async (request: IncomingMessage, response: ServerResponse) => {
    const { pathname, searchParams } = new URL(request.url!, "http://mock");
    api.requests.push(`${request.method} ${request.url}`);
    const sent = Buffer.concat(await request.toArray()).toString();
    const route = () => {
      for (const [key, { answer }] of Object.entries(routes)) {
        const pattern = key.replace(" ", " /api").replace(/\{(\w+)\}/g, "(?<$1>[^/]+)");
        const match = RegExp(`^${pattern}$`).exec(
          `${request.method} ${decodeURIComponent(pathname)}`,
        );
        if (match)
          return answer({
            ...match.groups,
            ...Object.fromEntries(searchParams),
            ...JSON.parse(sent || "{}"),
          });
      }
      return new Raw(404);
    };
    const given = (await api.gate?.(request)) ?? route();
    const { status, body, headers } = given instanceof Raw ? given : new Raw(200, given);
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(
      typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body),
    );
  };
  const server = createServer((request, response) => void respond(request, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/api`;

  const paths: Json = {};
  for (const [
    key,
    { id, query = {}, body, reply, mediaType = "application/json" },
  ] of Object.entries(routes)) {
    const [method, path] = key.split(" ");
    const inPath = Array.from(path.matchAll(/\{(\w+)\}/g), ([, name]) => ({
      name,
      in: "path",
      required: true,
      schema: /id$/i.test(name) ? integer : name === "day" ? { ...text, format: "date" } : text,
    }));
    const inQuery = Object.entries(query).map(([name, schema]) => ({
      name: name.replace("!", ""),
      in: "query",
      required: name.endsWith("!"),
      schema,
    }));
    (paths[path] ??= {})[method.toLowerCase()] = {
      operationId: id,
      parameters: [...inPath, ...inQuery],
      requestBody: body && { required: true, content: { "application/json": { schema: body } } },
      responses: { 200: { description: "OK", content: { [mediaType]: { schema: reply } } } },
    };
  }
  const spec = {
    openapi: "3.0.3",
    info: { title: "Mock", version: "1" },
    servers: [{ url }],
    paths,
    ...more,
  };
  const api: MockApi = {
    url,
    requests: [],
    spec,
    close: () => server.close().closeAllConnections(),
  };
  return api;
}

/** The rows that equal each of these filters that is given. */
export function matching(rows: Json[], given: Json, ...names: string[]): Json[] {
  return rows.filter((row) =>
    names.every((name) => given[name] === undefined || String(row[name]) === String(given[name])),
  );
}

/** `index` counts pages from 0. */
export const pageOf = (rows: Json[], index: number, size: unknown = 10): Json[] =>
  rows.slice(index * Number(size), (index + 1) * Number(size));

export const rowsOf = (count: number, row: (n: number) => Json): Json[] =>
  Array.from({ length: count }, (_, index) => row(index + 1));
