// Most of a first call's time goes to compiling, in the SDK, in undici and here. So an idle server
// has a stand-in answer one call. It shares only code with the real one, and its API is a stream in memory.
import type { Socket } from "node:net";
import { Duplex } from "node:stream";
import { setFlagsFromString } from "node:v8";
import type { Transport } from "@modelcontextprotocol/server";
import * as z from "zod";
import type { Catalog, ToolListing } from "../../contract/catalog.js";
import type { Operation } from "../../contract/operation.js";
import { int64 } from "../../wire/schema/numbers.js";
import type { Platform } from "../core/platform.js";
import { createApp } from "../mcp/app.js";
import { Agent } from "./dispatchers.js";
import { createTransport } from "./transport.js";

const BODY = '{"id":1,"name":"a 1","tags":[{"url":"https://example.com/1"}]}';
const REPLY = `HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: ${BODY.length}\r\n\r\n${BODY}`;
const CALL = { name: "call_read_tool", arguments: { name: "read", arguments: { id: 1 } } };

const read: Operation = {
  method: "GET",
  path: "/{id}",
  parameters: [{ name: "id", in: "path" }],
  input: () => z.strictObject({ id: int64() }),
};
const listing: ToolListing = {
  definition: {
    name: "read",
    description: "",
    inputSchema: {},
    annotations: { readOnlyHint: true },
  },
};
const catalog: Catalog = {
  name: "warm-up",
  version: "1",
  api: { baseUrl: "http://warm-up.invalid" },
  toolMode: "search",
  groups: [
    {
      tag: "",
      names: ["read"],
      listings: async () => ({ default: [listing] }),
      load: async () => ({ tools: { read } }),
    },
  ],
};

/** Gives the stand-in's answer. */
export async function rehearseCall(machine: Platform): Promise<unknown> {
  const socket = new Duplex({
    read() {},
    write(_request, _encoding, done) {
      this.push(REPLY);
      done();
    },
  });
  const agent = new Agent({
    connect: (_options, done) => queueMicrotask(() => done(null, socket as Socket)),
  });
  const dispatchers = { for: async () => agent, close: () => agent.destroy() };
  const platform: Platform = {
    ...machine,
    openTransport: async (options) => createTransport(options, dispatchers),
  };
  const app = createApp({ catalog }, { env: {}, platform, logTo: { write() {} } });
  // undici now compiles its parser. Optimising that would hold 10 MB, and speed up only headers.
  tuneV8("--no-wasm-dynamic-tiering --no-wasm-tier-up");
  const answer = await new Promise((resolve, reject) => {
    const host: Transport = {
      start: async () =>
        host.onmessage?.({ jsonrpc: "2.0", id: 1, method: "tools/call", params: CALL }),
      send: async (message) => resolve(message),
      close: async () => {},
    };
    app.createServer().connect(host).catch(reject);
  }).finally(() => tuneV8("--wasm-dynamic-tiering --wasm-tier-up"));
  await app.close();
  return answer;
}

function tuneV8(flags: string): void {
  if (!process.versions.bun && !process.versions.deno) setFlagsFromString(flags);
}
