import { Parser } from "htmlparser2";
import type { Csrf } from "../../../contract/api-settings.js";
import { ToolError } from "../../../base/errors.js";
import { valueAt } from "../../../base/fields.js";
import type { ReplyContent } from "../types.js";
import { sendLoginRequest, type Session } from "./session.js";
import type { AuthContext } from "./token-request.js";

const HINT =
  "Set api.auth.csrf.path to a page or an endpoint that gives the token, and `cookie` or `token` to where it is.";

/** Fetches the CSRF token into the session. Where `csrf` is silent, Spring Security's names apply. */
export async function fetchCsrfToken(
  context: AuthContext,
  session: Session,
  csrf: Csrf & { path: string },
): Promise<void> {
  const { cookie = "XSRF-TOKEN" } = csrf;
  const purpose = { failure: "Fetching the CSRF token failed", hint: HINT };
  const request = { headers: { accept: "application/json, text/html" } };
  const { content } = await sendLoginRequest(context, session, csrf.path, request, purpose).catch(
    (error: unknown) => {
      // A service that keeps the token in a cookie sets it on a refusal too.
      if (!session.cookies.has(cookie)) throw error;
      return { content: { kind: "empty" } as const };
    },
  );
  const found = tokenIn(content, csrf);
  const usual = session.cookies.has(cookie) ? "X-XSRF-TOKEN" : "X-CSRF-TOKEN";
  const header = (csrf.header ?? found.header ?? usual).toLowerCase();
  session.headers.delete(header);
  session.echo = undefined;
  // Spring Security 6 takes only the masked form that a page shows, so a page's token comes first.
  if (found.token) session.headers.set(header, found.token);
  else if (session.cookies.has(cookie)) session.echo = { header, cookie };
  else throw new ToolError("UNAUTHENTICATED", `${csrf.path} gave no CSRF token.`, { hint: HINT });
}

function tokenIn(content: ReplyContent, csrf: Csrf): { token?: string; header?: string } {
  const { token: place } = csrf;
  const text = (value: unknown): string | undefined =>
    typeof value === "string" ? value : undefined;
  if (content.kind === "json") {
    return {
      token: text(valueAt(content.value, place ?? "token")),
      header: text(valueAt(content.value, "headerName")),
    };
  }
  const fields = new Map<string | undefined, string | undefined>();
  new Parser({
    onopentag(tag, { name, value, content: stated }) {
      if (tag === "input" || tag === "meta") fields.set(name, value ?? stated);
    },
  }).end(content.kind === "text" ? content.text : "");
  return { token: fields.get(place ?? "_csrf"), header: fields.get("_csrf_header") };
}
