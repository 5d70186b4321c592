/** A change to each request of one call, by which a fix is tried before anything is written. */
export interface Trial {
  /** Sends the token in `variable` in the header `to`, and no longer in `from`. */
  credential?: { variable: string; from?: string; to: string; prefix: string };
  /** Texts to replace in the path and query. */
  url?: [from: string, to: string][];
  /** Added to the query. */
  query?: string;
  /** The call goes to a server of its own, which has these variables. */
  env?: Record<string, string>;
}

/** What the server's process reports, on one line of its stderr. */
export interface Sighting {
  sent?: true;
  /** A reply's headers about rate limits, authentication and sample data. */
  headers?: Record<string, string>;
  /** The origin that a redirect leads to, where the request was not sent. */
  elsewhere?: string;
}

export const OBSERVER_KEY = "mcpkiln-verify";

/** The `_meta` of a call, which tells the observer how many requests it may make. */
export function observerOrders(
  budget: number,
  { credential, url, query }: Trial = {},
): Record<string, string> {
  return {
    [OBSERVER_KEY]: Buffer.from(JSON.stringify({ budget, credential, url, query })).toString(
      "base64",
    ),
  };
}

const SOURCE = String.raw`
  import { subscribe } from "node:diagnostics_channel";
  import { writeSync } from "node:fs";
  const report = (seen) => writeSync(2, "\n${OBSERVER_KEY}" + JSON.stringify(seen) + "\n");
  let [orders, away] = [{}, undefined];

  // Unlike "on", this does not start the stream before the server listens.
  process.stdin.prependListener("data", (chunk) => {
    const [, encoded] = /"${OBSERVER_KEY}":"(.*?)"/.exec(chunk) ?? [];
    if (encoded) [orders, away] = [JSON.parse(Buffer.from(encoded, "base64")), undefined];
  });

  subscribe("undici:request:create", ({ request }) => {
    const { origin, headers, method } = request;
    const { credential, url = [], query } = orders;
    if (method === "CONNECT" || String(origin).endsWith(".invalid")) return;
    if (String(origin) === away) report({ elsewhere: away });
    if (String(origin) === away || orders.budget-- === 0) process.exit();
    report({ sent: true });
    for (const [from, to] of url) request.path = request.path.replaceAll(from, to);
    if (query) request.path += (request.path.includes("?") ? "&" : "?") + query;
    if (!credential) return;
    for (let at = headers.length - 2; at >= 0; at -= 2)
      if ([credential.from, credential.to].includes(headers[at])) headers.splice(at, 2);
    request.addHeader(credential.to, credential.prefix + process.env[credential.variable].trim());
  });

  subscribe("undici:request:headers", ({ request, response }) => {
    const headers = {};
    for (let at = 0; at < response.headers.length; at += 2) {
      const [name, value] = response.headers.slice(at, at + 2).map(String);
      if (/rate-?limit|^(?:www-authenticate|x-sample-data)$/i.test(name)) headers[name.toLowerCase()] = value;
      const to = /^location$/i.test(name) && response.statusCode >= 300 && URL.parse(value, request.origin);
      if (to && to.origin !== String(request.origin)) away = to.origin;
    }
    report({ headers });
  });

  // A terminal's Ctrl-C reaches this process too, which may still have a record to delete.
  process.on("SIGINT", () => {}).on("newListener", (event, listener) => {
    if (event === "SIGINT") process.nextTick(() => process.off(event, listener));
  });`;

/**
 * The module that Node loads before the built server. One call may make many requests, as with a
 * login, a redirect or a handler, so only there can they be counted and kept within the budget.
 */
export const OBSERVER = `data:text/javascript;base64,${Buffer.from(SOURCE).toString("base64")}`;
