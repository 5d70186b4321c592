import { LosslessNumber } from "lossless-json";
import type { Handled } from "../../contract/catalog.js";
import { Content } from "../base/content.js";
import { plainCollection } from "../../base/fields.js";
import type { Operation } from "../../contract/operation.js";
import type { Settings } from "../base/settings.js";
import { API_ACCESS, type WithHeaders } from "./handler-reads.js";
import { checkOwnRequest } from "./validate.js";
import type { Arguments, CallState, ApiRequest, Send } from "./call.js";
import { readableOf } from "../shape/outcome.js";
import type { Reply } from "../upstream/types.js";

export interface ApiHost {
  send: Send;
  settings: Settings;
}

type ApiCall = (args?: unknown) => Promise<unknown>;

/** What code passes, as a client would have sent it. An exact number from the input stays one. */
function toArgument(value: unknown): unknown {
  if (typeof value === "bigint") return String(value);
  if (value instanceof Map || value instanceof Set) return toArgument(plainCollection(value));
  if (value instanceof Date) return value.toJSON();
  if (typeof value !== "object" || value === null || value instanceof LosslessNumber) return value;
  if (Array.isArray(value)) return value.map(toArgument);
  const given = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(given.map(([key, item]) => [key, toArgument(item)]));
}

function dataOf(reply: Reply): unknown {
  return reply.kind === "binary" ? new Content(reply) : readableOf(reply);
}

/** The requests that one run of a handler may make, and what came of them. */
export class HandlerApi {
  readonly api: Record<string, ApiCall>;
  readonly upstream: ApiCall | undefined;
  /** The paging and `Location` headers of the wrapped operation's last reply. */
  headers: Record<string, string> | undefined;

  readonly #host: ApiHost;
  readonly #call: CallState;
  readonly #signal: AbortSignal;

  constructor(
    host: ApiHost,
    call: CallState,
    { uses = {}, operation }: Handled,
    signal: AbortSignal,
  ) {
    this.#host = host;
    this.#call = call;
    this.#signal = signal;
    this.api = Object.fromEntries(
      Object.entries(uses).map(([route, used]) => [route, this.#callOf(used, false)]),
    );
    this.upstream = operation && this.#callOf(operation, true);
  }

  #callOf(operation: Operation, isWrapped: boolean): ApiCall {
    const { settings } = this.#host;
    const call = this.#call;
    const requestOf = (given: unknown): ApiRequest => {
      const args = toArgument(given ?? {}) as Arguments;
      call.masking.observe(args);
      const valid = checkOwnRequest(call.masking, operation, args);
      return { call, operation, args: valid, signal: this.#signal };
    };
    const send: Send = async (request) => {
      const reply = await this.#host.send(request);
      // A copy, because the handler may take the reply apart.
      call.masking.observe(structuredClone(readableOf(reply)));
      return reply;
    };
    const withHeaders = async (given: unknown): Promise<WithHeaders<unknown>> => {
      const reply = await send(requestOf(given));
      if (isWrapped) this.headers = reply.headers;
      return { data: dataOf(reply), status: reply.status, headers: { ...reply.headers } };
    };
    const apiCall: ApiCall = async (given) => (await withHeaders(given)).data;
    API_ACCESS.set(apiCall, { settings, requestOf, send, withHeaders });
    return apiCall;
  }
}
