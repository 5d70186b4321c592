import type { ApiSettings, Envelope } from "../../../contract/api-settings.js";
import { ToolError } from "../../../contract/errors.js";
import type { UpstreamSettings } from "../../base/settings.js";
import type { ConfiguredHeaders } from "../headers.js";
import { JSON_TYPE } from "../../../contract/media-type.js";
import type { Client } from "../net/client.js";
import { Deadline } from "../net/deadline.js";
import { readReply } from "../reply/read.js";
import type { UpstreamPlatform } from "../platform.js";
import type { SecretListener, UpstreamRequest } from "../types.js";
import { reportPair, splitPair } from "../secrets.js";

export interface AuthContext {
  api: ApiSettings;
  settings: UpstreamSettings;
  platform: UpstreamPlatform;
  client: Client;
  headers: ConfiguredHeaders;
  onSecret: SecretListener;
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

/**
 * Posts a request for a token and returns the reply's JSON. It has a deadline of its
 * own, because other calls may be waiting for it when the one that started it is cancelled.
 */
export async function requestToken(
  { client, settings, platform }: AuthContext,
  request: Omit<UpstreamRequest, "method">,
  purpose: { failure: string; hint: string; envelope?: Envelope },
): Promise<unknown> {
  const deadline = new Deadline(settings.timeoutMs);
  const headers = { accept: JSON_TYPE, "user-agent": "mcpkiln", ...request.headers };
  try {
    const response = await client.send(
      { ...request, method: "POST", headers },
      { effect: "read", deadline },
    );
    const reply = await readReply(
      response,
      {
        effect: "read",
        envelope: purpose.envelope,
        keepsEnvelope: true,
      },
      platform,
    );
    return reply.kind === "json" ? reply.value : undefined;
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
        retryable: error.retryable,
        hint: isRefusal ? purpose.hint : error.hint,
      },
    );
  } finally {
    deadline.release();
  }
}
