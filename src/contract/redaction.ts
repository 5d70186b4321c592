export type Detector = "cn-resident-id" | "cn-mobile" | "bank-card" | "email" | "us-ssn";

export type MaskStyle = "full" | "partial" | "token";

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

/** How masking differs for one capability. */
export interface MaskingExceptions {
  /** It takes the place of `Redaction.allowBinary`. */
  allowBinary?: boolean;
  /** Its arguments may hold what looks like a mask. */
  allowMasks?: boolean;
  /** It adds to `Redaction.reveal`. */
  reveal?: string[];
  /** Its purpose is to issue a secret in these fields, which are masked. */
  issues?: string[];
}
