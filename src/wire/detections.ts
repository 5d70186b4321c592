import creditCardType from "credit-card-type";
import type { Detector } from "../contract/catalog.js";

export interface Detection {
  /** Where it has a group, that ends the match and is all that is masked. */
  candidates: RegExp;
  /** Gives the value, spelt in one way however it was written, or false if it is none. */
  verify?: (written: string) => string | false;
}

/** Not part of a longer number, nor the fraction of one. */
const START = String.raw`(?<!\d|(?<!\d{5})\d\.(?=\d+(?![\d-])))`;
const number = (pattern: RegExp): RegExp => new RegExp(`${START}(?:${pattern.source})(?!\\d)`, "g");
const compact = (written: string): string => written.replace(/[ -]/g, "").toUpperCase();

/** How each detector finds its values in a text. */
export const DETECTIONS = {
  "cn-resident-id": {
    candidates: number(/\d(?:[ -]?\d){16}[ -]?[\dXx]/),
    verify: (written) => isResidentId(compact(written)) && compact(written),
  },
  "cn-mobile": {
    candidates: number(
      /(?:(?:\+|00)?86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}(?![A-Fa-f]\d|\.\d\d?(?!\d))/,
    ),
    verify: (written) => compact(written).slice(-11),
  },
  "bank-card": {
    candidates: number(
      /\d{12,19}|\d{4}[ -]\d{6}[ -]\d{4,5}|\d{6} \d{13}|\d{4}(?:[ -]\d{4}){2,3}(?:[ -]\d{1,3})?/,
    ),
    verify: (written) => isCardNumber(compact(written)) && compact(written),
  },
  email: {
    candidates: /(?<![\w.%+-])[\w.%+-]{1,64}@(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,24}(?![a-z\d])/gi,
    verify: (written) => !/\.(?:png|jpe?g|gif|svg|webp|js|css)$/i.test(written) && written,
  },
  "us-ssn": {
    candidates: /(?<![\w-])\d{3}(?:-\d\d-| \d\d )\d{4}(?!-?\d)/g,
    verify: (written) => !/^(?:000|666|9)|^\d{3}00|0000$/.test(compact(written)) && written,
  },
} satisfies Record<Detector, Detection>;

/** GB 11643: a region, a date of birth, a serial number, and a check character by ISO 7064 MOD 11-2. */
function isResidentId(value: string): boolean {
  if (!/^\d{6}(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])/.test(value)) return false;
  const digits = Array.from(value, (digit) => (digit === "X" ? 10 : Number(digit)));
  return digits.reduce((sum, digit) => (sum * 2 + digit) % 11, 0) === 1;
}

function isCardNumber(value: string): boolean {
  const digits = Array.from(value, Number).reverse();
  const weighted = digits.map((digit, at) => (at % 2 ? digit * 2 - (digit > 4 ? 9 : 0) : digit));
  if (weighted.reduce((sum, digit) => sum + digit) % 10 !== 0) return false;
  // Cards that start with 9 belong to a national scheme, as older Chinese ones do, and no list has them.
  const isNational = /^9\d{15,18}$/.test(value);
  return isNational || creditCardType(value).some(({ lengths }) => lengths.includes(value.length));
}
