import {
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  ProtocolError,
  ProtocolErrorCode,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { Form, FormAnswer, Requester } from "../core/call.js";
import { ANSWER_WITHIN_MS } from "../core/confirm.js";
import { sortKeys } from "./confirmation.js";

/** Tells this state from a confirmation's, which is signed. */
const PREFIX = "held.";
const MAX_HELD = 1000;

interface Open {
  form: Form;
  answer: (given: FormAnswer) => void;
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
    const subject = (): string => JSON.stringify([requester.identity.caller.id, request], sortKeys);
    const state = mcpReq.requestState();
    const isHeld = typeof state === "string" && state.startsWith(PREFIX);
    const call = isHeld
      ? (this.#take(state, subject()) as HeldCall<Result>)
      : new HeldCall(requester, run);
    call.progress = requester.progress;
    const cancel = (): void => call.controller.abort(requester.signal.reason);
    if (requester.signal.aborted) cancel();
    requester.signal.addEventListener("abort", cancel);
    try {
      // An answer serves one form, even if the next has the same key.
      for (let responses = mcpReq.inputResponses; ; responses = undefined) {
        const asked = new Promise<undefined>((resolve) => {
          call.onForm = () => resolve(undefined);
          if (call.open.length > 0) call.onForm();
        });
        const ended = await Promise.race([call.result.then((result) => ({ result })), asked]);
        if (ended) return ended.result;
        const { form, answer } = call.open[0]!;
        const response = inputResponse(responses, form.key);
        if (response.kind !== "elicit") return this.#hold(call, form, subject());
        call.open.shift();
        answer(response);
      }
    } finally {
      requester.signal.removeEventListener("abort", cancel);
      call.progress = undefined;
    }
  }

  close(): void {
    for (const state of this.#held.keys()) this.#drop(state);
  }

  #hold(
    call: HeldCall<unknown>,
    { key, message, schema }: Form,
    subject: string,
  ): InputRequiredResult {
    const [oldest] = this.#held.keys();
    if (oldest !== undefined && this.#held.size >= MAX_HELD) this.#drop(oldest);
    const state = PREFIX + crypto.randomUUID();
    const expiry = setTimeout(() => this.#drop(state), ANSWER_WITHIN_MS);
    this.#held.set(state, { call, subject, expiry });
    const form = inputRequired.elicit({ message, requestedSchema: schema as never });
    return inputRequired({ inputRequests: { [key]: form }, requestState: state });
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
