import { type Fields, isFields } from "../../../base/fields.js";
import { FORM_TYPE } from "../../../wire/media-type.js";
import { basicToken, splitPair } from "../../upstream/secrets.js";
import { Refusal } from "../refusal.js";
import { type TokenCheckOptions, judgeClaims, type TokenCheck } from "./verifier.js";
import { askIssuer, discover, untilLoaded } from "./issuer.js";

/** Asks the issuer about each token (RFC 7662). `client` is this server's own `id:secret` there. */
export function createIntrospection(options: TokenCheckOptions, client: string): TokenCheck {
  const { issuer, audiences, fetchDocument, introspectionUrl, scopeClaims } = options;
  const endpoint = untilLoaded(
    async () =>
      introspectionUrl ??
      discover(fetchDocument, issuer, "introspection_endpoint", "MCP_OAUTH_INTROSPECTION_URL"),
  );
  const [id, secret] = splitPair(client);
  const headers = {
    authorization: `Basic ${basicToken(encodeURIComponent(id), encodeURIComponent(secret))}`,
    "content-type": FORM_TYPE,
  };

  async function introspect(token: string): Promise<Fields> {
    const body = new URLSearchParams({ token, token_type_hint: "access_token" }).toString();
    const reply = await askIssuer(fetchDocument, (await endpoint()).href, { headers, body });
    if (!reply.ok) throw new Error(`The issuer answered ${reply.status}. Check MCP_OAUTH_CLIENT.`);
    const claims: unknown = await reply.json().catch(() => undefined);
    if (!isFields(claims)) throw new Error("The issuer's reply is not a JSON object.");
    return claims;
  }

  return async (token) => {
    const claims = await introspect(token).catch((cause: unknown) => {
      // Not a 401, which would send every user to log in again.
      throw new Refusal(503, "UPSTREAM_UNAVAILABLE", "The issuer could not check the token.", {
        retryAfterSeconds: 5,
        cause,
      });
    });
    if (claims.active !== true) return "The issuer says that the token is not active.";
    const kinds = [claims.token_type, claims.token_use, claims.typ];
    if (kinds.some((kind) => typeof kind === "string" && /refresh|offline/i.test(kind)))
      return "This is a refresh token. Send the access token.";
    if ((claims.iss ?? issuer) !== issuer) return "The token is from another issuer.";
    if (![claims.aud].flat().some((each) => audiences.includes(each as string)))
      return "The token's aud claim is missing or is not right for this server.";
    return judgeClaims(claims, scopeClaims);
  };
}
