import * as z from "zod";
import { isLosslessNumber } from "lossless-json";
import { ERROR_CODES } from "../../base/errors.js";
import { isSendableHeaderValue } from "../../base/fields.js";
import { DIALECT_NAMES, PRESET_NAMES, REPAIR_NAMES } from "../dialects/names.js";
import { charsetName } from "../../wire/charset.js";
import { loadIconv } from "../input/decode.js";
import { Dates, VariableName } from "./fields.js";

const scalar = z.union([z.string(), z.number(), z.boolean()]);

const HeaderName = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, "an HTTP header name");

export const HttpUrl = z
  .string()
  .refine(
    (url) => /^https?:\/\//i.test(url) && URL.canParse(url),
    "a URL that starts with http:// or https://",
  )
  .refine(
    (url) => !/^[^/]*\/\/[^/?#]*@/.test(url),
    "a URL with no credential in it (set API_AUTH instead)",
  );

export const Timeout = z
  .int()
  .positive()
  .max(2 ** 31 - 1);

const Path = z.string().regex(/^\//, "a path under the base URL, such as /login");

export const Charset = z
  .string()
  .refine(
    (label) => loadIconv().encodingExists(charsetName(label)),
    "a charset such as gbk or windows-1252",
  );

const placement = { header: HeaderName.optional(), prefix: z.string().optional() };

const Auth = z.discriminatedUnion("type", [
  z.strictObject({ type: z.enum(["bearer", "basic"]) }),
  z.strictObject({ type: z.literal("header"), name: HeaderName, prefix: z.string().optional() }),
  z.strictObject({
    type: z.literal("login"),
    path: Path,
    token: z
      .string()
      .optional()
      .describe(
        "The dotted path of the token in the reply, such as data.token. Without it, the session is in a cookie.",
      ),
    csrf: z
      .union([
        z.boolean(),
        z
          .strictObject({ path: Path, cookie: z.string(), token: z.string(), header: HeaderName })
          .partial(),
      ])
      .optional()
      .describe("Sends the session's CSRF token. True uses Spring Security's names."),
    usernameField: z.string().optional(),
    passwordField: z.string().optional(),
    fields: z.record(z.string(), scalar).optional(),
    format: z.enum(["json", "form"]).optional(),
    ...placement,
  }),
  z.strictObject({
    type: z.enum(["client_credentials", "token_exchange", "on_behalf_of"]),
    tokenUrl: HttpUrl,
    scopes: z.array(z.string()).optional(),
    audience: z.string().optional(),
    resource: z.string().optional(),
    ...placement,
  }),
  z.strictObject({ type: z.literal("caller"), from: HeaderName.optional(), ...placement }),
]);

const HeaderSource = z
  .strictObject({
    env: VariableName.optional(),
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

export const Envelope = z.union([
  z.literal(false),
  z.enum(PRESET_NAMES),
  z.strictObject({
    field: z.string(),
    success: z.union([scalar, z.array(scalar).min(1)]),
    message: z.string().optional(),
    data: z.string().optional(),
    code: z.string().optional(),
    errors: z.record(z.string(), z.enum(ERROR_CODES)).optional(),
    ignore: z.array(z.string()).optional(),
  }),
]);
export type Envelope = z.infer<typeof Envelope>;

export const ApiSection = z.strictObject({
  source: z.string().min(1).describe("A spec file or URL, a running service, or Spring source."),
  overlays: z.array(z.string().min(1)).optional().describe("OpenAPI Overlay files, in order."),
  baseUrl: HttpUrl.optional(),
  timeoutMs: Timeout.optional(),
  auth: Auth.optional().describe("Replaces the spec's security schemes. Never holds a secret."),
  sharedLogin: z.boolean().optional().describe("The login hook runs once for all callers."),
  headers: z.record(HeaderName, HeaderSource).optional(),
  dialect: z.literal(DIALECT_NAMES).optional(),
  repairs: z
    .strictObject(Object.fromEntries(REPAIR_NAMES.map((name) => [name, z.boolean()])))
    .partial()
    .optional(),
  group: z.string().optional(),
  dates: Dates.optional(),
  charset: Charset.optional().describe("The charset of replies that do not name theirs."),
  sourceCharset: Charset.optional().describe(
    "The charset of the source's files that are not UTF-8.",
  ),
  envelope: Envelope.optional(),
});
export type ApiSection = z.infer<typeof ApiSection>;
