import type { Envelope } from "../../../contract/api-settings.js";
import type { FinalResponse } from "../net/client.js";
import type { Effect } from "../net/failures.js";
import { headerOf } from "../net/transport.js";
import type { Reply } from "../types.js";
import { decodeContent, shownHeaders } from "./decode.js";
import { judgeEnvelope, unwrap } from "./envelope.js";
import { failedDownload } from "./failed-download.js";
import { replyError } from "./failure.js";
import { htmlOf } from "./html.js";
import { isLoginPage, LoginPageError } from "./login-page.js";

/** What an operation leads us to expect of its replies. */
export interface Expectation {
  effect: Effect;
  envelope?: Envelope;
  /** Leaves a successful envelope on. */
  keepsEnvelope?: boolean;
  acceptsHtml?: boolean;
  /** A whole web page is no answer: Spring services forward a stranger to their front end. */
  refusesPages?: boolean;
  needsCsrfHint?: boolean;
}

/** Decodes a response, and throws `ToolError` if its status or its envelope reports a failure. */
export async function readReply(response: FinalResponse, expectation: Expectation): Promise<Reply> {
  const { status } = response;
  const { envelope } = expectation;
  const headers = shownHeaders(response);
  // "See other" after a write, and "not modified" after a conditional read.
  if (status === 303 || status === 304) return { status, headers, kind: "empty" };

  const content = await decodeContent(response);
  const verdict =
    envelope && content.kind === "json"
      ? judgeEnvelope(envelope, content.value, status)
      : undefined;
  if (verdict?.ok === false) throw replyError(response, content, verdict, expectation);
  const refusal = envelope && failedDownload(envelope, content, status);
  if (refusal) throw replyError(response, refusal.content, refusal.verdict, expectation);
  if (status >= 300) throw replyError(response, content, undefined, expectation);
  if (envelope && verdict && !expectation.keepsEnvelope)
    return { status, headers, ...unwrap(envelope, verdict.body, status) };

  const html = expectation.acceptsHtml ? undefined : htmlOf(content);
  if (html !== undefined && headerOf(response, "content-disposition") === undefined) {
    if (isLoginPage(html))
      throw new LoginPageError("The API answered with a login page instead of data.", status);
    if (expectation.refusesPages && /<(?:!doctype html|html)\b/i.test(html)) {
      throw new LoginPageError(
        "The API answered with a web page instead of data. Either it wants a login, or API_BASE_URL is the address of its front end.",
        status,
      );
    }
  }
  return { status, headers, ...content };
}
