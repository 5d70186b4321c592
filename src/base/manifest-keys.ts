import * as z from "zod";
import { ERROR_CODES } from "./errors.js";
import { patternOf } from "./fields.js";

// The settings of mcp.yaml that the runtime reads. `contract/` takes its types from these schemas,
// and the runtime never loads them. A key of a `*_KEYS` group reaches the catalog as it is written.

export const Texts = z.array(z.string());
export const Scalar = z.union([z.string(), z.number(), z.boolean()]);
export const HeaderName = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, "an HTTP header name");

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

const Timeout = z
  .int()
  .positive()
  .max(2 ** 31 - 1);

const Path = z.string().regex(/^\//, "a path under the base URL, such as /login");

/** Where a token goes: `Authorization: Bearer <token>` unless these say otherwise. */
export const PlacementSetting = z.strictObject({
  header: HeaderName.optional(),
  /** Put before the token. `Bearer ` for `Authorization`, and nothing for other headers. */
  prefix: z.string().optional(),
});

export const CsrfSetting = z.strictObject({
  /** A page or an endpoint that gives it. The login's path by default. */
  path: Path.optional(),
  cookie: z.string().optional(),
  /** Its dotted path in JSON, or the name of its field in a page. */
  token: z.string().optional(),
  header: HeaderName.optional(),
});

export const AuthSetting = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("bearer"), ...PlacementSetting.shape }),
  z.strictObject({ type: z.literal("basic") }),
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
      .union([z.boolean(), CsrfSetting])
      .optional()
      .describe("Sends the session's CSRF token. True uses Spring Security's names."),
    usernameField: z.string().optional(),
    passwordField: z.string().optional(),
    /** Further fields to post. */
    fields: z.record(z.string(), Scalar).optional(),
    format: z.enum(["json", "form"]).optional(),
    ...PlacementSetting.shape,
  }),
  z.strictObject({
    type: z.enum(["client_credentials", "refresh_token", "token_exchange", "on_behalf_of"]),
    tokenUrl: HttpUrl,
    scopes: z.array(z.string()).optional(),
    audience: z.string().optional(),
    resource: z.string().optional(),
    ...PlacementSetting.shape,
  }),
  z.strictObject({
    type: z.literal("command"),
    command: z
      .array(z.string())
      .min(1)
      .describe("A program that prints a token, and its arguments. No shell reads them."),
    ...PlacementSetting.shape,
  }),
  z.strictObject({
    type: z.literal("caller"),
    /** The header of the MCP request that holds it: `X-Upstream-Authorization[-<API name>]` by default. */
    from: HeaderName.optional(),
    ...PlacementSetting.shape,
  }),
]);

export const EnvelopeSetting = z.strictObject({
  field: z.string(),
  success: z.union([Scalar, z.array(Scalar).min(1)]),
  message: z.string().optional(),
  data: z.string().optional(),
  /** The field with the service's own error code, when it is not `field`. */
  code: z.string().optional(),
  /** Error codes by the service's code. 401 and 403 keep their usual meaning; any other is `REJECTED`. */
  errors: z.record(z.string(), z.enum(ERROR_CODES)).optional(),
  /** Fields of the wrapper that say nothing, such as a timestamp. Other siblings of `data` are kept. */
  ignore: z.array(z.string()).optional(),
});

export const DatesSetting = z.strictObject({
  format: z.string().optional().describe("A Java date pattern, or epoch-millis."),
  queryFormat: z.string().optional().describe("The format outside JSON bodies, where it differs."),
  zone: z.string().optional(),
});

export const StreamSetting = z.strictObject({
  format: z.enum(["sse", "ndjson"]).optional().describe("For a stream that is mislabelled."),
  waitMs: Timeout.optional().describe("How long to read. By default, until the timeout."),
  maxEvents: z.int().min(1).optional(),
});

const states = z.array(z.union([z.string(), z.number(), z.boolean()])).min(1);

export const PollSetting = z.strictObject({
  url: z.string().optional().describe("The dotted path of the status address in the body."),
  state: z.string().optional().describe("The dotted path of the state in a status reply."),
  /** With this, any state that is in neither list means that the job still runs. */
  done: states.optional(),
  failed: states.optional(),
  /** The pause between requests, unless `Retry-After` gives one. */
  intervalMs: Timeout.optional(),
});

const path = z.string().min(1).optional();

export const PagingSetting = z.strictObject({
  /** `link` is the next page's URL, in a `Link` header or in the body. Absent when only a size can be given. */
  by: z.enum(["page", "offset", "cursor", "link"]).optional(),
  argument: path.describe("The argument that takes the page number, offset or cursor."),
  first: z.int().min(0).optional().describe("The first page's number or first item's offset."),
  sizeArgument: path.describe("The argument that takes the size of a page."),
  size: z.int().min(1).optional().describe("The size to ask for with allPages."),
  items: z.string().optional().describe('The dotted path of the list, or "" for the reply.'),
  next: path.describe("The next cursor or URL: a dotted path, header.<name> or last.<field>."),
  total: path.describe("The number of items on all pages: a dotted path or header.<name>."),
  more: path.describe("Whether another page follows: a dotted path or header.<name>."),
});

const FieldName = z
  .string()
  .refine(isNameOrPattern, "a field name or a valid /pattern/")
  // YAML reads [idCard，phone] as one name, which would mask neither.
  .refine(
    (text) => text.startsWith("/") || !/[,，、“”‘’]/.test(text),
    "one name (separate names with an ASCII comma, and use ASCII quotes)",
  );

function isNameOrPattern(text: string): boolean {
  const pattern = patternOf(text);
  try {
    return pattern ? Boolean(new RegExp(pattern.source, pattern.flags)) : text !== "";
  } catch {
    return false;
  }
}

export const MaskSetting = z
  .strictObject({
    field: z
      .union([FieldName, z.array(FieldName).min(1)])
      .optional()
      .describe("A field's name or a /pattern/. Several share one rule, and so its tokens."),
    detect: z
      .enum(["cn-resident-id", "cn-mobile", "bank-card", "email", "us-ssn"])
      .optional()
      .describe("Finds and verifies such values in any text."),
    style: z.enum(["full", "partial", "token"]).optional(),
  })
  .refine(
    (given) => (given.field ?? given.detect) !== undefined,
    "a rule with `field` or `detect`",
  );

const Masks = z.array(z.union([FieldName, MaskSetting]));

const Reveal = z.array(
  FieldName.refine(
    (text) => !patternOf(text),
    "a field's name, since a pattern could lift any mask",
  ),
);

/** Under `redact`, for `Catalog.redact`. */
export const REDACT_KEYS = {
  logs: Masks.optional(),
  everywhere: Masks.optional(),
  reveal: Reveal.optional().describe("Fields whose built-in mask is lifted, except in logs."),
  /** Lets binaries through although `everywhere` cannot be applied to them. */
  allowBinary: z.boolean().optional(),
};

/** At the top level, for `Catalog`. */
export const SERVER_KEYS = {
  synonyms: z
    .array(Texts.min(2))
    .optional()
    .describe("Sets of words that search takes for the same, such as [guild, server]."),
};

/** Under `api` and each of `apis`, for `ApiSettings`. */
export const API_KEYS = {
  timeoutMs: Timeout.optional(),
  sharedLogin: z.boolean().optional().describe("The login hook runs once for all callers."),
  charset: z.string().optional().describe("The charset of replies that do not name theirs."),
  perUser: z.boolean().optional().describe("Over HTTP, each user links their own account."),
  keepPassword: z
    .boolean()
    .optional()
    .describe("With false, users sign in again when their session ends, and no password is kept."),
};

const Endpoint = z.union([
  HttpUrl,
  z.string().regex(/^\/(?!\/)/, "a URL, or a path on the API's host"),
]);

export const OAuthSetting = z.strictObject({
  authorizationUrl: Endpoint,
  tokenUrl: Endpoint,
  scopes: Texts.optional(),
});

/** On any entry, for its `Operation`. */
export const OPERATION_KEYS = {
  timeoutMs: Timeout.optional(),
  charset: z.string().optional().describe("Takes the place of api.charset for this entry."),
  stream: z
    .union([z.literal(false), StreamSetting])
    .optional()
    .describe("Limits the reading of a stream of events. With false, it is read whole, as text."),
};

/** On any entry, for its `ToolListing`, `Resource` or `Prompt`. */
export const ENTRY_KEYS = {
  /** The caller needs every one. */
  scopes: Texts.optional(),
  allowBinary: z
    .boolean()
    .optional()
    .describe("Takes the place of redact.allowBinary for this entry."),
  reveal: Reveal.optional().describe("Fields whose built-in mask is lifted for this entry."),
};

/** On a tool, for its `ToolListing`. */
export const TOOL_KEYS = {
  allowMasks: z.boolean().optional().describe("Lets a write hold what looks like a mask."),
  keywords: Texts.optional().describe("Further words that find this tool in search mode."),
};

export type ValuesOf<Keys extends z.ZodRawShape> = z.infer<z.ZodObject<Keys>>;

/** The members of `source` that belong to a group of keys. */
export function valuesOf<Keys extends z.ZodRawShape>(
  keys: Keys,
  source: NoInfer<ValuesOf<Keys>>,
): ValuesOf<Keys> {
  const given = source as Record<string, unknown>;
  const present = Object.keys(keys).filter((key) => given[key] !== undefined);
  return Object.fromEntries(present.map((key) => [key, given[key]])) as ValuesOf<Keys>;
}
