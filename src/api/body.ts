import type { Serialisation } from "../runtime/operation.js";
import { pointerTo } from "../text/json.js";
import { sortedBy } from "../text/order.js";
import type { ApiBody } from "./api.js";
import { essenceOf, type MediaKind, mediaKind } from "./media-type.js";
import { child, children, type Lowering, type SpecNode, textOf } from "./node.js";
import { serialisationOf } from "./parameters.js";
import { requestObject, resolve } from "./schema/inspect.js";
import type { NamedSchemas, Schema } from "./schema/schema.js";

const PREFERENCE: MediaKind[] = ["json", "form", "multipart", "text", "binary"];

/** The one media type that the request is sent in, chosen for how much of the body it can carry. */
export function lowerBody(lowering: Lowering, operation: SpecNode): ApiBody | undefined {
  const requestBody = child(lowering.document, operation, "requestBody");
  if (!requestBody) return undefined;
  const required = requestBody.value.required === true;
  const offers = children(lowering.document, requestBody, "content");
  const ranked = sortedBy(offers, ([type]) => rank(type));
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

function rank(mediaType: string): string {
  const essence = essenceOf(mediaType);
  const kind = PREFERENCE.indexOf(essence === "*/*" ? "text" : mediaKind(essence));
  const isPlain = essence === "application/json" || essence === "multipart/form-data";
  return `${kind}${Number(!isPlain)}${Number(essence.includes("*"))}${essence}`;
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
    case "text":
      if (kind === "string" || kind === "enum" || kind === "file") return { mediaType, schema };
      return {
        mediaType,
        schema: { kind: "string", pointer, description: asText(schema, mediaType, named) },
      };
    case "binary":
      return {
        mediaType,
        schema: kind === "string" ? schema : { kind: "file", pointer, description },
      };
  }
}

/** A wildcard cannot be sent as a Content-Type. A file's own type replaces one such as `image/*`. */
function concreteType(declared: string, kind: Schema["kind"]): string {
  const essence = essenceOf(declared);
  if (!essence.includes("*") && essence.includes("/")) return declared;
  if (essence === "text/*") return "text/plain";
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
  const isFile = (candidate: Schema): boolean => resolve(candidate, named).kind === "file";
  return (requestObject(schema, named)?.object.properties ?? []).some((property) => {
    const field = resolve(property.schema, named);
    return isFile(field) || (field.kind === "array" && isFile(field.items));
  });
}

function encodingOf(
  lowering: Lowering,
  media: SpecNode,
): Record<string, Serialisation> | undefined {
  const entries = children(lowering.document, media, "encoding").flatMap(([name, { value }]) => {
    const encoding = { ...serialisationOf(value), mediaType: textOf(value.contentType) };
    return Object.values(encoding).some((setting) => setting !== undefined)
      ? [[name, encoding] as const]
      : [];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
