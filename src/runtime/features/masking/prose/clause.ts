import { Fit, fit, wordsOf } from "../kinds.js";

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

export function read(pattern: RegExp, text: string, start: number): string {
  pattern.lastIndex = start;
  return pattern.exec(text)?.[0] ?? "";
}

/** The text from `start` to the next punctuation or the next label, whichever comes first. */
export function clauseAt(text: string, start: number): string {
  const clause = read(CLAUSE, text, start);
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
  return clause.length >= MAX_CLAUSE ? read(/[^\s,;&|)}\]"<]*/y, text, start + clause.length) : "";
}

/** Where the label starts that ends this text. */
function labelStart(text: string): number | undefined {
  const han = HAN_LABEL.exec(text);
  if (!han) return LATIN_LABEL.exec(text)?.index;
  const { 0: run, index } = han;
  if (text[index - 1] === " " && run.length <= MAX_LABEL) return index;
  if (index === 0 && run.length <= 3 && fit(run, "other") === Fit.label) return 0;
  // With no space before it, the label is taken to be the last word, or the last two characters.
  const words = wordsOf(run.slice(-MAX_LABEL));
  const last = words.pop() ?? "";
  return text.length - last.length - (last.length === 1 ? (words.pop()?.length ?? 0) : 0);
}
