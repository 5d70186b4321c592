import type { ApiSettings } from "../../contract/api-settings.js";
import { schemaOf } from "../core/validate.js";
import type { Environment } from "../base/caller.js";
import type { Operation } from "../../contract/operation.js";
import { toWire } from "../schema/wire.js";
import { type BaseUrl, resolveBaseUrl } from "./base-url.js";
import { bodyRulesCheck } from "./body-rules.js";
import { defaultHeaders } from "./headers.js";
import type { Expectation } from "./reply/read.js";
import { layOutRequest, outsideJson, type RequestLayout } from "../../contract/request/request.js";
import { mapKeyMarker } from "./spring-maps.js";
import type { Fields } from "../../contract/fields.js";

/** All that is the same for every call of one operation. */
export interface Route extends Expectation {
  base: BaseUrl;
  headers: Readonly<Record<string, string>>;
  /** Whether the service may want a media type of a request that has no body. */
  checksEmptyBody: boolean;
  layOut(args: Fields): RequestLayout;
}

const SAFE_METHODS = new Set(["GET", "HEAD", "OPTIONS"]);

export function planRoute(operation: Operation, api: ApiSettings, env: Environment): Route {
  const isSafe = SAFE_METHODS.has(operation.method);
  const isSpring = api.dialect === "spring";
  const schema = schemaOf(operation);
  const checkBody = bodyRulesCheck(operation);
  const wireOptions = { dates: api.dates, outsideJson: outsideJson(operation) };
  const markMapKeys = mapKeyMarker(operation, schema);
  return {
    base: resolveBaseUrl(api, env, operation.baseUrl),
    headers: defaultHeaders(api, operation),
    effect: operation.effect ?? (isSafe ? "read" : "write"),
    envelope: (operation.envelope ?? api.envelope) || undefined,
    acceptsHtml: operation.accept?.some((type) => type.includes("html")),
    refusesPages: isSpring && operation.accept === undefined,
    needsCsrfHint: isSpring && !isSafe,
    checksEmptyBody: isSpring,
    layOut(args) {
      checkBody?.(args);
      const wire = toWire(schema, args, wireOptions);
      return layOutRequest(operation, markMapKeys?.(wire) ?? wire);
    },
  };
}
