/** Who is calling. Handlers and hooks see this, so it holds no credential. */
export interface Caller {
  /** The name in `MCP_TOKENS`, the OAuth subject, `local` over stdio or `anonymous` over open HTTP. */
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
}

export const LOCAL_IDENTITY: Identity = { caller: { id: "local", claims: {} } };

export type Environment = Readonly<Record<string, string | undefined>>;
