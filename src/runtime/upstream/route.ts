import type { ApiSettings } from "../../contract/api-settings.js";
import type { Fields } from "../../base/fields.js";
import type { Operation } from "../../contract/operation.js";
import { defaultEffect, isSafeMethod } from "../../wire/apis.js";
import { isJsonType } from "../../wire/media-type.js";
import { gatherBody } from "../../wire/request/body.js";
import { withEnvironment } from "../../wire/request/environment.js";
import {
  layOutRequest,
  outsideJson,
  type RequestLayout,
  type RequestShape,
  writesXml,
} from "../../wire/request/request.js";
import { forValidation } from "../../wire/schema/values.js";
import type { UpstreamSettings } from "../base/settings.js";
import { inputSchemaOf } from "../schema/check.js";
import { explainIssues, invalidArguments, plainMessage } from "../schema/issues.js";
import { toWire } from "../schema/wire.js";
import { type BaseUrl, resolveBaseUrl } from "./base-url.js";
import { defaultHeaders } from "./headers.js";
import { mapKeyMarker } from "./map-keys.js";
import type { Expectation } from "./reply/failure.js";
import { headerChoice } from "./reply/headers.js";

/** Gives the shape to lay a request out by. `wire` holds the arguments in their wire form. */
export type Reshape = (shape: RequestShape, wire: Fields) => RequestShape;

/** All that is the same for every call of one operation. */
export interface Route extends Expectation {
  api: ApiSettings;
  base: BaseUrl;
  headers: Readonly<Record<string, string>>;
  layOut(args: Fields, reshape?: Reshape): Promise<RequestLayout>;
}

export function planRoute(
  declared: Operation,
  api: ApiSettings,
  settings: UpstreamSettings,
): Route {
  const operation = api.argumentVariables
    ? withEnvironment(declared, (name) => settings.variables[name])
    : declared;
  const { quirks = {} } = api;
  const { accept } = operation;
  const schema = inputSchemaOf(declared);
  const checkBody = bodyRulesCheck(operation);
  const wireOptions = { dates: api.dates, outsideJson: outsideJson(operation) };
  const needsXml = writesXml(operation);
  const markMapKeys = mapKeyMarker(operation, schema);
  return {
    api,
    base: resolveBaseUrl(api, settings, operation.baseUrl),
    headers: defaultHeaders(api, operation),
    effect: operation.effect ?? defaultEffect(operation.method),
    envelope: operation.envelope ?? api.envelope,
    showsHeader: headerChoice(operation, api),
    exactText: operation.exactText && operation.method !== "HEAD",
    charset: operation.charset ?? api.charset,
    defaultLabel: quirks.defaultLabel,
    acceptsHtml: accept?.some((type) => type.includes("html")),
    htmlMeansLogin: quirks.htmlMeansLogin && !accept?.length,
    declaresJson: accept === undefined || (accept.length > 0 && accept.every(isJsonType)),
    forbiddenHint: isSafeMethod(operation.method) ? undefined : quirks.forbiddenWriteHint,
    async layOut(args, reshape) {
      checkBody?.(args);
      const wire = toWire(schema, args, wireOptions);
      const shape = reshape?.(operation, wire) ?? operation;
      const xml = needsXml ? await import("../../wire/request/xml.js") : undefined;
      return layOutRequest(shape, markMapKeys?.(wire) ?? wire, xml?.writeXml);
    },
  };
}

/** Builds the check of the rules that hold for a body as a whole, if it has any. */
function bodyRulesCheck({
  body,
  parameters = [],
}: Operation): ((args: Fields) => void) | undefined {
  if (body?.rules === undefined) return undefined;
  const rules = body.rules();
  return (args) => {
    const value = gatherBody(body, parameters, args);
    if (value === undefined || (body.textArgument && typeof value === "string")) return;
    const { error } = rules.safeParse(forValidation(value), { error: plainMessage });
    if (error) throw invalidArguments(explainIssues(error.issues, rules));
  };
}
