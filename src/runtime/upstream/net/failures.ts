import { type ErrorCode, ToolError, type ToolErrorOptions } from "../../../base/errors.js";
import type { Operation } from "../../../contract/operation.js";
import { Interruption } from "./deadline.js";
import type { TransportFailure } from "./transport.js";

export type Effect = NonNullable<Operation["effect"]>;

const REFUSED_CLIENT = /ALERT_(?:.*CERTIFICATE|UNKNOWN_CA|HANDSHAKE_FAILURE)/;
const CERTIFICATE = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|INVALID_CA/;
const CHECK_ADDRESS =
  "Check that the service is running, and check API_BASE_URL and any HTTP_PROXY, HTTPS_PROXY or NO_PROXY.";

/** A failure that the same request would meet again. */
export function isPermanent(failure: TransportFailure): boolean {
  const code = codeOf(failure.cause);
  return CERTIFICATE.test(code) || /^ERR_SSL|^EPROTO$|INVALID_(?:ARG|URL)|NOT_SUPPORTED/.test(code);
}

export function transportError(failure: TransportFailure, effect: Effect): ToolError {
  const { cause, origin, sent } = failure;
  if (sent && effect !== "read") {
    return cause instanceof Interruption
      ? unknownOutcome("TIMEOUT", cause.message, effect)
      : unknownOutcome(
          "UPSTREAM_UNAVAILABLE",
          `The connection to ${origin} was lost (${describe(cause)}).`,
          effect,
        );
  }
  if (cause instanceof Interruption) return interruptionError(cause);
  const problem = sent ? `The connection to ${origin} was lost` : `Could not reach ${origin}`;
  return new ToolError("UPSTREAM_UNAVAILABLE", `${problem} (${describe(cause)}).`, {
    retryable: !isPermanent(failure),
    hint: sent ? lostHint(origin) : hintFor(codeOf(cause)),
    cause,
  });
}

/** For a call that was interrupted before it could change anything. */
export function interruptionError({ reason, message }: Interruption): ToolError {
  const hint =
    "Try again or ask for less. API_TIMEOUT_MS, or the tool's timeoutMs, sets the limit.";
  return new ToolError("TIMEOUT", message, reason === "timeout" ? { hint } : {});
}

/** A write that may or may not have been applied. */
export function unknownOutcome(
  code: ErrorCode,
  problem: string,
  effect: Effect,
  known: Pick<ToolErrorOptions, "status" | "details" | "reply"> = {},
): ToolError {
  return new ToolError(code, `${problem} The outcome is unknown: the change may have been made.`, {
    status: known.status,
    reply: known.reply,
    retryable: effect === "idempotent",
    hint:
      effect === "idempotent"
        ? "Repeating this call with the same arguments is safe."
        : "Read the current state before trying again, or the change may be made twice.",
    details: { ...known.details, outcome: "unknown" },
  });
}

/** Under TLS 1.3, a service that refuses a client closes the connection only after the request has left. */
function lostHint(origin: string): string | undefined {
  return origin.startsWith("https:")
    ? "If every call ends so, the service may want a client certificate in API_CLIENT_CERT."
    : undefined;
}

function hintFor(code: string): string {
  if (REFUSED_CLIENT.test(code))
    return "The service may want a client certificate, or another one. Name it in API_CLIENT_CERT and restart the server.";
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID")
    return "The certificate is for another host. Use its name in API_BASE_URL.";
  if (code === "CERT_HAS_EXPIRED")
    return "The service's certificate has expired, and its operator must renew it.";
  if (CERTIFICATE.test(code)) {
    return "If a private authority signed the certificate, set NODE_EXTRA_CA_CERTS to that authority's PEM file and restart the server.";
  }
  if (/^ERR_SSL|^EPROTO$/.test(code))
    return "Check whether API_BASE_URL should start with http or https.";
  return CHECK_ADDRESS;
}

function codeOf(error: unknown): string {
  if (!(error instanceof Error)) return "";
  // undici wraps what went wrong on the way to a proxy.
  return (
    codeOf(error.cause) || ("code" in error && typeof error.code === "string" ? error.code : "")
  );
}

function describe(error: unknown): string {
  const code = codeOf(error);
  if (code !== "" && !code.startsWith("UND_ERR")) return code;
  return error instanceof Error ? error.message : "no reason given";
}
