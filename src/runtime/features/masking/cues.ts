// Every text of every call is looked at here. One pass over its characters rules most texts out, at
// a tenth of the cost of the patterns that would otherwise have to.
import { memoize } from "../../../base/lazy.js";
import type { NameRules } from "../../../wire/field-names.js";
import { FORM_CUE } from "./detectors.js";

/** Each English name that a built-in mask covers has one of these in it, once its separators are gone. */
const STEMS =
  "pass pwd psw otp pin cvv cvc salt ryco upco secr key toke jwt auth sess cook cred bear eyj base card pan ccno ccnu prim ssn soci nati resi citi sfz zjhm nric aadh idno idnu iden cert";
/** Escaped Chinese, and characters that are invisible or wide. Each may disguise a name or a number. */
const DISGUISE =
  /\\u[4-9f]|%[Ee][4-9Ff]|&#(?:\d{5}|x[4-9])|[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff０-９Ａ-Ｚａ-ｚ]/;
const CUE = new RegExp(`${FORM_CUE.source}|${DISGUISE.source}`);
/** A built-in form has a sign, this many digits in groups, or this many letters and digits in a row. */
const FORM_DIGITS = 9;
const FORM_RUN = 16;

const LETTER = 1;
const DIGIT = 2;
const SIGN = 3;
/** A letter is five bits of its code, in either case. */
const THREE_LETTERS = 0x7fff;
const FOUR_LETTERS = 0xfffff;

/** What a text may hold: nothing, only a built-in form, or also a masked name, a tag or an escape. */
export type Suspicion = "none" | "form" | "any";

export const screenFor = memoize((rules: NameRules): ((text: string) => Suspicion) => {
  if (!rules.isEmpty) return () => "any";
  const classes = new Uint8Array(0x10000);
  classes.fill(LETTER, 0x41, 0x5b).fill(LETTER, 0x61, 0x7b).fill(DIGIT, 0x30, 0x3a);
  classes.fill(SIGN, 0x200b, 0x2010).fill(SIGN, 0x202a, 0x202f).fill(SIGN, 0xff10, 0xff5b);
  const chinese = (rules.mentions.source + rules.describedNames.join("")).replace(/[ -~]/g, "");
  for (const each of `$@<%&\\\u00ad\u2060\ufeff${chinese}`) classes[each.charCodeAt(0)] = SIGN;

  const stems = new Set<number>();
  const endings = new Uint8Array(THREE_LETTERS + 1);
  for (const stem of [
    ...STEMS.split(" "),
    ...rules.describedNames.map((name) => name.slice(0, 4)),
  ]) {
    const code = Array.from(stem).reduce((sum, each) => (sum << 5) | (each.charCodeAt(0) & 31), 0);
    stems.add(code);
    endings[code & THREE_LETTERS] = 1;
  }

  return (text) => {
    let letters = 0;
    let digits = 0;
    let run = 0;
    let hasRun = false;
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      const type = classes[code];
      if (type === LETTER) {
        letters = ((letters << 5) | (code & 31)) & FOUR_LETTERS;
        const last = letters & THREE_LETTERS;
        if (endings[last] === 1 && (stems.has(letters) || stems.has(last))) return "any";
      } else if (type === SIGN) return "any";
      else if (type === DIGIT) digits++;
      else run = -1;
      if (++run === FORM_RUN) hasRun = true;
    }
    return hasRun || (digits >= FORM_DIGITS && digits < text.length) ? "form" : "none";
  };
});

/** Whether a text may hold a built-in form, or a disguised name. */
export const hasCue = (text: string): boolean => CUE.test(text);
