import { ToolError } from "../../../base/errors.js";
import { createTurns } from "../../base/turns.js";
import type { Arguments, Call, Question, Requester } from "../../core/call.js";
import { type Capability, refusal } from "../../core/capability.js";
import { needsConsent } from "../../core/confirm.js";
import type { Invoked } from "../../core/invoke.js";
import { observeAliases } from "../../core/validate.js";
import { type JsonObject, isObject, withNotes } from "../../shape/outcome.js";
import { type Shaped, inputOf } from "../../shape/shape.js";
import { shrink } from "../../shape/shrink.js";
import { resolveExecutor } from "../../core/capabilities/executors.js";
import type { FeatureHost, ToolCall } from "../../core/feature.js";
import type { ScriptState, Write } from "./state.js";

const READS_AT_ONCE = 4;
const MAX_WARNINGS = 5;
/** What the arguments of all writes may take up in a failure. */
const REPORT_CHARACTERS = 6000;

/** A write that waits for the user. `request` is the script's own text, which approval is tied to. */
export interface Waiting {
  request: string;
  question: Question;
}

/** A script's way to the tools, for one stretch between questions. Every call goes through `invoke`. */
export class Bridge {
  readonly waiting: Waiting[] = [];
  readonly #host: FeatureHost;
  readonly #call: Call;
  readonly #state: ScriptState;
  readonly #closed = new AbortController();
  readonly #running = new Set<Promise<unknown>>();
  /** Finding a tool takes longer the first time, which must not change the order of calls. */
  readonly #lookups = createTurns(1);
  readonly #reads = createTurns(READS_AT_ONCE);
  /** Writes go one at a time, in the script's order, so that none overwrites another. */
  readonly #writes = createTurns(1);

  constructor(host: FeatureHost, call: Call, state: ScriptState) {
    this.#host = host;
    this.#call = call;
    this.#state = state;
  }

  /** Makes a call. There is no reply to one that waits for the user. */
  readonly call = async (request: string): Promise<string | undefined> => {
    const { capability, args } = await this.#resolve(request);
    const turns = isWrite(capability) ? this.#writes : this.#reads;
    return turns("", this.#closed.signal, () => {
      const running = this.#make(request, capability, args);
      this.#running.add(running);
      return running.finally(() => this.#running.delete(running));
    });
  };

  /** Notes a write that needs confirming, as if it were made. Any other call ends the look ahead. */
  readonly foresee = async (request: string): Promise<string | undefined> => {
    const { capability, args } = await this.#resolve(request);
    return this.#writes("", this.#closed.signal, async () => {
      const isInLimit =
        this.#state.writes.length + this.waiting.length < this.#host.settings.code.writes;
      if (!needsConsent(capability.listing, args) || !isInLimit) return undefined;
      const requester = this.#requester(this.#call.signal, async (pending) => ({ pending }));
      const invoked = await this.#host.invoke(capability, args, requester);
      if (invoked.status !== "pending") return undefined;
      this.waiting.push({ request, question: invoked.request as Question });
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

  async #resolve(request: string): Promise<ToolCall> {
    const { name, arguments: args, options } = JSON.parse(request) as JsonObject;
    const { capability: via, identity } = this.#call;
    const given = { ...(isObject(options) && options), name, arguments: args };
    const executor = { name: via, readsOnly: via === "run_read_code", uncut: true };
    try {
      return await this.#lookups("", this.#call.signal, () =>
        resolveExecutor(this.#host, executor, given, identity.caller),
      );
    } catch (error) {
      const capability = { ...refusal("tool", String(name), error), via };
      return { capability, args: isObject(args) ? args : {} };
    }
  }

  async #make(
    request: string,
    capability: Capability<Shaped>,
    args: Arguments,
  ): Promise<string | undefined> {
    const { signal, ask, masking } = this.#call;
    const state = this.#state;
    const writes = isWrite(capability);
    // A write does not overtake one that waits for the user.
    if (writes && !needsConsent(capability.listing, args) && this.waiting.length > 0)
      return undefined;

    const answer: Requester["ask"] = async (question) => {
      if (state.isDeclined) return "declined";
      const index = state.approved.indexOf(request);
      if (index === -1 || this.waiting.length > 0) return { pending: question };
      state.approved.splice(index, 1);
      return "accepted";
    };
    let write: Write | undefined;
    const guarded = this.#guard(capability, () => {
      if (!writes) return;
      const length = Math.max(60, REPORT_CHARACTERS / this.#host.settings.code.writes);
      const shown = shrink(masking.masker("message").mask(args), length).value;
      state.writes.push((write = { tool: capability.name, arguments: shown, outcome: "unknown" }));
    });
    const until = writes ? signal : AbortSignal.any([signal, this.#closed.signal]);
    const invoked = await this.#host.invoke(guarded, args, this.#requester(until, ask && answer));

    if (invoked.status === "pending") {
      this.waiting.push({ request, question: invoked.request as Question });
      return undefined;
    }
    if (write) write.outcome = await this.#outcomeOf(capability.name, invoked);
    if (invoked.status === "failed") return JSON.stringify({ failure: invoked.failure });
    return this.#reply(capability.name, invoked.value);
  }

  /** Adds a script's own limits to a tool. They apply inside `invoke`, so a refusal is audited. */
  #guard(capability: Capability<Shaped>, onStart: () => void): Capability<Shaped> {
    const { settings, spend } = this.#host;
    const limits = settings.code;
    const { masking, identity } = this.#call;
    const { writes, isDeclined } = this.#state;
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
          if (!isWrite(capability)) return valid;
          if (isDeclined) {
            throw new ToolError(
              "DECLINED",
              "The user did not confirm, so the script may not write.",
              {
                hint: "Do not run it again unless the user asks.",
              },
            );
          }
          if (writes.length + this.waiting.length < limits.writes) return valid;
          throw new ToolError("TOO_LARGE", `A script may make ${limits.writes} writes.`, {
            hint: "Do the rest in another script. The operator can raise MCP_CODE_MAX_WRITES.",
          });
        },
        async run(call, args) {
          await spend(identity.caller);
          onStart();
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
    if (invoked.status === "ok") return invoked.value.fallback ? "unknown" : "made";
    if (invoked.status !== "failed" || "handler" in (await this.#host.registry.load(name)))
      return "unknown";
    if (invoked.call.writes.size > 0) return "made";
    const { code, status = 0 } = invoked.error;
    return code === "REJECTED" || (status >= 400 && status < 500) ? "refused" : "unknown";
  }

  #reply(tool: string, { parts, notes }: Shaped): string {
    this.#call.masking.observeParts(parts);
    const { _headers, ...doubts } = notes;
    const { warnings } = this.#state;
    const warning = { tool, ...doubts };
    const isNew = !warnings.some((each) => JSON.stringify(each) === JSON.stringify(warning));
    if (Object.keys(doubts).length > 0 && isNew && warnings.length < MAX_WARNINGS)
      warnings.push(warning);
    const readable = parts.map((part): Shaped["parts"][number] =>
      part.kind === "binary"
        ? {
            kind: "json",
            value: {
              mediaType: part.mediaType,
              base64: Buffer.from(part.bytes).toString("base64"),
            },
          }
        : part,
    );
    return JSON.stringify({
      value: withNotes(readable.length > 0 ? inputOf(readable) : {}, notes),
    });
  }
}

function isWrite({ access }: Capability<unknown>): boolean {
  return access?.definition?.annotations.readOnlyHint === false;
}
