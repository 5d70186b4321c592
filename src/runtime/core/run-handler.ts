import { askUser } from "./ask.js";
import { isFields } from "../../base/fields.js";
import type { Handled } from "../../contract/catalog.js";
import { ToolError } from "../../base/errors.js";
import type { HandlerContext } from "./handler.js";
import { memoize } from "../../base/lazy.js";
import { logScope } from "../base/log-scope.js";
import { type Arguments, type CallState, reportProgress } from "./call.js";
import { type ApiHost, HandlerApi } from "./handler-api.js";

const DEFAULT_TIMEOUT_MS = 60_000;
/** Lets the upstream's own timeout, which says more, be the one that is reported. */
const UPSTREAM_HEAD_START_MS = 250;

export interface Handling {
  value: unknown;
  /** The paging and `Location` headers of the wrapped operation's last reply. */
  headers?: Record<string, string>;
}

/** What a handler's context is made from. */
export interface HandlerHost extends ApiHost {
  projectFile: (path: string) => string;
  /** The longest that a request to any API may take, unless its operation says otherwise. */
  apiTimeoutMs: number;
}

const handlerOf = memoize(async (handled: Handled) => (await handled.handler()).default);

/** Runs the user's handler within its deadline. */
export async function runHandler(
  host: HandlerHost,
  call: CallState,
  handled: Handled,
  input: Arguments,
  readOnly: boolean,
): Promise<Handling> {
  const handler = await handlerOf(handled);
  const controller = new AbortController();
  const { signal } = controller;
  const requests = new HandlerApi(host, call, handled, signal);
  const context: HandlerContext<unknown, unknown> = {
    log: call.log,
    signal,
    caller: call.identity.caller,
    api: requests.api,
    upstream: requests.upstream,
    progress: async (done, total, message) => {
      if (signal.aborted) return;
      await reportProgress(call, done, total, call.masking.masker("message").mask(message));
    },
    async ask(message, form, { key = "form" } = {}) {
      signal.throwIfAborted();
      // The user's time is not the handler's, so its deadline starts anew after the last answer.
      clearTimeout(timer);
      questions++;
      try {
        return (await askUser(call, message, form, key)) as never;
      } finally {
        if (--questions === 0 && !isOver) timer = startTimer();
      }
    },
    projectFile: host.projectFile,
  };

  call.signal.throwIfAborted();
  const timeoutMs = deadlineOf(handled, host.apiTimeoutMs);
  const cancel = (): void => controller.abort(call.signal.reason);
  const startTimer = (): ReturnType<typeof setTimeout> =>
    setTimeout(() => controller.abort(timedOut(timeoutMs, readOnly)), timeoutMs);
  let timer = startTimer();
  let questions = 0;
  let isOver = false;
  call.signal.addEventListener("abort", cancel);
  try {
    const value = await new Promise((resolve, reject) => {
      // A handler that ignores the signal must not hold the call up.
      signal.addEventListener("abort", () => reject(signal.reason));
      const run = async (): Promise<unknown> => handler(copyOf(input) as never, context as never);
      logScope.run(context.log, run).then(resolve, reject);
    });
    return { value, headers: requests.headers };
  } finally {
    isOver = true;
    clearTimeout(timer);
    call.signal.removeEventListener("abort", cancel);
  }
}

function deadlineOf(handled: Handled, apiTimeoutMs: number): number {
  const { timeoutMs, operation, uses = {} } = handled;
  if (timeoutMs !== undefined) {
    return timeoutMs + (operation?.timeoutMs === timeoutMs ? UPSTREAM_HEAD_START_MS : 0);
  }
  const limits = [operation, ...Object.values(uses)].map((each) => each?.timeoutMs ?? 0);
  const longest = Math.max(apiTimeoutMs, ...limits);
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

/** A handler may change its input, which must not change the arguments that are audited and masked. */
function copyOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(copyOf);
  if (!isFields(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, copyOf(item)]));
}
