import type { Match, NameRules } from "../../../../wire/field-names.js";
import type { PrivateKind } from "../../../../wire/private-names.js";
import {
  COMPLAINT,
  DATE,
  Fit,
  fit,
  isCode,
  isPlaceholder,
  narrowed,
  proves,
  SCHEME,
} from "../kinds.js";
import { Found, type Reading, type Span } from "../reading.js";
import { doubted } from "../tables.js";
import {
  addressAt,
  clauseAt,
  matchAt,
  numbersAt,
  personNamesAt,
  restOf,
  spanOf,
} from "./extents.js";

/** A separator that is no part of a time or a URL, or the start of a long number. */
const ANCHOR =
  /(?<!\d)(?::(?!\/\/)|：)|(?<=\d)[:：](?!\d\d(?!\d))|[!=]==?|=>?|】|(?<![\w+-])[A-Za-z+(-]{0,16}\d(?:[ )-]{0,2}\d){5}/g;
const NOTE = String.raw`(?: ?[(（][^()（）\n]{1,20}[)）])?`;
const NAME = String.raw`([\p{L}\p{N}_./[\] -]{0,63}[\p{L}\p{N}]\]?)${NOTE}`;
/** These look back from an anchor, so that text with no anchor costs nothing. */
const BEFORE_SEPARATOR = new RegExp(String.raw`(?<=${NAME}(["'”’]?)[*)）】\] \t]{0,6}?)`, "uy");
const BEFORE_NUMBER = new RegExp(String.raw`(?<=${NAME}()[ \t"'\x60“‘「【（([*#/—-]{0,8})`, "uy");
const LINK = /(?: (?:is|was|eq|like|number|no\.?)|(?:[修更]?改|变更|更新)?[为是])$/i;
/** After a name: `"手机号", "value": `, in JSON that is broken or in Java's `toString`. */
const VALUE_KEY = /["']?[,;，]?\s{0,12}["']?(?:\w{0,12}value|值)["']? ?[:=：]/iy;
const AFTER_NAME = new RegExp(
  String.raw`${NOTE}(?: +(?:is|was|eq|ne|like)\b|(?:[修更]?改|变更|更新)?[为是]|叫)?[ \t*\]/—-]{0,8}`,
  "iy",
);
/** What may lead from a secret's name to its value: `for ines is`, `was changed to`, `已重置为`. */
const BEFORE_SECRET =
  /(?: (?:for|of)(?: [\w@.-]+){1,3})? (?:(?:\w+ ){0,2}(?:changed|set|reset) to|is|was)(?: now)?\b:?|\p{sc=Han}{0,5}[为是成]/iuy;
/** In a script or a filter: a property that is read, a literal, and what ends one test. */
const PROPERTY = /(?<!\.)\.([\p{L}_][\p{L}\w]{0,40})|\[["']([\p{L}\w]{1,40})["']\]/gu;
const LITERAL = /(["'`])((?:(?!\1).){0,200})\1|(?<![\w.])\d{5,}/g;
const TEST = /(?:(?!&&|\|\||=>| and | or )[^;{}\n]){1,400}/g;
const MAX_LINKS = 2;
/** Enough for `患 者 姓 名`, whose every character stands alone. */
const MAX_WORDS = 6;

/**
 * Reads a text as running text and nothing else, which needs no library. While it has escapes, only
 * a value's own quotes can tell where the value ends.
 */
export function readProse(text: string, rules: NameRules, hasEscapes = false): Reading {
  const reading: Reading = { text, hits: [], values: [], inner: [] };
  for (const { start, end, quote, isEnclosed, match } of labelledValues(text, rules)) {
    if (hasEscapes && !isEnclosed) continue;
    const value = text.slice(start, end);
    reading.hits.push({ start, end, quote, value, rule: match.rule, found: Found.byName });
    reading.values.push({ ...match, text: value, isPart: false });
  }
  return reading;
}

/** The values that follow masked names in running text. Each ends where its kind of value does. */
function labelledValues(written: string, rules: NameRules): (Value & { match: Match })[] {
  const text = narrowed(written);
  const found: (Value & { match: Match })[] = [];
  let position = 0;
  const add = (values: Value[], match: Match): void => {
    const proved = values.filter(({ start, end }) => proves(text.slice(start, end), match));
    for (const value of proved) found.push({ ...value, match });
    position = proved.at(-1)?.end ?? position;
  };

  for (const { 0: anchor, index } of text.matchAll(ANCHOR)) {
    if (index < position) continue;
    const isNumber = /\d/.test(anchor);
    const before = isNumber ? BEFORE_NUMBER : BEFORE_SEPARATOR;
    before.lastIndex = index;
    const [, name, quote] = before.exec(text) ?? [];
    const match = name !== undefined && rules.mayName(name) && nameEnding(name, rules);
    if (!match) continue;
    // In `<phone:list>`, it is the prefix of a tag.
    if (anchor === ":" && text[index - name.length - 1] === "<" && !name.includes(" ")) continue;
    if (match.kind === "secret" && match.proof) {
      // A number after a mere space is too often a count or a ticket, as in `token 1048576`.
      const isLabelled = !isNumber || LINK.test(name.trimEnd()) || /\p{sc=Han}$/u.test(name);
      const values = isLabelled ? secretAt(text, index + (isNumber ? 0 : anchor.length), true) : [];
      add(values, quote && values[0]?.isEnclosed ? match : doubted(match));
    } else if (!isNumber) add(valuesAt(text, index + anchor.length, match.kind, quote), match);
    else if (!isDate(text, index))
      add(valuesAt(text, index, match.kind === "address" ? "address" : "number"), match);
  }

  position = 0;
  for (const { 0: name, index } of text.matchAll(rules.mentions)) {
    const match = rules.find(name);
    if (!match || index < position) continue;
    const end = index + name.length;
    const key = matchAt(VALUE_KEY, text, end);
    const start = end + (key || matchAt(AFTER_NAME, text, end)).length;
    const link = text.slice(end, start);
    if (match.kind === "secret" && (match.proof || !key)) {
      if (key || /\p{L}/u.test(link)) add(secretAt(text, start, key !== ""), doubted(match));
      if (position <= index) add(secretFurtherOn(text, end, match), { ...match, proof: "opaque" });
    } else if (key) add(valuesAt(text, start, match.kind), match);
    else add(evidentValues(text, start, match.kind, link), match);
  }

  // A result may hold source code, whose literals are nobody's data.
  return rules.audience === "result" ? found : found.concat(comparedValues(text, rules));
}

/**
 * The literals that a script tests a masked field against: those in the same test, as in
 * `x.ssn.trim() === "…"`, and any other that is plainly such a number, since a variable may hold it.
 */
function comparedValues(text: string, rules: NameRules): (Value & { match: Match })[] {
  const found: (Value & { match: Match })[] = [];
  const matchIn = (code: string): Match | undefined =>
    Array.from(code.matchAll(PROPERTY), ([, name, key]) => rules.find(name ?? key ?? "")).find(
      Boolean,
    );
  const anywhere = /==|\w\(/.test(text) ? matchIn(text) : undefined;
  for (const { 0: code, index: offset } of anywhere ? text.matchAll(TEST) : []) {
    const own = matchIn(code);
    for (const { 0: literal, 1: quote = "", 2: value = literal, index } of code.matchAll(LITERAL)) {
      const isNumber = anywhere?.kind === "number" && fit(value, "number") === Fit.clear;
      const match = own ?? (isNumber ? anywhere : undefined);
      const start = offset + index + quote.length;
      if (match && value.length > 1 && !rules.find(value) && proves(value, match))
        found.push({ start, end: start + value.length, isEnclosed: true, match });
    }
  }
  return found;
}

const isDate = (text: string, at: number): boolean =>
  DATE.test(text.slice(at, at + 12)) && /\D/.test(text.charAt(at + 4));

/** Prose does not say where a name starts, so each of its last few words is tried as the start. */
function nameEnding(written: string, rules: NameRules, links = 0): Match | undefined {
  const words = written.split(/ +|(?<=\p{sc=Han})(?=[A-Za-z])|(?<=\d{4})(?=\p{sc=Han})/u);
  let match: Match | undefined;
  for (let count = 1; count <= Math.min(words.length, MAX_WORDS); count++) {
    const name = words.slice(-count).join(" ");
    // A date or a number is no name, whatever a pattern says.
    if (/^[\dT.-]*$/.test(name) || /\d{4}[^/.]*$/.test(name)) break;
    // A usual name matches as an ending, so the longest reading is right: `ID card number`.
    match = rules.find(name) ?? match;
    if (match && !match.proof) break;
  }
  if (match) return match;
  const shorter = written.replace(LINK, "");
  return shorter !== written && links < MAX_LINKS
    ? nameEnding(shorter, rules, links + 1)
    : undefined;
}

interface Value extends Span {
  /** Its own quotes or brackets said where it ends. */
  isEnclosed?: boolean;
  /** It is a bare value in JSON, so its mask needs quotes. */
  quote?: string;
}

const CLOSING: Record<string, string> = {
  '"': '"',
  "'": "'",
  "`": "`",
  "“": "”",
  "‘": "’",
  "「": "」",
  "《": "》",
};
const NESTED = /[[{【]|[\w$.]*[({](?=\w+=)/y;
/** A credential has no spaces. Punctuation ends it, unless more of it follows. */
const CREDENTIAL =
  /(?:(?:Bearer|Basic|Token) +)?(?:[^\s,;&)\]}"'`<>\\\x7f-\uffff]|[,;&)\]}](?=\w)(?![\w.-]+[=:]))+/iy;
/** Java's `toString`, where a value runs to the next field or to the record's end. */
const RECORD_START = /(?<=(?:\w[({[]|=[^=\n]{0,200}, )[\p{L}\w.]{1,64}=)/uy;
const RECORD_VALUE = /(?:\([^()\n]*\)|[^()[\]{}\n=]){0,300}?(?=, [\p{L}\w.]+=|[)}\]])/uy;
const MAX_BLOCK = 10_000;

/** The value after a label's separator. `nameQuote` is the quote that closed the label, if one did. */
function valuesAt(text: string, from: number, kind: PrivateKind, nameQuote = ""): Value[] {
  const start = from + matchAt(/(?:[ \t]|\*\*){0,40}/y, text, from).length;
  const enclosed = enclosedAt(text, start, nameQuote);
  if (enclosed) return enclosed.end > enclosed.start ? [enclosed] : [];
  if (/^(?:[|>][-+]?)?\r?\n/.test(text.slice(start, start + 4)))
    return valuesBelow(text, from, kind);

  RECORD_START.lastIndex = from;
  const field = RECORD_START.test(text) ? matchAt(RECORD_VALUE, text, start) : "";
  if (field) return field === "null" ? [] : [spanOf(start, field)];
  const quote = nameQuote === '"' ? nameQuote : undefined;
  return bareValues(text, start, kind).map((value) => ({ ...value, quote }));
}

/**
 * The credential after a usual name for one. A plain word counts only if it is all that a label
 * gives, since `Password: click the link` and `the password is wrong` are talk about one.
 */
function secretAt(text: string, from: number, isLabelled: boolean): Value[] {
  const start = from + matchAt(/(?:[ \t]|\*\*){0,40}/y, text, from).length;
  if (text.charAt(start) in CLOSING) return [enclosedAt(text, start, "") ?? []].flat();
  const value = matchAt(CREDENTIAL, text, start).replace(/(?<=\w)[.:?]$/, "");
  const isAlone =
    isLabelled && clauseAt(text, start) === value && !text.startsWith(" = ", from - 2);
  const isWord = /^[A-Za-z-]+$/.test(value) && !/[a-z][A-Z]\w*[a-z][A-Z]/.test(value);
  if (value === "" || /^[[{(]/.test(value) || isCode(value.replace(SCHEME, ""))) return [];
  return isWord && !isAlone ? [] : [spanOf(start, value)];
}

/** A secret that only a space or a few words set apart from its name. */
function secretFurtherOn(text: string, end: number, { proof }: Match): Value[] {
  if (proof === "opaque" || proof === "digits") return [];
  const link = matchAt(BEFORE_SECRET, text, end);
  if (link) return secretAt(text, end + link.length, false);
  // A word in parts, such as `db-creds-2026`, is more likely to be the secret's name.
  return matchAt(/ ["']|(?: |(?<=\p{sc=Han}))[a-z\d][a-z\d#@!$%]+(?![\w/-]|\.\w)/iuy, text, end)
    ? secretAt(text, end, false)
    : [];
}

/** With no separator, as in `患者姓名 张伟`, only what is plainly such a value is taken for one. */
function evidentValues(text: string, start: number, kind: PrivateKind, link: string): Value[] {
  const isLinked = /\p{L}/u.test(link.replace(/[(（].*[)）]/, ""));
  const quoted =
    text.charAt(start) in CLOSING && (isLinked || link.endsWith(" "))
      ? enclosedAt(text, start, "")
      : undefined;
  if (quoted)
    return isLinked || fit(text.slice(quoted.start, quoted.end), kind) > Fit.unknown
      ? [quoted]
      : [];
  const values = !/[\p{L}\d(（+]/u.test(text.charAt(start))
    ? []
    : bareValues(text, start, kind, true);
  const [first] = values;
  if (first?.start !== start) return [];
  const value = text.slice(first.start, first.end);
  const isLatin = /^[A-Za-z]/.test(value);
  const least =
    isLinked || (!isLatin && kind === "person" && link !== "") ? Fit.possible : Fit.clear;
  return fit(value, kind) >= least && (isLinked || !isLatin || !link.includes("\t")) ? values : [];
}

function bareValues(text: string, start: number, kind: PrivateKind, isStrict = false): Span[] {
  const clause = clauseAt(text, start);
  if (clause === "" || COMPLAINT.test(clause) || /^(?:null|\[redacted)/.test(clause)) return [];
  if (kind === "secret")
    return [{ start, end: start + clause.length + restOf(clause, text, start).length }];
  if (
    isPlaceholder(clause) ||
    (/^\P{ASCII}/u.test(clause) && isPlaceholder(clause.split(" ", 1)[0] ?? ""))
  )
    return [];
  if (kind === "number" || (kind === "other" && /^\+?\d{5}/.test(clause)))
    return numbersAt(text, start, clause);
  const date = kind === "date" ? /^\d[\d./年月-]{5,9}[\d日]/.exec(clause)?.[0] : undefined;
  if (date) return [spanOf(start, date)];
  const find = kind === "person" ? personNamesAt : kind === "address" ? addressAt : undefined;
  const found = find?.(text, start, clause) ?? [];
  if (found.length > 0 || isStrict) return found;
  const value = /^\S+@[\w.-]+\w/.exec(clause)?.[0] ?? clause.replace(/\.(?: [A-Z].*)?$/, "");
  return [{ start, end: start + value.length + restOf(value, text, start).length }];
}

function enclosedAt(text: string, start: number, nameQuote: string): Value | undefined {
  const closing = CLOSING[text.charAt(start)];
  if (closing)
    return { start: start + 1, end: closingQuote(text, start + 1, closing), isEnclosed: true };
  const opening = matchAt(NESTED, text, start);
  if (!opening) return undefined;
  const end = closingBracket(text, start + opening.length - 1);
  // `患者姓名：【性别】男` has no value.
  if (opening === "【" && fit(text.slice(start + 1, end - 1), "other") === Fit.label)
    return { start, end: start };
  return { start, end, isEnclosed: true, quote: nameQuote === '"' ? nameQuote : undefined };
}

/** A quote that is never closed ends with its line. */
function closingQuote(text: string, from: number, quote: string): number {
  let at = from;
  while (at < text.length && text[at] !== quote && text[at] !== "\n")
    at += text[at] === "\\" ? 2 : 1;
  return Math.min(at, text.length);
}

function closingBracket(text: string, start: number): number {
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    const character = text.charAt(at);
    if (character === '"') at = closingQuote(text, at + 1, character);
    else if ("[{(【".includes(character)) depth++;
    else if ("]})】".includes(character) && --depth === 0) return at + 1;
  }
  return text.length;
}

/** A label at the end of its line: YAML indents its value, and a form may put it on the next line. */
function valuesBelow(text: string, from: number, kind: PrivateKind): Value[] {
  const line = text.slice(text.lastIndexOf("\n", from - 1) + 1, from);
  const indent = /^( *(?:- )?)[^\s:]+:$/.exec(line)?.[1]?.length;
  const lineEnd = text.indexOf("\n", from);
  if (indent !== undefined) {
    const lines = new RegExp(`(?:\\r?\\n(?: {${indent + 1},}| {${indent}}- )\\S.*)+`, "y");
    const block = matchAt(lines, text.slice(lineEnd, lineEnd + MAX_BLOCK), 0);
    const values = Array.from(block.matchAll(/(?<=\n)( *(?:- )?(?:[^\s:]+:(?: +|$))?)(.*)/gm));
    if (values.length > 0) {
      return values.flatMap(({ 1: lead = "", 2: value = "", index }) => {
        const start = lineEnd + index + lead.length;
        return value ? [spanOf(start, value)] : [];
      });
    }
  }
  const start = lineEnd + matchAt(/\s{0,200}/y, text, lineEnd).length;
  const values = bareValues(text, start, kind);
  const [first] = values;
  if (first?.start !== start) return [];
  const suits = fit(text.slice(first.start, first.end), kind);
  const isAlone = /^[ \t]*(?:[\r\n]|$)/.test(text.slice(first.end, first.end + 8));
  const mayBeAnything = kind === "other" || kind === "secret";
  return suits === Fit.clear || (isAlone && suits >= (mayBeAnything ? Fit.unknown : Fit.possible))
    ? values
    : [];
}
