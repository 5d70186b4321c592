import { words } from "../../base/case.js";
import { chineseFor, hasUse } from "../../base/lexicon/lexicon.js";
import { singular } from "../../base/singular.js";

const GENERIC_CHINESE = new RegExp(chineseFor("lint.generic"), "g");

export function isGenericWord(word: string): boolean {
  return hasUse(word.replace(/\d+$/, ""), "lint.generic") || /^[a-z]?\d*$/.test(word);
}

/** The English words of a text that name a subject, in the singular. */
export function subjectWords(text: string): string[] {
  return words(text)
    .filter((word) => !isGenericWord(word))
    .map(singular);
}

/** The letters of a text in scripts other than Latin. */
export function otherLetters(text: string): string {
  return text.replace(/[\p{Script=Latin}\P{L}]+/gu, "");
}

/** The same, less the Chinese words that name no subject. */
export function otherSubject(text: string): string {
  return otherLetters(text.replace(GENERIC_CHINESE, ""));
}
