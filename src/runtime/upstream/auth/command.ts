import { ToolError } from "../../../base/errors.js";
import { valueAt } from "../../../base/fields.js";
import type { Auth } from "../../../contract/api-settings.js";
import { reportSecret } from "../secrets.js";
import { type Authenticator, placeToken } from "./credentials.js";
import { type Token, TokenCache } from "./token-cache.js";
import type { AuthContext } from "./token-request.js";

const HINT =
  "Run api.auth.command in the project's folder to see why. It must print only the token, or JSON with access_token.";

/** Runs the manifest's command on first need, and again when its token expires or is refused. */
export function commandAuthenticator(
  auth: Extract<Auth, { type: "command" }>,
  { platform, onSecret }: AuthContext,
): Authenticator {
  const cache = new TokenCache((token) => reportSecret(token, onSecret));
  const { runCommand = () => Promise.reject(new Error("a Worker cannot run one")) } = platform;
  return async () => {
    const { value, discard } = await cache.get("", () =>
      runCommand(auth.command).then(tokenIn, ({ message }: Error) => fail(`failed: ${message}`)),
    );
    return {
      headers: [placeToken(value, auth, "The token from the command")],
      query: [],
      hint: "The API refused the token that api.auth.command had just printed. Check it, and the header and prefix.",
      discard,
    };
  };
}

/** No message quotes the output, which may hold a credential. */
function fail(problem: string): never {
  throw new ToolError("UNAUTHENTICATED", `The command for a token ${problem}.`, { hint: HINT });
}

function tokenIn(output: string): Token {
  const json = parsed(output.trim());
  const value = valueAt(json, "access_token") ?? valueAt(json, "token") ?? output.trim();
  if (typeof value !== "string" || !/^(?!\{)(?:[a-z-]+ )?[!-~]+$/i.test(value))
    fail("printed something other than one token");
  const claims = parsed(Buffer.from(value.split(".")[1] ?? "", "base64url").toString());
  const seconds =
    Number(valueAt(json, "expires_in")) || Number(valueAt(claims, "exp")) - Date.now() / 1000;
  return { value, lifetimeMs: seconds > 0 ? seconds * 1000 : undefined };
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
