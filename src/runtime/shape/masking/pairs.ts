import type { NameRules } from "../../../contract/field-names.js";
import type { Span } from "./spans.js";

const MAX_NAME_LENGTH = 64;
const MAX_NAME_WORDS = 3;
const MAX_COMPLAINT_LENGTH = 200;
const NAME_CHARACTER = /[\p{L}\p{N}_.%[\]\\ -]/u;
const SEPARATOR = /(\\{0,15}["']|\*\*)?[ \t]{0,4}[:=：]/g;
const OPENING_QUOTE = /\\{0,15}["']/y;
const QUERY_VALUE = /[^&#\s"'<>\\]*/y;
const JSON_SCALAR = /(?:-?\d[\d.eE+-]*|true|false|null)(?=\s*(?:[,}\\]|$))/y;
const PROSE_VALUE = /[^,;&|)}\]"<\r\n，；。）]*/y;
/** `idCard: must not be blank` is about the field and holds no value, unless it has a number. */
const COMPLAINT =
  /^(?:is |must |should |size must |too |required|expected |invalid|missing|cannot |may not |不能|不正确|不合法|必须|格式|长度)(?!.*\d{4})/i;

/** The values of masked names in `name=value`, `name: value` and JSON, however deeply escaped. */
export function pairSpans(text: string, rules: NameRules): Span[] {
  const spans: Span[] = [];
  if (!/[:=：]/.test(text)) return spans;
  SEPARATOR.lastIndex = 0;
  for (let match = SEPARATOR.exec(text); match; match = SEPARATOR.exec(text)) {
    const name = nameBefore(text, match.index);
    if (!isMasked(name, rules)) continue;
    const inQuery = /[?&]/.test(text.charAt(match.index - name.length - 1));
    const quote = match[1] === "**" ? undefined : match[1];
    const span = valueAt(text, SEPARATOR.lastIndex, quote, inQuery && match[0] === "=");
    if (span.end <= span.start) continue;
    spans.push(span);
    SEPARATOR.lastIndex = span.end;
  }
  return spans;
}

export function endsInMaskedName(text: string, rules: NameRules): boolean {
  return isMasked(nameBefore(text, text.length), rules);
}

function nameBefore(text: string, end: number): string {
  let start = end;
  while (end - start < MAX_NAME_LENGTH && NAME_CHARACTER.test(text.charAt(start - 1))) start--;
  return text.slice(start, end);
}

/** Prose does not say where a name starts, so each of its last few words is tried as the start. */
function isMasked(written: string, rules: NameRules): boolean {
  const words = unescapeName(written).split(/ +|\\+[nrt]|(?<=\p{Script=Han})(?=[A-Za-z])/u);
  for (let count = 1; count <= Math.min(words.length, MAX_NAME_WORDS); count++) {
    const name = words.slice(-count).join(" ");
    // A date or a number before a colon is no name, whatever a pattern says.
    if (/^[\dT.-]*$/.test(name) || (count > 1 && /\d{4}/.test(name))) return false;
    if (rules.matches(name)) return true;
  }
  return false;
}

function unescapeName(name: string): string {
  return name
    .replace(/\\+u([\da-f]{4})/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)))
    .replace(/(?:%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());
}

function read(pattern: RegExp, text: string, start: number): string {
  pattern.lastIndex = start;
  return pattern.exec(text)?.[0] ?? "";
}

function valueAt(
  text: string,
  from: number,
  nameQuote: string | undefined,
  inQuery: boolean,
): Span {
  if (inQuery) return { start: from, end: from + read(QUERY_VALUE, text, from).length };
  // A label may stand on the line above its value.
  const start = from + read(/\s*/y, text, from).length;
  const quote = read(OPENING_QUOTE, text, start);
  if (quote) {
    const inside = start + quote.length;
    return { start: inside, end: closingQuote(text, inside, quote) };
  }
  if (/[[{]/.test(text.charAt(start))) {
    return { start, end: closingBracket(text, start), quote: nameQuote };
  }
  const scalar = nameQuote && read(JSON_SCALAR, text, start);
  const value = scalar || read(PROSE_VALUE, text, start).trimEnd();
  const isComplaint = value.length <= MAX_COMPLAINT_LENGTH && COMPLAINT.test(value);
  const isValue = value !== "null" && !isComplaint;
  return {
    start,
    end: isValue ? start + value.length : start,
    quote: scalar ? nameQuote : undefined,
  };
}

/** Each level of escaping doubles the backslashes, so the count tells a closing quote from an inner one. */
function closingQuote(text: string, from: number, quote: string): number {
  const mark = quote.slice(-1);
  for (let at = text.indexOf(mark, from); at >= 0; at = text.indexOf(mark, at + 1)) {
    let slashes = 0;
    while (at - slashes > from && text[at - slashes - 1] === "\\") slashes++;
    if (slashes % (2 * quote.length) === quote.length - 1) return at - quote.length + 1;
  }
  return text.length;
}

function closingBracket(text: string, start: number): number {
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    const character = text.charAt(at);
    const quote = character === '"' || character === "\\" ? read(OPENING_QUOTE, text, at) : "";
    if (quote) at = closingQuote(text, at + quote.length, quote) + quote.length - 1;
    else if (character === "[" || character === "{") depth++;
    else if ((character === "]" || character === "}") && --depth === 0) return at + 1;
  }
  return text.length;
}
