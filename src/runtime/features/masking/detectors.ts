import creditCardType from "credit-card-type";
import type { Detector } from "../../../contract/catalog.js";
import type { NameRules, NameRule } from "../../../wire/field-names.js";
import type { Category } from "../../../wire/private-names.js";
import { Found, type Hit } from "./reading.js";
import { proves } from "./kinds.js";

interface Detection {
  /** Where it has a group, that ends the match and is all that is masked. */
  candidates: RegExp;
  /** Gives the value, spelt in one way however it was written, or false if it is none. */
  verify?: (written: string) => string | false;
}

/** A built-in mask that needs no name. `reveal` lifts it by its category or by its own name. */
interface Form extends Detection {
  category: Category;
  name?: string;
}

/** Not part of a longer number, nor the fraction of one. */
const START = String.raw`(?<!\d|(?<!\d{5})\d\.(?=\d+(?![\d-])))`;
const number = (pattern: RegExp): RegExp => new RegExp(`${START}(?:${pattern.source})(?!\\d)`, "g");
const compact = (written: string): string => written.replace(/[ -]/g, "").toUpperCase();

const DETECTIONS = {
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

const asCredential = (written: string): string | false =>
  proves(written, { kind: "secret", proof: "opaque" }) && written;

const FORMS: Form[] = [
  {
    category: "idCard",
    // Hashes and UUIDs hold runs of digits too.
    candidates: /(?<!\d|[\da-f]{6})[1-8]\d(?:[ -]?\d){15}[ -]?[\dx](?!\d|[\da-f]{6})/gi,
    verify: DETECTIONS["cn-resident-id"].verify,
  },
  {
    ...DETECTIONS["us-ssn"],
    category: "ssn",
    candidates: /(?<![a-z\d-])\d{3}-\d\d-\d{4}(?!-?[a-z\d])/gi,
  },
  {
    category: "password",
    name: "passwordHash",
    candidates:
      /\$2[abxy]?\$\d\d\$[\w./]{50,}|(?:\$(?:argon2i?d?|scrypt|pbkdf2[\w-]*|apr1|sha1|[1567y])|\b(?:pbkdf2|scrypt)[\w:]{0,30})\$[\w./+=,$]{20,}|\$[PHS]\$[\w./]{30,}|\{(?:S?SHA\d*|S?MD5|pbkdf2|sha256)\}[\w+/=]{20,}|SCRAM-SHA-256\$[\w+/=:$]{20,}/g,
  },
  {
    category: "secret",
    name: "privateKey",
    candidates:
      /-----BEGIN [A-Z\d ]*PRIVATE KEY(?: BLOCK)?-----(?=[^]{0,200}?[\w+/]{12})(?:(?:[^-]|-(?!---)){0,16000}-----END [A-Z\d ]+-----|(?:(?:\s|\\[rn]){1,16}[\w+/=]{12,})+)/g,
  },
  {
    category: "secret",
    name: "jwt",
    candidates: /(?<![\w-])eyJ[\w-]{8,}\.[\w-]*\.[\w-]*(?:\.[\w-]{8,}){0,2}/g,
  },
  {
    category: "secret",
    name: "apiKey",
    // Keys whose issuers give them a prefix, so that scanners can find them.
    candidates:
      /(?<![\w-])(?:gh[opsur]_|github_pat_|glpat-|xox[abprs]-|[rs]k_(?:live|test)_|whsec_|sk-|AIza)[\w-]{20,}/g,
    verify: (written) => /[A-Z\d]\w{16}/.test(written) && written,
  },
  {
    category: "secret",
    name: "authorization",
    candidates: /\bBearer +([\w.~+/-]*[\w+/-]=*)/g,
    verify: asCredential,
  },
  {
    category: "secret",
    name: "authorization",
    candidates: /\bBasic +([\w+/]{12,}=*)/g,
    verify: (written) =>
      /^[!-~]+:[ -~]*$/.test(Buffer.from(written, "base64").toString()) && written,
  },
  {
    category: "password",
    candidates: /:\/\/[^\s/:@"]{0,100}:([^\s/"<>]{1,200})(?=@[\w[])/g,
    verify: (written) =>
      proves(written, { kind: "secret", category: "password", proof: "plausible" }) && written,
  },
];

/** Every text that holds one of the forms matches this. */
export const FORM_CUE =
  /\d\d\d(?:-\d\d-\d{4}|[\d -]{14})|\$[\w-]{1,20}\$|(?:pbkdf2|scrypt|SHA-256)[_:$]|\{\w{3,7}\}[\w+/]{20}|PRIVATE KEY|eyJ|gh[opsur]_|_pat_|glpat-|xox.-|k_(?:live|test)_|whsec_|sk-\w|AIza|Bearer |Basic |:\/\/[^\s/@]*@/;

function detect(
  { candidates, verify }: Detection,
  text: string,
  rule: NameRule,
  hits: Hit[],
): void {
  for (let from = 0; ;) {
    candidates.lastIndex = from;
    const match = candidates.exec(text);
    if (!match) return;
    const written = match[1] ?? match[0];
    const start = match.index + match[0].length - written.length;
    from = start + 1;
    // A number that follows a card's groups may be one more group, or something else.
    const isCard = candidates === DETECTIONS["bank-card"].candidates;
    for (const each of isCard ? [written, written.replace(/[ -]\d{1,3}$/, "")] : [written]) {
      const value = verify ? verify(each) : each;
      if (!value) continue;
      from = start + each.length;
      hits.push({ start, end: from, value, rule, found: Found.byShape });
      break;
    }
  }
}

/** Adds what the manifest's detectors and the built-in forms find in a text. */
export function addDetected(text: string, rules: NameRules, hits: Hit[]): void {
  for (const [name, rule] of rules.detectors) {
    if (name === "email" ? text.includes("@") : /\d\d/.test(text))
      detect(DETECTIONS[name], text, rule, hits);
  }
  if (!FORM_CUE.test(text)) return;
  for (const form of FORMS) {
    const rule = rules.categories.get(form.category);
    if (rule && !(form.name && rules.isRevealed(form.name))) detect(form, text, rule, hits);
  }
}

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
