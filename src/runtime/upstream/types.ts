import type { Caller } from "../base/caller.js";
import type { Notes } from "../../contract/notes.js";

export type ReplyContent =
  /** Without its envelope. Numbers that JavaScript cannot hold are strings. A downloaded file has its name. */
  | { kind: "json"; value: unknown; filename?: string }
  | { kind: "text"; text: string; mediaType: string }
  /** `charset` is for a file that turns out to be text. */
  | { kind: "binary"; bytes: Uint8Array; mediaType: string; filename?: string; charset?: string }
  | { kind: "empty" };

/** A successful reply. */
export type Reply = ReplyContent & {
  status: number;
  /** The headers that the spec declares, paging headers and `location`, in lower case. */
  headers: Record<string, string>;
  notes?: Notes;
  /** Its code is not known to mean success, so nothing of ours may say that the call worked. */
  unconfirmed?: boolean;
  /** Set when a write succeeded and its envelope's data is null. */
  receipt?: { message?: unknown };
  /** The value is a report on the call in place of the API's data, so `select` does not apply. */
  isReport?: boolean;
};

/** A request as it will be sent, credentials included. */
export interface UpstreamRequest {
  method: string;
  /** Absolute and percent-encoded. */
  url: string;
  /** Names are in lower case. */
  headers: Record<string, string>;
  body?: string | Uint8Array;
}

/** Puts a span around one request. `template` is the operation's path, with no values in it. */
export type RequestTracer = <Response extends { status: number }>(
  template: string,
  request: UpstreamRequest,
  send: (request: UpstreamRequest) => Promise<Response>,
) => Promise<Response>;

/** What a hook knows about a call. It holds nothing that the caller authenticated with. */
export interface HookCall {
  capability: string;
  /** The method and path template, as in `GET /pets/{id}`. */
  route: string;
  args: Readonly<Record<string, unknown>>;
  caller: Caller;
  signal: AbortSignal;
}

export interface ResponseHead {
  status: number;
  /** Names are in lower case. */
  headers: Record<string, string | string[] | undefined>;
}

/** A request of a login. It is a POST if it has a body, and otherwise a GET. */
export interface LoginRequest {
  method?: string;
  json?: unknown;
  form?: Record<string, unknown>;
  headers?: Record<string, string>;
}

export interface LoginCall {
  caller: Caller;
  /** The API's name. Absent for the unnamed API. */
  api: string | undefined;
  readonly baseUrl: string;
  /** From `API_AUTH`, written as `username:password`, or what the user typed to sign in. */
  account: { username: string; password: string } | undefined;
  /** The cookies that `request` has been given so far. */
  readonly cookies: Record<string, string>;
  /** Calls a path of the API. `body` is the reply's JSON, text or bytes. A failure throws. */
  // oxlint-disable-next-line no-explicit-any -- A login's replies are not in the spec.
  request: (path: string, options?: LoginRequest) => Promise<ResponseHead & { body: any }>;
  /** Masks a further value in results and logs, such as an encrypted password. */
  secret: (value: string) => void;
}

export interface LoginResult {
  token?: string | undefined;
  headers?: Record<string, string | undefined>;
  cookies?: Record<string, string | undefined>;
  /** In seconds. Without it, the hook runs again only when the API refuses. */
  expiresIn?: number | undefined;
}

type LoginAnswer = string | LoginResult | { shared: true } | undefined;

export type LoginHook = (call: LoginCall) => LoginAnswer | Promise<LoginAnswer>;

export interface UpstreamHooks {
  /** Logs in to an API for a caller. A string is a token, `{ shared: true }` leaves it to `api.auth`, and nothing refuses the call. */
  login?: LoginHook;
  /** May change the request in place. A retry sends the same request without running it again. */
  beforeRequest?(request: UpstreamRequest, call: HookCall): void | Promise<void>;
  /** Sees each successful reply, and may return another. */
  afterReply?(reply: Reply, call: HookCall): Reply | void | Promise<Reply | void>;
}

/** Receives each credential that is read or obtained, in each form that it travels in. */
export type SecretListener = (secret: string) => void;
