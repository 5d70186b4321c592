import type { ApiSettings } from "../../contract/api-settings.js";
import { ToolError } from "../../base/errors.js";
import type { UpstreamSettings } from "../base/settings.js";

export interface BaseUrl {
  /** The origin and base path, with no closing slash. */
  prefix: string;
  /** A query that every request carries, without its `?`. */
  query: string;
}

/** `server` is an operation's own, which may be relative to the API's. */
export function resolveBaseUrl(
  api: ApiSettings,
  settings: UpstreamSettings,
  server?: string,
): BaseUrl {
  const override = settings.baseUrl;
  const text = override ?? joinServer(api.baseUrl, server);
  if (text === undefined) throw unusable("The API's address is not set.");

  const source =
    override === undefined ? "The API's address in mcp.yaml or its spec" : "API_BASE_URL";
  if (!/^https?:\/\//i.test(text) || /[{}]/.test(text) || !URL.canParse(text)) {
    throw unusable(`${source} is not a complete http or https URL.`);
  }
  const url = new URL(text);
  if (url.username !== "" || url.password !== "") {
    throw unusable(
      `${source} holds a user name or password. Put them in API_AUTH, with api.auth of type basic.`,
    );
  }
  return { prefix: url.origin + url.pathname.replace(/\/+$/, ""), query: url.search.slice(1) };
}

function joinServer(base: string | undefined, server: string | undefined): string | undefined {
  if (server === undefined) return base;
  if (base === undefined || /[{}]/.test(server) || URL.canParse(server)) return server;
  const folder = base.replace(/\/*$/, "/");
  return URL.canParse(server, folder) ? new URL(server, folder).href : server;
}

function unusable(problem: string): ToolError {
  return new ToolError(
    "UPSTREAM_UNAVAILABLE",
    `${problem} Set API_BASE_URL to the API's URL, with any base path.`,
    {
      retryable: false,
      hint: "For example API_BASE_URL=https://api.example.com/v1, in .env or the host's configuration. Then restart the server.",
    },
  );
}
