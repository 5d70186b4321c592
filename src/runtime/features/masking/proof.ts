// A usual name only suggests what a field holds: `pass` may be a count, and `password` a caption.
// So a value is masked by such a name only if it could be what the name says.
import type { Match } from "../../../wire/field-names.js";
import { narrowed } from "./excerpt.js";
import { DATE, Fit, countDigits, fit, isPlaceholder } from "./kinds.js";

/** `Bearer` and the like, before a credential. */
export const SCHEME = /^(?:bearer|basic|token|digest|negotiate|api-?key) +(?=\S)/i;
/** `idCard: must not be blank` is about the field, and holds no value. */
export const COMPLAINT =
  /^(?:is |must |should |size must |too |required|expected |invalid|missing|can(?:not|'t) |may not |does(?: not|n't) |rejected |不能|不正确|不合法|必须|必填|格式|长度|请)(?!.*\d{4})/i;
/** Flags, states and types. */
const ORDINARY =
  /^(?:[yn]|yes|no|on|off|ok|[是否]|[已未]\p{sc=Han}{1,3}|(?:en|dis)abled|(?:in)?(?:valid|active|correct)|(?:un|re)?set|(?:un)?changed|optional|expired|revoked|updated|hidden|masked|redacted|filtered|default|pass(?:ed)?|fail(?:ed)?|success|strong|medium|weak|wrong|read|write|basic|bearer|str(?:ing)?|text|number|int(?:eger)?|bool(?:ean)?|bytes|object|any|(?:var)?char(?:\(\d+\))?)$/iu;
/** A variable, a blank to fill in, a place or a time. */
const REFERENCE =
  /^(?:\$\{|\{\{|<.*>$|\$[A-Z_]+$|[A-Z]+(?:_[A-Z]+)+$|%\w+%$|\[\D*\]$|https?:\/\/|arn:|~?\/[a-z]+\/|\d{4}-\d\d-\d\d(?:$|[T ])|x+$|\.{3}|your[_ -])/;
const STARRED = /^[*•●]+$|[*•●]{4}/;
const SECRET_WORD = /passw|passphrase|pwd|secret|token|api.?key|密码|口令|密钥|令牌/i;
/** A call, or a path to a property. */
const CODE = /^[A-Za-z_$]+(?:(?:\.[A-Za-z_$]+)*[([]|(?:\??\.[A-Za-z_$]+)+$)/;
const HEX_ID = /^(?:[\da-f]{24,}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/i;
const MAX_JUDGED = 300;

/** Whether a value bears out the name that it stands under. */
export function proves(written: string, match: Omit<Match, "rule">): boolean {
  const { proof, kind, category } = match;
  if (!proof) return true;
  const text = narrowed(written.slice(0, MAX_JUDGED)).trim();
  if (text === "" || isPlaceholder(text) || STARRED.test(text)) return false;
  if (proof === "digits") return /^\d{3,8}$/.test(text);
  if (category === "email") return text.includes("@");
  if (kind === "secret") return isSecret(text, match);
  if (category === "cardNumber") return /(?<![\w.])\d(?:[ -]?\d){11}/.test(text);
  if (proof !== "plausible") return fit(text, kind) > Fit.unknown;
  if (kind !== "number") return !ORDINARY.test(text) && !/^(?:https?:|\d{1,3}$)/.test(text);
  const isDate = DATE.test(text) && !/\d{9}/.test(text);
  if (isDate || /^(?:https?:)?\//.test(text) || HEX_ID.test(text)) return false;
  return /\d(?:[ )-]{0,2}\d){6}/.test(text) || (countDigits(text) >= 4 && text.length <= 20);
}

/** Unquoted in a text, this is code: a call, a property, or a variable that is named for what it holds. */
export const isCode = (text: string): boolean =>
  CODE.test(text) || (SECRET_WORD.test(text) && /^[A-Za-z_]+$/.test(text));

function isSecret(written: string, { proof, category }: Omit<Match, "rule">): boolean {
  const text = written.replace(SCHEME, "");
  if (ORDINARY.test(text) || REFERENCE.test(text) || COMPLAINT.test(text)) return false;
  const hasDigit = /\d/.test(text);
  const isPassword = category === "password";
  const isPhrase = /[\s\p{sc=Han}]/u.test(text);
  if (/^[\d.-]+$/.test(text))
    return proof !== "opaque" && text.length >= (!isPassword ? 8 : proof === "plausible" ? 3 : 6);
  if (proof === "plausible")
    return !isPhrase || !(SECRET_WORD.test(text) || /[.?!。？！]$/.test(text));
  // A cookie header lists several pairs.
  if (/^[\w.-]+=[^\s=]\S{7}/.test(text) || /; [\w.-]+=\S{8}/.test(text)) return true;
  if (isPhrase) return false;
  if (text !== written) return true;
  if (proof === "opaque")
    return hasDigit && !/@.+\./.test(text) && text.length >= (/[a-z]/.test(text) ? 12 : 24);
  const isWord = /^\p{L}\p{Ll}*$|^\p{Lu}+$/u.test(text);
  return text.length >= (isWord && !isPassword ? 8 : hasDigit ? 4 : 6);
}
