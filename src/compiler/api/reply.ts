import {
  type JsonObject,
  nonEmpty,
  objectOf,
  ownMember,
  pointerTo,
  valueAtPointer,
} from "../../base/json.js";
import { sortedBy } from "../../base/order.js";
import { isCredentialHeader, isPlumbingHeader, MONITOR_HEADERS } from "../../wire/reply-headers.js";
import type { OpenApiDocument } from "../openapi/document.js";
import { follow } from "../openapi/walk.js";
import type { ApiOperation, ApiReply } from "./api.js";
import { mediaKind, mediaTypesIn } from "./media-type.js";
import { children, type Lowering, type SpecNode } from "./node.js";
import { resolve } from "./schema/inspect.js";

export function startsJob({ value }: SpecNode): boolean {
  const created = ownMember(ownMember(value.responses, "201"), "headers") ?? {};
  return (
    Object.keys(created).some((name) => MONITOR_HEADERS.includes(name.toLowerCase())) ||
    ownMember(value.responses, "202") !== undefined ||
    value["x-ms-long-running-operation"] === true
  );
}

const STRUCTURE = ["properties", "additionalProperties", "items", "allOf", "anyOf", "oneOf"];

/** The success that an operation describes best: its lowest 2xx with content, or its default. */
export function lowerReply(lowering: Lowering, operation: SpecNode): ApiReply {
  const { document, schemas } = lowering;
  const responses = sortedBy(children(document, operation, "responses"), ([status]) => status);
  const successes = responses.filter(([status]) => status.startsWith("2"));
  const candidates =
    successes.length > 0 ? successes : responses.filter(([status]) => status === "default");
  const contents = candidates.map(([status, response]) => ({
    status: Number(status) || 200,
    offers: children(document, response, "content"),
  }));
  const { status, offers } = contents.find((each) => each.offers.length > 0) ??
    contents[0] ?? { status: 200, offers: [] };

  const everyOffer = contents.flatMap((each) => each.offers);
  const mediaTypes = [...new Set(everyOffer.flatMap(([key]) => mediaTypesIn(key)))];
  const [, media] =
    offers.find(([type]) => mediaKind(type) === "json") ??
    offers.find(([type]) => type === "*/*") ??
    [];
  const redirects = responses.filter(([code]) => code.startsWith("3"));
  const reply = { status, mediaTypes, ...headersOf(lowering, [...candidates, ...redirects]) };
  const holds = rawKindOf(lowering, everyOffer);
  if (holds) return { ...reply, holds };
  if (media?.value.schema === undefined) return reply;
  const schema = schemas.lower(media.value.schema, pointerTo(media.pointer, "schema"));
  return resolve(schema, schemas.named).kind === "file" ? reply : { ...reply, schema };
}

function rawKindOf({ document }: Lowering, offers: [string, SpecNode][]): ApiReply["holds"] {
  const kinds = offers.map(([type, media]) => {
    const schema = follow(document, media.value.schema);
    if (schema.format === "binary" || schema.type === "file") return "file";
    const isStructured = STRUCTURE.some((keyword) => keyword in schema);
    const isString = !isStructured && [schema.type ?? "string"].flat().includes("string");
    // A wildcard says only that the framework did not know.
    if (!isString || mediaKind(type) === "json" || /^(?:\*|application)\/\*/.test(type))
      return undefined;
    return mediaKind(type) === "binary" ? "file" : "text";
  });
  if (kinds.length === 0 || kinds.includes(undefined)) return undefined;
  return kinds.includes("text") ? "text" : "file";
}

function headersOf(
  { document }: Lowering,
  responses: [string, SpecNode][],
): Pick<ApiReply, "headers"> {
  const names = responses
    .flatMap(([, response]) => children(document, response, "headers"))
    .map(([name]) => name.trim().toLowerCase())
    .filter((name) => !isPlumbingHeader(name) && !isCredentialHeader(name));
  return names.length > 0 ? { headers: [...new Set(names)].sort() } : {};
}

/** The Link Objects of an operation's replies: https://spec.openapis.org/oas/v3.1.0#link-object */
export function linksOf(
  document: OpenApiDocument,
  { responses }: JsonObject,
): ApiOperation["links"] {
  const at = (reference: unknown): unknown =>
    typeof reference === "string" && reference.startsWith("#/")
      ? valueAtPointer(document, reference.slice(1))
      : undefined;
  const object = (value: unknown): JsonObject => objectOf(at(objectOf(value).$ref) ?? value);
  const links = Object.entries(object(responses))
    .flatMap(([status, response]) =>
      status.startsWith("2") ? Object.values(object(object(response).links)) : [],
    )
    .map(object)
    .flatMap((link) => {
      const operationId = link.operationId ?? object(at(link.operationRef)).operationId;
      const parameters = Object.entries(object(link.parameters))
        .filter(([, value]) => typeof value === "string" && value.startsWith("$response."))
        .map(([name]) => name.replace(/^(?:path|query)\./, ""));
      return typeof operationId === "string" ? [{ operationId, parameters }] : [];
    });
  return nonEmpty(links);
}
