import { parseSetCookie } from "set-cookie-parser";
import { ToolError } from "../../../base/errors.js";
import { isSendableHeaderValue } from "../../../base/fields.js";
import type { TokenPlacement } from "../../../contract/api-settings.js";
import { FORM_TYPE, JSON_TYPE } from "../../../wire/media-type.js";
import { formText } from "../../../wire/request/forms.js";
import { withQuery } from "../../../wire/request/request.js";
import { encodeLiteral } from "../../../wire/request/text.js";
import { resolveBaseUrl } from "../base-url.js";
import { setHeader } from "../headers.js";
import { isLoginAddress } from "../login-page.js";
import { type ResponseHead, headerOf } from "../net/transport.js";
import { reportSecret } from "../secrets.js";
import type { SecretListener, LoginRequest, ReplyContent } from "../types.js";
import { placeToken } from "./credentials.js";
import { type AuthContext, exchangeForToken, type Purpose } from "./token-request.js";

/** A shorter value is a preference or a tenant, and masking it would damage results. */
const MIN_SECRET_LENGTH = 8;

/** A session as JSON. Sign-in stores it, so a change of its shape needs a new format version there. */
export interface SessionData extends Pick<Session, "token" | "echo"> {
  headers: [string, string][];
  cookies: [string, string][];
}

/** What logging in gave, to be presented with each request. */
export class Session {
  token: string | undefined;
  /** Names are in lower case. */
  readonly headers = new Map<string, string>();
  readonly cookies = new Map<string, string>();
  /** A header that repeats a cookie, and so follows it when the service replaces it. */
  echo: { header: string; cookie: string } | undefined;

  static from({ token, echo, headers, cookies }: SessionData): Session {
    const maps = { headers: new Map(headers), cookies: new Map(cookies) };
    return Object.assign(new Session(), { token, echo, ...maps });
  }

  toData(): SessionData {
    const { token, echo } = this;
    return { token, echo, headers: [...this.headers], cookies: [...this.cookies] };
  }

  /** Keeps the cookies that a response sets. All belong to the one API, so paths are ignored. */
  keepCookies({ headers }: ResponseHead): void {
    const lines = [headers["set-cookie"] ?? []].flat();
    for (const { name, value, maxAge, expires } of parseSetCookie(lines, { decodeValues: false })) {
      const secondsLeft = maxAge ?? (expires ? (expires.getTime() - Date.now()) / 1000 : 1);
      if (value === "" || secondsLeft <= 0) this.cookies.delete(name);
      else this.cookies.set(name, value);
    }
  }

  present(placement: TokenPlacement = {}): [string, string][] {
    const headers = [...this.headers];
    const echoed = this.echo && this.cookies.get(this.echo.cookie);
    if (this.echo && echoed) headers.push([this.echo.header, echoed]);
    if (this.cookies.size > 0)
      headers.push(["cookie", Array.from(this.cookies, (pair) => pair.join("=")).join("; ")]);
    const [unsendable] = headers.find(([, value]) => !isSendableHeaderValue(value)) ?? [];
    if (unsendable !== undefined) {
      throw new ToolError(
        "UNAUTHENTICATED",
        `The ${unsendable} header from logging in holds a character that a header cannot carry.`,
      );
    }
    return this.token === undefined
      ? headers
      : [...headers, placeToken(this.token, placement, "The token from logging in")];
  }

  reportSecrets(onSecret: SecretListener): void {
    if (this.token !== undefined) reportSecret(this.token, onSecret);
    for (const value of [...this.headers.values(), ...this.cookies.values()])
      if (value.length >= MIN_SECRET_LENGTH) reportSecret(value, onSecret);
  }
}

/** Sends one request of a login to the API, with the cookies so far, and keeps those that it sets. */
export function sendLoginRequest(
  context: AuthContext,
  session: Session,
  path: string,
  { method, json, form, headers: own = {} }: LoginRequest,
  purpose: Purpose,
): Promise<{ head: ResponseHead; content: ReplyContent }> {
  const base = resolveBaseUrl(context.api, context.settings);
  const url = withQuery(base.prefix + encodeLiteral(path.replace(/^\/?/, "/")), [base.query]);
  const body = form ? formText(form) : json === undefined ? undefined : JSON.stringify(json);
  const headers: Record<string, string> = {};
  context.headers.addFixed(headers);
  if (body !== undefined) headers["content-type"] = form ? FORM_TYPE : JSON_TYPE;
  for (const [name, value] of [...session.present(), ...Object.entries(own)])
    setHeader(headers, name.toLowerCase(), value);

  const request = { method: method ?? (body === undefined ? "GET" : "POST"), url, headers, body };
  return exchangeForToken(context, request, purpose, (head) => {
    session.keepCookies(head);
    session.reportSecrets(context.onSecret);
    if (body !== undefined) refuseReturnToLogin(head, url);
  });
}

/** A form login answers with a redirect either way. A refusal leads back to the form. */
function refuseReturnToLogin(head: ResponseHead, url: string): void {
  const location = headerOf(head, "location");
  if (location === undefined || !URL.canParse(location, url)) return;
  const to = new URL(location, url);
  if (isLoginAddress(to) || to.searchParams.has("error"))
    throw new ToolError("UNAUTHENTICATED", "The API led back to its login page.", {
      status: head.status,
    });
}
