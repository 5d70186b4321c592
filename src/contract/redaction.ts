/** Each detector, and the names of the fields and arguments that hold what it finds. */
export const DETECTORS = {
  "cn-resident-id":
    /(?:^|_)(?:id_?card|identity_?card|sfzh?m?|zjhm)(?:_?(?:no|num|number|code))?$|(?:^|_)(?:id|identity|cert)_?(?:no|num|number)$|身份证(?:号码?)?$|证件号码?$/,
  "cn-mobile":
    /(?:^|_)(?:(?:tele|cell|mobile)?phone|mobile|tel)(?:_?(?:no|num|number))?$|(?:手机|电话)(?:号码?)?$/,
  "bank-card":
    /(?:^|_)(?:bank|credit|debit)_?card(?:_?(?:no|num|number))?$|^card_?(?:no|num|number)$|银行卡号?$|^卡号$/,
  email: /(?:^|_)e?_?mail(?:_?address)?$|(?:邮箱|电子邮件)(?:地址)?$/,
  "us-ssn": /(?:^|_)(?:ssn|social_?security_?(?:no|num|number))$/,
};

export type Detector = keyof typeof DETECTORS;

export const MASK_STYLES = ["full", "partial", "token"] as const;

export type MaskStyle = (typeof MASK_STYLES)[number];

/** A field's name or a `/pattern/`, alone or with a detector and a style. */
export type RedactEntry =
  | string
  | { field?: string | string[]; detect?: Detector; style?: MaskStyle };

export interface Redaction {
  logs?: RedactEntry[];
  everywhere?: RedactEntry[];
  /** Fields whose built-in mask is lifted, except in logs. */
  reveal?: string[];
  /** Lets binaries through although `everywhere` cannot be applied to them. */
  allowBinary?: boolean;
  /** What the spec's descriptions call some fields, such as `{ identificationNo: "身份证号" }`, or the reverse. */
  described?: Record<string, string>;
}

/** What one capability is excused from. */
export interface MaskingExceptions {
  /** It takes the place of `Redaction.allowBinary`. */
  allowBinary?: boolean;
  /** Its arguments may hold what looks like a mask. */
  allowMasks?: boolean;
  /** It adds to `Redaction.reveal`. */
  reveal?: string[];
}

/** One entry of a `redact` list. */
export interface Rule {
  /** Its first field, or else its detector. A token is bound to this. */
  id: string;
  style: MaskStyle;
  fields: string[];
  detect?: Detector;
}

export type Kind = "secret" | "number" | "person" | "address" | "other";

/** The rule that masks a field, and the kind of value that the field's name leads one to expect. */
export interface Match {
  rule: Rule;
  kind: Kind;
}

export function ruleOf(entry: RedactEntry): Rule {
  const given = typeof entry === "string" ? { field: entry } : entry;
  const fields = [given.field ?? []].flat();
  const { detect, style = "full" } = given;
  return { id: fields[0] ?? detect ?? "", style, fields, detect };
}

/** The parts of `/source/flags`, or undefined for a name. */
export function patternOf(field: string): { source: string; flags: string } | undefined {
  const [, source, flags = ""] = /^\/(.+)\/([a-z]*)$/s.exec(field) ?? [];
  return source === undefined ? undefined : { source, flags };
}
