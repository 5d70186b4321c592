import { ToolError } from "../../../base/errors.js";
import { counted } from "../../../base/plural.js";
import type { ToolListing } from "../../../contract/catalog.js";
import { canonicalJson } from "../../../wire/schema/values.js";
import { fingerprintOf } from "../../base/cryptography.js";
import { createTurns } from "../../base/turns.js";
import {
  type Arguments,
  type CallState,
  type Question,
  type Requester,
  reportProgress,
} from "../../core/call.js";
import type { Capability } from "../../core/capability.js";
import type { FeatureHost } from "../../core/capabilities/host.js";
import { hazardLine, joinTexts, Pending } from "../../core/confirm.js";
import { ArgumentsError, type Failure } from "../../core/failure.js";
import type { Invoked } from "../../core/invoke.js";
import type { Shaped } from "../../shape/shape.js";
import { type Item, toBatchItem, joinItems } from "./results.js";

const READS_AT_ONCE = 4;
const MAX_NAMED = 5;
const REMEMBER_MS = 10 * 60_000;

/** One call's items. Each goes through `invoke`, and so through every guard. */
export class Batch {
  readonly #host: FeatureHost;
  readonly #call: CallState;
  readonly #tool: Capability<Shaped>;
  readonly #listing: ToolListing;
  readonly #items: Arguments[];
  /** By item, what the user must agree to. */
  readonly #questions = new Map<number, Question>();

  constructor(
    host: FeatureHost,
    call: CallState,
    tool: Capability<Shaped>,
    listing: ToolListing,
    items: Arguments[],
  ) {
    this.#host = host;
    this.#call = call;
    this.#tool = tool;
    this.#listing = listing;
    this.#items = items;
  }

  async run(): Promise<Shaped> {
    const { definition, confirm } = this.#listing;
    const { maxResultBytes } = this.#host.settings;
    if (!definition.annotations.readOnlyHint) return this.#writeAll();
    if (confirm) await this.#prepare();
    const read = async (index: number): Promise<Item> =>
      toBatchItem(await this.#make(index), maxResultBytes);
    return joinItems(await this.#forAll(read), undefined, maxResultBytes);
  }

  /** A client that loses its connection sends the call again, so how far it came is kept until it ends. */
  async #writeAll(): Promise<Shaped> {
    const { signal, identity, args, writes, note } = this.#call;
    const { maxResultBytes } = this.#host.settings;
    const { records } = this.#host.store();
    const total = this.#items.length;
    const key = `batch:${await fingerprintOf(canonicalJson([this.#host.catalog.name, identity.caller.id, args]))}`;
    const earlier = await records.get(key);
    // Before any item was made, the items that are left are the same call.
    if (earlier === "0") await records.delete(key);
    if (earlier !== undefined) throw interrupted(Number(earlier), total);
    await this.#prepare();

    const done: Item[] = [];
    for (const index of this.#items.keys()) {
      signal.throwIfAborted();
      await records.put(key, String(index), REMEMBER_MS);
      const invoked = await this.#make(index);
      done.push(toBatchItem(invoked, maxResultBytes));
      const isMade = invoked.status === "ok" && !invoked.value.fallback;
      note({ made: index + Number(isMade), notRun: total - done.length });
      if (!isMade) break;
      writes.clear();
      writes.add(`${counted(done.length, "item")} of ${total}`);
      await reportProgress(this.#call, done.length, total, `each[${index}] was made`);
    }
    signal.throwIfAborted();
    // The results must reach the caller, whatever becomes of the store.
    await records.delete(key).catch(() => undefined);
    return joinItems(done, total - done.length, maxResultBytes);
  }

  /** Checks every item as far as the sending of its write, and asks the user once for them all. */
  async #prepare(): Promise<void> {
    const failures: [number, Failure][] = [];
    await this.#forAll(async (index) => {
      // A model can correct all its arguments at once, but any other fault would only repeat.
      if (failures.some(([, { code }]) => code !== "INVALID_ARGUMENTS")) return;
      const invoked = await this.#rehearse(index);
      if (invoked.status === "failed") failures.push([index, invoked.failure]);
    });
    if (failures.length > 0)
      throw refusalOf(
        failures.sort(([a], [b]) => a - b),
        this.#tool.usage,
      );
    if (this.#questions.size > 0) await this.#ask();
  }

  #rehearse(index: number): Promise<Invoked<Shaped>> {
    const { name } = this.#tool;
    const rehearsal = this.#running(async (_run, call, args) => {
      const tool = await this.#host.registry.load(name);
      const isWrite = !this.#listing.definition.annotations.readOnlyHint;
      if (isWrite && !("handler" in tool))
        await this.#host.send({ call, operation: tool, args, signal: call.signal, wanted: {} });
      // An item that waits has no audit line yet.
      throw new Pending(undefined);
    });
    return this.#invoke(rehearsal, index, {
      isRehearsal: true,
      ask:
        this.#call.ask &&
        (async (question) => {
          this.#questions.set(index, question);
          return "accepted";
        }),
    });
  }

  async #ask(): Promise<void> {
    const { capability, args, ask, resume } = this.#call;
    const questions = [...this.#questions].sort(([a], [b]) => a - b);
    const basis = await fingerprintOf(
      questions.map(([index, it]) => `${index} ${it.basis}`).join(),
    );
    const resumed = await resume?.({ capability, args });
    const isSettled = resumed?.answer === "declined" || resumed?.memo === basis;
    const message = this.#messageOf(questions);
    const answer =
      (isSettled && resumed?.answer) ||
      (await ask?.({ capability, args, message, basis, memo: async () => basis }));
    if (typeof answer === "object") throw new Pending(answer.pending);
    if (answer === "accepted") return;
    // Each refused item has its audit line.
    const unsent = this.#running(() => Promise.reject(new Pending(undefined)));
    const declining = {
      resume: async () => ({ answer: "declined" as const }),
      ask: async () => "declined" as const,
    };
    for (const [index] of questions) await this.#invoke(unsent, index, declining);
    throw new ToolError(
      "DECLINED",
      `The user did not confirm ${this.#tool.name}. Nothing was done.`,
      {
        hint: "Do not call it again unless the user asks.",
      },
    );
  }

  #messageOf(questions: [number, Question][]): Question["message"] {
    const total = this.#items.length;
    if (total === 1) return questions[0]![1].message;
    const { hazard = "final" } = this.#listing;
    const others = total - questions.length;
    const [server, tool] = [this.#host.catalog.name, this.#tool.name];
    return joinTexts([
      {
        en: `Allow ${server} to run ${tool} ${total} times?`,
        zh: `允许 ${server} 运行 ${tool} ${total} 次吗？`,
      },
      hazardLine(hazard),
      ...questions.map(([index, { summary }]) => joinTexts([`${index + 1}.`, summary], " ")),
      others > 0 && {
        en: `The other ${others} would not need your consent on their own.`,
        zh: `其余 ${others} 项本身无需你的同意。`,
      },
    ]);
  }

  #make(index: number): Promise<Invoked<Shaped>> {
    const agreed = this.#questions.get(index);
    const spending = this.#running(async (run, call, args) => {
      // The transport has counted the first.
      if (index > 0) await this.#host.spend(call.identity.caller);
      return run(call, args);
    });
    return this.#invoke(spending, index, {
      fill: this.#call.fill,
      resume: async () => agreed && { answer: "accepted", memo: agreed.basis },
      // It is asked only about what the user has not seen.
      ask: () => {
        const hint = "Call again with the items that are left, and the user will be asked anew.";
        throw new ToolError(
          "CONFLICT",
          "The record changed after the call began, so this item was not sent.",
          { hint },
        );
      },
    });
  }

  #invoke(
    tool: Capability<Shaped>,
    index: number,
    rest: Partial<Requester>,
  ): Promise<Invoked<Shaped>> {
    const { identity, trace, signal } = this.#call;
    return this.#host.invoke(tool, this.#items[index]!, { identity, trace, signal, ...rest });
  }

  /** The tool, with all its guards before another way of running. */
  #running(around: (run: Run, ...given: Parameters<Run>) => Promise<Shaped>): Capability<Shaped> {
    const load: Capability<Shaped>["load"] = async () => {
      const own = await this.#tool.load();
      return { ...own, run: (...given) => around((...it) => own.run(...it), ...given) };
    };
    // A hundred items need not each give the tool's schema.
    return { ...this.#tool, usage: undefined, load };
  }

  #forAll<Value>(work: (index: number) => Promise<Value>): Promise<Value[]> {
    const turns = createTurns(READS_AT_ONCE);
    return Promise.all(
      this.#items.map((_, index) => turns("", this.#call.signal, () => work(index))),
    );
  }
}

type Run = (call: CallState, args: Arguments) => Promise<Shaped>;

function refusalOf(failures: [number, Failure][], inputSchema: unknown): ToolError {
  const { code, retryable, status, hint } = failures[0]![1];
  const named = failures
    .slice(0, MAX_NAMED)
    .map(([index, { error }]) => `each[${index}]: ${error}`);
  // The items' own errors are masked already.
  return new ArgumentsError(code, `No item was run. ${named.join(" ")}`, {
    retryable,
    status,
    hint,
    details: { items: failures.map(([index]) => index) },
    usage: { inputSchema },
  });
}

function interrupted(index: number, total: number): ToolError {
  const notRun = total - index - 1;
  return new ToolError(
    "CONFLICT",
    `The same call was interrupted, or is still running, so nothing was done now. It made its first ${counted(index, "item")}, each[${index}] may have been made, and ${notRun} had not been run.`,
    {
      hint: `Read the current state from each[${index}] on, and call again with only the items that are left.`,
      details: { made: index, notRun },
    },
  );
}
