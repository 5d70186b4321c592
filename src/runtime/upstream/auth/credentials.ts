import type { TokenPlacement } from "../../../contract/api-settings.js";
import { ToolError } from "../../../base/errors.js";
import type { Operation } from "../../../contract/operation.js";
import { isSendableHeaderValue } from "../../../base/fields.js";
import { credentialHeader } from "../../../wire/apis.js";
import type { Catalog } from "../../../contract/catalog.js";
import type { Identity } from "../../base/caller.js";
import type { ResponseHead } from "../net/transport.js";
import { withoutScheme } from "../secrets.js";

/** What one request presents. */
export interface Credentials {
  headers: [name: string, value: string][];
  /** Encoded `name=value` pieces. */
  query: string[];
  /** What to do if the API refuses them. */
  hint: string;
  /** Forgets a token that was refused. Present only when a new one can be obtained. */
  discard?: () => void;
  /** Sees each response of the API itself, which may replace a cookie. */
  observe?: ((head: ResponseHead) => void) | undefined;
  /** After a 403, whether that was for a session which had ended and has now been replaced. */
  isReplaced?: () => Promise<boolean>;
  /** A 403 may then mean that the session has ended. */
  hasCsrfToken?: boolean;
}

export type Authenticator = (
  operation: Operation,
  identity: Identity,
) => Credentials | Promise<Credentials>;

/** A user of built-in sign-in, who brings an account for each API with `perUser`. */
export interface SignedIn extends Identity {
  authenticate: (operation: Operation) => ReturnType<Authenticator>;
  /** The accounts' credentials. It grows when one is renewed. */
  secrets: string[];
}

export const isSignedIn = (identity: Identity): identity is SignedIn => "authenticate" in identity;

/** A token in its header, with its prefix once. `source` names where the token came from. */
export function placeToken(
  token: string,
  placement: TokenPlacement,
  source: string,
): [string, string] {
  const name = placement.header?.toLowerCase() ?? "authorization";
  const isAuthorization = name === "authorization";
  const prefix = placement.prefix ?? (isAuthorization ? "Bearer " : "");
  const hasPrefix = token.toLowerCase().startsWith(prefix.toLowerCase());
  // A value with a scheme of its own, such as `Basic ...` or `token ...`, is complete.
  const isComplete =
    isAuthorization && /^[a-z-]+ \S/i.test(token) && !(hasPrefix && placement.prefix);
  const value = isComplete ? token : prefix + (hasPrefix ? token.slice(prefix.length) : token);
  if (isSendableHeaderValue(value)) return [name, value];
  throw new ToolError(
    "UNAUTHENTICATED",
    `${source} holds a line break or another character that a header cannot carry.`,
  );
}

export function unsetHint(variables: string): string {
  return `No credential was sent. Set ${variables} in .env or the host's configuration, and restart the server.`;
}

/** The credentials that came with a request. They are masked in that call, however weak they are. */
export function presentedSecrets(
  identity: Identity,
  { api, apis = {} }: Pick<Catalog, "api" | "apis">,
): string[] {
  const { token, header } = identity;
  const own = [[undefined, api] as const, ...Object.entries(apis)].map(([name, each]) =>
    each?.auth?.type === "caller"
      ? withoutScheme(header?.(credentialHeader(each.auth, name).toLowerCase())?.trim() ?? "")
      : "",
  );
  const secrets = [token, ...own].flatMap((secret) => secret || []);
  if (!isSignedIn(identity)) return secrets;
  // The list itself is given, since a renewal adds to it during the call.
  identity.secrets.push(...secrets.filter((secret) => !identity.secrets.includes(secret)));
  return identity.secrets;
}
