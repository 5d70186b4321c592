import type { Redaction } from "../../../contract/catalog.js";
import type { Part } from "../../base/content.js";
import { readableOf } from "../outcome.js";
import { Masker } from "./masker.js";
import { NameRules } from "../../../contract/field-names.js";
import { Secrets } from "./secrets.js";

/** Who reads the text. A `message` is an error or a question, for the model or the user. */
export type Reader = "log" | "message" | "result";

/** Masks for one call, and learns from what that call sees. */
export interface CallMasking {
  /** What `value` holds under a masked name is from now on masked wherever it recurs. */
  observe(value: unknown): void;
  observeParts(parts: readonly Part[]): void;
  masker(reader: Reader): Masker;
  /** Binaries cannot be masked. */
  readonly refusesBinary: boolean;
}

/** What each reader may not see. */
export class MaskingPolicy {
  readonly secrets: Secrets;
  /** Whether the manifest names anything to redact. */
  readonly #redacts: boolean;
  readonly #refusesBinary: boolean;
  readonly #rules: Record<Reader, NameRules>;

  constructor({ logs = [], everywhere = [], allowBinary }: Redaction, secrets: readonly string[]) {
    this.secrets = new Secrets(secrets);
    this.#redacts = logs.length + everywhere.length > 0;
    this.#refusesBinary = everywhere.length > 0 && !allowBinary;
    this.#rules = {
      log: new NameRules([...logs, ...everywhere], { secrets: true, identities: true }),
      message: new NameRules(everywhere, { secrets: true }),
      // The model needs `nextPageToken`, so secret-looking names are left alone here.
      result: new NameRules(everywhere, { secrets: false }),
    };
  }

  /** `presented` are the credentials that came with the call. */
  forCall(presented: readonly string[]): CallMasking {
    const seen: unknown[] = [];
    const maskers: Partial<Record<Reader, Masker>> = {};
    const observe = (value: unknown): void => {
      if (value !== seen.at(-1)) seen.push(value);
    };
    return {
      observe,
      observeParts: (parts) => {
        if (this.#redacts) for (const part of parts) observe(readableOf(part));
      },
      masker: (reader) => (maskers[reader] ??= this.masker(reader, seen, presented)),
      refusesBinary: this.#refusesBinary,
    };
  }

  /** `seen` may grow. Values under a masked name in it are masked wherever they recur. */
  masker(reader: Reader, seen?: readonly unknown[], presented?: readonly string[]): Masker {
    return new Masker(this.#rules[reader], (value) => this.secrets.foundIn(value, presented), seen);
  }
}
