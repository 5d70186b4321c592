import {
  type Fields,
  isFields,
  isSendableHeaderValue,
  own,
  presentItems,
} from "../../base/fields.js";
import { memoize } from "../../base/lazy.js";
import type { Body, Operation, Parameter } from "../../contract/operation.js";
import { FORM_TYPE, isFormType, isJsonType } from "../media-type.js";
import { argumentOf, parameterError, valueOf } from "./arguments.js";
import { type BodyLayout, gatherBody, layOutBody, sendsJson } from "./body.js";
import { formText, queryPieces, type XmlWriter } from "./forms.js";
import { contentText, expand, toPairs } from "./styles.js";
import {
  encodeComponent,
  encodeLiteral,
  scalarText,
  encodeSegmentKeepingReserved,
} from "./text.js";

export type { BodyLayout } from "./body.js";
export type { FormPart } from "./forms.js";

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
    throw parameterError(
      map,
      `cannot hold "${taken[0]}", which this server does not let a call set`,
    );
}

function queryParameter(parameter: Parameter, value: unknown): string[] {
  // In a query, an empty list has nothing to clear.
  if (Array.isArray(value) && value.length === 0 && parameter.mediaType === undefined) return [];
  return queryPieces(parameter.name, value, parameter);
}

function wholeQuery({ mediaType = FORM_TYPE }: Parameter, value: unknown): string {
  if (!isFormType(mediaType)) return encodeComponent(contentText(value, mediaType));
  return isFields(value) ? formText(value) : encodeLiteral(scalarText(value));
}

function headerValue(parameter: Parameter, value: unknown): string {
  const text = expand(parameter.name, value, parameter, (piece) => piece);
  const sendable = isJsonType(parameter.mediaType ?? "") ? escapeBeyondAscii(text) : text;
  if (isSendableHeaderValue(sendable)) return sendable;
  throw parameterError(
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
    throw parameterError(
      parameter,
      "is sent as a cookie, which cannot hold semicolons, control characters or text beyond Latin-1",
    );
  };
  const encode = parameter.style === "cookie" ? verbatim : encodeComponent;
  return toPairs(parameter.name, value, parameter, encode).map(
    ([name, text]) => `${name === parameter.name ? name : encode(name)}=${text}`,
  );
}

type Template = Pick<Operation, "path" | "parameters">;

interface Variable {
  parameter: Parameter;
  /** It stands inside an OData string literal, as in `/Ports('{Name}')`. */
  isQuoted: boolean;
}

/** An operation's path, as encoded text and the variables that stand between. */
const piecesOf = memoize(({ path, parameters = [] }: Template): (string | Variable)[] =>
  path
    .replace(/#.*/s, "")
    .replace(/^(?!\/)/, "/")
    // Splitting on a group leaves the names at the odd positions.
    .split(/\{([^{}]+)\}/)
    .map((piece, index, pieces) => {
      if (index % 2 === 0) return encodeLiteral(piece);
      const declared = parameters.find((each) => each.in === "path" && each.name === piece);
      const quotes = (side: string[]): number => side.join("").split(/'|%27/).length - 1;
      return {
        parameter: declared ?? { name: piece, in: "path" },
        isQuoted: quotes(pieces.slice(0, index)) % 2 === 1 && quotes(pieces.slice(index)) > 0,
      };
    }),
);

function fillPath(operation: Template, wire: Fields): string {
  return piecesOf(operation)
    .map((piece) => (typeof piece === "string" ? piece : fill(piece, wire)))
    .join("");
}

function fill({ parameter, isQuoted }: Variable, wire: Fields): string {
  const value = valueOf(parameter, wire);
  // A literal writes a quote twice, and no value of it can be taken for a dot segment.
  if (isQuoted && typeof value === "string") return encodeComponent(value.replaceAll("'", "''"));
  if (parameter.style !== "segments" || value == null) return segment(parameter, value);

  const text = Array.isArray(value)
    ? presentItems(value).map(scalarText).join("/")
    : scalarText(value);
  const pieces = text.replace(/^\/|\/$/g, "").split("/");
  // A closing slash names a folder.
  return (
    pieces.map((piece) => segment(parameter, piece)).join("/") + (text.endsWith("/") ? "/" : "")
  );
}

function segment(parameter: Parameter, value: unknown): string {
  const encode = parameter.allowReserved ? encodeSegmentKeepingReserved : encodeComponent;
  const text = value == null ? "" : expand(parameter.name, value, parameter, encode);
  if (value == null || [text, scalarText(value)].some((form) => /^\.{0,2}$/.test(form))) {
    throw parameterError(parameter, 'is part of the path, so it cannot be empty, "." or ".."');
  }
  return text;
}
