import type { Span } from "../reading.js";
import {
  DATE,
  DOUBLE_SURNAME,
  Fit,
  HAN_PLACE,
  countDigits,
  fit,
  hasSurname,
  spacedWords,
} from "../kinds.js";

const MAX_CLAUSE = 400;
/** A clause with more that start no label is not prose, and would be slow to search. */
const MAX_SEPARATORS = 6;
const MAX_LABEL = 8;
const CLAUSE =
  /(?:\([^()\n]{0,60}\)|（[^（）\n]{0,60}）|[^,;&|()}\]"<\r\n\t，；。（）】！？]){0,400}/y;
const SEPARATOR = /：|(?<!\d):(?!\/\/)|:(?= )|=(?=[^=\s])|【/g;
const HAN_LABEL = /(?:(?<=^| )\p{sc=Han} {1,2}(?=\p{sc=Han}$))?\p{sc=Han}+$/u;
const LATIN_LABEL =
  /(?<=^|[\s\p{sc=Han}])[*'[]{0,2}(?:[A-Za-z]+ of |(?:[A-Z][a-z]+|ID) (?=(?:[Nn]ame|[Tt]ype|[Nn]umber|[Cc]ard|No\.?)\W*$))?[A-Za-z][A-Za-z_.-]{0,23}\d?[*'\]]{0,2}$/u;

export function matchAt(pattern: RegExp, text: string, start: number): string {
  pattern.lastIndex = start;
  return pattern.exec(text)?.[0] ?? "";
}

/** The text from `start` to the next punctuation or the next label, whichever comes first. */
export function clauseAt(text: string, start: number): string {
  const clause = matchAt(CLAUSE, text, start);
  let tries = 0;
  for (const { 0: separator, index } of clause.matchAll(SEPARATOR)) {
    if (++tries > MAX_SEPARATORS) break;
    const before = clause.slice(0, index);
    const label =
      separator === "【"
        ? index
        : labelStart(before.replace(/ ?[(（][^()（）]*[)）]$/, "").trimEnd());
    const isOwn =
      label === 0 &&
      separator !== "：" &&
      !/\s/.test(clause.charAt(index + 1)) &&
      !/[\s\p{sc=Han}]/u.test(text.charAt(start - 1) + clause.charAt(0));
    // In `Cookie:a=b`, what looks like the next label is the value.
    if (
      label !== undefined &&
      !isOwn &&
      !(label === 0 && separator === "=" && text[start - 2] === ":")
    )
      return clause.slice(0, label).trimEnd();
  }
  return clause.trimEnd();
}

/** A clause is cut short, so that reading stays quick. A credential may be of any length, and this gives its rest. */
export function restOf(clause: string, text: string, start: number): string {
  return clause.length >= MAX_CLAUSE
    ? matchAt(/[^\s,;&|)}\]"<]*/y, text, start + clause.length)
    : "";
}

/** Where the label starts that ends this text. */
function labelStart(text: string): number | undefined {
  const han = HAN_LABEL.exec(text);
  if (!han) return LATIN_LABEL.exec(text)?.index;
  const { 0: run, index } = han;
  if (text[index - 1] === " " && run.length <= MAX_LABEL) return index;
  if (index === 0 && run.length <= 3 && fit(run, "other") === Fit.label) return 0;
  // With no space before it, the label is taken to be the last word, or the last two characters.
  const words = spacedWords(run.slice(-MAX_LABEL));
  const last = words.pop() ?? "";
  return text.length - last.length - (last.length === 1 ? (words.pop()?.length ?? 0) : 0);
}

// Where a clause, a number, a name and an address end in prose.

const NUMBER = /(?:[(（]\+?\d{2,4}[)）] ?|\+)?[A-Za-z_-]{0,16}\d(?:[\w*@]|[-.](?=\w)){0,200}/y;
/** What makes a number a quantity, a date or a time. */
export const UNIT =
  /[.:/]\d| ?(?:[%°℃型岁年月日号次片粒天床元级期克毫周小分]|(?:[mkμu]?g|m?l|[cm]m|mmHg|mmol|i?u|years?|days?|tab\w*)\b)/iy;
const GROUP = / {1,2}(?:\(\d{2,4}\)|\d[\d-]*[Xx]?|[Xx])(?!\w)/y;
const MOBILE = /^(?:86)?1\d{10}$/;
const PHONE = /^(?:(?:86)?1\d{10}|0\d{9,11}|[2-9]\d{6,7})$/;
const NOTE = String.raw`(?: ?[(（][^()（）\n]{1,12}[)）])?`;
const NUMBER_JOINT = new RegExp(
  String.raw`${NOTE}(?:[ ,，、/;；]|or|and){0,4}\p{sc=Han}{0,4} ?`,
  "uy",
);
const NAME_JOINT = new RegExp(String.raw`${NOTE} ?(?:[、/，,；;和及与]|and | ) ?`, "y");
const LATIN_NAME =
  /^\p{Lu}[\p{L}'’-]*(?:(?<=\b\p{Lu}|Mrs?|Ms|Dr)\.)?(?: (?:(?:de|van|von|der|la|bin) )*\p{Lu}[\p{L}'’-]*(?:(?<=\b\p{Lu})\.)?){0,3}/u;
/** Words of one character that follow a name, and are seldom part of one. */
const AFTER_NAME = /^[因于的在已男女系为是诉自与和及被曾现于今昨将需要等说称来到有无未不]$/;
const ADDRESS_END =
  /(?:[\dA-Za-z一二三四五六七八九十] ?(?:号[楼院]?|[室楼层栋幢座房户组弄]|单元))(?:[\d-]{2,9}(?![\d型岁年]))?/g;
const LATIN_ADDRESS =
  /^(?:(?:[\p{Lu}\d#][\p{L}\d#'’/-]*(?:(?<=\b(?:St|Rd|Ave|Apt|No|Dr|\p{Lu}))\.)?|of|de|la|apt|suite|unit)(?: +|(?=\.)|$))+/u;

export const spanOf = (start: number, value: string): Span => ({
  start,
  end: start + value.length,
});

/** A number with all of its groups, and any others of its sort that are listed after it. */
export function numbersAt(text: string, from: number, clause: string): Span[] {
  // A few words may come first, as in `本人138…` and `rejected value [1101…]`.
  const lead =
    /^\D{0,24}?(?=[(（+]{0,2}[A-Za-z_-]{0,16}\d(?:[ )）-]{0,2}\d){4})/.exec(clause)?.[0] ?? "";
  const first = numberAt(text, from + lead.length);
  if (first === "") return /^[\w.@-]+$/.test(clause) ? [spanOf(from, clause)] : [];
  const spans = [spanOf(from + lead.length, first)];
  const digits = first.replace(/[^\dXx]/g, "");
  for (let end = from + lead.length + first.length; ;) {
    const joint = matchAt(NUMBER_JOINT, text, end);
    const next = numberAt(text, end + joint.length);
    const others = next.replace(/[^\dXx]/g, "");
    const isAlike = PHONE.test(digits) ? PHONE.test(others) : others.length === digits.length;
    const isOther =
      DATE.test(next) ||
      /[号单额码]/.test(joint) ||
      (others.length < 10 && /\p{sc=Han}{2} ?$/u.test(joint));
    end += joint.length + next.length;
    if (!isAlike || others.length < 7 || isOther || matchAt(UNIT, text, end)) return spans;
    spans.push({ start: end - next.length, end });
  }
}

function numberAt(text: string, start: number): string {
  let number = matchAt(NUMBER, text, start);
  if (number === "" || countDigits(number) >= 10) return number;
  for (let group; (group = matchAt(GROUP, text, start + number.length)); number += group) {
    const digits = number.replace(/\D/g, "");
    const isComplete =
      digits.length + countDigits(group) > 19 || (MOBILE.test(digits) && /\d{4}$/.test(number));
    const isDate = group.includes("-") && DATE.test(group.trim()) && digits.length !== 6;
    if (isComplete || isDate || matchAt(UNIT, text, start + number.length + group.length)) break;
  }
  return number;
}

/** A person's name, and any others that are listed after it. */
export function personNamesAt(text: string, from: number, clause: string): Span[] {
  const spans: Span[] = [];
  for (let start = from, name = nameIn(clause); name;) {
    spans.push(spanOf(start, name));
    const joint = matchAt(NAME_JOINT, text, start + name.length);
    start += name.length + joint.length;
    const rest = joint ? clauseAt(text, start) : "";
    const next = nameIn(rest);
    // `Smith, John` is one name, and `张伟，高血压` is a name and a diagnosis.
    const isSurname = /^[A-Za-z'-]+$/.test(name) && spans.length === 1;
    const isListed = /[、/和及与]|and/.test(joint);
    const isWhole =
      isListed ||
      (/^(?:$|[ (（、.])/.test(rest.slice(next.length)) &&
        !/^ [a-z]/.test(rest.slice(next.length)));
    const least = isListed || isSurname ? Fit.possible : Fit.clear;
    const mayFollow = isListed || isSurname || !/^[A-Za-z]/.test(next);
    name = isWhole && mayFollow && fit(next, "person") >= least ? next : "";
  }
  return spans;
}

function nameIn(clause: string): string {
  const run =
    /^\p{sc=Han} {1,2}\p{sc=Han}(?: \p{sc=Han}(?<![男女]))?(?= |$)|^\p{sc=Han}[\p{sc=Han}·•*]*/u.exec(
      clause,
    )?.[0];
  if (run === undefined) return LATIN_NAME.exec(clause)?.[0] ?? "";
  const shortest = DOUBLE_SURNAME.test(run) ? 3 : 2;
  if (run.length <= shortest + 1 || /[ ·•]/.test(run) || !hasSurname(run)) return run;
  // The name runs on into the sentence, so it ends at the first word that the dictionary knows.
  let length = 0;
  for (const word of spacedWords(run.slice(0, 12))) {
    if (length >= shortest && (word.length > 1 || AFTER_NAME.test(word))) break;
    length += word.length;
  }
  return run.slice(0, length <= 4 ? length : shortest + 1);
}

/** An address, which may have spaces and commas inside it. */
export function addressAt(text: string, start: number, clause: string): Span[] {
  const isHan = /^[\d ]*\p{sc=Han}/u.test(clause);
  let end = start;
  for (let from = start, part = clause; part !== ""; part = clauseAt(text, from)) {
    const own = isHan ? hanAddressIn(part, from === start) : latinAddressIn(part, from === start);
    if (own !== "") end = from + own.length;
    const joint = own === part ? matchAt(/[,，] ?/y, text, end) : "";
    if (joint === "") break;
    from = end + joint.length;
  }
  return end > start ? [{ start, end }] : [];
}

function hanAddressIn(clause: string, isFirst: boolean): string {
  let end = 0;
  for (const { 0: piece, index } of clause.matchAll(/\S+/g)) {
    const isNumber =
      /^[\dA-Z#-]{1,9}$/.test(piece) &&
      !matchAt(UNIT, clause, index + piece.length).replace("号", "");
    const places = Array.from(piece.matchAll(HAN_PLACE));
    const isPlace =
      places.length > 1 ||
      /[省市区县镇乡村路街道巷弄苑园厦]$/.test(piece) ||
      piece.search(ADDRESS_END) >= 0 ||
      /^[号室楼层]$/.test(piece);
    if (!(isFirst && index === 0) && !isPlace && !isNumber) break;
    // What follows the last house or room number is the sentence, unless it names another place.
    const last = Array.from(piece.matchAll(ADDRESS_END)).at(-1);
    const numbered = last ? last.index + last[0].length : piece.length;
    const place = places.findLast(
      (each) => each.index >= numbered && /[区苑园厦楼村]/.test(each[0]),
    );
    const length = place ? place.index + 1 : numbered;
    const isWhole = piece.length - length < 2 || /^[(（]/.test(piece.slice(length));
    end = index + (isWhole ? piece.length : length);
    if (!isWhole) break;
  }
  return clause.slice(0, end);
}

function latinAddressIn(clause: string, isFirst: boolean): string {
  const words = LATIN_ADDRESS.exec(clause)?.[0].replace(/(?: (?:of|de|la))? *$/, "") ?? "";
  if (isFirst)
    return /\p{L}/u.test(words) &&
      !/^ (?:st|r(?:oa)?d|ave|lane|dr)/.test(clause.slice(words.length))
      ? words
      : clause;
  return /^(?:\.|$)/.test(clause.slice(words.length)) || /\d{5}/.test(words) ? words : "";
}
