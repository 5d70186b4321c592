import type { NameRules } from "../../../../wire/field-names.js";
import type { Match } from "../../../../contract/redaction.js";
import { narrowed } from "../excerpt.js";
import { DATE } from "../kinds.js";
import { read } from "./clause.js";
import { type Value, evidentValues, valuesAt } from "./values.js";

/** A separator that is no part of a time or a URL, or the start of a long number. */
const ANCHOR =
  /(?<!\d)(?::(?!\/\/)|：)|(?<=\d)[:：](?!\d\d(?!\d))|=[=>]?|】|(?<![\w+-])[A-Za-z+(-]{0,16}\d(?:[ )-]{0,2}\d){5}/g;
const NOTE = String.raw`(?: ?[(（][^()（）\n]{1,20}[)）])?`;
const NAME = String.raw`([\p{L}\p{N}_./[\] -]{0,63}[\p{L}\p{N}\]])${NOTE}`;
/** These look back from an anchor, so that text with no anchor costs nothing. */
const BEFORE_SEPARATOR = new RegExp(String.raw`(?<=${NAME}(["'”’]?)[*)）】 \t]{0,6}?)`, "uy");
const BEFORE_NUMBER = new RegExp(String.raw`(?<=${NAME}()[ \t"'\x60“‘「【（([*#/—-]{0,8})`, "uy");
const LINK = /(?: (?:is|was|eq|like|number|no\.?)|(?:[修更]?改|变更|更新)?[为是])$/i;
/** After a name: `"手机号", "value": `, in JSON that is broken or in Java's `toString`. */
const VALUE_KEY = /["']?[,;，]?\s{0,12}["']?(?:\w{0,12}value|值)["']? ?[:=：]/iy;
const AFTER_NAME = new RegExp(
  String.raw`${NOTE}(?: +(?:is|was|eq|ne|like)\b|(?:[修更]?改|变更|更新)?[为是]|叫)?[ \t*\]/—-]{0,8}`,
  "iy",
);
const MAX_LINKS = 2;
/** Enough for `患 者 姓 名`, whose every character stands alone. */
const MAX_WORDS = 6;

/** The values that follow masked names in running text. Each ends where its kind of value does. */
export function labelledValues(written: string, rules: NameRules): (Value & { match: Match })[] {
  const text = narrowed(written);
  const found: (Value & { match: Match })[] = [];
  let position = 0;
  const add = (values: Value[], match: Match): void => {
    for (const value of values) found.push({ ...value, match });
    position = values.at(-1)?.end ?? position;
  };

  for (const { 0: anchor, index } of text.matchAll(ANCHOR)) {
    if (index < position) continue;
    const isNumber = /\d/.test(anchor);
    const before = isNumber ? BEFORE_NUMBER : BEFORE_SEPARATOR;
    before.lastIndex = index;
    const [, name, quote] = before.exec(text) ?? [];
    const match = name === undefined ? undefined : nameEnding(name, rules);
    if (!match || name === undefined) continue;
    // In `<phone:list>`, it is the prefix of a tag.
    if (anchor === ":" && text[index - name.length - 1] === "<" && !name.includes(" ")) continue;
    if (!isNumber) add(valuesAt(text, index + anchor.length, match.kind, quote), match);
    else if (!isDate(text, index))
      add(valuesAt(text, index, match.kind === "address" ? "address" : "number"), match);
  }

  position = 0;
  for (const { 0: name, index } of rules.mentions ? text.matchAll(rules.mentions) : []) {
    const match = rules.find(name);
    if (!match || index < position) continue;
    const end = index + name.length;
    const key = read(VALUE_KEY, text, end);
    const start = end + (key || read(AFTER_NAME, text, end)).length;
    const link = text.slice(end, start);
    add(
      key ? valuesAt(text, start, match.kind) : evidentValues(text, start, match.kind, link),
      match,
    );
  }
  return found;
}

const isDate = (text: string, at: number): boolean =>
  DATE.test(text.slice(at, at + 12)) && /\D/.test(text.charAt(at + 4));

/** Prose does not say where a name starts, so each of its last few words is tried as the start. */
function nameEnding(written: string, rules: NameRules, links = 0): Match | undefined {
  const words = written.split(/ +|(?<=\p{sc=Han})(?=[A-Za-z])|(?<=\d{4})(?=\p{sc=Han})/u);
  for (let count = 1; count <= Math.min(words.length, MAX_WORDS); count++) {
    const name = words.slice(-count).join(" ");
    // A date or a number is no name, whatever a pattern says.
    if (/^[\dT.-]*$/.test(name) || /\d{4}[^/.]*$/.test(name)) break;
    const match = rules.find(name);
    if (match) return match;
  }
  const shorter = written.replace(LINK, "");
  return shorter !== written && links < MAX_LINKS
    ? nameEnding(shorter, rules, links + 1)
    : undefined;
}
