import type { Kind } from "../../../../wire/private-names.js";
import type { Span } from "../excerpt.js";
import { Fit, fit, isPlaceholder } from "../kinds.js";
import { COMPLAINT, SCHEME, isCode } from "../proof.js";
import { addressAt, clauseAt, namesAt, numbersAt, read, restOf } from "./extents.js";

export interface Value extends Span {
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
export function valuesAt(text: string, from: number, kind: Kind, nameQuote = ""): Value[] {
  const start = from + read(/(?:[ \t]|\*\*){0,40}/y, text, from).length;
  const enclosed = enclosedAt(text, start, nameQuote);
  if (enclosed) return enclosed.end > enclosed.start ? [enclosed] : [];
  if (/^(?:[|>][-+]?)?\r?\n/.test(text.slice(start, start + 4)))
    return valuesBelow(text, from, kind);

  RECORD_START.lastIndex = from;
  const field = RECORD_START.test(text) ? read(RECORD_VALUE, text, start) : "";
  if (field) return field === "null" ? [] : [{ start, end: start + field.length }];
  const quote = nameQuote === '"' ? nameQuote : undefined;
  return bareValues(text, start, kind).map((value) => ({ ...value, quote }));
}

/**
 * The credential after a usual name for one. A plain word counts only if it is all that a label
 * gives, since `Password: click the link` and `the password is wrong` are talk about one.
 */
export function secretAt(text: string, from: number, isLabelled: boolean): Value[] {
  const start = from + read(/(?:[ \t]|\*\*){0,40}/y, text, from).length;
  if (text.charAt(start) in CLOSING) return [enclosedAt(text, start, "") ?? []].flat();
  const value = read(CREDENTIAL, text, start).replace(/(?<=\w)[.:?]$/, "");
  const isAlone =
    isLabelled && clauseAt(text, start) === value && !text.startsWith(" = ", from - 2);
  const isWord = /^[A-Za-z-]+$/.test(value) && !/[a-z][A-Z]\w*[a-z][A-Z]/.test(value);
  if (
    value === "" ||
    /^[[{(]/.test(value) ||
    isCode(value.replace(SCHEME, "")) ||
    (isWord && !isAlone)
  )
    return [];
  return [{ start, end: start + value.length }];
}

/** With no separator, as in `患者姓名 张伟`, only what is plainly such a value is taken for one. */
export function evidentValues(text: string, start: number, kind: Kind, link: string): Value[] {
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

function bareValues(text: string, start: number, kind: Kind, isStrict = false): Span[] {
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
  if (date) return [{ start, end: start + date.length }];
  const found =
    kind === "person"
      ? namesAt(text, start, clause)
      : kind === "address"
        ? addressAt(text, start, clause)
        : [];
  if (found.length > 0 || isStrict) return found;
  const value = /^\S+@[\w.-]+\w/.exec(clause)?.[0] ?? clause.replace(/\.(?: [A-Z].*)?$/, "");
  return [{ start, end: start + value.length + restOf(value, text, start).length }];
}

function enclosedAt(text: string, start: number, nameQuote: string): Value | undefined {
  const closing = CLOSING[text.charAt(start)];
  if (closing)
    return { start: start + 1, end: closingQuote(text, start + 1, closing), isEnclosed: true };
  const opening = read(NESTED, text, start);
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
function valuesBelow(text: string, from: number, kind: Kind): Value[] {
  const line = text.slice(text.lastIndexOf("\n", from - 1) + 1, from);
  const indent = /^( *(?:- )?)[^\s:]+:$/.exec(line)?.[1]?.length;
  const lineEnd = text.indexOf("\n", from);
  if (indent !== undefined) {
    const lines = new RegExp(`(?:\\r?\\n(?: {${indent + 1},}| {${indent}}- )\\S.*)+`, "y");
    const block = read(lines, text.slice(lineEnd, lineEnd + MAX_BLOCK), 0);
    const values = Array.from(block.matchAll(/(?<=\n)( *(?:- )?(?:[^\s:]+:(?: +|$))?)(.*)/gm));
    if (values.length > 0) {
      return values.flatMap(({ 1: lead = "", 2: value = "", index }) => {
        const start = lineEnd + index + lead.length;
        return value ? [{ start, end: start + value.length }] : [];
      });
    }
  }
  const start = lineEnd + read(/\s{0,200}/y, text, lineEnd).length;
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
