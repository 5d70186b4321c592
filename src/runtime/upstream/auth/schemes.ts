import type { SecurityScheme, TokenPlacement } from "../../../contract/api-settings.js";
import { memoize } from "../../../base/lazy.js";
import type { Operation } from "../../../contract/operation.js";
import { encodeComponent } from "../../../wire/request/text.js";
import { own } from "../../../base/fields.js";
import { type Authenticator, type Credentials, placeToken, unsetHint } from "./credentials.js";
import { basicToken, reportPair, reportSecret, splitPair } from "../secrets.js";
import { declaredFlow } from "./oauth.js";
import type { AuthContext } from "./token-request.js";

/** A scheme of the spec, or `api.auth` seen as one. */
export type StaticScheme = SecurityScheme & TokenPlacement;

type Provided = StaticScheme & {
  secret: string | undefined;
  /** Present when the secret is an OAuth client, which must get a token. */
  flow?: ReturnType<typeof declaredFlow>;
};

const UNDECLARED_HINT =
  "The spec asks for no credential here. Add api.auth to mcp.yaml and set API_AUTH, or send a header with API_HEADERS.";

/** Credentials that come straight from the environment. `securityOf` gives an operation's alternatives. */
export function schemeAuthenticator(
  schemes: Record<string, StaticScheme>,
  securityOf: (operation: Operation) => string[][],
  context: AuthContext,
): Authenticator {
  const provided = Object.fromEntries(
    Object.entries(schemes).map(([name, scheme]) => [name, provide(scheme, context)]),
  );
  const schemesNamed = (names: string[]): Provided[] =>
    names.flatMap((name) => own(provided, name) ?? []);
  const chosen = memoize((operation: Operation) => choose(securityOf(operation).map(schemesNamed)));
  return (operation) => {
    const { flow, ...fixed } = chosen(operation);
    if (!flow) return fixed;
    return flow(operation.clientScopes).then((issued) => ({
      ...issued,
      headers: [...fixed.headers, ...issued.headers],
      query: fixed.query,
    }));
  };
}

function provide(scheme: StaticScheme, context: AuthContext): Provided {
  const { settings, onSecret } = context;
  const secret =
    scheme.variable === "API_AUTH" ? settings.auth : settings.variables[scheme.variable];
  if (secret !== undefined) {
    reportSecret(secret, onSecret);
    if (scheme.type === "basic" && !isEncodedBasic(secret))
      reportPair(...splitPair(secret), onSecret);
    // A bearer token has no colon, by RFC 6750.
    const tokenUrl = "tokenUrl" in scheme && /^\S+:/.test(secret) && scheme.tokenUrl;
    if (tokenUrl)
      return { ...scheme, secret, flow: declaredFlow({ ...scheme, tokenUrl, secret }, context) };
  }
  return { ...scheme, secret };
}

/** Specs overstate security, so when no alternative is complete, what there is of one is still sent. */
function choose(alternatives: Provided[][]): Credentials & Pick<Provided, "flow"> {
  const isSet = (scheme: Provided): boolean => scheme.secret !== undefined;
  const demanding = alternatives.filter((schemes) => schemes.length > 0);
  const isOptional = demanding.length < alternatives.length;
  const schemes =
    demanding.find((each) => each.every(isSet)) ??
    (isOptional ? undefined : demanding.find((each) => each.some(isSet))) ??
    [];

  const meant = schemes.length > 0 ? schemes : demanding.flat();
  const said = [...new Set(meant)].flatMap(({ variable, description }) =>
    description ? `The spec says of ${variable}: ${description}` : [],
  );
  const hint = [hintFor(schemes, demanding), ...said].join(" ");
  const credentials: Credentials = { headers: [], query: [], hint };
  for (const scheme of schemes) {
    if (scheme.secret !== undefined && !scheme.flow) present(scheme, scheme.secret, credentials);
  }
  return { ...credentials, flow: schemes.find(({ flow }) => flow)?.flow };
}

function present(scheme: StaticScheme, secret: string, { headers, query }: Credentials): void {
  const { variable } = scheme;
  if (scheme.type !== "apiKey") {
    const isPair = scheme.type === "basic" && !isEncodedBasic(secret);
    headers.push(
      placeToken(isPair ? `Basic ${basicToken(...splitPair(secret))}` : secret, scheme, variable),
    );
  } else if (scheme.in === "query") {
    query.push(`${encodeComponent(scheme.name)}=${encodeComponent(secret)}`);
  } else if (scheme.in === "cookie") {
    headers.push(placeToken(secret, { header: "cookie", prefix: `${scheme.name}=` }, variable));
  } else {
    headers.push(
      placeToken(secret, { header: scheme.name, prefix: scheme.prefix ?? "" }, variable),
    );
  }
}

function isEncodedBasic(secret: string): boolean {
  return /^basic [^:]+$/i.test(secret);
}

function hintFor(sent: Provided[], alternatives: Provided[][]): string {
  if (alternatives.length === 0) return UNDECLARED_HINT;
  if (sent.length === 0)
    return unsetHint([...new Set(alternatives.map(variablesOf))].join(", or "));
  const missing = sent.filter((scheme) => scheme.secret === undefined);
  if (missing.length > 0)
    return `This operation also needs ${variablesOf(missing)}. Set it and restart the server.`;
  const mayLackPrefix = sent.some(
    (scheme) =>
      scheme.type === "apiKey" &&
      /^authorization$/i.test(scheme.name) &&
      !scheme.prefix &&
      !scheme.secret?.includes(" "),
  );
  const advice = mayLackPrefix ? ' It is sent as it is, so it may need "Bearer " in front.' : "";
  return `The API refused the credential in ${variablesOf(sent)}. Check that it is right and has not expired.${advice}`;
}

function variablesOf(schemes: Provided[]): string {
  return schemes
    .map(({ type, variable }) => (type === "basic" ? `${variable} (as id:secret)` : variable))
    .join(" and ");
}
