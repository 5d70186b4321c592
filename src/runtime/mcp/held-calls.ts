import {
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  ProtocolError,
  ProtocolErrorCode,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { canonicalJson } from "../../wire/schema/values.js";
import type { Form, FormAnswer, Requester } from "../core/call.js";
import { ANSWER_WITHIN_MS } from "../core/confirm.js";

/** Tells this state from a confirmation's, which is signed. */
const PREFIX = "held.";
const MAX_HELD = 1000;

interface Open {
  form: Form;
  answer: (given: Promise<FormAnswer>) => void;
}

/** What ties the requests of one call together. */
interface Thread {
  /** The state that it is held under, if this request repeats it. */
  from: string | undefined;
  /** The state to hold it under. */
  to: () => string;
  subject: () => string;
}

/** A call that may outlive the request that began it. */
class HeldCall<Result> {
  readonly result: Promise<Result>;
  /** The forms that wait for an answer, oldest first. */
  readonly open: Open[] = [];
  readonly controller = new AbortController();
  onForm: (() => void) | undefined;
  /** That of the request which is waiting on it now. */
  progress: Requester["progress"];

  constructor(requester: Requester, run: (requester: Requester) => Promise<Result>) {
    this.progress = requester.progress;
    this.result = run({
      ...requester,
      signal: this.controller.signal,
      progress: requester.progress && (async (...step) => this.progress?.(...step)),
      fill: (form) =>
        new Promise((answer) => {
          this.open.push({ form, answer });
          this.onForm?.();
        }),
    });
  }
}

/**
 * From revision 2026-07-28, a question ends the request, and the client repeats it with the answer.
 * Running the handler again would repeat whatever it wrote, so it is held here until then.
 */
export class HeldCalls {
  readonly #held = new Map<
    string,
    { call: HeldCall<unknown>; subject: string; expiry: ReturnType<typeof setTimeout> }
  >();

  async serve<Result>(
    request: object,
    { mcpReq }: ServerContext,
    requester: Requester,
    run: (requester: Requester) => Promise<Result>,
  ): Promise<Result | InputRequiredResult> {
    const state = mcpReq.requestState();
    let to: string | undefined;
    const thread: Thread = {
      from: typeof state === "string" && state.startsWith(PREFIX) ? state : undefined,
      to: () => (to ??= PREFIX + crypto.randomUUID()),
      subject: () => canonicalJson([requester.identity.caller.id, request]),
    };
    let responses = mcpReq.inputResponses;
    const ended = await this.run(thread, requester, run, async ({ key, message, schema }) => {
      const response = inputResponse(responses, key);
      // An answer serves one form, even if the next has the same key.
      responses = undefined;
      if (response.kind === "elicit") return response;
      const form = inputRequired.elicit({ message, requestedSchema: schema as never });
      return {
        pending: inputRequired({ inputRequests: { [key]: form }, requestState: thread.to() }),
      };
    });
    return "pending" in ended ? (ended.pending as InputRequiredResult) : ended.result;
  }

  /** Runs a call, or goes on with a held one, until it ends or a form has no answer yet. */
  async run<Result>(
    { from, to, subject }: Thread,
    requester: Requester,
    run: (requester: Requester) => Promise<Result>,
    answerTo: (form: Form) => Promise<FormAnswer | { pending: unknown }>,
  ): Promise<{ result: Result } | { pending: unknown }> {
    const call = from
      ? (this.#take(from, subject()) as HeldCall<Result>)
      : new HeldCall(requester, run);
    call.progress = requester.progress;
    const cancel = (): void => call.controller.abort(requester.signal.reason);
    if (requester.signal.aborted) cancel();
    requester.signal.addEventListener("abort", cancel);
    try {
      for (;;) {
        const asked = new Promise<undefined>((resolve) => {
          call.onForm = () => resolve(undefined);
          if (call.open.length > 0) call.onForm();
        });
        const ended = await Promise.race([call.result.then((result) => ({ result })), asked]);
        if (ended) return ended;
        const { form, answer } = call.open[0]!;
        const answering = answerTo(form);
        // A failure to ask is the handler's to report.
        const response = await answering.catch(() => undefined);
        if (response && "pending" in response) {
          this.#hold(to(), call, subject());
          return response;
        }
        call.open.shift();
        answer(answering as Promise<FormAnswer>);
      }
    } finally {
      requester.signal.removeEventListener("abort", cancel);
      call.progress = undefined;
    }
  }

  has(state: string): boolean {
    return this.#held.has(state);
  }

  close(): void {
    for (const state of this.#held.keys()) this.#drop(state);
  }

  #hold(state: string, call: HeldCall<unknown>, subject: string): void {
    this.#drop(state);
    const [oldest] = this.#held.keys();
    if (oldest !== undefined && this.#held.size >= MAX_HELD) this.#drop(oldest);
    const expiry = setTimeout(() => this.#drop(state), ANSWER_WITHIN_MS);
    this.#held.set(state, { call, subject, expiry });
  }

  #take(state: string, subject: string): HeldCall<unknown> {
    const held = this.#held.get(state);
    if (held?.subject !== subject) {
      throw new ProtocolError(
        ProtocolErrorCode.InvalidParams,
        "This server does not hold the call that asked: it has gone on already or expired, or the server has restarted, or another replica holds it. Any writes before its question stand, so check them before you call again.",
      );
    }
    clearTimeout(held.expiry);
    this.#held.delete(state);
    return held.call;
  }

  #drop(state: string): void {
    const held = this.#held.get(state);
    clearTimeout(held?.expiry);
    held?.call.controller.abort(new Error("The user did not answer."));
    this.#held.delete(state);
  }
}
