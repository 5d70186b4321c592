import type { Detector } from "../../../contract/redaction.js";
import type { Span } from "./excerpt.js";

interface Detection {
  candidates: RegExp;
  /** `value` is the candidate without its spaces and hyphens. */
  verify(value: string): boolean;
}

/** Not part of a longer number, nor the fraction of one. */
const START = String.raw`(?<!\d|(?<!\d{5})\d\.(?=\d+(?![\d-])))`;
const number = (pattern: RegExp): RegExp => new RegExp(`${START}(?:${pattern.source})(?!\\d)`, "g");

/** The issuers' prefixes and lengths: UnionPay, Visa, Mastercard, American Express, JCB, Discover. */
const ISSUER =
  /^(?:(?:6[02]|81|9[0-9])\d{14,17}|4\d{15}(?:\d{3})?|(?:5[1-5]|2[2-7]|35|6[45])\d{14}|3[47]\d{13})$/;

const DETECTIONS: Record<Detector, Detection> = {
  "cn-resident-id": { candidates: number(/\d(?:[ -]?\d){16}[ -]?[\dXx]/), verify: isResidentId },
  "cn-mobile": {
    candidates: number(
      /(?:(?:\+|00)?86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}(?![A-Fa-f]\d|\.\d\d?(?!\d))/,
    ),
    verify: () => true,
  },
  "bank-card": {
    candidates: number(
      /\d{15,19}|\d{4}(?:[ -]\d{4}){3}[ -]\d{1,3}|\d{4}[ -]\d{6}[ -]\d{5}|\d{6} \d{13}|\d{4}(?:[ -]\d{4}){3}/,
    ),
    verify: (value) => ISSUER.test(value) && passesLuhn(value),
  },
  email: {
    candidates: /(?<![\w.%+-])[\w.%+-]{1,64}@(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,24}(?![a-z\d])/gi,
    verify: (value) => !/\.(?:png|jpe?g|gif|svg|webp|js|css)$/i.test(value),
  },
  "us-ssn": {
    candidates: /(?<![\w-])\d{3}([ -])\d\d\1\d{4}(?!-?\d)/g,
    verify: (value) => !/^(?:000|666|9)|^\d{3}00|0000$/.test(value),
  },
};

/** What a detector finds in a text. `value` is the same however the number was spaced. */
export function* detect(detector: Detector, text: string): Generator<Span & { value: string }> {
  const detection = DETECTIONS[detector];
  const { candidates } = detection;
  if (detector === "email" && !text.includes("@")) return;
  for (let from = 0; ;) {
    candidates.lastIndex = from;
    const match = candidates.exec(text);
    if (!match) return;
    // A number that follows a card's four groups may be a fifth, or something else.
    const readings =
      detector === "bank-card" ? [match[0], match[0].replace(/[ -]\d{1,3}$/, "")] : [match[0]];
    const found = readings.find((each) => detection.verify(each.replace(/[ -]/g, "")));
    from = match.index + (found?.length ?? 1);
    if (found) yield { start: match.index, end: from, value: canonical(detector, found) };
  }
}

function canonical(detector: Detector, found: string): string {
  if (detector === "email" || detector === "us-ssn") return found;
  const compact = found.replace(/[ -]/g, "").toUpperCase();
  return detector === "cn-mobile" ? compact.slice(-11) : compact;
}

/** GB 11643: a region, a date of birth, a serial number, and a check character by ISO 7064 MOD 11-2. */
function isResidentId(value: string): boolean {
  if (!/^\d{6}(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])/.test(value)) return false;
  const digits = Array.from(value, (digit) => (/x/i.test(digit) ? 10 : Number(digit)));
  return digits.reduce((sum, digit) => (sum * 2 + digit) % 11, 0) === 1;
}

function passesLuhn(value: string): boolean {
  const digits = Array.from(value, Number).reverse();
  const weighted = digits.map((digit, at) => (at % 2 ? digit * 2 - (digit > 4 ? 9 : 0) : digit));
  return weighted.reduce((sum, digit) => sum + digit) % 10 === 0;
}
