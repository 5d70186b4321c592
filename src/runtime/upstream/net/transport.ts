import { ToolError } from "../../../base/errors.js";
import type { Logger } from "../../base/logger.js";
import { inMiB, memoryLimits } from "../../base/memory.js";
import type { ClientCertificate, NetworkSettings } from "../../base/settings.js";
import type { ResponseHead, SecretListener, UpstreamRequest } from "../types.js";
import type { Deadline } from "./deadline.js";

export type { ResponseHead };

export interface TransportOptions {
  network: NetworkSettings;
  clientCertificate?: ClientCertificate | undefined;
  log: Logger;
  onSecret: SecretListener;
}

/** Sends one request and reads its response, with no redirects or retries. */
export interface Transport {
  /** Throws `TransportFailure`, or a `ToolError` that trying again cannot help. */
  exchange(request: UpstreamRequest, deadline: Deadline, watch?: Watch): Promise<RawResponse>;
  close(): Promise<void>;
}

/**
 * Tells a stream by its head, and gives undefined for any other response. A stream that is cut
 * short, as by `stop`, is a response with the bytes so far, and no failure.
 */
export type Watch = (
  head: ResponseHead,
  stop: () => void,
) => { waitMs?: number; onData?: (chunk: Uint8Array) => void } | undefined;

/** What cut a stream short. */
export type Unfinished = "time" | "events" | "size" | "lost";

export interface RawResponse extends ResponseHead {
  /** Already decompressed. */
  bytes: Uint8Array;
  unfinished?: Unfinished;
  /** The origin that answered, when a redirect led away from the API and credentials were withheld. */
  elsewhere?: string;
  /** Whether a 303 led here, so that this is the result of what was asked for. */
  isSeeOther?: boolean;
  /** It answers a later request than the first, which may have been acted on. */
  redirected?: boolean;
}

/** No whole response arrived. */
export class TransportFailure extends Error {
  override readonly name = "TransportFailure";
  /** False only when not one byte of the request can have left. */
  readonly sent: boolean;
  readonly origin: string;

  constructor(cause: unknown, origin: string, sent: boolean) {
    super("The request failed", { cause });
    this.origin = origin;
    this.sent = sent;
  }

  /** The same failure, for a request that an earlier hop or attempt did deliver. */
  asSent(): TransportFailure {
    return new TransportFailure(this.cause, this.origin, true);
  }
}

export function headerOf(response: Pick<RawResponse, "headers">, name: string): string | undefined {
  const value = response.headers[name];
  return Array.isArray(value) ? value[0] : value;
}

/** The API answered with `status`, but its body could not be read. */
export class UnreadReply extends ToolError {}

export function tooLarge(status: number, limit = inMiB(memoryLimits().replyBytes)): ToolError {
  return new UnreadReply(
    "TOO_LARGE",
    `The API answered ${status} with more than ${limit}, so its reply was not read.`,
    {
      status,
      hint: "The request itself was received. To read a reply, ask for less: a filter, a shorter range or a smaller page.",
    },
  );
}

/** Joins a body's chunks and lets go of them. Throws if parsing it would take too much memory. */
export function bodyOf(chunks: Uint8Array[], status: number): Uint8Array {
  const bytes = Buffer.concat(chunks.splice(0));
  const { containers } = memoryLimits();
  let count = 0;
  for (const bracket of bytes.length > containers ? [0x5b, 0x7b] : []) {
    for (let at = bytes.indexOf(bracket); at >= 0; at = bytes.indexOf(bracket, at + 1))
      if (++count > containers) throw tooLarge(status, `${containers} objects and lists`);
  }
  return bytes;
}

/** Splits a URL without normalising it, so that the path goes out exactly as it was encoded. */
export function splitUrl(url: string): { origin: string; path: string } {
  const [, origin = "", rest = ""] = /^([^/]*\/\/[^/?#]*)([^#]*)/.exec(url) ?? [];
  return { origin, path: rest.startsWith("/") ? rest : `/${rest}` };
}
