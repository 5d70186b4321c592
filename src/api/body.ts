import type { Serialisation } from "../contract/operation.js";
import { pointerTo } from "../text/json.js";
import { sortedBy } from "../text/order.js";
import type { ApiBody } from "./api.js";
import {
  essenceOf,
  isJsonLinesType,
  isNeverText,
  isPrivateType,
  type MediaKind,
  mediaKind,
  mediaTypesIn,
} from "./media-type.js";
import { child, children, type Lowering, type SpecNode, textOf } from "./node.js";
import { serialisationOf } from "./parameters.js";
import { requestObject, resolve } from "./schema/inspect.js";
import type { NamedSchemas, Schema } from "./schema/schema.js";

const PREFERENCE: MediaKind[] = ["json", "form", "multipart", "text", "binary"];

/** What can be written as plain text with no further rule. */
const SCALARS: Schema["kind"][] = ["string", "enum", "number", "boolean", "file"];

type Offer = [mediaType: string, media: SpecNode];

/** The one media type that the request is sent in, chosen for how much of the body it can carry. */
export function lowerBody(lowering: Lowering, operation: SpecNode): ApiBody | undefined {
  const requestBody = child(lowering.document, operation, "requestBody");
  if (!requestBody) return undefined;
  const required = requestBody.value.required === true;
  const ranked = sortedBy(offersOf(lowering, requestBody), rank);
  const multipart = ranked.find(([type]) => mediaKind(type) === "multipart");
  const [best] = ranked;
  if (!best) return undefined;

  let body = lowerMedia(lowering, ...best);
  // Only multipart carries files, so it wins where it has some.
  if (multipart && multipart !== best) {
    const alternative = lowerMedia(lowering, ...multipart);
    if (hasFile(alternative.schema, lowering.schemas.named)) body = alternative;
  }
  const description = textOf(requestBody.value.description) ?? body.schema.description;
  return { ...body, required, schema: { ...body.schema, description } };
}

/** A body that names no usable media type is taken to allow any. */
function offersOf(lowering: Lowering, requestBody: SpecNode): Offer[] {
  const offers = children(lowering.document, requestBody, "content").flatMap(([key, media]) => {
    const types = mediaTypesIn(key);
    return (types.length > 0 ? types : ["application/*"]).map((type): Offer => [type, media]);
  });
  if (offers.length > 0 || requestBody.value.required !== true) return offers;
  return [["application/*", { value: {}, pointer: requestBody.pointer }]];
}

function rank([mediaType, media]: Offer): string {
  const essence = essenceOf(mediaType);
  const kind = /^(\*|application)\/\*$/.test(essence) ? "text" : mediaKind(essence);
  const isPlain = essence === "application/json" || essence === "multipart/form-data";
  return [
    kind === "text" || kind === "binary" ? 2 : Number(media.value.schema === undefined),
    PREFERENCE.indexOf(kind),
    Number(!isPlain),
    // Specs give one schema to every kind of patch, and only a list of steps is a JSON Patch.
    Number(essence.includes("json-patch")),
    Number(essence.includes("*")),
    essence,
  ].join("");
}

function lowerMedia(
  lowering: Lowering,
  declared: string,
  media: SpecNode,
): Omit<ApiBody, "required"> {
  const { named } = lowering.schemas;
  const pointer = pointerTo(media.pointer, "schema");
  const schema = lowering.schemas.lower(media.value.schema ?? {}, pointer);
  const { kind } = resolve(schema, named);
  const mediaType = concreteType(declared, kind);
  const { description } = schema;

  switch (mediaKind(mediaType)) {
    case "json":
      return { mediaType, schema };
    case "form":
    case "multipart":
      return { mediaType, schema, encoding: encodingOf(lowering, media) };
    case "text": {
      if (SCALARS.includes(kind)) return { mediaType, schema };
      const text: Schema = {
        kind: "string",
        pointer,
        description: asText(schema, mediaType, named),
      };
      const isLines = kind === "array" && isJsonLinesType(mediaType);
      return {
        mediaType,
        schema: isLines ? { kind: "union", pointer, members: [schema, text] } : text,
      };
    }
    case "binary": {
      const isKept =
        (kind === "string" && !isNeverText(mediaType)) ||
        (isPrivateType(mediaType) && requestObject(schema, named));
      return { mediaType, schema: isKept ? schema : { kind: "file", pointer, description } };
    }
  }
}

/** A wildcard cannot be sent as a Content-Type. A file's own type replaces one such as `image/*`. */
function concreteType(declared: string, kind: Schema["kind"]): string {
  const essence = essenceOf(declared);
  if (!essence.includes("*")) return declared;
  // A service that takes a string in any type reads it raw, and would keep JSON's quotes.
  if (essence === "text/*" || (essence === "*/*" && kind === "string")) return "text/plain";
  if (essence === "multipart/*") return "multipart/form-data";
  if (/^(image|audio|video)\//.test(essence)) return declared;
  return kind === "file" ? "application/octet-stream" : "application/json";
}

/** An XML or CSV body is written by the model, which then needs to know its fields. */
function asText(schema: Schema, mediaType: string, named: NamedSchemas): string {
  const fields = requestObject(schema, named)?.object.properties.map(({ name }) => name);
  const listed = fields?.length ? ` Its fields are ${fields.join(", ")}.` : "";
  return `${schema.description ?? ""} The whole body as ${essenceOf(mediaType)} text.${listed}`.trim();
}

function hasFile(schema: Schema, named: NamedSchemas): boolean {
  const properties = requestObject(schema, named)?.object.properties ?? [];
  const fields = new Set(properties.map((property) => property.schema));
  for (const field of fields) {
    const resolved = resolve(field, named);
    if (resolved.kind === "file") return true;
    if (resolved.kind === "array") fields.add(resolved.items);
    if (resolved.kind === "union") for (const member of resolved.members) fields.add(member);
  }
  return false;
}

function encodingOf(
  lowering: Lowering,
  media: SpecNode,
): Record<string, Serialisation> | undefined {
  const entries = children(lowering.document, media, "encoding").flatMap(([name, { value }]) => {
    const mediaType = mediaTypesIn(textOf(value.contentType) ?? "").join(", ") || undefined;
    const encoding = { ...serialisationOf(value), mediaType };
    return Object.values(encoding).some((setting) => setting !== undefined)
      ? [[name, encoding] as const]
      : [];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
