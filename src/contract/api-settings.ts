import type * as z from "zod";
import type {
  API_KEYS,
  AuthSetting,
  CsrfSetting,
  DatesSetting,
  EnvelopeSetting,
  OAuthSetting,
  PlacementSetting,
  ValuesOf,
} from "../base/manifest-keys.js";

/** A security scheme of the spec. `variable` is the environment variable with its credential. */
export type SecurityScheme = { variable: string; description?: string } & SchemePlacement;

export type SchemePlacement =
  /** `tokenUrl` is that of a client credentials flow, and may be relative to the API's address. */
  | { type: "bearer" | "basic"; tokenUrl?: string }
  | { type: "apiKey"; in: "header" | "query" | "cookie"; name: string; prefix?: string };

export type TokenPlacement = z.infer<typeof PlacementSetting>;

/** Where a session's CSRF token comes from, and where it goes. */
export type Csrf = z.infer<typeof CsrfSetting>;

/** Replaces the spec's schemes. Secrets come from `API_AUTH`, as `id:secret` where there are two. */
export type Auth = Exclude<StatedAuth, { type: "login" }> | Login;

type StatedAuth = z.infer<typeof AuthSetting>;
type Login = Omit<Extract<StatedAuth, { type: "login" }>, "csrf"> & { csrf?: Csrf };

/** A header for every request. When its value is missing the call is refused, unless `optional`. */
export type HeaderSource = ({ env: string } | { value: string } | { claim: string }) & {
  optional?: boolean;
};

/** A wrapper that reports failure inside an HTTP 200. */
export interface Envelope extends z.infer<typeof EnvelopeSetting> {
  /** Empty when they are not known, which only a detected envelope may be. */
  success: (string | number | boolean)[];
  /** It was found, and not stated in the manifest. It judges replies, and stays on them. */
  detected?: boolean;
}

/** How the service writes dates. The model always gives ISO 8601. */
export type Dates = z.infer<typeof DatesSetting>;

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

/** The read that checks a user's credential. `id` is the dotted path of their name in its reply. */
export interface Whoami {
  method: string;
  path: string;
  id: string;
  baseUrl?: string;
  security?: string[][];
  parameters?: {
    name: string;
    in: "path" | "query" | "querystring" | "header" | "cookie";
    value: unknown;
  }[];
}

/** An API's own authorization code flow. */
export interface OAuthFlow extends z.infer<typeof OAuthSetting> {
  /** The schemes that stand for OAuth, when it comes from the spec. */
  schemes?: string[];
}

export interface ApiSettings extends ValuesOf<typeof API_KEYS> {
  baseUrl?: string;
  schemes?: Record<string, SecurityScheme>;
  /** The security of operations that state none. */
  security?: string[][];
  auth?: Auth;
  headers?: Record<string, HeaderSource>;
  /** The variables that arguments take their values from, each with the value that tests use. */
  argumentVariables?: Record<string, string>;
  /** With `false`, only the status says whether a call failed. */
  envelope?: Envelope | false;
  dates?: Dates;
  quirks?: Quirks;
  /** These two are planned only with `perUser`. */
  whoami?: Whoami;
  oauth?: OAuthFlow;
}
