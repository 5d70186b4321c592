import type { Writable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { JSONRPCMessage } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { lazy } from "../../base/lazy.js";
import { apisOf } from "../../wire/apis.js";
import { hasTelemetry } from "../core/trace.js";
import type { App } from "../mcp/app.js";
import { refuseOversized, limitLines, MAX_LINE_BYTES } from "./line-limit.js";

/** How long calls may go on after stdin has closed. */
const GRACE_MS = 5000;
/** A host lists its tools at once, and makes its first call only when a model has spoken. */
const IDLE_MS = 50;

/** The SDK's transport drops unanswered requests when its input ends. This one answers them first. */
class DrainingTransport extends StdioServerTransport {
  readonly #unanswered = new Set<unknown>();
  #onIdle: (() => void) | undefined;
  onceListed: (() => void) | undefined;

  override start(): Promise<void> {
    const deliver = this.onmessage;
    this.onmessage = (message) => {
      this.#track(message);
      deliver?.(message);
    };
    return super.start();
  }

  override async send(message: JSONRPCMessage): Promise<void> {
    await super.send(message);
    if ("method" in message) return;
    this.#settle(message.id);
    if (!("result" in message && "tools" in message.result)) return;
    this.onceListed?.();
    this.onceListed = undefined;
  }

  whenIdle(listener: () => void): void {
    this.#onIdle = listener;
    if (this.#unanswered.size === 0) listener();
  }

  #track(message: JSONRPCMessage): void {
    if (!("method" in message)) return;
    if (message.method === "notifications/cancelled") this.#settle(message.params?.requestId);
    // A subscription is answered only by closing.
    else if ("id" in message && message.method !== "subscriptions/listen") {
      this.#unanswered.add(message.id);
    }
  }

  #settle(id: unknown): void {
    this.#unanswered.delete(id);
    if (this.#unanswered.size === 0) this.#onIdle?.();
  }
}

/** Loads what a first call needs. Whatever fails here is reported by the call that needs it. */
async function warmUp(app: App): Promise<void> {
  const rehearse = async (): Promise<void> => {
    // A collector must not be told of a call that nobody made.
    if (apisOf(app.catalog).length === 0 || hasTelemetry()) return;
    await (await import("./warm-up.js")).rehearseCall(app.platform);
  };
  await Promise.allSettled([app.warmUp(), rehearse()]);
}

/** Serves until the client leaves or the process is told to stop. */
export async function runStdio(app: App, stdout: Writable): Promise<void> {
  const hostLeft = new AbortController();
  if (app.settings.confirm === "page") {
    const opener = lazy(async () =>
      (await import("./local-pages.js")).serveLocalPages(app, hostLeft.signal),
    );
    app.usePages({ open: async (token) => (await opener())(token) });
  }
  // The SDK's own limit closes the connection, and so cancels every other call.
  const input = limitLines((outline) => {
    const reply = refuseOversized(app.log, outline, MAX_LINE_BYTES);
    if (reply) transport.send(reply).catch(() => {});
  });
  const transport = new DrainingTransport(input, stdout, { maxBufferSize: MAX_LINE_BYTES });
  const connection = serveStdio(() => app.createServer(), {
    transport,
    // A parse error quotes the input, which may hold anything.
    onerror: (error) =>
      app.log.warn(
        error instanceof SyntaxError ? "Skipped a line that is not JSON" : error.message,
      ),
  });

  transport.onceListed = () => setTimeout(() => void warmUp(app), IDLE_MS).unref();

  await new Promise<void>((stop) => {
    const closeSession = transport.onclose;
    transport.onclose = () => {
      closeSession?.();
      stop();
    };
    const drain = (): void => {
      hostLeft.abort();
      // The last message may lack its line break.
      input.write("\n", () => setImmediate(() => transport.whenIdle(stop)));
      setTimeout(stop, GRACE_MS);
    };
    process.stdin.once("end", drain).once("error", drain).pipe(input, { end: false });
    process.once("SIGTERM", stop).once("SIGINT", stop);
  });

  await connection.close();
  // Closing cancels the calls still running, and each then writes its audit line.
  await nextTurn();
}
