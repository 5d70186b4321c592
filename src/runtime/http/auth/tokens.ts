import type { Caller } from "../../base/caller.js";
import type { TokenSettings } from "../../base/http-settings.js";
import type { App } from "../../mcp/app.js";
import { timingSafeEqual, type Verifier } from "./verifier.js";

const SHORT_TOKEN = 16;

/** Checks the static tokens of `MCP_TOKENS`. */
export function createTokenVerifier(app: App, { tokens }: TokenSettings): Verifier {
  for (const { token } of tokens) app.addSecret(token);
  if (tokens.some(({ token }) => token.length < SHORT_TOKEN)) {
    app.log.warn(`A token in MCP_TOKENS is under ${SHORT_TOKEN} characters, so easy to guess.`);
  }

  return {
    kind: "tokens",
    hasManyCallers: new Set(tokens.map(({ caller }) => caller.id)).size > 1,
    verify(given) {
      let found: Caller | undefined;
      for (const { token, caller } of tokens) if (timingSafeEqual(given, token)) found = caller;
      return Promise.resolve(found ?? "The token is not known.");
    },
  };
}
