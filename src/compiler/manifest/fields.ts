import * as z from "zod";
import { DatesSetting } from "../../base/manifest-keys.js";
import type { Dates } from "../../contract/api-settings.js";
import { dateSettingProblem } from "../../wire/dates/convert.js";

const TYPE = z.enum(["string", "number", "integer", "boolean", "array", "object", "null"]);
const count = z.int().min(0);

const Nested: z.ZodType<unknown> = z.lazy(() => z.union([z.strictObject(KEYWORDS), z.boolean()]));

/** The JSON Schema keywords that a manifest may use. Listing them is what catches a misspelt one. */
const KEYWORDS = {
  type: z.union([TYPE, z.array(TYPE)]).optional(),
  title: z.string().optional(),
  description: z.string().optional(),
  default: z.unknown().optional(),
  example: z.unknown().optional(),
  examples: z.array(z.unknown()).optional(),
  deprecated: z.boolean().optional(),
  nullable: z.boolean().optional(),
  enum: z.array(z.unknown()).min(1).optional(),
  const: z.unknown().optional(),
  format: z.string().optional(),
  pattern: z.string().optional(),
  minLength: count.optional(),
  maxLength: count.optional(),
  minimum: z.number().optional(),
  maximum: z.number().optional(),
  exclusiveMinimum: z.number().optional(),
  exclusiveMaximum: z.number().optional(),
  multipleOf: z.number().positive().optional(),
  items: Nested.optional(),
  prefixItems: z.array(Nested).optional(),
  minItems: count.optional(),
  maxItems: count.optional(),
  uniqueItems: z.boolean().optional(),
  properties: z.record(z.string(), Nested).optional(),
  required: z
    .array(
      z.string(),
      "a list of property names (a field is required unless it has `optional: true` or a `default`)",
    )
    .optional(),
  additionalProperties: Nested.optional(),
  minProperties: count.optional(),
  maxProperties: count.optional(),
  anyOf: z.array(Nested).optional(),
  oneOf: z.array(Nested).optional(),
  allOf: z.array(Nested).optional(),
};

export const ManifestField = z.strictObject({
  ...KEYWORDS,
  optional: z.boolean().optional().describe("The field may be left out."),
});
export type ManifestField = z.infer<typeof ManifestField>;

export const ManifestFields = z.record(z.string(), ManifestField);
export type ManifestFields = z.infer<typeof ManifestFields>;

export function checkDates(dates: Dates, context: z.RefinementCtx): void {
  const refuse = (key: string, message: string): void =>
    context.addIssue({ code: "custom", path: [key], message });
  for (const key of ["format", "queryFormat"] as const) {
    const problem = dateSettingProblem({ format: dates[key] })?.replace(/\.$/, "");
    if (problem)
      refuse(key, `epoch-millis or a Java date pattern such as yyyy-MM-dd HH:mm:ss (${problem})`);
  }
  if (dateSettingProblem({ zone: dates.zone })) refuse("zone", "a time zone such as Asia/Shanghai");
}

export const EnvName = z.string().regex(/^[A-Za-z_]\w*$/, "the name of an environment variable");

export const ArgumentOverride = z.strictObject({
  ...ManifestField.shape,
  value: z.unknown().optional().describe("A fixed value, hidden from the model."),
  env: EnvName.optional().describe(
    "The environment variable that holds its value, hidden from the model.",
  ),
  fallback: z.unknown().optional().describe("Shown as the default, and sent when it is left out."),
  hidden: z.boolean().optional().describe("Leaves an optional argument out."),
  from: z.string().optional().describe("Makes this name an alias, as in query.asOf or body.name."),
  in: z
    .enum(["query", "header", "cookie", "body"])
    .optional()
    .describe("Adds a parameter that the spec leaves out."),
  segments: z.boolean().optional().describe("Whether a path value keeps its slashes."),
  encode: z
    .enum(["base64"])
    .optional()
    .describe("The model gives plain text, which is sent encoded."),
  enumFrom: z
    .strictObject({
      operation: z.string().describe("The read that gives the dictionary."),
      args: z.record(z.string(), z.unknown()).optional().describe("That read's arguments."),
      value: z.string().optional().describe("The field of an item that holds its code."),
      label: z.string().optional().describe("The field that says what the code means."),
    })
    .optional()
    .describe("Allows only the codes that a dictionary endpoint lists."),
  dates: DatesSetting.omit({ queryFormat: true }).superRefine(checkDates).optional(),
});
export type ArgumentOverride = z.infer<typeof ArgumentOverride>;
