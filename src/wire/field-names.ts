import { SettingsError } from "../base/errors.js";
import { patternOf } from "../base/fields.js";
import type { Detector, MaskStyle, RedactEntry } from "../contract/catalog.js";
import {
  type Category,
  DETECTORS,
  type PrivateKind,
  type Proof,
  categoryCalled,
  categoryOf,
  privateKindOf,
  namesPosition,
  namesSerial,
  comparableName,
  spellingsOf,
} from "./private-names.js";

/** One entry of a `redact` list, or one built-in mask. */
export interface NameRule {
  /** Its first field, or else its detector, or what a built-in mask hides. A token is bound to this. */
  id: string;
  style: MaskStyle;
  fields: string[];
  detect?: Detector;
  /** The categories whose usual names it covers. */
  categories: Category[];
  isBuiltIn?: boolean;
}

/** The rule that masks a field, and the kind of value that the field's name leads one to expect. */
export interface Match {
  rule: NameRule;
  kind: PrivateKind;
  category?: Category;
  /** Absent where the manifest names the field, which is then masked whatever it holds. */
  proof?: Proof;
}

/**
 * What built-in masks pass over: all that a `revealed` field holds, a token that marks a `position`
 * in a list, and a `serial` number that looks like an ID number.
 */
export type Exemption = "revealed" | "position" | "serial";
export type NameVerdict = Match | Exemption | undefined;

/** Who reads the text. A `message` is an error or a question, for the model or the user. */
export type Audience = "log" | "message" | "result";

/** Hides the server's own credentials, and whatever else must leave no token. */
export const ERASED: NameRule = { id: "", style: "full", fields: [], categories: [] };

const builtIn = (id: string, ...categories: Category[]): NameRule => ({
  id,
  style: "token",
  fields: [],
  categories,
  isBuiltIn: true,
});

export const BUILT_IN: readonly NameRule[] = [
  builtIn("a password", "password"),
  builtIn("a key or token", "secret"),
  builtIn("an ID number", "idCard", "ssn"),
  builtIn("a card number", "cardNumber"),
];

/** Logs and errors lose little by a needless mask, so there these names hide any value. */
const SECRET_ENDING =
  /(?:passw(?:or)?d(?:\d|_?hash|_?confirm(?:ation)?)?|passphrase|pwd|(?:^|_|old|new)(?:pass|pw)(?:_(?:old|new|confirm|again))?|secret|token|jwt|(?:api|access|private|secret|signing)_?key|authorization|cookie|credentials?|session_?id|base64|密码|口令|密钥|令牌)$/;

/** The parts of a record that describe it, and those that hold its value. */
export const DESCRIPTIVE =
  /(?:^|_)(?:id|uuid|name|login|username|user|title|label|description|type|kind|status|state|gender|country|currency|use|at|date|time|created|updated|expires|ur[il]|href|prefix|hint|fingerprint|version|scopes?|count|owner|by|region|realm|method|provider|host)$|(?:类型|状态|性别|名称|时间|日期)$/;
const HOLDS_VALUE =
  /^(?:v|val|raw|hash|key|plain(?:text)?|old|new|keyword|no|num|number|号码)$|(?:^|_)value(?:_|$)/;

const HAN = /\p{Script=Han}/u;
/** `手机号(必填)`. */
const NOTE = /\s*[(（[【][^()（）[\]【】]*[)）\]】][\s*:：]*$/;
/** What may follow a Chinese name: `手机号码`, `身份证号`, `手机号2`. */
const HAN_ENDING = "(?:号码|编号|[号码])?\\d?";
const MAX_REMEMBERED_NAMES = 5000;
const MAX_NAME_LENGTH = 200;

export const simplify = (name: string): string =>
  name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

export function ruleOf(entry: RedactEntry): NameRule {
  const given = typeof entry === "string" ? { field: entry } : entry;
  const fields = [given.field ?? []].flat();
  const { detect, style = "full" } = given;
  const categories = fields.flatMap((each) =>
    patternOf(each) ? [] : (categoryCalled(each) ?? []),
  );
  return { id: fields[0] ?? detect ?? "", style, fields, detect, categories };
}

/** What a part of a masked record is masked by. Without a name, it is an item of a list. */
export function partOf(match: Match, name: string | undefined): Match | undefined {
  if (!match.proof || name === undefined) return match;
  const words = comparableName(name);
  // `auth.value` is surer than `auth` alone. `authorization.number` and `cookies.key` are not.
  const isSurer = match.proof === "opaque" && !/^(?:key|no|num|number)$/.test(words);
  if (HOLDS_VALUE.test(words)) return isSurer ? { ...match, proof: "evident" } : match;
  if (DESCRIPTIVE.test(words) || match.category === "cardNumber") return undefined;
  return match.kind === "secret" || match.rule.isBuiltIn ? { ...match, proof: "opaque" } : match;
}

/** Of two reasons to mask a field, the one that asks less of its value. */
export const surer = (first: Match | undefined, second: Match | undefined): Match | undefined =>
  first && (!first.proof || !second) ? first : (second ?? first);

/** `idCard` of `user.idCard`, `user[idCard]`, `ns:idCard` or `idCard[0]`. */
function lastSegment(name: string): string {
  return name.split(/[.:/[\]]/).findLast((part) => /\D/.test(part)) ?? name;
}

/** The ways to read a heading: whole, without its path, without its note, and as alternatives. */
function readingsOf(name: string): string[] {
  const bare = name.length > MAX_NAME_LENGTH ? name : name.replace(NOTE, "");
  return [...new Set([name, lastSegment(name), bare, ...(HAN.test(bare) ? bare.split("/") : [])])];
}

function compile(entry: string, { source, flags }: { source: string; flags: string }): RegExp {
  try {
    return new RegExp(source, `${flags.replace(/[gy]/g, "")}g`);
  } catch (error) {
    throw new SettingsError(`redact: ${entry} is not a valid pattern. Correct it in mcp.yaml.`, {
      cause: error,
    });
  }
}

const spelled = (name: string): string =>
  Array.from(name).join(HAN.test(name) ? " {0,2}" : "[ _-]?");

export interface NameOptions {
  /** Adds the built-in masks, as they apply to this audience. */
  audience?: Audience;
  reveal?: readonly string[];
  described?: Record<string, string>;
}

/** Which fields are masked. Names match whatever their case and separators: `id_card` is `idCard`. */
export class NameRules {
  /** The manifest's own rules. */
  readonly rules: readonly NameRule[];
  readonly audience: Audience | undefined;
  readonly patterns: [RegExp, NameRule][] = [];
  readonly detectors = new Map<Detector, NameRule>();
  /** The rule of each category that is masked. */
  readonly categories = new Map<Category, NameRule>();
  /** Finds masked names in prose. */
  readonly mentions: RegExp;
  /** The names that a description brings under a rule, simplified. */
  readonly describedNames: string[];
  /** The manifest has no rules. */
  readonly isEmpty: boolean;
  readonly #names = new Map<string, NameRule>();
  /** Chinese has no spaces to say where a name starts, so these match as an ending. */
  readonly #endings: [RegExp, NameRule][] = [];
  readonly #revealed: Set<string>;
  readonly #described: Map<string, string>;
  readonly #cue: RegExp;
  readonly #verdicts = new Map<string, NameVerdict | null>();

  constructor(entries: readonly RedactEntry[], options: NameOptions = {}) {
    const { audience, reveal = [], described = {} } = options;
    this.rules = entries.map(ruleOf);
    this.audience = audience;
    this.isEmpty = entries.length === 0;
    this.#revealed = new Set(reveal.map((name) => simplify(lastSegment(name))));
    this.#described = new Map(
      Object.entries(described).map(([name, label]) => [simplify(name), label]),
    );
    const lifted = reveal.map(categoryCalled);
    for (const rule of audience ? BUILT_IN : []) {
      for (const each of rule.categories)
        if (!lifted.includes(each)) this.categories.set(each, rule);
    }
    for (const rule of this.rules.toReversed()) {
      const { detect, categories } = rule;
      if (detect) this.detectors.set(detect, rule);
      // What a built-in mask covers takes the style that the manifest gives its detector.
      const detected = detect && this.categories.has(DETECTORS[detect]) ? [DETECTORS[detect]] : [];
      for (const each of [...categories, ...detected]) this.categories.set(each, rule);
    }

    const own = this.rules.flatMap((rule) => rule.fields.flatMap((each) => this.#add(each, rule)));
    own.sort((a, b) => b.length - a.length);
    const usual = [...this.categories.keys()].map(spellingsOf);
    const latin = [...own.filter((each) => !HAN.test(each)), ...usual.map((each) => each.latin)];
    const chinese = [...own.filter((each) => HAN.test(each)), ...usual.map((each) => each.chinese)];
    const either = (sources: string[]): string => `(?:${sources.join("|") || "(?!)"})`;
    this.mentions = new RegExp(
      `(?<![a-z\\d])${either(latin)}(?![a-z\\d])|${either(chinese)}`,
      "gi",
    );
    this.describedNames = [...this.#described.keys()];
    // `kty` marks a JSON Web Key, whose private parts have names of one letter.
    const others = [...this.describedNames.map(spelled), "\\bkty\\b"];
    if (audience !== "result") others.push("session_?id|base64|token|secret|key|passw");
    this.#cue = new RegExp(`${either(latin)}(?![a-z])|${either([...chinese, ...others])}`, "i");
  }

  /** False only if nothing in the text is a masked name. It is much cheaper than reading the text. */
  mayName(text: string): boolean {
    return this.patterns.length > 0 || this.#cue.test(text);
  }

  find(name: string): Match | undefined {
    const verdict = this.judge(name);
    return typeof verdict === "object" ? verdict : undefined;
  }

  judge(name: string): NameVerdict {
    const known = this.#verdicts.get(name);
    if (known !== undefined) return known ?? undefined;
    if (name.length > MAX_NAME_LENGTH) return this.#judge(name);
    if (this.#verdicts.size >= MAX_REMEMBERED_NAMES) this.#verdicts.clear();
    const verdict = this.#judge(name);
    this.#verdicts.set(name, verdict ?? null);
    return verdict;
  }

  isRevealed(name: string): boolean {
    return this.#revealed.has(simplify(name));
  }

  /** Whether an argument is under a rule: the rule names it, or it has a usual name of what the rule masks. */
  covers(rule: NameRule, name: string): boolean {
    if (this.find(name)?.rule === rule) return true;
    const categories = [...rule.categories, rule.detect && DETECTORS[rule.detect]];
    // These are too vague to mask a field, but an argument of that name is meant for such a value.
    const vague = categories.includes("secret")
      ? /(?:^|_)(?:key|ticket|uploads?|attachments?)$/
      : /^identifier$/;
    if (rule.isBuiltIn && !categories.includes("password") && vague.test(comparableName(name)))
      return true;
    const named = this.#readings(name).flatMap((each) => categoryOf(each)?.category ?? []);
    return named.some((category) => categories.includes(category));
  }

  /** Gives the pattern that finds the name in prose. */
  #add(field: string, rule: NameRule): string[] {
    const pattern = patternOf(field);
    if (pattern) {
      this.patterns.push([compile(field, pattern), rule]);
      return [];
    }
    const name = simplify(lastSegment(field));
    if (name === "") return [];
    if (HAN.test(name)) {
      const stem = name.replace(/(?<=..号)码$/, "");
      this.#endings.push([new RegExp(`${stem}${HAN_ENDING}$`), rule]);
      return [`${spelled(stem)}(?:号码|[号码])?`];
    }
    for (const each of [name, simplify(field)]) {
      if (!this.#names.has(each)) this.#names.set(each, rule);
    }
    return [spelled(name)];
  }

  #readings(name: string): string[] {
    const described = this.#described.get(simplify(lastSegment(name)));
    return [...readingsOf(name), ...(described ? readingsOf(described) : [])];
  }

  #judge(written: string): NameVerdict {
    const readings = this.#readings(written);
    for (const name of readings) {
      const simple = simplify(name);
      const rule =
        this.#names.get(simple) ??
        this.#endings.find(([ending]) => ending.test(simple))?.[1] ??
        this.patterns.find(([pattern]) => name.search(pattern) >= 0)?.[1];
      if (rule) return { rule, kind: privateKindOf(name) };
    }
    const usual = readings.map((name) => this.#usual(name)).find(Boolean);
    if (usual && !usual.rule.isBuiltIn) return usual;
    if (readings.some((name) => this.isRevealed(name))) return "revealed";
    if (this.audience === "log" || this.audience === "message") {
      const isSecret = readings.some((name) => SECRET_ENDING.test(comparableName(name)));
      if (isSecret) return { rule: { ...ERASED, isBuiltIn: true }, kind: "secret" };
    }
    if (namesPosition(written)) return "position";
    return usual ?? this.#asPart(written) ?? (namesSerial(written) ? "serial" : undefined);
  }

  /** `phone.keyword` is a part of `phone`, as it would be if the record were nested. */
  #asPart(name: string): Match | undefined {
    const dot = name.length > MAX_NAME_LENGTH ? -1 : name.lastIndexOf(".");
    const whole = dot > 0 && /^[^\s/]/.test(name.slice(dot + 1)) && this.find(name.slice(0, dot));
    return whole ? partOf({ proof: "plausible", ...whole }, name.slice(dot + 1)) : undefined;
  }

  #usual(name: string): Match | undefined {
    const found = categoryOf(name);
    const rule = found && this.categories.get(found.category);
    if (!rule) return undefined;
    const isLoggedId = this.audience === "log" && rule.categories.includes("idCard");
    const kind = privateKindOf(name);
    return isLoggedId ? { rule, kind } : { ...found, rule, kind };
  }
}
