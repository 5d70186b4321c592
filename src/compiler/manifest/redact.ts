import * as z from "zod";
import type { Detector } from "../../contract/redaction.js";
import { patternOf } from "../../wire/field-names.js";
import { DETECTORS } from "../../wire/private-names.js";

const field = z
  .string()
  .refine(isNameOrPattern, "a field name or a valid /pattern/")
  // YAML reads [idCard，phone] as one name, which would mask neither.
  .refine(
    (text) => text.startsWith("/") || !/[,，、“”‘’]/.test(text),
    "one name (separate names with an ASCII comma, and use ASCII quotes)",
  );

const rule = z
  .strictObject({
    field: z
      .union([field, z.array(field).min(1)])
      .optional()
      .describe("A field's name or a /pattern/. Several share one rule, and so its tokens."),
    detect: z
      .enum(Object.keys(DETECTORS) as Detector[])
      .optional()
      .describe("Finds and verifies such values in any text."),
    style: z.enum(["full", "partial", "token"]).optional(),
  })
  .refine(
    (given) => (given.field ?? given.detect) !== undefined,
    "a rule with `field` or `detect`",
  );

export const RedactRules = z.array(z.union([field, rule]));

export const Reveal = z.array(
  field.refine((text) => !patternOf(text), "a field's name, since a pattern could lift any mask"),
);

function isNameOrPattern(text: string): boolean {
  const pattern = patternOf(text);
  try {
    return pattern ? Boolean(new RegExp(pattern.source, pattern.flags)) : text !== "";
  } catch {
    return false;
  }
}
