import type { Identity } from "../base/caller.js";
import type { Hold } from "../base/memory.js";
import type { Operation } from "../../contract/operation.js";
import type { AuthContext } from "./auth/token-request.js";
import type { FinalResponse } from "./net/client.js";
import type { Deadline } from "./net/deadline.js";
import type { Watch } from "./net/transport.js";
import type { Reshape, Route } from "./route.js";
import type { Reply, UpstreamRequest, RequestTracer } from "./types.js";

/** The request that a response answers. */
export interface Exchange {
  route: Route;
  /** Without its credentials. */
  request: UpstreamRequest;
  deadline: Deadline;
  /** Sends a further request with the same credentials and deadline. */
  follow<Result>(
    next: Pick<Exchange, "route" | "request">,
    read: ReplyReader<Result>,
  ): Promise<Result>;
}

export type ReplyReader<Result = Reply> = (
  response: FinalResponse,
  exchange: Exchange,
) => Promise<Result>;

/** The ways in which a feature can change how one request is sent and read. */
export interface Sending {
  reshape?: Reshape;
  /** Changes the request in place, before it gets its credentials. */
  adjust?: (request: UpstreamRequest, route: Route) => void;
  watch?: Watch;
  /** Reads the response in place of `readReply`. */
  read?: ReplyReader;
  /** The server makes this request for its own use, so the `afterReply` hook, which may trim a reply, does not see it. */
  isInternal?: boolean;
}

export interface UpstreamCall extends Sending {
  /** The tool, resource or prompt that makes the call. */
  capability: string;
  identity: Identity;
  signal: AbortSignal;
  hold?: Hold;
  traceparent?: string;
  tracestate?: string;
  tracer?: RequestTracer | undefined;
  /** Hears that the API has accepted a write, so that a later failure can say so. */
  onWrite?: () => void;
  /** Hears each time that the request is tried. */
  onAttempt?: () => void;
  /** Hears of an `unconfirmed` reply, before a hook can replace it. */
  onUnconfirmed?: () => void;
}

export interface Upstream {
  /** Takes arguments that passed `operation.input`. Throws `ToolError`. */
  call(operation: Operation, args: Record<string, unknown>, call: UpstreamCall): Promise<Reply>;
  /** What logging in to an API takes. */
  authContext(api: string | undefined): Promise<AuthContext>;
  close(): Promise<void>;
}
