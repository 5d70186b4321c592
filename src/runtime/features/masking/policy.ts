import type { MaskingExceptions, Redaction } from "../../../contract/catalog.js";
import type { Fields } from "../../../base/fields.js";
import { lazy, memoize } from "../../../base/lazy.js";
import { type Audience, BUILT_IN, NameRules } from "../../../wire/field-names.js";
import type { Part } from "../../base/content.js";
import type { CallMasking, Destination, Masking } from "../../base/masking.js";
import { readableOf } from "../../shape/outcome.js";
import {
  type Restoring,
  invalidToken,
  refuseMasks,
  restoreTokens,
  settleClaims,
} from "./arguments.js";
import type { Reading, Work } from "./reading.js";
import { CallMasker } from "./masker.js";
import { readProse } from "./prose/labels.js";
import { Secrets } from "./recurring.js";
import type { MaskingState } from "./text-masker.js";
import type { TextReader } from "./text-reader.js";
import { MASK, type Opened, type Tokens, partial } from "./tokens.js";

/** What a text needs in order to be more than prose: markup, JSON, a table, a query or an escape. */
const STRUCTURE = /[<%&\\"\n]/;
/** How long masking may run before other calls get a turn. */
const TURN_MS = 20;
/** A Worker's clock stands still while code runs, so a turn also ends after this many steps. */
const TURN_STEPS = 5000;
const NO_EXCEPTIONS: MaskingExceptions = {};

const loadReader = lazy(async () => (await import("./text-reader.js")).TextReader);

/** What each audience may not see. */
export class MaskingPolicy implements Masking {
  readonly secrets: Secrets;
  readonly redaction: Redaction;
  readonly tokens: Tokens | undefined;
  /** A result has had a credential erased from it, so a model may try to write that mask back. */
  hasErased = false;
  #TextReader: typeof TextReader | undefined;
  readonly #logRules: () => NameRules;
  readonly #rulesOf = memoize((entry: MaskingExceptions) => {
    const { everywhere = [], reveal = [], described } = this.redaction;
    const options = {
      reveal: [...reveal, ...(entry.reveal ?? [])],
      // A call that issues a secret may give it any name, such as `sha1`.
      described: {
        ...described,
        ...Object.fromEntries(entry.issues?.map((name) => [name, "secret"]) ?? []),
      },
    };
    const rules = (audience: Audience): (() => NameRules) =>
      lazy(() => new NameRules(everywhere, { ...options, audience }));
    return { result: rules("result"), message: rules("message") };
  });

  /** Without `tokens`, a rule of that style masks in full. */
  constructor(redaction: Redaction, secrets: readonly string[], tokens?: Tokens) {
    const { logs = [], everywhere = [], described } = redaction;
    this.secrets = new Secrets(secrets);
    this.redaction = redaction;
    this.tokens = tokens;
    this.#logRules = lazy(
      () => new NameRules([...logs, ...everywhere], { audience: "log", described }),
    );
    // A bad pattern must stop the server at its start.
    if (logs.length + everywhere.length > 0) this.#logRules();
  }

  needsFormats(args: Fields): boolean {
    return !this.#TextReader && (!this.#logRules().isEmpty || holdsStructure(args));
  }

  forCall(presented: readonly string[], caller = ""): CallMasking {
    return new MaskedCall(this, presented, caller);
  }

  /** A masker that belongs to no call. */
  masker(audience: Audience): ReturnType<CallMasking["masker"]> {
    return this.forCall([]).masker(audience);
  }

  rulesFor(audience: Audience, entry = NO_EXCEPTIONS): NameRules {
    if (audience === "log") return this.#logRules();
    return this.#rulesOf(entry.reveal || entry.issues ? entry : NO_EXCEPTIONS)[audience]();
  }

  async readFormats(): Promise<void> {
    this.#TextReader ??= await loadReader();
  }

  readerFor(rules: NameRules): (text: string) => Reading {
    let reader: TextReader | undefined;
    return (text) => {
      reader ??= this.#TextReader && new this.#TextReader(rules);
      return reader ? reader.read(text) : readProse(text, rules);
    };
  }
}

class MaskedCall implements CallMasking {
  readonly #policy: MaskingPolicy;
  readonly #presented: readonly string[];
  readonly #caller: string;
  readonly #seen: unknown[] = [];
  readonly #restored: Opened[] = [];
  readonly #masks = new Set<string>();
  readonly #results: MaskingState["results"] = { replies: new Set() };
  #maskers: Partial<Record<Audience, CallMasker>> = {};
  #entry = NO_EXCEPTIONS;
  #restoring: Restoring | undefined;

  constructor(policy: MaskingPolicy, presented: readonly string[], caller: string) {
    this.#policy = policy;
    this.#presented = presented;
    this.#caller = caller;
  }

  get refusesBinary(): boolean {
    const { everywhere = [], allowBinary = false } = this.#policy.redaction;
    return everywhere.length > 0 && !(this.#entry.allowBinary ?? allowBinary);
  }

  get issues(): readonly string[] | undefined {
    return this.#entry.issues;
  }

  observe(value: unknown): void {
    if (value !== this.#seen.at(-1)) this.#seen.push(value);
  }

  observeParts(parts: readonly Part[]): void {
    for (const part of parts) this.observe(readableOf(part));
  }

  covers(name: string): boolean {
    const rules = this.#policy.rulesFor("result", this.#entry);
    return rules.mayName(name) && rules.find(name) !== undefined;
  }

  readFormats(): Promise<void> {
    return this.#policy.readFormats();
  }

  masker(audience: Audience): CallMasker {
    return (this.#maskers[audience] ??= this.#createMasker(audience));
  }

  async maskReply<Value>(value: Value): Promise<Value> {
    const masker = this.masker("result");
    const survey = await inTurns(masker.survey(value));
    if (survey.hasSuspectText) await this.readFormats();
    const masked = await inTurns(masker.masking(value, survey));
    // The log borrows what the result's masker has learned, unless it must hide more than that.
    const { logs, reveal = this.#entry.reveal } = this.#policy.redaction;
    if (!logs?.length && !reveal?.length) this.#results.replies.add(value);
    await inTurns(this.masker("log").catchUp());
    return masked;
  }

  admit(args: Fields, { entry, isWrite, operation, isHandled }: Destination): Fields {
    const policy = this.#policy;
    if (entry.reveal || entry.issues) this.#maskers = { log: this.#maskers.log };
    this.#entry = entry;
    const rules = policy.rulesFor("result", entry);
    if (isWrite && !entry.allowMasks) refuseMasks(args, operation, rules, policy.hasErased);
    const claims = isWrite && !isHandled && operation?.edit?.read ? [] : undefined;
    this.#restoring = {
      operation,
      rules,
      claims,
      isLookup: !isWrite && !isHandled,
      open: (text, path) => this.#open(text, path, rules),
    };
    return restoreTokens(args, this.#restoring);
  }

  async restoreInto(args: Fields, record: unknown): Promise<Fields> {
    const restoring = this.#restoring;
    if (!restoring?.claims?.length) return args;
    const masker = this.masker("result");
    await this.readFormats();
    await inTurns(masker.catchUp());
    return settleClaims(args, record, restoring, (text) => masker.texts.spellingsIn(text));
  }

  #open(text: string, path: string, { rules }: NameRules): Opened {
    const { tokens } = this.#policy;
    const sealing = [...rules, ...BUILT_IN].filter(({ style }) => style === "token");
    const opened = tokens?.open(text, sealing, this.#caller);
    if (!opened) throw invalidToken(path, tokens?.isLasting === true);
    this.#restored.push(opened);
    this.#masks.add(opened.token);
    return opened;
  }

  #createMasker(audience: Audience): CallMasker {
    const policy = this.#policy;
    const { secrets, tokens } = policy;
    const presented = this.#presented;
    const masks = audience === "log" ? new Set<string>() : this.#masks;
    const state: MaskingState = {
      seen: this.#seen,
      restored: this.#restored,
      results: this.#results,
      masks,
      credentialFinder: () =>
        secrets.isEmpty && presented.length === 0
          ? undefined
          : (text) => secrets.foundIn(text, presented),
      onErased: audience === "result" ? () => void (policy.hasErased = true) : undefined,
      maskOf: (value, rule) => {
        // A log outlives the call and has other readers, so it shows no part of a value and no handle.
        if (audience === "log" || rule.style === "full") return MASK;
        const mask =
          rule.style === "partial"
            ? partial(value)
            : (tokens?.seal(value, rule, this.#caller) ?? MASK);
        masks.add(mask);
        return mask;
      },
    };
    const rules = policy.rulesFor(audience, this.#entry);
    const masker = new CallMasker(rules, state, policy.readerFor(rules));
    if (audience === "result") this.#results.masker = masker.texts;
    return masker;
  }
}

async function inTurns<Result>(work: Work<Result>): Promise<Result> {
  for (let started: number | undefined, steps = 1; ; steps++) {
    const step = work.next();
    if (step.done) return step.value;
    started ??= performance.now();
    if (steps % TURN_STEPS !== 0 && performance.now() - started < TURN_MS) continue;
    await new Promise((resume) => setTimeout(resume));
    started = undefined;
  }
}

function holdsStructure(args: Fields): boolean {
  // Iterating a Set also visits what is added meanwhile, so no depth of nesting overflows the stack.
  const values = new Set<unknown>([args]);
  for (const value of values) {
    if (typeof value === "string" && STRUCTURE.test(value)) return true;
    if (typeof value === "object" && value)
      for (const item of Object.values(value)) values.add(item);
  }
  return false;
}
