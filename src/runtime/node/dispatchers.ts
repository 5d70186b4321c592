import { unescape } from "node:querystring";
import type { SecureContext } from "node:tls";
import type * as undici from "undici";
// @ts-expect-error Only the package root has types, but it loads fetch, WebSocket and much else.
import UntypedAgent from "undici/lib/dispatcher/agent.js";
import type { Environment } from "../base/caller.js";
import { ToolError } from "../../contract/errors.js";
import type { Logger } from "../base/logger.js";
import { reportPair } from "../upstream/auth/secrets.js";
import { readVariable } from "../upstream/settings.js";
import type { UpstreamOptions } from "../upstream/types.js";

const Agent: typeof undici.Agent = UntypedAgent;

/** Keep-alive connections, through the proxy that the environment names for the protocol. */
export async function createDispatcher(
  secure: boolean,
  { env, log, onSecret }: UpstreamOptions,
): Promise<undici.Dispatcher> {
  const connect = secure ? await trustSettings(env, log) : undefined;
  // The call's deadline is the only limit on a reply.
  const options = { connect, headersTimeout: 0, bodyTimeout: 0 };
  const proxy =
    (secure ? readProxy(env, "HTTPS_PROXY") : undefined) ?? readProxy(env, "HTTP_PROXY");
  if (proxy === undefined) return new Agent(options);

  if (proxy.password !== "")
    reportPair(unescape(proxy.username), unescape(proxy.password), onSecret);
  // Tunnelling needs the methods that only the package root installs.
  const { EnvHttpProxyAgent } = await import("undici");
  return new EnvHttpProxyAgent({
    ...options,
    httpProxy: proxy.href,
    httpsProxy: proxy.href,
    noProxy: readEitherCase(env, "NO_PROXY") ?? "",
    proxyTls: connect,
    // Company proxies tend to allow tunnels to port 443 only.
    proxyTunnel: false,
  });
}

function readEitherCase(env: Environment, name: string): string | undefined {
  return readVariable(env, name.toLowerCase()) ?? readVariable(env, name);
}

function readProxy(env: Environment, name: string): URL | undefined {
  const value = readEitherCase(env, name);
  if (value === undefined) return undefined;
  const address = value.includes("://") ? value : `http://${value}`;
  if (URL.canParse(address)) return new URL(address);
  throw new ToolError(
    "UPSTREAM_UNAVAILABLE",
    `${name} is not a URL such as http://proxy.example.com:3128.`,
    { retryable: false },
  );
}

/** Node reads `NODE_EXTRA_CA_CERTS` only as it starts, which is too early for a value in `.env`. */
async function trustSettings(
  env: Environment,
  log: Logger,
): Promise<{ secureContext: SecureContext } | undefined> {
  const file = readVariable(env, "NODE_EXTRA_CA_CERTS");
  if (file === undefined) return undefined;
  const [{ readFile }, tls] = await Promise.all([import("node:fs/promises"), import("node:tls")]);
  const extra = await readFile(file, "utf8").catch(() => undefined);
  if (extra === undefined) {
    log.warn({ file }, "NODE_EXTRA_CA_CERTS names a file that cannot be read, so it is ignored");
    return undefined;
  }
  // From Node 22.15, this includes the system's store when Node is told to use it.
  const { getCACertificates }: { getCACertificates?: () => string[]; rootCertificates: unknown } =
    tls;
  const trusted = getCACertificates?.() ?? tls.rootCertificates;
  return { secureContext: tls.createSecureContext({ ca: [...trusted, extra] }) };
}
