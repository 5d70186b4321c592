import type * as z from "zod";
import type { ApiSettings } from "../../contract/api-settings.js";
import { type Fields, isFields, own } from "../../base/fields.js";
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
import { argumentOf } from "../../wire/request/arguments.js";
import type { UpstreamSettings } from "../base/settings.js";
import { inputSchemaOf } from "../schema/check.js";
import { explainIssues, invalidArguments, plainMessage } from "../schema/issues.js";
import { toWire } from "../schema/wire.js";
import { likelyOptions, mapMembers, unwrap } from "../schema/walk.js";
import { type BaseUrl, resolveBaseUrl } from "./base-url.js";
import { defaultHeaders } from "./headers.js";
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

/**
 * The `propertyPath` style writes an object's property as `attrs.colour`, and a map's key as
 * `attrs[colour]`. Only the schema tells the two apart, so this puts the keys of maps in brackets
 * before the request is laid out. Undefined when no argument has that style.
 */
function mapKeyMarker(
  { parameters = [], body }: Operation,
  input: z.ZodType,
): ((wire: Fields) => Fields) | undefined {
  const inParameters = parameters.filter(({ style }) => style === "propertyPath").map(argumentOf);
  const inForm = Object.values(body?.encoding ?? {}).some(({ style }) => style === "propertyPath");
  if (inParameters.length === 0 && !inForm) return undefined;

  const isBound = (argument: string): boolean =>
    inParameters.includes(argument) ||
    own(body?.encoding, own(body?.aliases, argument) ?? argument)?.style === "propertyPath";
  return (wire) =>
    mapMembers(input, wire, (schema, value, argument) =>
      isBound(String(argument)) ? marked(schema, value) : value,
    ) as Fields;
}

function marked(schema: z.core.$ZodType | undefined, value: unknown): unknown {
  if (!schema || !(Array.isArray(value) || isFields(value))) return value;
  const { def } = unwrap(schema)._zod;
  if (def.type === "union") return marked(likelyOptions(def.options, value)[0], value);
  if (def.type === "intersection") return marked(def.right, marked(def.left, value));
  const copy = mapMembers(schema, value, marked);
  const isMap =
    def.type === "record" || (def.type === "object" && Object.keys(def.shape).length === 0);
  if (!isMap || !isFields(copy)) return copy;
  return Object.fromEntries(Object.entries(copy).map(([key, item]) => [`[${key}]`, item]));
}
