import { type ErrorCode, ToolError, type ToolErrorOptions } from "../../base/errors.js";

/** Who is calling. Handlers and hooks see this, so it holds no credential. */
export interface Caller {
  /** The name in `MCP_TOKENS`, the OAuth subject, `whoami`'s id, `local` over stdio or `anonymous` over open HTTP. */
  id: string;
  /** Absent where scopes do not apply, as over stdio. */
  scopes?: readonly string[];
  claims: Readonly<Record<string, unknown>>;
}

/** A caller together with what they presented on this request. */
export interface Identity {
  caller: Caller;
  /** The MCP access token. It may be exchanged, and is never sent upstream. */
  token?: string;
  /** Reads a header of the MCP request. */
  header?: (name: string) => string | undefined;
  /** The caller's own folder, in place of `MCP_FILES_DIR`. */
  filesDir?: string | undefined;
  /** Has the response tell the client to get a better token, where an issuer could give one. */
  stepUp?: (needs: TokenNeeds) => void;
}

/** What a new access token must have: these scopes, or a fresh sign-in with Entra ID's `claims` request. */
export type TokenNeeds = { scopes: readonly string[] } | { claims: string | undefined };

/** A failure that the caller can mend by signing in again. */
export class StepUpError extends ToolError {
  readonly needs: TokenNeeds;

  constructor(code: ErrorCode, message: string, needs: TokenNeeds, options: ToolErrorOptions) {
    super(code, message, options);
    this.needs = needs;
  }
}

export const LOCAL_IDENTITY: Identity = { caller: { id: "local", claims: {} } };

export type Environment = Readonly<Record<string, string | undefined>>;
