import type { Handled } from "../../contract/catalog.js";
import { ToolError } from "../../base/errors.js";
import { isFields } from "../../base/fields.js";
import { lazy } from "../../base/lazy.js";
import { type Operation, routeOf } from "../../contract/operation.js";
import type { Outcome } from "../shape/outcome.js";
import { asTextIfLegible } from "../upstream/reply/file-type.js";
import type { Reply, Upstream } from "../upstream/types.js";
import type { Arguments, Call } from "./call.js";
import type { Hooks } from "./definition.js";
import { withFallback } from "./fallback.js";
import type { Reading, Send } from "./handler-api.js";
import type { HandlerHost, Handling } from "./run-handler.js";

const handlers = lazy(() => import("./run-handler.js"));
const allPages = lazy(() => import("../features/paging/all-pages.js"));

/** What a caller asks of the reading of a reply. */
export interface Wanted {
  allPages?: boolean;
  /** A jq program, which may hide that its input was only one page. */
  filter?: string;
  /** The result goes whole to a script, which may hide that too. */
  uncut?: boolean;
}

/** The kinds of work that a capability is made of. Arguments have been validated. */
export interface Runner {
  send: Send;
  operation(call: Call, operation: Operation, args: Arguments, wanted?: Wanted): Promise<Outcome>;
  /** `readOnly` says whether a timeout leaves the outcome in doubt. */
  handler(call: Call, handled: Handled, input: Arguments, readOnly: boolean): Promise<Handling>;
  /** Does the work, and offers its failure to the `onFailure` hook. */
  withFallback(call: Call, work: () => Promise<Outcome>): Promise<Outcome>;
}

export interface RunnerOptions extends Omit<HandlerHost, "send"> {
  upstream: () => Promise<Upstream>;
  onFailure: Hooks["onFailure"];
}

export function createRunner({ upstream, onFailure, ...host }: RunnerOptions): Runner {
  const dictionaries = lazy(
    async () => new (await import("../features/dictionaries/dictionaries.js")).Dictionaries(),
  );

  const send = async (
    call: Call,
    operation: Operation,
    args: Arguments,
    signal: AbortSignal,
    reading?: Reading,
  ): Promise<Reply> => {
    const client = await upstream();
    for (const dictionary of operation.dictionaries ?? []) {
      await (
        await dictionaries()
      ).check(call, dictionary, args, async ({ read: list }, keys) =>
        list.paging
          ? (await allPages()).readAllPages(send, call, list, keys, host.paging)
          : send(call, list, keys, signal),
      );
    }
    signal.throwIfAborted();
    const { capability, identity } = call;
    const { traceparent, tracestate, tracer } = call.trace;
    call.note({ route: [...call.routes.add(routeOf(operation))].join(", ") });
    try {
      const onRecord = (record: unknown): void => call.masking.observe(record);
      const context = {
        capability,
        identity,
        signal,
        traceparent,
        tracestate,
        tracer,
        onRecord,
        onWrite: () => void call.writes.add(routeOf(operation)),
        ...reading,
      };
      const reply = await client.call(operation, args, context);
      call.note({ status: reply.status });
      return reply;
    } catch (error) {
      // The error's message may quote a value that only the whole reply shows to be masked.
      if (error instanceof ToolError) call.masking.observe(error.reply);
      throw error;
    }
  };

  async function read(
    call: Call,
    operation: Operation,
    args: Arguments,
    wanted: Wanted,
  ): Promise<Reply> {
    if (wanted.allPages)
      return (await allPages()).readAllPages(send, call, operation, args, host.paging);
    const reply = await send(call, operation, args, call.signal, readingOf(call));
    const isDigested = wanted.filter || (wanted.uncut && call.writes.size === 0);
    return isDigested ? (await allPages()).withPageNote(operation, args, reply) : reply;
  }

  return {
    send,
    operation: async (call, operation, args, wanted = {}) =>
      replyOutcome(call, await read(call, operation, args, wanted), operation.select),
    handler: async (call, handled, input, readOnly) => {
      // A handler may log a text of any format.
      const [{ runHandler }] = await Promise.all([handlers(), call.masking.readFormats()]);
      return runHandler({ ...host, send }, call, handled, input, readOnly);
    },
    withFallback: (call, work) => (onFailure ? withFallback(onFailure, call, work) : work()),
  };
}

/** Handlers, resources and templates are written for a stream's text, so only a tool gets its events unasked. */
function readingOf({ kind, progress, log }: Call): Reading {
  const missed = (err: unknown): void => log.debug({ err }, "Progress was not delivered");
  return {
    readsEvents: kind === "tool",
    progress: progress && ((done, text) => void progress(done, undefined, text).catch(missed)),
  };
}

function replyOutcome(
  { masking, writes }: Call,
  reply: Reply,
  select?: readonly string[],
): Outcome {
  const { status, headers, notes, statusPath } = reply;
  if (reply.kind === "empty")
    return { parts: [{ kind: "json", value: { ok: true, status } }], headers };
  // A bare null would look like a failure, and the model would make the change again.
  const value = reply.kind === "json" && writes.size > 0 ? reply.value : undefined;
  if (value === null || (reply.receipt && isFields(value) && !select)) {
    const said = { ok: true, status, ...reply.receipt, ...(value ?? { result: null }) };
    return { parts: [{ kind: "json", value: said }], headers, notes, statusPath };
  }
  // Masking cannot find the fields of an unknown format, so where files are withheld it stays a file.
  const part = masking.refusesBinary ? reply : asTextIfLegible(reply);
  // `select` describes what a job makes, and would empty the report of one that still runs.
  return { parts: [part], select: notes?._job ? undefined : select, headers, notes, statusPath };
}
