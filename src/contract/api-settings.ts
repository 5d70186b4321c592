import type { ErrorCode } from "../base/errors.js";

/** A security scheme of the spec. `variable` is the environment variable with its credential. */
export type SecurityScheme = { variable: string; description?: string } & (
  | { type: "bearer" | "basic" }
  | { type: "apiKey"; in: "header" | "query" | "cookie"; name: string }
);

/** Where a token goes: `Authorization: Bearer <token>` unless these say otherwise. */
export interface TokenPlacement {
  header?: string;
  /** Put before the token. `Bearer ` for `Authorization`, and nothing for other headers. */
  prefix?: string;
}

/** Where a session's CSRF token comes from, and where it goes. */
export interface Csrf {
  /** A page or an endpoint that gives it. The login's path by default. */
  path?: string;
  cookie?: string;
  /** Its dotted path in JSON, or the name of its field in a page. */
  token?: string;
  header?: string;
}

/** Replaces the spec's schemes. Secrets come from `API_AUTH`, as `id:secret` where there are two. */
export type Auth =
  | { type: "bearer" | "basic" }
  | { type: "header"; name: string; prefix?: string }
  | ({
      type: "login";
      /** Under the base URL. */
      path: string;
      /** The dotted path of the token in the reply, before any envelope is taken off. Without it, cookies hold the session. */
      token?: string;
      csrf?: Csrf;
      usernameField?: string;
      passwordField?: string;
      /** Further fields to post. */
      fields?: Record<string, string | number | boolean>;
      format?: "json" | "form";
    } & TokenPlacement)
  | ({
      type: "client_credentials" | "token_exchange" | "on_behalf_of";
      tokenUrl: string;
      scopes?: string[];
      audience?: string;
      resource?: string;
    } & TokenPlacement)
  | ({
      type: "caller";
      /** The header of the MCP request that holds it: `X-Upstream-Authorization[-<API name>]` by default. */
      from?: string;
    } & TokenPlacement);

/** A header for every request. When its value is missing the call is refused, unless `optional`. */
export type HeaderSource = ({ env: string } | { value: string } | { claim: string }) & {
  optional?: boolean;
};

/** A wrapper that reports failure inside an HTTP 200. */
export interface Envelope {
  field: string;
  /** Empty when they are not known, which only a detected envelope may be. */
  success: (string | number | boolean)[];
  message?: string;
  data?: string;
  /** The field with the service's own error code, when it is not `field`. */
  code?: string;
  /** Error codes by the service's code. 401 and 403 keep their usual meaning; any other is `REJECTED`. */
  errors?: Record<string, ErrorCode>;
  /** Fields of the wrapper that say nothing, such as a timestamp. Other siblings of `data` are kept. */
  ignore?: string[];
  /** It was found, and not stated in the manifest. It judges replies, and stays on them. */
  detected?: boolean;
}

/** How the service writes dates. The model always gives ISO 8601. */
export interface Dates {
  /** A Java pattern such as `yyyy-MM-dd HH:mm:ss`, or `epoch-millis`. */
  format?: string;
  /** The format outside JSON bodies, where it differs. */
  queryFormat?: string;
  zone?: string;
}

/** What a service's framework does that its spec does not say. A dialect supplies the values. */
export interface Quirks {
  /** Headers, in lower case, that are sent unless something else sets them. */
  defaultHeaders?: Record<string, string>;
  /** After a 415, a request that has no body is sent once more with a `Content-Type`. */
  typesEmptyBody?: boolean;
  /** A whole web page in place of JSON means that the caller is not logged in. */
  htmlMeansLogin?: boolean;
  /** The charset, in lower case, that it writes on a reply whose handler names none, even over UTF-8. */
  defaultLabel?: string;
  /** The hint for a 403 to a method that is not safe. */
  forbiddenWriteHint?: string;
}

export interface ApiSettings {
  baseUrl?: string;
  timeoutMs?: number;
  schemes?: Record<string, SecurityScheme>;
  /** The security of operations that state none. */
  security?: string[][];
  auth?: Auth;
  /** The `login` hook runs once for all callers. */
  sharedLogin?: boolean;
  headers?: Record<string, HeaderSource>;
  /** The variables that arguments take their values from, each with the value that tests use. */
  argumentVariables?: Record<string, string>;
  /** With `false`, only the status says whether a call failed. */
  envelope?: Envelope | false;
  dates?: Dates;
  /** Of replies that do not name theirs. UTF-8 when absent. */
  charset?: string;
  quirks?: Quirks;
}
