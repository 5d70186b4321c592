import { BlockList, isIP } from "node:net";
import { unescape } from "node:querystring";
import type * as undici from "undici";
// This is an internal of undici, so projects pin its version, and their build fails if the file is gone.
// @ts-expect-error Only the package root has types, but it loads fetch, WebSocket and much else.
import UntypedAgent from "undici/lib/dispatcher/agent.js";
import { ToolError } from "../../base/errors.js";
import type { TransportOptions } from "../upstream/net/transport.js";
import { reportPair } from "../upstream/secrets.js";

export const Agent: typeof undici.Agent = UntypedAgent;

/** Pools of keep-alive connections, direct or through the proxy that the settings name. */
export class Dispatchers {
  readonly #options: TransportOptions;
  readonly #directRanges: BlockList | undefined;
  readonly #open = new Map<string, Promise<undici.Dispatcher>>();

  constructor(options: TransportOptions) {
    const { httpProxy, httpsProxy } = options.network;
    this.#options = options;
    this.#directRanges = httpProxy || httpsProxy ? noProxyRanges(options) : undefined;
  }

  for(url: string): Promise<undici.Dispatcher> {
    const secure = url.startsWith("https:");
    const direct = this.#directRanges === undefined || isInRange(url, this.#directRanges);
    const key = `${secure} ${direct}`;
    const dispatcher = this.#open.get(key) ?? createDispatcher(secure, direct, this.#options);
    this.#open.set(key, dispatcher);
    return dispatcher;
  }

  async close(): Promise<void> {
    const open = [...this.#open.values()];
    this.#open.clear();
    await Promise.allSettled(open.map(async (dispatcher) => (await dispatcher).destroy()));
  }
}

async function createDispatcher(
  secure: boolean,
  direct: boolean,
  { network, clientCertificate, log, onSecret }: TransportOptions,
): Promise<undici.Dispatcher> {
  const ca = secure && network.caFile ? await trusted(network.caFile, log) : undefined;
  const trusting = ca && { secureContext: (await import("node:tls")).createSecureContext({ ca }) };
  const connect =
    secure && clientCertificate
      ? {
          secureContext: await (
            await import("./client-certificate.js")
          ).presenting(clientCertificate, ca),
        }
      : trusting;
  // The call's deadline is the only limit on a reply.
  const options = { connect, headersTimeout: 0, bodyTimeout: 0 };
  const [variable, address] =
    secure && network.httpsProxy
      ? ["HTTPS_PROXY", network.httpsProxy]
      : ["HTTP_PROXY", network.httpProxy];
  if (direct || address === undefined) return new Agent(options);

  const proxy = parseProxy(variable, address);
  if (proxy.password !== "")
    reportPair(unescape(proxy.username), unescape(proxy.password), onSecret);
  // Tunnelling needs the methods that only the package root installs. It is CommonJS, so in a
  // bundle its chunk has a default export and no named ones.
  const { EnvHttpProxyAgent } = (await import("undici")).default;
  return new EnvHttpProxyAgent({
    ...options,
    httpProxy: proxy.href,
    httpsProxy: proxy.href,
    noProxy: network.noProxy ?? "",
    proxyTls: trusting,
    requestTls: connect,
    // Company proxies tend to allow tunnels to port 443 only.
    proxyTunnel: false,
  });
}

function parseProxy(variable: string, value: string): URL {
  const address = value.includes("://") ? value : `http://${value}`;
  if (URL.canParse(address)) return new URL(address);
  throw new ToolError(
    "UPSTREAM_UNAVAILABLE",
    `${variable} is not a URL such as http://proxy.example.com:3128.`,
    { retryable: false },
  );
}

/** The CIDR ranges in `NO_PROXY`. undici matches its other entries. */
function noProxyRanges({ network, log }: TransportOptions): BlockList {
  const ranges = new BlockList();
  for (const entry of network.noProxy?.split(/[,\s]/).filter((each) => each.includes("/")) ?? []) {
    const [, address = "", prefix] = /^\[?(.*?)\]?\/(\d+)$/.exec(entry) ?? [];
    try {
      ranges.addSubnet(address, Number(prefix), familyOf(address));
    } catch {
      log.warn({ entry }, "NO_PROXY has an entry that is not a range such as 10.0.0.0/8");
    }
  }
  return ranges;
}

/** As in curl and Go, a range matches only a URL that has an address in it. Names are not resolved. */
function isInRange(url: string, ranges: BlockList): boolean {
  const host = URL.canParse(url) ? new URL(url).hostname.replace(/^\[|\]$/g, "") : "";
  return isIP(host) !== 0 && ranges.check(host, familyOf(host));
}

function familyOf(address: string): "ipv4" | "ipv6" {
  return isIP(address) === 6 ? "ipv6" : "ipv4";
}

/** Node reads `NODE_EXTRA_CA_CERTS` only as it starts, which is too early for a value in `.env`. */
async function trusted(file: string, log: TransportOptions["log"]): Promise<string[] | undefined> {
  const [{ readFile }, tls] = await Promise.all([import("node:fs/promises"), import("node:tls")]);
  const extra = await readFile(file, "utf8").catch(() => undefined);
  if (extra === undefined) {
    log.warn({ file }, "NODE_EXTRA_CA_CERTS names a file that cannot be read, so it is ignored");
    return undefined;
  }
  // From Node 22.15, this includes the system's store when Node is told to use it.
  const { getCACertificates }: { getCACertificates?: () => string[]; rootCertificates: unknown } =
    tls;
  return [...(getCACertificates?.() ?? tls.rootCertificates), extra];
}
