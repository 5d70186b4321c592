import { isObject, type JsonObject } from "../../../base/json.js";
import { ToolError } from "../../../base/errors.js";
import type { Part } from "../../base/content.js";
import { createTurns } from "../../base/turns.js";
import type { Arguments, CallState, Question, Requester } from "../../core/call.js";
import { type Capability, refusal, type ToolCall } from "../../core/capability.js";
import { needsConsent } from "../../core/confirm.js";
import type { Invoked } from "../../core/invoke.js";
import { observeAliases } from "../../core/validate.js";
import { withNotes } from "../../shape/outcome.js";
import { type Shaped, inputOf } from "../../shape/shape.js";
import { shrink } from "../../shape/shrink.js";
import { resolveExecutor } from "../../core/capabilities/executors.js";
import type { FeatureHost } from "../../core/capabilities/host.js";
import type { ScriptState, Write, Waiting } from "./state.js";

const READS_AT_ONCE = 4;
const MAX_WARNINGS = 10;
/** What the arguments of all writes may take up in a failure. */
const REPORT_CHARACTERS = 6000;

/** Makes a script's calls, from its start or its last question to the next. Each goes through `invoke`. */
export class Bridge {
  readonly waiting: Waiting[] = [];
  /** The writes that got no reply. The script attempts them again if it goes on. */
  readonly held = new Set<Write>();
  readonly #host: FeatureHost;
  readonly #call: CallState;
  readonly #state: ScriptState;
  readonly #closed = new AbortController();
  readonly #running = new Set<Promise<unknown>>();
  /** Finding a tool takes longer the first time, which must not change the order of calls. */
  readonly #lookups = createTurns(1);
  readonly #reads = createTurns(READS_AT_ONCE);
  /** Writes go one at a time, in the script's order, so that none overwrites another. */
  readonly #writes = createTurns(1);

  constructor(host: FeatureHost, call: CallState, state: ScriptState) {
    this.#host = host;
    this.#call = call;
    this.#state = state;
  }

  /** Makes a call. There is no reply to one that waits for the user. */
  readonly call = (request: string): Promise<string | undefined> => {
    const running = this.#resolve(request).then(({ capability, args, mayWrite }) => {
      // A write is on record from the moment it is attempted, whatever then keeps it from being sent.
      const write = mayWrite ? this.#record(capability.name, args) : undefined;
      return (write ? this.#writes : this.#reads)("", this.#closed.signal, async () => {
        const reply = await this.#make(request, capability, args, write);
        if (write && reply === undefined) this.held.add(write);
        return reply;
      });
    });
    this.#running.add(running);
    return running.finally(() => this.#running.delete(running));
  };

  /** Notes a write that needs confirming, as if it were made. Any other call ends the look ahead. */
  readonly foresee = async (request: string): Promise<string | undefined> => {
    const { capability, args } = await this.#resolve(request);
    return this.#writes("", this.#closed.signal, async () => {
      if (!needsConsent(capability.listing, args) || !this.#isInLimit()) return undefined;
      const requester = this.#requester(this.#call.signal, async (pending) => ({ pending }));
      const invoked = await this.#host.invoke(capability, args, requester);
      if (invoked.status !== "pending") return undefined;
      this.waiting.push(waitingOn(request, invoked.request as Question));
      return "{}";
    });
  };

  /** No further call starts, and reads are given up. */
  readonly close = (): void => this.#closed.abort();

  /** A write that has started is waited for, so that the report on it is true. */
  async settle(): Promise<void> {
    this.close();
    await Promise.allSettled(this.#running);
  }

  #resolve(request: string): Promise<ToolCall & { mayWrite: boolean }> {
    const { name, arguments: args, options, problem } = JSON.parse(request) as JsonObject;
    const { capability: via, identity } = this.#call;
    const given = { ...(isObject(options) && options), name, arguments: args };
    const executor = { name: via, readsOnly: via === "run_read_code", uncut: true };
    return this.#lookups("", this.#call.signal, async () => {
      const listing = await this.#host.registry.listing(String(name));
      const mayWrite = !(listing?.definition.annotations.readOnlyHint ?? executor.readsOnly);
      try {
        if (typeof problem === "string") throw new ToolError("INVALID_ARGUMENTS", problem);
        const resolved = await resolveExecutor(this.#host, executor, given, identity.caller);
        return { ...resolved, mayWrite };
      } catch (error) {
        const capability = { ...refusal("tool", String(name), error), via };
        return { capability, args: isObject(args) ? args : {}, mayWrite };
      }
    });
  }

  #record(tool: string, args: Arguments): Write {
    this.#call.masking.observe(args);
    const write: Write = { tool, arguments: this.#shown(args), outcome: "unsent" };
    this.#state.writes.push(write);
    return write;
  }

  #shown(args: Arguments): unknown {
    const length = Math.max(60, REPORT_CHARACTERS / this.#host.settings.code.writes);
    return shrink(this.#call.masking.masker("message").mask(args), length).value;
  }

  #isInLimit(): boolean {
    const sent = this.#state.writes.filter(({ outcome }) => outcome !== "unsent");
    return sent.length + this.waiting.length < this.#host.settings.code.writes;
  }

  async #make(
    request: string,
    capability: Capability<Shaped>,
    args: Arguments,
    write: Write | undefined,
  ): Promise<string | undefined> {
    const { signal, ask } = this.#call;
    const state = this.#state;
    // A write does not overtake one that waits for the user.
    if (write && !needsConsent(capability.listing, args) && this.waiting.length > 0)
      return undefined;

    const answer: Requester["ask"] = async (question) => {
      if (state.isDeclined) return "declined";
      const index = state.approved.indexOf(waitingOn(request, question).request);
      if (index === -1 || this.waiting.length > 0) return { pending: question };
      state.approved.splice(index, 1);
      return "accepted";
    };
    const guarded = this.#guard(capability, write);
    const until = write ? signal : AbortSignal.any([signal, this.#closed.signal]);
    const invoked = await this.#host.invoke(guarded, args, this.#requester(until, ask && answer));

    if (invoked.status === "pending") {
      this.waiting.push(waitingOn(request, invoked.request as Question));
      return undefined;
    }
    if (write) {
      // Validation has shown which arguments stand for masked fields under other names.
      write.arguments = this.#shown(args);
      if (invoked.status === "failed") write.code = invoked.error.code;
      if (write.outcome !== "unsent") write.outcome = await this.#outcomeOf(write.tool, invoked);
    }
    if (invoked.status === "failed") return JSON.stringify({ failure: invoked.failure });
    return this.#reply(capability.name, invoked.value);
  }

  /** Adds a script's own limits to a tool. They apply inside `invoke`, so a refusal is audited. */
  #guard(capability: Capability<Shaped>, write: Write | undefined): Capability<Shaped> {
    const { settings, spend } = this.#host;
    const limits = settings.code;
    const { masking, identity } = this.#call;
    const { isDeclined } = this.#state;
    const load: typeof capability.load = async () => {
      const implementation = await capability.load();
      const { operation } = implementation;
      return {
        ...implementation,
        validate: (call) => {
          // The script's text is logged too, and may hold these values.
          masking.observe(call.args);
          if (operation) observeAliases(masking, operation, call.args);
          const valid = implementation.validate(call);
          if (!write) return valid;
          if (isDeclined) throw declined();
          if (this.#isInLimit()) return valid;
          throw new ToolError("TOO_LARGE", `A script may make ${limits.writes} writes.`, {
            hint: "Do the rest in another script. The operator can raise MCP_CODE_MAX_WRITES.",
          });
        },
        async run(call, args) {
          await spend(identity.caller);
          if (write) write.outcome = "unknown";
          return implementation.run(call, args);
        },
      };
    };
    return { ...capability, load };
  }

  #requester(signal: AbortSignal, ask: Requester["ask"]): Requester {
    return { identity: this.#call.identity, trace: this.#call.trace, signal, ask };
  }

  /** Only an API's own refusal of a single request shows that nothing has changed. */
  async #outcomeOf(name: string, invoked: Invoked<Shaped>): Promise<Write["outcome"]> {
    if (invoked.status !== "pending" && invoked.call.unconfirmed.size > 0) return "unknown";
    if (invoked.status === "ok") {
      const { fallback, notes } = invoked.value;
      return (fallback ?? notes._job ?? notes._stream) ? "unknown" : "made";
    }
    if (invoked.status !== "failed" || "handler" in (await this.#host.registry.load(name)))
      return "unknown";
    if (invoked.call.writes.size > 0) return "made";
    const { code, status = 0 } = invoked.error;
    // A job that was accepted and then failed may have done part of its work.
    if (status === 202) return "unknown";
    return code === "REJECTED" || (status >= 400 && status < 500) ? "refused" : "unknown";
  }

  #reply(tool: string, { parts, notes }: Shaped): string {
    this.#call.masking.observeParts(parts);
    const { _headers, ...doubts } = notes;
    const { warnings } = this.#state;
    // One warning of each kind for each tool, so that a loop over pages does not crowd out the rest.
    const kindOf = (each: JsonObject): string => [each.tool, ...Object.keys(each)].join();
    const warning = { tool, ...doubts };
    const isNew = !warnings.some((each) => kindOf(each) === kindOf(warning));
    if (Object.keys(doubts).length > 0 && isNew && warnings.length < MAX_WARNINGS)
      warnings.push(warning);
    const readable = parts.map((part): Part => {
      if (part.kind !== "binary") return part;
      const base64 = Buffer.from(part.bytes).toString("base64");
      return { kind: "json", value: { mediaType: part.mediaType, base64 } };
    });
    const value = withNotes(readable.length > 0 ? inputOf(readable) : {}, notes);
    return JSON.stringify({ value });
  }
}

const declined = (): ToolError =>
  new ToolError("DECLINED", "The user did not confirm, so the script may not write.", {
    hint: "Do not run it again unless the user asks.",
  });

/** An approval covers the script's own text of the call, and the stored values that the user saw. */
function waitingOn(request: string, question: Question): Waiting {
  return { request: request + (question.basis ?? ""), question };
}
