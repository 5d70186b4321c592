import type { ApiSettings, Envelope } from "../../../contract/api-settings.js";
import { ToolError } from "../../../base/errors.js";
import type { UpstreamSettings } from "../../base/settings.js";
import type { Records } from "../../base/store.js";
import type { ConfiguredHeaders } from "../headers.js";
import { JSON_TYPE } from "../../../wire/media-type.js";
import type { Client } from "../net/client.js";
import { Deadline } from "../net/deadline.js";
import { readReply } from "../reply/read.js";
import type { UpstreamPlatform } from "../platform.js";
import type { ResponseHead } from "../net/transport.js";
import type { LoginHook, ReplyContent, SecretListener, UpstreamRequest } from "../types.js";
import { reportPair, splitPair } from "../secrets.js";

export interface AuthContext {
  api: ApiSettings;
  settings: UpstreamSettings;
  platform: UpstreamPlatform;
  client: Client;
  headers: ConfiguredHeaders;
  onSecret: SecretListener;
  /** Where a credential that must outlast the process is kept. */
  records: () => Promise<Records>;
  login?: LoginHook | undefined;
}

/** `API_AUTH` as `id:secret`. */
export function readAccount({
  settings,
  onSecret,
}: AuthContext): { id: string; secret: string } | undefined {
  if (settings.auth === undefined) return undefined;
  const [id, secret] = splitPair(settings.auth);
  reportPair(id, secret, onSecret);
  return { id, secret };
}

export interface Purpose {
  /** How a failure's message starts. */
  failure: string;
  hint: string;
  envelope?: Envelope | false | undefined;
  /** Otherwise a redirect is the reply, since following it would lose the cookies that it sets. */
  followsRedirects?: boolean;
  refusesLoginPage?: boolean;
}

/** Posts a request for a token and returns the reply's JSON. */
export async function requestToken(
  context: AuthContext,
  request: Omit<UpstreamRequest, "method">,
  purpose: Purpose,
): Promise<unknown> {
  const posting = { ...purpose, followsRedirects: true, refusesLoginPage: true };
  const { content } = await exchangeForToken(context, { ...request, method: "POST" }, posting);
  return content.kind === "json" ? content.value : undefined;
}

/**
 * Sends a request on the way to a credential. It has a deadline of its own, because other calls
 * may be waiting for it when the one that started it is cancelled.
 */
export async function exchangeForToken(
  { client, settings, platform }: AuthContext,
  request: UpstreamRequest,
  purpose: Purpose,
  observe?: (head: ResponseHead) => void,
): Promise<{ head: ResponseHead; content: ReplyContent }> {
  const { envelope, followsRedirects = false, refusesLoginPage } = purpose;
  const deadline = new Deadline(settings.timeoutMs);
  const headers = { accept: JSON_TYPE, "user-agent": "mcpkiln", ...request.headers };
  try {
    const options = { effect: "read", deadline, followsRedirects } as const;
    const response = await client.send({ ...request, headers }, options);
    const head = { status: response.status, headers: response.headers };
    if (response.elsewhere === undefined) observe?.(head);
    if (head.status >= 300 && head.status < 400) return { head, content: { kind: "empty" } };
    const content = await readReply(
      response,
      { effect: "read", envelope, keepsEnvelope: true, acceptsHtml: !refusesLoginPage },
      platform,
    );
    return { head, content };
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    const isRefusal = [
      "UNAUTHENTICATED",
      "FORBIDDEN",
      "REJECTED",
      "NOT_FOUND",
      "CONFLICT",
    ].includes(error.code);
    // The body stays out of the details: it belongs to another exchange, and may hold a token.
    throw new ToolError(
      isRefusal ? "UNAUTHENTICATED" : error.code,
      `${purpose.failure}: ${error.message}`,
      {
        status: error.status,
        reply: error.reply,
        retryable: error.retryable,
        hint: isRefusal ? purpose.hint : error.hint,
      },
    );
  } finally {
    deadline.release();
  }
}
