import { ToolError } from "../../../base/errors.js";
import { decodeBytes } from "../../../wire/charset.js";
import { parseJson } from "../../../wire/long-numbers.js";
import { essenceOf, isJsonType } from "../../../wire/media-type.js";
import { isLoginPage, LoginPageError } from "../login-page.js";
import type { FinalResponse } from "../net/client.js";
import { unknownOutcome } from "../net/failures.js";
import { headerOf } from "../net/transport.js";
import type { UpstreamPlatform } from "../platform.js";
import type { Reply, ReplyContent } from "../types.js";
import { bodyText, decodeContent } from "./decode.js";
import { judgeReply, receiptOf, unwrapEnvelope, type Verdict } from "./envelope.js";
import { type Expectation, replyError } from "./failure.js";
import { isTextType } from "./file-type.js";
import { shownHeaders } from "./headers.js";
import { htmlOf, summariseHtml } from "./error-body.js";
import { holdsNoData } from "../../../wire/plain-verdict.js";

const MAX_FAILED_DOWNLOAD_SIZE = 64 * 1024;

/** Decodes a response, and throws `ToolError` if its status, its envelope or its words report a failure. */
export async function readReply(
  response: FinalResponse,
  expectation: Expectation,
  platform: UpstreamPlatform,
): Promise<Reply> {
  const { status } = response;
  const head = { status, headers: shownHeaders(response, expectation.showsHeader) };
  // "See other" after a write, and "not modified" after a conditional read.
  if (status === 303 || status === 304) return { ...head, kind: "empty" };

  const content = await decodeContent(response, platform, expectation);
  const { envelope, effect } = expectation;
  const isWrite = effect !== "read";
  // A downloaded JSON file is data, whatever fields it has.
  const isJudged = envelope !== false && !(content.kind === "json" && content.filename);
  const failure = (body: ReplyContent, verdict?: Verdict & { ok: false }): Promise<Error> =>
    replyError(response, body, verdict, expectation, platform.statusText(status));
  // Without an envelope, so is what is declared as a file or as text, and what a 303 points to.
  const isData = expectation.exactText || response.isSeeOther;
  const verdict =
    isJudged && content.kind === "json" && (envelope || !isData)
      ? judgeReply(envelope, content.value, status, isWrite)
      : undefined;
  if (verdict?.ok === false) throw await failure(content, verdict);
  if (envelope && content.kind !== "json") {
    const value = await jsonInDownload(content, platform);
    const hidden = judgeReply(envelope, value, status, isWrite);
    if (hidden?.ok === false) throw await failure({ kind: "json", value }, hidden);
  }
  if (status >= 300) throw await failure(content);
  if (expectation.exactText && wasText(content, status, expectation)) {
    const label = essenceOf(headerOf(response, "content-type") ?? "");
    const mediaType = isJsonType(label) || isTextType(label) ? label : "text/plain";
    const text = await bodyText(response, platform, expectation);
    return { ...head, kind: "text", text, mediaType };
  }
  if (verdict && !verdict.ok) {
    // With no data, the code and the message are the answer, and `select` would drop them.
    const isReport = holdsNoData(verdict.body);
    return { ...head, ...content, unconfirmed: true, ...(isReport && { isReport }) };
  }
  if (envelope && verdict && !envelope.detected && !expectation.keepsEnvelope) {
    const receipt = isWrite ? receiptOf(envelope, verdict.body) : undefined;
    return {
      ...head,
      ...unwrapEnvelope(envelope, verdict.body, status),
      ...(receipt && { receipt }),
    };
  }

  const html = expectation.acceptsHtml ? undefined : htmlOf(content);
  if (html !== undefined && headerOf(response, "content-disposition") === undefined)
    await refusePage(html, status, expectation);
  return { ...head, ...content };
}

/** Throws if a web page shows that the request never reached the API. */
async function refusePage(html: string, status: number, expectation: Expectation): Promise<void> {
  if (isLoginPage(html))
    throw new LoginPageError("The API answered with a login page instead of data.", status);
  if (!/<(?:!doctype html|html)\b/i.test(html)) return;
  if (expectation.htmlMeansLogin) {
    throw new LoginPageError(
      "The API answered with a web page instead of data. Either it wants a login, or API_BASE_URL is the address of its front end.",
      status,
    );
  }
  if (!expectation.declaresJson) return;
  const words = await summariseHtml(html);
  const problem = `The API answered with a web page instead of JSON${words && ` (${words})`}. API_BASE_URL may be the address of its front end, or a gateway answered in its place.`;
  throw expectation.effect === "read"
    ? new ToolError("UPSTREAM_ERROR", problem, { status })
    : unknownOutcome("UPSTREAM_ERROR", problem, expectation.effect, { status });
}

/** A read's empty body is an empty file. A write's only says that it succeeded. */
function wasText({ kind }: ReplyContent, status: number, { effect }: Expectation): boolean {
  return kind === "json" || (kind === "empty" && status === 200 && effect === "read");
}

/**
 * A handler that fails after it has set a download's headers sends its envelope under them, and
 * that would pass for the spreadsheet. Undefined for any real file.
 */
async function jsonInDownload(content: ReplyContent, platform: UpstreamPlatform): Promise<unknown> {
  if (content.kind === "text") return parseJson(content.text.slice(0, MAX_FAILED_DOWNLOAD_SIZE));
  if (content.kind !== "binary") return undefined;
  const { bytes, charset } = content;
  // Only what has a `{` near its start is decoded, so a real file loads no charset tables.
  if (bytes.length > MAX_FAILED_DOWNLOAD_SIZE || !bytes.subarray(0, 64).includes(0x7b))
    return undefined;
  // A failure must be noticed by its code even if its message cannot be decoded.
  const text = await decodeBytes(bytes, charset, platform.loadCharsets);
  return parseJson(text ?? new TextDecoder().decode(bytes));
}
