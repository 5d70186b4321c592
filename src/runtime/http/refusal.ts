import { type ErrorCode, ToolError } from "../../base/errors.js";

export interface RefusalOptions extends ErrorOptions {
  hint?: string;
  headers?: Record<string, string>;
  retryAfterSeconds?: number;
  /** The JSON-RPC error code, where the protocol has one for the case. */
  rpcCode?: number;
}

/** A request that is turned away before it reaches the MCP server. */
export class Refusal extends ToolError {
  readonly httpStatus: number;
  readonly headers: Record<string, string>;
  readonly rpcCode: number;

  constructor(httpStatus: number, code: ErrorCode, message: string, options: RefusalOptions = {}) {
    const { headers, retryAfterSeconds, rpcCode, ...rest } = options;
    const waits = retryAfterSeconds !== undefined;
    super(code, message, { ...rest, ...(waits && { details: { retryAfterSeconds } }) });
    this.httpStatus = httpStatus;
    this.headers = { ...headers, ...(waits && { "retry-after": String(retryAfterSeconds) }) };
    this.rpcCode = rpcCode ?? -32_000;
  }
}
