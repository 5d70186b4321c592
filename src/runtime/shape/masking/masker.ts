import { labelledSpans } from "./labels.js";
import { elementSpans } from "./markup.js";
import type { NameRules } from "../../../contract/field-names.js";
import { pairSpans } from "./pairs.js";
import { MASK, type Span, hideSpans, patternSpans } from "./spans.js";
import { tableSpans, tableValues } from "./tables.js";
import { ValueSet } from "./values.js";

/** `{ field: "idCard", rejectedValue: "…" }` names its field in a value. */
const NAMING_KEYS = ["name", "key", "field", "fieldName", "label"];
const VALUE_KEY = /^(?:values?|fieldValue|rejectedValue|invalidValue|text|words)$/;
/** What stands for "no value", and what classifies a masked record, identify nobody where they recur. */
const PLACEHOLDER =
  /^(?:unknown|none|null|undefined|empty|missing|other|true|false|not[ _](?:provided|available|set)|未知|暂无|不详|没有|其他|未(?:填写?|提供|登记)|[0*?_-]+)$/iu;
const CLASSIFYING_KEY = /(?:type|kind|status|gender|country|currency|类型|状态|性别)$/i;

/** Masks what one reader must not see during one call. Values are plain JSON. */
export class Masker {
  readonly #rules: NameRules;
  readonly #findSecrets: (value: unknown) => string[];
  readonly #values = new ValueSet();
  /** What the call has seen so far. It is read only when there is something to mask. */
  readonly #seen: readonly unknown[];
  #learned = 0;

  constructor(
    rules: NameRules,
    findSecrets: (value: unknown) => string[],
    seen: readonly unknown[] = [],
  ) {
    this.#rules = rules;
    this.#findSecrets = findSecrets;
    this.#seen = seen;
  }

  /** Hides masked fields, the values of those wherever they recur, patterns and credentials. */
  mask<Value>(value: Value): Value {
    return this.#mask(value, true) as Value;
  }

  /** For our own words, where `password: too short` is about a field and must stay readable. */
  maskValues<Value>(value: Value): Value {
    return this.#mask(value, false) as Value;
  }

  /** The mask's brackets are not allowed in a URI. */
  maskUri(uri: string): string {
    return this.mask(uri).replaceAll(MASK, "redacted");
  }

  #mask(value: unknown, byName: boolean): unknown {
    const secrets = this.#findSecrets(value);
    for (const secret of secrets) this.#values.add(secret);
    if (this.#rules.isEmpty) return secrets.length > 0 ? this.#hide(value, false) : value;
    while (this.#learned < this.#seen.length) this.#learn(this.#seen[this.#learned++], false);
    if (byName && !this.#seen.includes(value)) this.#learn(value, false);
    return this.#hide(value, byName);
  }

  #learn(value: unknown, isMasked: boolean): void {
    if (typeof value === "string" && !isMasked) {
      for (const { start, end } of this.#namedSpans(value))
        this.#learn(value.slice(start, end), true);
    } else if (typeof value === "string" || typeof value === "number") {
      const text = isMasked ? String(value).trim() : "";
      if (text && !PLACEHOLDER.test(text)) this.#values.add(text);
    } else if (typeof value === "object" && value !== null) {
      for (const cell of tableValues(value, this.#rules)) this.#learn(cell, true);
      if (Array.isArray(value)) return value.forEach((item) => this.#learn(item, isMasked));
      const hides = this.#maskedKeys(value);
      for (const [key, item] of Object.entries(value)) {
        this.#learn(item, hides(key) || (isMasked && !CLASSIFYING_KEY.test(key)));
      }
    }
  }

  #hide(value: unknown, byName: boolean): unknown {
    if (typeof value === "string") return this.#hideText(value, byName);
    if (typeof value === "number") {
      const isMasked =
        this.#values.hasNumber(value) || this.#patternSpans(String(value)).length > 0;
      return isMasked ? MASK : value;
    }
    if (Array.isArray(value)) return value.map((item) => this.#hide(item, byName));
    if (typeof value !== "object" || value === null) return value;
    const hides = this.#maskedKeys(value);
    return Object.fromEntries(
      Object.entries(value).map(([key, item], index) => [
        this.#hideKey(key, index),
        byName && item != null && hides(key) ? MASK : this.#hide(item, byName),
      ]),
    );
  }

  #hideText(text: string, byName: boolean): string {
    const named = byName ? this.#namedSpans(text) : [];
    return hideSpans(text, named.concat(this.#values.spansIn(text), this.#patternSpans(text)));
  }

  /** A map may be keyed by ID number. A key that reads as a field's name is left as it is. */
  #hideKey(key: string, index: number): string {
    if (!/\d{4}|@.+\.|\p{Script=Han}|.{24}/u.test(key)) return key;
    const patterns = /\d{4}|@/.test(key) ? this.#patternSpans(key) : [];
    const masked = hideSpans(key, this.#values.spansIn(key).concat(patterns));
    return masked === key ? key : `${masked} ${index + 1}`;
  }

  #maskedKeys(object: object): (key: string) => boolean {
    const isNamed = (): boolean =>
      NAMING_KEYS.some((key) => {
        const name: unknown = Reflect.get(object, key);
        return typeof name === "string" && this.#rules.matches(name);
      });
    return (key) => this.#rules.matches(key) || (VALUE_KEY.test(key) && isNamed());
  }

  #namedSpans(text: string): Span[] {
    const rules = this.#rules;
    return pairSpans(text, rules).concat(
      elementSpans(text, rules),
      tableSpans(text, rules),
      labelledSpans(text, rules),
    );
  }

  #patternSpans(text: string): Span[] {
    return patternSpans(text, this.#rules.patterns);
  }
}
