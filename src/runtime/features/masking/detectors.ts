import { type Detection, DETECTIONS } from "../../../wire/detections.js";
import type { NameRules, NameRule } from "../../../wire/field-names.js";
import type { Category } from "../../../wire/private-names.js";
import { Found, type Hit } from "./reading.js";
import { proves } from "./kinds.js";

/** A built-in mask that needs no name. `reveal` lifts it by its category or by its own name. */
interface Form extends Detection {
  category: Category;
  name?: string;
}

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
