import type { Body, Operation, Parameter } from "../../contract/operation.js";
import { argumentOf, refusal, valueOf } from "./arguments.js";
import { type BodyLayout, gatherBody, layOutBody, sendsJson } from "./body.js";
import { formText, queryPieces, type XmlWriter } from "./forms.js";
import { fillPath } from "./path.js";
import { encodeComponent, encodeLiteral } from "./percent.js";
import { contentText, expand, toPairs } from "./styles.js";
import { plainText } from "./text.js";
import { FORM_TYPE, isFormType, isJsonType } from "../media-type.js";
import { type Fields, isFields, isSendableHeaderValue, own } from "../../base/fields.js";

export type { BodyLayout } from "./body.js";
export type { Part } from "./forms.js";

/** An operation without its schemas. */
export type RequestShape = Omit<Operation, "input" | "body"> & { body?: Omit<Body, "rules"> };

export interface RequestLayout {
  method: string;
  /** The path and query, to follow the base URL. */
  url: string;
  /** From header and cookie parameters, in lower case. */
  headers: Record<string, string>;
  body?: BodyLayout;
}

/** Places arguments, in their wire form, in a request. Pure. Throws `INVALID_ARGUMENTS`. An operation that `writesXml` needs the writer. */
export function layOutRequest(
  operation: RequestShape,
  wire: Fields,
  writeXml?: XmlWriter,
): RequestLayout {
  const { method, parameters = [] } = operation;
  const query: string[] = [];
  const cookies: string[] = [];
  const headers: [string, string][] = [];
  for (const parameter of parameters) {
    const value = valueOf(parameter, wire);
    if (value == null) continue;
    if (isFields(value)) refuseReserved(operation, parameter, value);
    if (parameter.in === "query") query.push(...queryParameter(parameter, value));
    else if (parameter.in === "querystring") query.push(wholeQuery(parameter, value));
    else if (parameter.in === "cookie") cookies.push(...cookiePieces(parameter, value));
    else if (parameter.in === "header")
      headers.push([parameter.name.toLowerCase(), headerValue(parameter, value)]);
  }
  if (cookies.length > 0) headers.push(["cookie", cookies.join("; ")]);

  const url = withQuery(fillPath(operation, wire), query);
  const layout: RequestLayout = { method, url, headers: Object.fromEntries(headers) };
  if (!operation.body) return layout;
  const value = gatherBody(operation.body, parameters, wire);
  // Where the spec leaves the type of a text open, a parameter chooses it.
  const chosen = operation.body.verbatim ? layout.headers["content-type"] : undefined;
  const shape = chosen === undefined ? operation.body : { ...operation.body, mediaType: chosen };
  const body = layOutBody(shape, value, writeXml);
  if (body) layout.body = body;
  return layout;
}

export function writesXml({ body }: RequestShape): boolean {
  return [body, ...Object.values(body?.encoding ?? {})].some((each) => each?.xml !== undefined);
}

/** Tells which arguments travel outside JSON, where a service may write dates in another way. */
export function outsideJson(operation: RequestShape): (argument: string) => boolean {
  const { body, parameters = [] } = operation;
  const byArgument = new Map(parameters.map((parameter) => [argumentOf(parameter), parameter]));
  return (argument) => {
    const parameter = byArgument.get(argument);
    if (parameter) return !isJsonType(parameter.mediaType ?? "");
    if (body === undefined) return true;
    if (sendsJson(body.mediaType)) return false;
    // XML is read by the same mapper as JSON.
    if (body.xml) return false;
    const field = own(body.encoding, own(body.aliases, argument) ?? argument);
    return !isJsonType(field?.mediaType ?? "") && field?.xml === undefined;
  };
}

/** Adds encoded `name=value` pieces to a URL that may already have a query. */
export function withQuery(url: string, pieces: readonly string[]): string {
  const query = pieces.filter((piece) => piece !== "").join("&");
  if (query === "") return url;
  return `${url}${url.includes("?") ? "&" : "?"}${query}`;
}

/** A map that is spread into the query or cookies could repeat a name that the model may not set. */
function refuseReserved(
  { path, parameters = [] }: RequestShape,
  map: Parameter,
  value: Fields,
): void {
  if (argumentOf(map) === undefined || map.in === "path" || map.in === "header") return;
  const place = map.in === "cookie" ? "cookie" : "query";
  const reserved = [
    ...parameters.flatMap((each) =>
      each.in === place && argumentOf(each) === undefined ? each.name : [],
    ),
    ...(place === "query" ? new URLSearchParams(path.split("?")[1]).keys() : []),
  ].map((name) => name.toLowerCase());
  if (reserved.length === 0) return;
  const sent =
    map.in === "querystring" ? Object.entries(value) : toPairs(map.name, value, map, String);
  const taken = sent.find(([name]) =>
    reserved.includes(name.toLowerCase().replace(/\[\d*\]$/, "")),
  );
  if (taken)
    throw refusal(map, `cannot hold "${taken[0]}", which this server does not let a call set`);
}

function queryParameter(parameter: Parameter, value: unknown): string[] {
  // In a query, an empty list has nothing to clear.
  if (Array.isArray(value) && value.length === 0 && parameter.mediaType === undefined) return [];
  return queryPieces(parameter.name, value, parameter);
}

function wholeQuery({ mediaType = FORM_TYPE }: Parameter, value: unknown): string {
  if (!isFormType(mediaType)) return encodeComponent(contentText(value, mediaType));
  return isFields(value) ? formText(value) : encodeLiteral(plainText(value));
}

function headerValue(parameter: Parameter, value: unknown): string {
  const text = expand(parameter.name, value, parameter, (piece) => piece);
  const sendable = isJsonType(parameter.mediaType ?? "") ? escapeBeyondAscii(text) : text;
  if (isSendableHeaderValue(sendable)) return sendable;
  throw refusal(
    parameter,
    "is sent as a header, which cannot hold line breaks, control characters or text beyond Latin-1",
  );
}

function escapeBeyondAscii(json: string): string {
  return json.replace(
    /[\x7f-\uffff]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

function cookiePieces(parameter: Parameter, value: unknown): string[] {
  const verbatim = (text: string): string => {
    if (isSendableHeaderValue(text) && !text.includes(";")) return text;
    throw refusal(
      parameter,
      "is sent as a cookie, which cannot hold semicolons, control characters or text beyond Latin-1",
    );
  };
  const encode = parameter.style === "cookie" ? verbatim : encodeComponent;
  return toPairs(parameter.name, value, parameter, encode).map(
    ([name, text]) => `${name === parameter.name ? name : encode(name)}=${text}`,
  );
}
