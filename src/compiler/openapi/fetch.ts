import { pipeline, type Readable, type Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { Agent, type Dispatcher, EnvHttpProxyAgent, request } from "undici";
import { fail, KilnError } from "../diagnostics/diagnostic.js";
import { checkBytes } from "./limits.js";
import { parseUrl, publicUrl, withUrlCredentials } from "../input/url.js";

interface FetchOptions {
  headers?: Record<string, string>;
  /** Covers redirects and the whole body. */
  timeoutMs?: number;
}

export interface Fetched {
  /** The address that answered, after redirects, without credentials. */
  url: string;
  status: number;
  contentType?: string;
  /** Where a redirect that was not followed points. */
  location?: string;
  bytes: Uint8Array;
}

const DEFAULT_TIMEOUT_MS = 60_000;
const MAX_REDIRECTS = 5;
const DEFAULT_HEADERS = {
  accept: "application/json, application/yaml;q=0.9, */*;q=0.8",
  "accept-encoding": "gzip, br",
  "user-agent": "mcpkiln",
};
const DECOMPRESSORS = new Map<unknown, () => Transform>([
  ["gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);

/** Resolves with a reply of any status. Redirects are followed only within the origin. */
export async function fetchBytes(address: string, options: FetchOptions = {}): Promise<Fetched> {
  let url = parseUrl(address);
  const timeoutMs = options.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  const given = Object.entries(withUrlCredentials(url, options.headers));
  const headers = {
    ...DEFAULT_HEADERS,
    ...Object.fromEntries(given.map(([name, value]) => [name.toLowerCase(), value])),
  };
  const signal = AbortSignal.timeout(timeoutMs);
  let dispatcher: Dispatcher | undefined;
  try {
    dispatcher = dispatcherFor(url);
    for (let redirects = 0; ; redirects++) {
      const target = url.origin + url.pathname + url.search;
      const reply = await request(target, { headers, signal, dispatcher });
      const next = redirectTarget(reply, url);
      if (next?.origin === url.origin && redirects < MAX_REDIRECTS) {
        await reply.body.dump();
        url = next;
        continue;
      }
      return {
        url: publicUrl(url),
        status: reply.statusCode,
        contentType: header(reply, "content-type"),
        location: next?.href,
        bytes: await readBody(reply, publicUrl(url)),
      };
    }
  } catch (error) {
    if (error instanceof KilnError) throw error;
    const cause = signal.aborted ? `no full reply came in ${timeoutMs / 1000} s` : reasonOf(error);
    return fail({
      code: "unreachable",
      message: `The address could not be read: ${cause}.`,
      fix: /certificate/i.test(cause)
        ? "Name your organisation's CA file in NODE_EXTRA_CA_CERTS."
        : "Check the address and that the service is running. Behind a proxy, set HTTPS_PROXY and NO_PROXY.",
      location: { file: publicUrl(url) },
    });
  } finally {
    await dispatcher?.destroy();
  }
}

function dispatcherFor(url: URL): Dispatcher {
  // A proxy would look for the service on its own machine.
  const loopback = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
  return loopback ? new Agent() : new EnvHttpProxyAgent({ proxyTunnel: false });
}

function header(reply: Dispatcher.ResponseData, name: string): string | undefined {
  return [reply.headers[name]].flat()[0];
}

function redirectTarget(reply: Dispatcher.ResponseData, base: URL): URL | undefined {
  const location = header(reply, "location");
  if (location === undefined || Math.floor(reply.statusCode / 100) !== 3) return undefined;
  return URL.canParse(location, base.href) ? new URL(location, base) : undefined;
}

async function readBody(reply: Dispatcher.ResponseData, name: string): Promise<Uint8Array> {
  // A body that is refused unread fails when its connection is closed.
  reply.body.on("error", () => {});
  checkBytes(Number(header(reply, "content-length") ?? 0), name);
  const decompress = DECOMPRESSORS.get(header(reply, "content-encoding")?.toLowerCase());
  // A failure on either side surfaces in the loop below.
  const body: Readable = decompress ? pipeline(reply.body, decompress(), () => {}) : reply.body;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    size += chunk.length;
    checkBytes(size, name);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, size);
}

function reasonOf(error: unknown): string {
  if (error instanceof AggregateError) return reasonOf(error.errors[0]);
  return error instanceof Error ? error.message.trim() : String(error);
}
