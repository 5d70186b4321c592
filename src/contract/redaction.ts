import type * as z from "zod";
import type { MaskSetting, REDACT_KEYS, ValuesOf } from "../base/manifest-keys.js";

type Mask = z.infer<typeof MaskSetting>;
export type Detector = NonNullable<Mask["detect"]>;
export type MaskStyle = NonNullable<Mask["style"]>;

/** A field's name or a `/pattern/`, alone or with a detector and a style. */
export type RedactEntry = string | Mask;

export interface Redaction extends ValuesOf<typeof REDACT_KEYS> {
  /** What the spec's descriptions call some fields, such as `{ identificationNo: "身份证号" }`, or the reverse. */
  described?: Record<string, string>;
}
