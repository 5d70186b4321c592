import type { Match, NameRules } from "../../../../wire/field-names.js";
import { narrowed } from "../excerpt.js";
import { DATE } from "../kinds.js";
import { proves } from "../proof.js";
import { doubted } from "../tables.js";
import { read } from "./extents.js";
import { type Value, evidentValues, secretAt, valuesAt } from "./values.js";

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
/** Code that tests a field against a literal: `x.ssn.startsWith("…")`, `"…" === x.ssn`. */
const COMPARISON =
  /\.([\p{L}\w]{1,40})(?:\??\.| ?\| ?)(?:includes|contains|test|starts[wW]ith|ends[wW]ith|indexOf|equals)\(["'`]([^"'`\n]{1,200})["'`]|["'`]([^"'`\n]{1,200})["'`] ?[!=]==? ?[\w$?.]{0,60}\.([\p{L}\w]{1,40})/gu;
const MAX_LINKS = 2;
/** Enough for `患 者 姓 名`, whose every character stands alone. */
const MAX_WORDS = 6;

/** The values that follow masked names in running text. Each ends where its kind of value does. */
export function labelledValues(written: string, rules: NameRules): (Value & { match: Match })[] {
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
    const key = read(VALUE_KEY, text, end);
    const start = end + (key || read(AFTER_NAME, text, end)).length;
    const link = text.slice(end, start);
    if (match.kind === "secret" && (match.proof || !key)) {
      if (key || /\p{L}/u.test(link)) add(secretAt(text, start, key !== ""), doubted(match));
    } else if (key) add(valuesAt(text, start, match.kind), match);
    else add(evidentValues(text, start, match.kind, link), match);
  }

  for (const { 0: code, 1: name, 2: value = "", 3: first = "", 4: last, index } of text.matchAll(
    COMPARISON,
  )) {
    const match = rules.find(name ?? last ?? "");
    const start = index + (name ? code.length - 1 - value.length : 1);
    if (match) add([{ start, end: start + (value || first).length, isEnclosed: true }], match);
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
