import { SettingsError } from "../base/errors.js";
import {
  DETECTORS,
  type Detector,
  type Kind,
  type Match,
  type RedactEntry,
  type Rule,
  patternOf,
  ruleOf,
} from "../contract/redaction.js";

/** Endings, so that `accessToken` and `db_password` match while `tokenCount` does not. */
const SECRET_NAME =
  /(?:passw(?:or)?d(?:\d|hash|confirm(?:ation)?)?|passphrase|pwd|secret|token|jwt|(?:api|access|private|secret|signing)key|authorization|cookie|credentials?|sessionid|base64|密码|口令|密钥|令牌)$/;

/** Whole words, since `paidCard` and `className` hold these letters too. */
const OTHER_IDENTITY =
  /(?:^|_)(?:passport_?(?:no|num|number|code)|national_?id(?:_?(?:no|num|number|code))?|(?:identity|social_?security)_?code)$|护照号码?$/;

const KINDS: [Kind, RegExp][] = [
  ["other", /mail|(?:^|_)(?:ip|mac|user_?name|login)|邮箱|邮件|[账帐]号|用户名/],
  ["address", /addr|street|地址|住址|住所|居住地/],
  [
    "number",
    /phone|mobile|card|passport|(?:^|_)(?:tel|fax|no|num|number|id|mrn|ssn|sfzh?m?)$|(?:号码?|电话|手机|证|卡)\d?$/,
  ],
  ["person", /name$|姓名|名字|[人者属]$/],
];

/** Hides credentials and, in logs, ID numbers, with no entry in the manifest. */
export const BUILT_IN: Rule = { id: "", style: "full", fields: [] };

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

function wordsOf(name: string): string {
  return name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/(?<=\p{Script=Han})\s+/gu, "")
    .replace(/[^\p{L}\p{N}]+/gu, "_")
    .replace(/^_|_$/g, "")
    .toLowerCase();
}

/** Whether a field's name says that it holds a person's ID number. */
export function namesIdentity(name: string): boolean {
  const words = wordsOf(name);
  return [DETECTORS["cn-resident-id"], DETECTORS["us-ssn"], OTHER_IDENTITY].some((names) =>
    names.test(words),
  );
}

export const namesPassword = (name: string): boolean =>
  /(?:passw(?:or)?d(?:hash|salt)?|passphrase|pwd|密码|口令)$/.test(simplify(name));

export function kindOf(name: string): Kind {
  if (SECRET_NAME.test(simplify(name))) return "secret";
  if (namesIdentity(name)) return "number";
  const words = wordsOf(name);
  return KINDS.find(([, names]) => names.test(words))?.[0] ?? "other";
}

/** `idCard` of `user.idCard`, `user[idCard]`, `ns:idCard` or `idCard[0]`. */
function lastSegment(name: string): string {
  return name.split(/[.:/[\]]/).findLast((part) => /\D/.test(part)) ?? name;
}

/** The ways to read a heading: whole, without its path, without its note, and as alternatives. */
function readingsOf(name: string): Set<string> {
  const bare = name.length > MAX_NAME_LENGTH ? name : name.replace(NOTE, "");
  return new Set([name, lastSegment(name), bare, ...(HAN.test(bare) ? bare.split("/") : [])]);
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

export interface NameOptions {
  /** Also masks names that end like a secret. */
  secrets?: boolean;
  /** Also masks ID numbers. */
  identities?: boolean;
  described?: Record<string, string>;
}

/** Which fields are masked. Names match whatever their case and separators: `id_card` is `idCard`. */
export class NameRules {
  readonly rules: readonly Rule[];
  readonly patterns: [RegExp, Rule][] = [];
  readonly detectors = new Map<Detector, Rule>();
  /** Finds the rules' names in prose. It is undefined when they have none. */
  readonly mentions: RegExp | undefined;
  readonly isEmpty: boolean;
  readonly #names = new Map<string, Rule>();
  /** Chinese has no spaces to say where a name starts, so these match as an ending. */
  readonly #endings: [RegExp, Rule][] = [];
  readonly #options: NameOptions;
  readonly #described: Map<string, string>;
  readonly #remembered = new Map<string, Match | undefined>();

  constructor(entries: readonly RedactEntry[], options: NameOptions = {}) {
    this.rules = entries.map(ruleOf);
    this.isEmpty = entries.length === 0 && !options.secrets && !options.identities;
    this.#options = options;
    const described = Object.entries(options.described ?? {});
    this.#described = new Map(described.map(([name, label]) => [simplify(name), label]));
    const mentions: string[] = [];
    for (const rule of this.rules) {
      if (rule.detect && !this.detectors.has(rule.detect)) this.detectors.set(rule.detect, rule);
      for (const field of rule.fields) mentions.push(...this.#add(field, rule));
    }
    if (options.identities && !this.detectors.has("cn-resident-id")) {
      this.detectors.set("cn-resident-id", BUILT_IN);
    }
    mentions.sort((a, b) => b.length - a.length);
    this.mentions = mentions.length > 0 ? new RegExp(mentions.join("|"), "giu") : undefined;
  }

  find(name: string): Match | undefined {
    if (this.#remembered.has(name)) return this.#remembered.get(name);
    const described = this.#described.get(simplify(lastSegment(name)));
    const match = this.#match(name) ?? (described ? this.#match(described) : undefined);
    if (this.#remembered.size >= MAX_REMEMBERED_NAMES) this.#remembered.clear();
    if (name.length <= MAX_NAME_LENGTH) this.#remembered.set(name, match);
    return match;
  }

  /** Whether an argument is under a rule: the rule names it, or it is named for what the rule detects. */
  covers(rule: Rule, name: string): boolean {
    if (this.find(name)?.rule === rule) return true;
    const { detect } = rule;
    const names = [name, this.#described.get(simplify(name)) ?? ""];
    return detect !== undefined && names.some((each) => DETECTORS[detect].test(wordsOf(each)));
  }

  /** Gives the patterns that find the name in prose. */
  #add(field: string, rule: Rule): string[] {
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
      return [`${Array.from(stem).join(" {0,2}")}(?:号码|[号码])?`];
    }
    for (const each of [name, simplify(field)]) {
      if (!this.#names.has(each)) this.#names.set(each, rule);
    }
    return [`(?<![a-z\\d])${Array.from(name).join("[ _-]?")}(?![a-z\\d])`];
  }

  #match(written: string): Match | undefined {
    for (const name of readingsOf(written)) {
      const rule = this.#ruleFor(name);
      if (rule) return { rule, kind: kindOf(name) };
    }
    return undefined;
  }

  #ruleFor(name: string): Rule | undefined {
    const simple = simplify(name);
    const { secrets, identities } = this.#options;
    const isBuiltIn = (secrets && SECRET_NAME.test(simple)) || (identities && namesIdentity(name));
    return (
      this.#names.get(simple) ??
      this.#endings.find(([ending]) => ending.test(simple))?.[1] ??
      this.patterns.find(([pattern]) => name.search(pattern) >= 0)?.[1] ??
      (isBuiltIn ? BUILT_IN : undefined)
    );
  }
}
