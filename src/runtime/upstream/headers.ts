import type { ApiSettings, HeaderSource } from "../../contract/api-settings.js";
import type { Caller } from "../base/caller.js";
import { ToolError } from "../../base/errors.js";
import type { Operation } from "../../contract/operation.js";
import { reportHeaderSecret } from "./secrets.js";
import { isConcreteType, isJsonType, JSON_TYPE } from "../../wire/media-type.js";
import type { UpstreamSettings } from "../base/settings.js";
import type { SecretListener } from "./types.js";
import { isSendableHeaderValue, valueAt } from "../../base/fields.js";

type Headers = Record<string, string>;

/** The headers that an operation sends unless something else sets them. */
export function defaultHeaders(api: ApiSettings, { method, accept = [] }: Operation): Headers {
  const declared = accept.filter(isConcreteType);
  const json = declared.filter(isJsonType);
  const others = declared.length > 0 ? [...declared, `${JSON_TYPE};q=0.9`] : [JSON_TYPE];
  const preferred = json.length > 0 ? json : others;
  return {
    // Without the wildcard, a reply or an error in a type that the spec forgot becomes a 406.
    accept: `${preferred.join(", ")}, */*;q=0.8`,
    // A HEAD asks for the size of the content, and not of its compressed form.
    "accept-encoding": method === "HEAD" ? "identity" : "gzip, deflate, br",
    "user-agent": "mcpkiln",
    ...api.quirks?.defaultHeaders,
  };
}

/** Sets a header. Cookies add up, and a later one replaces an earlier one of its name. */
export function setHeader(headers: Headers, name: string, value: string): void {
  const earlier = name === "cookie" ? headers[name] : undefined;
  if (earlier === undefined) {
    headers[name] = value;
    return;
  }
  const nameOf = (cookie: string): string | undefined => cookie.split("=", 1)[0];
  const replaced = new Set(value.split(/;\s*/).map(nameOf));
  const kept = earlier.split(/;\s*/).filter((cookie) => !replaced.has(nameOf(cookie)));
  headers[name] = [...kept, value].join("; ");
}

/** `api.headers` and `API_HEADERS`. They replace what arguments set, so a model cannot choose a tenant. */
export class ConfiguredHeaders {
  readonly #fixed = new Map<string, string>();
  readonly #claims: { name: string; claim: string; optional?: boolean }[] = [];
  /** The first header that cannot be sent. It refuses calls, and leaves the tools listed. */
  #unusable: { name: string; source: string } | undefined;

  constructor(
    sources: Record<string, HeaderSource>,
    { headers: overrides, variables }: UpstreamSettings,
    onSecret: SecretListener,
  ) {
    for (const [spelling, source] of Object.entries(sources)) {
      const name = spelling.toLowerCase();
      if ("claim" in source) {
        this.#claims.push({ name, ...source });
        continue;
      }
      if (Object.hasOwn(overrides, name)) continue;
      const value = "env" in source ? variables[source.env] : source.value;
      if (value === undefined && source.optional) continue;
      if (value === undefined || !isSendableHeaderValue(value)) {
        this.#unusable ??= {
          name,
          source: "env" in source ? source.env : `api.headers.${spelling}`,
        };
        continue;
      }
      this.#fixed.set(name, value);
      if ("env" in source) reportHeaderSecret(`${name} ${source.env}`, value, onSecret);
    }
    for (const [name, value] of Object.entries(overrides)) {
      this.#fixed.set(name, value);
      reportHeaderSecret(name, value, onSecret);
    }
  }

  /** Adds those that are the same for every caller. */
  addFixed(headers: Headers): void {
    if (this.#unusable) {
      const { name, source } = this.#unusable;
      throw new ToolError(
        "UNAUTHENTICATED",
        `The ${name} header needs ${source}, which is not set or cannot be sent.`,
        {
          hint: `Set ${source} to one line of Latin-1 text, and restart the server.`,
        },
      );
    }
    for (const [name, value] of this.#fixed) setHeader(headers, name, value);
  }

  addClaims(headers: Headers, caller: Caller): void {
    for (const { name, claim, optional } of this.#claims) {
      const value = valueAt(caller.claims, claim);
      const text = claimText(value);
      if (text !== undefined) headers[name] = text;
      else if (optional && value == null) delete headers[name];
      else {
        throw new ToolError(
          "FORBIDDEN",
          `The ${name} header needs the caller's "${claim}" claim, which is missing or cannot be sent.`,
          {
            hint: `Call over HTTP with an access token that has the "${claim}" claim.`,
          },
        );
      }
    }
  }
}

/** A long numeric claim was rounded when the token was read, and would name someone else. */
function claimText(value: unknown): string | undefined {
  const items: unknown[] = Array.isArray(value) ? value : [value];
  const isExact = items.every(
    (item) => typeof item === "string" || typeof item === "boolean" || Number.isSafeInteger(item),
  );
  const text = isExact ? items.join(",") : "";
  return text !== "" && isSendableHeaderValue(text) ? text : undefined;
}
