import * as z from "zod";
import { isLosslessNumber } from "lossless-json";
import {
  API_KEYS,
  AuthSetting,
  DatesSetting,
  EnvelopeSetting,
  HeaderName,
  HttpUrl,
  OAuthSetting,
} from "../../base/manifest-keys.js";
import { isSendableHeaderValue } from "../../base/fields.js";
import { DIALECT_NAMES, PRESET_NAMES, REPAIR_NAMES } from "../dialects/names.js";
import { charsetName } from "../../wire/charset.js";
import { loadIconv } from "../input/decode.js";
import { checkDates, EnvName } from "./fields.js";

/** A key that names a charset, which only the compiler can look up. */
export function knownCharset(key: z.ZodOptional<z.ZodString>): typeof key {
  return key.refine(
    (label) => label === undefined || loadIconv().encodingExists(charsetName(label)),
    "a charset such as gbk or windows-1252",
  );
}

const HeaderSource = z
  .strictObject({
    env: EnvName.optional(),
    value: z
      .unknown()
      .refine(
        (value) => !value || typeof value !== "object" || isLosslessNumber(value),
        "text or a number",
      )
      .refine(
        (value) => typeof value !== "string" || isSendableHeaderValue(value),
        "ASCII text on one line, as HTTP headers are (percent-encode it if the service decodes that)",
      )
      .optional(),
    claim: z.string().optional(),
    optional: z.boolean().optional(),
  })
  .refine(
    ({ env, value, claim }) => [env, value, claim].filter((given) => given != null).length === 1,
    "exactly one of env, value and claim",
  );

export const StatedEnvelope = z.union([z.literal(false), z.enum(PRESET_NAMES), EnvelopeSetting]);
export type StatedEnvelope = z.infer<typeof StatedEnvelope>;

export const ApiSection = z.strictObject({
  source: z.string().min(1).describe("A spec file or URL, a running service, or Spring source."),
  overlays: z.array(z.string().min(1)).optional().describe("OpenAPI Overlay files, in order."),
  baseUrl: HttpUrl.optional(),
  ...API_KEYS,
  auth: AuthSetting.optional().describe(
    "Replaces the spec's security schemes. Never holds a secret.",
  ),
  whoami: z
    .strictObject({
      operation: z.string().min(1),
      id: z.string().min(1).optional().describe("The dotted path of the user's name in the reply."),
    })
    .optional()
    .describe("With perUser, the read that checks a credential and names its owner."),
  oauth: OAuthSetting.optional().describe(
    "With perUser, the API's authorization code flow, in place of the spec's.",
  ),
  headers: z.record(HeaderName, HeaderSource).optional(),
  dialect: z.literal(DIALECT_NAMES).optional(),
  repairs: z
    .strictObject(Object.fromEntries(REPAIR_NAMES.map((name) => [name, z.boolean()])))
    .partial()
    .optional(),
  group: z.string().optional(),
  dates: DatesSetting.superRefine(checkDates).optional(),
  charset: knownCharset(API_KEYS.charset),
  sourceCharset: knownCharset(z.string().optional()).describe(
    "The charset of the source's files that are not UTF-8.",
  ),
  envelope: StatedEnvelope.optional(),
});
export type ApiSection = z.infer<typeof ApiSection>;
