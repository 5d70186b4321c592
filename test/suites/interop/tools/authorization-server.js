// A real OAuth server on loopback. It prints its issuer.
import { once } from "node:events";
import { createServer } from "node:http";
import { exportJWK, generateKeyPair, jwtVerify } from "jose";
import Provider, { errors } from "oidc-provider";

const TOKEN_EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange";
const ACCESS_TOKEN = "urn:ietf:params:oauth:token-type:access_token";

const { privateKey, publicKey } = await generateKeyPair("RS256", { extractable: true });
const server = createServer();
await once(server.listen(0, "127.0.0.1"), "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;

const resourceServer = (audience) => ({
  audience,
  scope: "claims:read claims:write",
  accessTokenFormat: "jwt",
});

const service = (name, grant) => ({
  client_id: name,
  client_secret: `${name}-secret`,
  grant_types: [grant],
  response_types: [],
  redirect_uris: [],
});

const provider = new Provider(issuer, {
  jwks: { keys: [await exportJWK(privateKey)] },
  scopes: ["openid", "offline_access", "claims:read", "claims:write"],
  clients: [
    service("batch", "client_credentials"),
    service("service-account", "client_credentials"),
    service("exchanger", TOKEN_EXCHANGE),
  ],
  features: {
    clientCredentials: { enabled: true },
    registration: { enabled: true },
    resourceIndicators: {
      enabled: true,
      useGrantedResource: () => true,
      getResourceServerInfo: (_, resource) => resourceServer(resource),
    },
  },
  // The service account's tokens are brief, so that a test can outlive one.
  ttl: { ClientCredentials: (_, __, client) => (client.clientId === "batch" ? 600 : 3) },
  extraTokenClaims: (_, { accountId }) => accountId && { tenant: `tenant-of-${accountId}` },
});

// oidc-provider leaves RFC 8693 to this extension point. It authenticates the client and signs.
provider.registerGrantType(
  TOKEN_EXCHANGE,
  async (context) => {
    const { client, params } = context.oidc;
    if (params.subject_token_type !== ACCESS_TOKEN) throw new errors.InvalidRequest("token type");
    const { payload } = await jwtVerify(params.subject_token, publicKey, { issuer }).catch(() => {
      throw new errors.InvalidGrant("subject_token");
    });
    const token = new provider.AccessToken({ accountId: payload.sub, client, scope: params.scope });
    token.resourceServer = new provider.ResourceServer(
      params.resource,
      resourceServer(params.resource),
    );
    context.body = {
      access_token: await token.save(),
      issued_token_type: ACCESS_TOKEN,
      token_type: "Bearer",
      expires_in: token.expiration,
    };
  },
  ["subject_token", "subject_token_type", "requested_token_type", "resource", "scope"],
);

server.on("request", provider.callback());
console.log(JSON.stringify({ issuer }));
