import type { ApiSettings } from "../api-settings.js";
import { schemaOf } from "../call/arguments.js";
import type { Environment } from "../caller.js";
import type { Operation } from "../operation.js";
import { toWire } from "../schema/wire.js";
import { type BaseUrl, resolveBaseUrl } from "./base-url.js";
import { bodyRulesCheck } from "./body-rules.js";
import { defaultHeaders } from "./headers.js";
import type { Expectation } from "./reply/read.js";
import { layOutRequest, outsideJson, type RequestLayout } from "./request.js";
import type { Fields } from "./values.js";

/** All that is the same for every call of one operation. */
export interface Route extends Expectation {
  base: BaseUrl;
  headers: Readonly<Record<string, string>>;
  layOut(args: Fields): RequestLayout;
}

const SAFE_METHODS = new Set(["GET", "HEAD", "OPTIONS"]);

export function planRoute(operation: Operation, api: ApiSettings, env: Environment): Route {
  const isSafe = SAFE_METHODS.has(operation.method);
  const schema = schemaOf(operation);
  const checkBody = bodyRulesCheck(operation);
  const wireOptions = { dates: api.dates, outsideJson: outsideJson(operation) };
  return {
    base: resolveBaseUrl(api, env, operation.baseUrl),
    headers: defaultHeaders(api, operation),
    effect: operation.effect ?? (isSafe ? "read" : "write"),
    envelope: (operation.envelope ?? api.envelope) || undefined,
    acceptsHtml: operation.accept?.some((type) => type.includes("html")),
    needsCsrfHint: api.dialect === "spring" && !isSafe,
    layOut(args) {
      checkBody?.(args);
      return layOutRequest(operation, toWire(schema, args, wireOptions));
    },
  };
}
