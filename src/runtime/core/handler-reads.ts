import type { Settings } from "../base/settings.js";
import type { ApiRequest, Send } from "./call.js";

export interface WithHeaders<Reply> {
  data: Reply;
  status: number;
  /** In lower case: those that the spec declares, paging headers and `location`. */
  headers: Record<string, string>;
}

/** What stands behind `upstream`, or a member of a handler's `api`. */
export interface ApiAccess {
  settings: Settings;
  /** Validates the arguments. */
  requestOf(args: unknown): ApiRequest;
  send: Send;
  withHeaders(args: unknown): Promise<WithHeaders<unknown>>;
}

/** Kept beside a handler's calls, whose type stays that of a plain function. */
export const API_ACCESS = new WeakMap<object, ApiAccess>();

export function accessOf(call: object): ApiAccess {
  const access = API_ACCESS.get(call);
  if (!access) throw new TypeError("Pass `upstream` or a member of `api`, without calling it.");
  return access;
}

/** Makes a request, and gives the reply with its status and headers. */
export function withHeaders<Args extends unknown[], Reply>(
  call: (...args: Args) => Promise<Reply>,
  ...args: NoInfer<Args>
): Promise<WithHeaders<Reply>> {
  return accessOf(call).withHeaders(args[0]) as Promise<WithHeaders<Reply>>;
}
