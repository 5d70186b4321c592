import type {
  OAuthClientInformationMixed,
  OAuthClientProvider,
  OAuthDiscoveryState,
  OAuthTokens,
} from "@modelcontextprotocol/client";

/** A public client that keeps in memory what a host would store. */
export function publicOAuthClient(
  redirectUrl: string,
  redirectToAuthorization: OAuthClientProvider["redirectToAuthorization"],
  name?: string,
) {
  const saved: {
    client?: OAuthClientInformationMixed;
    discovery?: OAuthDiscoveryState;
    tokens?: OAuthTokens;
    verifier?: string;
  } = {};
  const provider: OAuthClientProvider = {
    redirectUrl,
    clientMetadata: {
      client_name: name,
      redirect_uris: [redirectUrl],
      token_endpoint_auth_method: "none",
    },
    clientInformation: () => saved.client,
    saveClientInformation: (client) => void (saved.client = client),
    discoveryState: () => saved.discovery,
    saveDiscoveryState: (discovery) => void (saved.discovery = discovery),
    tokens: () => saved.tokens,
    saveTokens: (tokens) => void (saved.tokens = tokens),
    invalidateCredentials: () => void (saved.tokens = undefined),
    codeVerifier: () => saved.verifier ?? "",
    saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
    redirectToAuthorization,
  };
  return { provider, saved };
}
