import type { Handled } from "../../contract/catalog.js";
import { ToolError } from "../../contract/errors.js";
import type { HandlerContext } from "./handler.js";
import { memoize } from "../../contract/lazy.js";
import { logScope } from "../base/log-scope.js";
import type { Call } from "./call.js";
import { HandlerApi } from "./handler-api.js";

const DEFAULT_TIMEOUT_MS = 60_000;
/** Lets the upstream's own timeout, which says more, be the one that is reported. */
const UPSTREAM_HEAD_START_MS = 250;

export interface Handling {
  value: unknown;
  /** The paging and `Location` headers of the wrapped operation's last reply. */
  headers?: Record<string, string>;
}

const handlerOf = memoize(async (handled: Handled) => (await handled.handler()).default);

/** Runs the user's handler within its deadline. */
export async function runHandler(
  call: Call,
  handled: Handled,
  input: Record<string, unknown>,
  options: { readOnly: boolean } = { readOnly: true },
): Promise<Handling> {
  const handler = await handlerOf(handled);
  const controller = new AbortController();
  const { signal } = controller;
  const requests = new HandlerApi(call, handled, signal);
  const context: HandlerContext<unknown, unknown> = {
    log: call.logger(),
    signal,
    caller: call.caller,
    api: requests.api,
    upstream: requests.upstream,
    progress: async (done, total, message) => {
      if (!signal.aborted) await reportProgress(call, done, total, message);
    },
    projectFile: (path) => call.services.platform.projectFile(path),
  };

  call.signal.throwIfAborted();
  const timeoutMs = deadlineOf(call, handled);
  const cancel = (): void => controller.abort(call.signal.reason);
  const timer = setTimeout(
    () => controller.abort(timedOut(timeoutMs, options.readOnly)),
    timeoutMs,
  );
  call.signal.addEventListener("abort", cancel);
  try {
    const value = await new Promise((resolve, reject) => {
      // A handler that ignores the signal must not hold the call up.
      signal.addEventListener("abort", () => reject(signal.reason));
      const run = async (): Promise<unknown> => handler(input as never, context as never);
      logScope.run(context.log, run).then(resolve, reject);
    });
    return { value, headers: requests.headers };
  } catch (thrown) {
    throw requests.explain(thrown);
  } finally {
    clearTimeout(timer);
    call.signal.removeEventListener("abort", cancel);
  }
}

function deadlineOf({ services }: Call, handled: Handled): number {
  const { timeoutMs, operation, uses = {} } = handled;
  if (timeoutMs !== undefined) {
    return timeoutMs + (operation?.timeoutMs === timeoutMs ? UPSTREAM_HEAD_START_MS : 0);
  }
  const limits = [operation, ...Object.values(uses), services.catalog.api].map(
    (each) => each?.timeoutMs ?? 0,
  );
  const longest = Math.max(Number(services.env.API_TIMEOUT_MS) || 0, ...limits);
  return Math.max(DEFAULT_TIMEOUT_MS, longest + UPSTREAM_HEAD_START_MS);
}

function timedOut(timeoutMs: number, readOnly: boolean): ToolError {
  const message = `The handler did not finish within ${timeoutMs} ms.`;
  if (readOnly) return new ToolError("TIMEOUT", message);
  return new ToolError("TIMEOUT", `${message} Its outcome is unknown.`, {
    retryable: false,
    hint: "Check whether the change was made before calling again.",
  });
}

async function reportProgress(
  call: Call,
  progress: number,
  total?: number,
  text?: string,
): Promise<void> {
  const { mcpReq } = call.incoming.context;
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return;
  const message = call.masker("message").mask(text);
  await mcpReq
    .notify({
      method: "notifications/progress",
      params: { progressToken, progress, total, message },
    })
    .catch((err: unknown) => call.logger().debug({ err }, "Progress was not delivered"));
}
