import {
  type Match,
  type NameRules,
  type NameVerdict,
  partOf,
  surer,
} from "../../../wire/field-names.js";
import { privateKindOf } from "../../../wire/private-names.js";
import type { Masker } from "../../base/masking.js";
import {
  JsonField,
  type Label,
  MAX_DEPTH,
  type Reading,
  VALUES_PER_STEP,
  type Work,
  finish,
  namedValues,
} from "./reading.js";
import { proves } from "./kinds.js";
import { MIN_RECURRING_NUMBER, Survey } from "./survey.js";
import {
  type MaskingState,
  type TextContext,
  type Piece,
  TextMasker,
  piecesOf,
} from "./text-masker.js";
import { MASK, WITHHELD } from "./tokens.js";

/** A UUID or an id with a prefix, such as `iauth_1Nn…`, which points to another record. */
const RECORD_ID = /^[a-z]+_\w+$|^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const PAGING_RECORD = /^_?(?:pag(?:e|ing|ination)(?:_?info)?|next|cursors?)$/i;
const PAGING_FIELD = /^(?:has_?(?:more|next\w*)|is_?(?:last|truncated)|last_?page)$/i;

/** Where a walk through a JSON value has got to. */
interface Position extends TextContext {
  survey: Survey;
  /** The walk only learns values, and changes nothing. */
  isLearning: boolean;
  depth: number;
  name?: string;
}

/** Masks JSON for one audience during one call. What holds no mask is returned as it is, uncopied. */
export class CallMasker implements Masker {
  readonly texts: TextMasker;
  readonly #rules: NameRules;
  readonly #call: MaskingState;
  readonly #learned = { seen: 0, restored: 0 };
  #steps = 0;

  constructor(rules: NameRules, call: MaskingState, read: (text: string) => Reading) {
    this.#rules = rules;
    this.#call = call;
    this.texts = new TextMasker(rules, call, read);
  }

  mask<Value>(value: Value): Value {
    return finish(this.masking(value, finish(this.survey(value))));
  }

  maskValues<Value>(value: Value): Value {
    return finish(this.masking(value, finish(this.survey(value)), false));
  }

  /** The mask's brackets are not allowed in a URI. */
  maskUri(uri: string): string {
    return this.mask(uri).replaceAll(MASK, "redacted").replaceAll(WITHHELD, "withheld");
  }

  survey(value: unknown): Work<Survey> {
    return new Survey(this.#rules, this.#call.credentialFinder()).of(value);
  }

  *masking<Value>(value: Value, survey: Survey, byName = true): Work<Value> {
    yield* this.catchUp(byName ? value : undefined);
    this.texts.addCredentials(survey.credentials);
    if (byName) yield* this.#learn(value, survey);
    const isPlain = survey.finds === 0 && this.#rules.isEmpty;
    if (isPlain && !this.texts.knowsValues) return value;
    return (yield* this.#walk(value, survey, false, byName)) as Value;
  }

  /** Learns from what the call has seen since the last time, except for the value that is about to be masked. */
  *catchUp(except?: unknown): Work {
    const { seen, restored, results } = this.#call;
    for (const { value, rule } of restored.slice(this.#learned.restored)) {
      const kind = privateKindOf(rule.fields[0] ?? rule.categories[0] ?? "");
      const place = { document: restored, scope: undefined };
      this.texts.remember({ text: value, rule, kind, isPart: false }, place, true);
    }
    const fresh = seen.slice(this.#learned.seen);
    Object.assign(this.#learned, { seen: seen.length, restored: restored.length });
    for (const each of fresh) {
      if (each !== except && each !== undefined && !results.replies.has(each))
        yield* this.#learn(each, yield* new Survey(this.#rules).of(each));
    }
  }

  *#learn(document: unknown, survey: Survey): Work {
    if (survey.finds > 0 || !this.#rules.isEmpty) yield* this.#walk(document, survey, true, true);
  }

  #walk(document: unknown, survey: Survey, isLearning: boolean, byName: boolean): Work<unknown> {
    const start = { document, scope: undefined, survey, isLearning, byName, depth: 0 };
    return this.#visit(document, undefined, start);
  }

  *#visit(value: unknown, match: Match | undefined, at: Position): Work<unknown> {
    if (typeof value === "object" && value !== null) return yield* this.#holder(value, match, at);
    if (typeof value !== "string" || value === "") return this.#scalar(value, match, at);
    if (this.#applies(match, value, at)) return this.#named(value, match, at);
    let [masked, isChanged] = ["", false];
    for (const piece of piecesOf(value, this.#rules)) {
      const text = this.#piece(piece, at);
      isChanged ||= text !== undefined;
      if (!at.isLearning) masked += text ?? piece.text.slice(piece.start);
      yield;
    }
    return isChanged ? masked : value;
  }

  *#holder(holder: object, match: Match | undefined, at: Position): Work<unknown> {
    if (at.depth > MAX_DEPTH) return at.isLearning ? holder : WITHHELD;
    if (match && !match.proof && at.byName) {
      if (at.isLearning) {
        for (const each of namedValues(new JsonField(holder), match)) this.texts.remember(each, at);
        return holder;
      }
      if (match.rule.style === "full") return MASK;
    }
    const isPlain = !match && this.#rules.isEmpty && !at.survey.marked.has(holder);
    if (isPlain && (at.isLearning || !this.texts.knowsValues) && !at.survey.labels.size)
      return holder;
    const keys = Array.isArray(holder) ? undefined : Object.keys(holder);
    const values: unknown[] = keys ? Object.values(holder) : (holder as unknown[]);
    const labels = at.survey.labels.get(holder);
    let copy: unknown[] | undefined;
    let newKeys: string[] | undefined;

    for (let index = 0; index < values.length; index++) {
      const key = keys?.[index];
      const value = values[index];
      const label: Label | undefined = labels?.[key ?? index];
      const verdict = key === undefined ? undefined : this.#verdict(holder, key, value, at);
      const own = typeof verdict === "object" ? verdict : undefined;
      const found =
        match && !match.proof ? match : (surer(label?.match, own) ?? (match && partOf(match, key)));
      const isHolder = typeof value === "object" && value !== null;
      const isSpecial = isHolder || label || (verdict && (at.exempt || !own));
      const here = isSpecial ? enter(at, holder, key, value, verdict, label) : at;

      let masked = value;
      if (label?.isInDoubt && !found?.proof && at.byName) masked = at.isLearning ? value : WITHHELD;
      else if (isHolder || isLong(value)) masked = yield* this.#visit(value, found, here);
      else if (found || typeof value !== "string" || at.survey.screened.has(key))
        masked = this.#scalar(value, found, here);
      else if (!at.isLearning)
        masked = this.texts.mask({ text: value, start: 0 }, here, "values") ?? value;
      if (masked !== value) (copy ??= [...values])[index] = masked;
      const newKey = key === undefined || at.isLearning ? key : this.texts.maskKey(key, index, at);
      if (keys && newKey !== key) (newKeys ??= [...keys])[index] = newKey ?? "";
      if (++this.#steps % VALUES_PER_STEP === 0) yield;
    }
    if (!keys || !(copy || newKeys)) return copy ?? holder;
    if (newKeys) return Object.fromEntries(newKeys.map((key, x) => [key, (copy ?? values)[x]]));
    // Spreading keeps the object's shape, which is several times faster than building it again.
    const result: Record<string, unknown> = { ...holder };
    for (const [x, key] of keys.entries()) if (copy?.[x] !== values[x]) result[key] = copy?.[x];
    return result;
  }

  /** A field's neighbours may show that a name of a secret means something else here. */
  #verdict(holder: object, key: string, value: unknown, { name = "" }: Position): NameVerdict {
    const verdict = this.#rules.judge(key);
    if ((key === "url" || key === "href") && !verdict)
      return /^(?:next|prev)/.test(name) || Object.values(holder).includes("next")
        ? "position"
        : undefined;
    if (typeof verdict !== "object" || !verdict.proof || verdict.kind !== "secret") return verdict;
    const keys = Object.keys(holder);
    if (key === "token") {
      const isPaged = PAGING_RECORD.test(name) || keys.some((each) => PAGING_FIELD.test(each));
      return isPaged ? "position" : verdict;
    }
    if (verdict.proof !== "opaque") return verdict;
    if (/headers?$/i.test(name)) return { ...verdict, proof: "plausible" };
    const isLink = /id$/i.test(key) || (key === "authorization" && keys.includes("id"));
    return isLink && typeof value === "string" && RECORD_ID.test(value) ? undefined : verdict;
  }

  #scalar(value: unknown, match: Match | undefined, at: Position): unknown {
    if (value == null || value === "") return value;
    const isText = typeof value === "string";
    const isShortNumber = typeof value === "number" && value < MIN_RECURRING_NUMBER;
    if (!match && !isText && (at.isLearning || (isShortNumber && this.#rules.isEmpty)))
      return value;
    const text = String(value as string);
    if (this.#applies(match, text, at)) return this.#named(value, match, at);
    if (isText) return this.#piece({ text, start: 0 }, at) ?? value;
    if (at.isLearning || typeof value !== "number") return value;
    return this.texts.maskNumber(value, at) ?? value;
  }

  #piece(piece: Piece, at: Position): string | undefined {
    if (!at.isLearning) return this.texts.mask(piece, at);
    this.texts.learn(piece.text, at);
    return undefined;
  }

  #applies(match: Match | undefined, text: string, at: Position): match is Match {
    if (!match || !at.byName || (at.exempt === "revealed" && match.rule.isBuiltIn)) return false;
    return proves(text, match);
  }

  #named(value: unknown, match: Match, at: Position): unknown {
    const text = String(value as string);
    if (!at.isLearning) return this.texts.maskOf({ rule: match.rule, value: text });
    this.texts.remember({ text, rule: match.rule, kind: match.kind, isPart: false }, at);
    return value;
  }
}

/** The position of one member of an object or a list. */
function enter(
  at: Position,
  holder: object,
  name: string | undefined,
  value: unknown,
  verdict: NameVerdict,
  label: Label | undefined,
): Position {
  let { scope, exempt } = at;
  const isHolder = typeof value === "object" && value !== null;
  // A list of one record, or of a person's names, is part of the record around it. A map's keys have digits.
  const isRecord =
    name === undefined
      ? (holder as unknown[]).length > 1 && !/^names?$|^姓名$/.test(at.name ?? "")
      : /\d/.test(name);
  if (isHolder) scope = { item: value, list: isRecord ? holder : undefined, parent: scope };
  else if (label?.isBeside && at.isLearning && scope?.item === holder) scope = scope.parent;
  // A whole record under `previous` is no position in a list.
  if (typeof verdict === "object" || (verdict === "position" && isHolder)) exempt = undefined;
  else exempt = verdict ?? exempt;
  const { document, survey, isLearning, byName, depth } = at;
  return { document, scope, survey, isLearning, byName, depth: depth + 1, exempt, name };
}

const isLong = (value: unknown): boolean => typeof value === "string" && value.length > 1000;
