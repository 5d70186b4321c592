import { ToolError } from "../../../base/errors.js";
import { FORM_TYPE, JSON_TYPE } from "../../../wire/media-type.js";
import { formText } from "../../../wire/request/forms.js";
import { encodeLiteral } from "../../../wire/request/percent.js";
import { withQuery } from "../../../wire/request/request.js";
import { resolveBaseUrl } from "../base-url.js";
import { setHeader } from "../headers.js";
import { isLoginAddress } from "../login-page.js";
import { headerOf, type ResponseHead } from "../net/transport.js";
import type { LoginRequest, ReplyContent } from "../types.js";
import type { Session } from "./session.js";
import { type AuthContext, exchangeForToken, type Purpose } from "./token-request.js";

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
