import { NameRules } from "../../../wire/field-names.js";
import type { Fields } from "../../../base/fields.js";
import { lazy } from "../../../base/lazy.js";
import type { Operation } from "../../../contract/operation.js";
import type { MaskingExceptions, Redaction, Rule } from "../../../contract/redaction.js";
import type { Part } from "../../base/content.js";
import { readableOf } from "../../shape/outcome.js";
import { refuseMasks, restoreTokens } from "./arguments.js";
import { type CallState, Masker } from "./masker.js";
import { type Reading, readProse } from "./reading.js";
import { Secrets } from "./secrets.js";
import { MASK, partial } from "./styles.js";
import type { TextReader } from "./text-reader.js";
import type { Tokens } from "./tokens.js";

/** What a text needs in order to be more than prose: markup, JSON, a table, a query or an escape. */
const STRUCTURE = /[<%&\\"\n]/;

/** Who reads the text. A `message` is an error or a question, for the model or the user. */
export type Reader = "log" | "message" | "result";

/** Where a call's arguments are going. */
export interface Destination extends MaskingExceptions {
  isWrite?: boolean;
  /** It may know the arguments by other names. */
  operation?: Operation;
}

/** Masks for one call, and learns from what that call sees. */
export interface CallMasking {
  /** What `value` holds under a masked name is from now on masked wherever it recurs. */
  observe(value: unknown): void;
  observeParts(parts: readonly Part[]): void;
  masker(reader: Reader): Masker;
  /** Loads the readers of formats. Until then, a text is read only as prose. */
  readFormats(): Promise<void>;
  /** The arguments with their tokens restored. Throws for a bad token, and for a mask in a write. */
  admit(args: Fields, destination: Destination): Fields;
  /** Whether binaries, which cannot be masked, are withheld from the capability that was admitted. */
  readonly refusesBinary: boolean;
}

/** What each reader may not see. */
export class MaskingPolicy {
  readonly secrets: Secrets;
  /** Whether the manifest names anything to redact. */
  readonly #redacts: boolean;
  readonly #allowBinary: boolean;
  readonly #rules: Record<Reader, NameRules>;
  readonly #tokens: Tokens | undefined;
  #TextReader: typeof TextReader | undefined;
  readonly #readFormats = lazy(async () => {
    this.#TextReader = (await import("./text-reader.js")).TextReader;
  });

  /** `createTokens` is called if a rule has that style. */
  constructor(redaction: Redaction, secrets: readonly string[], createTokens?: () => Tokens) {
    const { logs = [], everywhere = [], allowBinary = false, described } = redaction;
    this.secrets = new Secrets(secrets);
    this.#redacts = logs.length + everywhere.length > 0;
    this.#allowBinary = allowBinary;
    this.#rules = {
      log: new NameRules([...logs, ...everywhere], { secrets: true, identities: true, described }),
      message: new NameRules(everywhere, { secrets: true, described }),
      // The model needs `nextPageToken`, so secret-looking names are left alone here.
      result: new NameRules(everywhere, { described }),
    };
    const hasTokens = this.#rules.result.rules.some(({ style }) => style === "token");
    this.#tokens = hasTokens ? createTokens?.() : undefined;
  }

  /** Whether a call must wait for `readFormats`. A plain call on a server with no rules loads nothing. */
  needsFormats(args: Fields): boolean {
    return !this.#TextReader && (this.#redacts || holdsStructure(args));
  }

  /** `presented` are the credentials that came with the call, and `caller` is whom its tokens are for. */
  forCall(presented: readonly string[], caller = ""): CallMasking {
    const rules = this.#rules.result;
    const tokens = this.#tokens;
    const seen: unknown[] = [];
    const restored: { value: string; rule: Rule }[] = [];
    const masks = new Set<string>();
    const shown: CallState = {
      seen,
      restored,
      masks,
      secretsIn: (value) => this.secrets.foundIn(value, presented),
      maskOf(value, rule) {
        if (rule.style === "full") return MASK;
        const mask =
          rule.style === "partial" ? partial(value) : (tokens?.seal(value, rule, caller) ?? MASK);
        masks.add(mask);
        return mask;
      },
    };
    // A log outlives the call and has other readers, so it shows no part of a value and no handle.
    const logged: CallState = { ...shown, masks: new Set(), maskOf: () => MASK };
    const maskers: Partial<Record<Reader, Masker>> = {};
    const observe = (value: unknown): void => {
      if (value !== seen.at(-1)) seen.push(value);
    };
    const open = (token: string): (typeof restored)[number] | undefined => {
      const opened = tokens?.open(
        token,
        rules.rules.filter(({ style }) => style === "token"),
        caller,
      );
      if (opened) {
        restored.push(opened);
        masks.add(token);
      }
      return opened;
    };

    const masking = {
      observe,
      observeParts: (parts: readonly Part[]): void => {
        if (this.#redacts) for (const part of parts) observe(readableOf(part));
      },
      masker: (reader: Reader): Masker =>
        (maskers[reader] ??= new Masker(
          this.#rules[reader],
          reader === "log" ? logged : shown,
          this.#reading(this.#rules[reader]),
        )),
      readFormats: this.#readFormats,
      admit: (
        args: Fields,
        { isWrite, operation, allowMasks, allowBinary }: Destination,
      ): Fields => {
        if (isWrite && !allowMasks) refuseMasks(args, operation, rules);
        if (rules.isEmpty) return args;
        masking.refusesBinary = !(allowBinary ?? this.#allowBinary);
        return tokens
          ? restoreTokens(args, operation, rules, { open, isLasting: tokens.isLasting })
          : args;
      },
      refusesBinary: !rules.isEmpty && !this.#allowBinary,
    };
    return masking;
  }

  /** A masker that belongs to no call. */
  masker(reader: Reader): Masker {
    return this.forCall([]).masker(reader);
  }

  #reading(rules: NameRules): (text: string) => Reading {
    let reader: TextReader | undefined;
    return (text) => {
      reader ??= this.#TextReader && new this.#TextReader(rules);
      return reader ? reader.read(text) : readProse(text, rules);
    };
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
