/** A change to each request, by which a fix is tried before anything is written. */
export interface Trial {
  /** Moves the credential in the header `from` to the header `to`, behind another prefix. */
  credential?: { from: string; to: string; prefix: string };
  /** Texts to replace in the path and query. */
  url?: [from: string, to: string][];
  /** Added to the query. */
  query?: string;
  env?: Record<string, string>;
}

/** What the server's process reports, on one line of its stderr. */
export interface Sighting {
  sent?: true;
  /** A reply's headers about rate limits and authentication. */
  headers?: Record<string, string>;
  /** The origin that a redirect leads to, where the request was not sent. */
  elsewhere?: string;
}

export const SIGHTING = "mcpkiln-verify ";

/**
 * The module that Node loads before the built server. One call may make many requests, as with a
 * login, a redirect or a handler, so only there can they be counted and kept within the budget.
 */
export function observerModule(budget: number, { credential, url, query }: Trial): string {
  const source = `
    import { subscribe } from "node:diagnostics_channel";
    import { writeSync } from "node:fs";
    let { budget, credential, url, query } = ${JSON.stringify({ budget, credential, url, query })};
    const report = (seen) => writeSync(2, "\\n${SIGHTING}" + JSON.stringify(seen) + "\\n");
    const away = new Set();

    subscribe("undici:request:create", ({ request }) => {
      const { origin, headers, method } = request;
      if (method === "CONNECT" || String(origin).endsWith(".invalid")) return;
      if (away.has(String(origin))) report({ elsewhere: origin });
      if (away.has(String(origin)) || budget-- === 0) process.exit();
      report({ sent: true });
      for (const [from, to] of url ?? []) request.path = request.path.replaceAll(from, to);
      if (query) request.path += (request.path.includes("?") ? "&" : "?") + query;
      const at = headers.findIndex((name, index) => index % 2 === 0 && name === credential?.from);
      if (at < 0) return;
      headers.splice(at, 2, credential.to, credential.prefix + headers[at + 1].replace(/^\\w+ /, ""));
    });

    subscribe("undici:request:headers", ({ request, response }) => {
      const headers = {};
      for (let at = 0; at < response.headers.length; at += 2) {
        const [name, value] = [String(response.headers[at]).toLowerCase(), String(response.headers[at + 1])];
        if (/rate-?limit|^www-authenticate$/.test(name)) headers[name] = value.slice(0, 200);
        const isRedirect = name === "location" && response.statusCode >= 300;
        const to = isRedirect && URL.parse(value, request.origin)?.origin;
        if (to && to !== String(request.origin)) away.add(to);
      }
      report({ headers });
    });

    // A terminal's Ctrl-C reaches this process too, which may still have a record to delete.
    process.on("SIGINT", () => {}).on("newListener", (event, listener) => {
      if (event === "SIGINT") process.nextTick(() => process.off(event, listener));
    });`;
  return `data:text/javascript;base64,${Buffer.from(source).toString("base64")}`;
}
