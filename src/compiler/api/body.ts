import { isSendableHeaderValue } from "../../base/fields.js";
import { defined, listOf, pointerTo } from "../../base/json.js";
import { sortedBy } from "../../base/order.js";
import type { Encoding } from "../../contract/operation.js";
import {
  BINARY_TYPE,
  essenceOf,
  isConcreteType,
  isJsonLinesType,
  isMultipartType,
  isXmlType,
} from "../../wire/media-type.js";
import { otherCharsetOf } from "../../wire/request/labels.js";
import type { SpecSchema } from "../openapi/document.js";
import { schemaOf } from "../openapi/schemas.js";
import type { ApiBody, ApiParameter } from "./api.js";
import {
  isNeverText,
  isPrivateType,
  type MediaKind,
  mediaKind,
  mediaTypesIn,
} from "./media-type.js";
import { child, children, type Lowering, proseOf, type SpecNode, textOf, textsOf } from "./node.js";
import { canCarry, serialisationOf } from "./parameters.js";
import { requestObject, resolve } from "./schema/inspect.js";
import type { NamedSchemas, Schema } from "./schema/schema.js";
import { lowerXml, xmlPropertiesOf } from "./xml.js";

const PREFERENCE: MediaKind[] = ["json", "form", "multipart", "text", "binary"];

/** What can be written as plain text with no further rule. */
const SCALARS: Schema["kind"][] = ["string", "enum", "number", "boolean", "file"];

type Offer = [mediaType: string, media: SpecNode];

/** A body, and the `Content-Type` parameter if the caller must choose the type. */
interface LoweredBody {
  body: ApiBody;
  typeChoice?: ApiParameter;
}

/** `contentType` is the operation's header parameter of that name, which counts only beside a wildcard. */
export function lowerBody(
  lowering: Lowering,
  operation: SpecNode,
  contentType: ApiParameter | undefined,
): LoweredBody | undefined {
  const requestBody = child(lowering.document, operation, "requestBody");
  if (!requestBody) return undefined;
  const offers = offersOf(lowering, requestBody);
  const body = chooseBody(lowering, requestBody, offers);
  const [wildcard] = offers;
  if (!body || !wildcard || !contentType || offers.some(([type]) => isConcreteType(type)))
    return body && { body };

  const { named } = lowering.schemas;
  const { kind } = resolve(body.schema, named);
  const stated = resolve(contentType.schema, named);
  const listed = stated.kind === "enum" ? stated.values : undefined;
  const types = typesNamedBy(stated);
  // An example must not label every file, so without a single allowed value the file's own type is sent.
  if (kind === "file")
    return { body: { ...body, mediaType: (listed?.length === 1 && types[0]) || wildcard[0] } };

  const narrowed = (types.includes(String(stated.default)) ? [String(stated.default)] : types).map(
    (type): Offer => [type, wildcard[1]],
  );
  const typed = chooseBody(lowering, requestBody, narrowed) ?? body;
  if (kind !== "string") return { body: typed };
  const isSettled = new Set(types).size === 1;
  const description =
    body.schema.description ??
    (isSettled ? `The whole body as ${essenceOf(typed.mediaType)} text.` : undefined);
  return {
    body: {
      ...body,
      mediaType: typed.mediaType,
      schema: { ...body.schema, description },
      verbatim: true,
    },
    typeChoice: isSettled ? undefined : contentType,
  };
}

function typesNamedBy(header: Schema): string[] {
  const texts =
    header.kind === "enum" ? header.values : [header.default, ...(header.examples ?? [])];
  return textsOf(texts).flatMap(mediaTypesIn).filter(isConcreteType);
}

/** An optional body of any content, in a type that Swagger's `consumes` or a `Content-Type` parameter names. */
export function impliedBody(
  lowering: Lowering,
  { value, pointer }: SpecNode,
  contentType: ApiParameter | undefined,
): ApiBody | undefined {
  const types = contentType
    ? typesNamedBy(resolve(contentType.schema, lowering.schemas.named))
    : textsOf(value["x-consumes"]).flatMap(mediaTypesIn).filter(isConcreteType);
  const offers = types.map((type): Offer => {
    const schema = /^(?:form|multipart)$/.test(mediaKind(type)) ? { type: "object" } : undefined;
    return [type, { value: { schema }, pointer }];
  });
  const description = "The request's body, if it needs one. The API does not describe it.";
  return chooseBody(lowering, { value: { description }, pointer }, offers);
}

/** The one media type that the request is sent in, chosen for how much of the body it can carry. */
function chooseBody(
  lowering: Lowering,
  requestBody: SpecNode,
  offers: Offer[],
): ApiBody | undefined {
  const required = requestBody.value.required === true;
  const ranked = sortedBy(offers, rank);
  const multipart = ranked.find(([type]) => mediaKind(type) === "multipart");
  const [best] = ranked;
  if (!best) return undefined;

  let body = lowerMedia(lowering, ...best);
  // Only multipart carries files, so it wins where it has some.
  if (multipart && multipart !== best) {
    const alternative = lowerMedia(lowering, ...multipart);
    if (hasFile(alternative.schema, lowering.schemas.named)) body = alternative;
  }
  const description = proseOf(requestBody.value.description) ?? body.schema.description;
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
    Number(otherCharsetOf(mediaType) !== undefined),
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
    case "json": {
      const root = textOf(media.value["x-root"]);
      const inner = requestObject(schema, named)?.object.properties.find(
        ({ name }) => name === root,
      );
      return inner ? { mediaType, schema: inner.schema, root } : { mediaType, schema };
    }
    case "form":
      return { mediaType, schema, ...lowerParts(lowering, mediaType, media) };
    case "multipart": {
      const isWhole = kind === "string" && /boundary=|^multipart\/(?!form-data)/i.test(mediaType);
      if (!isWhole) return { mediaType, schema, ...lowerParts(lowering, mediaType, media) };
      const hint = `The whole ${mediaType} message, with its boundary lines.`;
      return { mediaType, schema: { ...schema, description: description ?? hint } };
    }
    case "text": {
      if (SCALARS.includes(kind)) return { mediaType, schema };
      const text: Schema = {
        kind: "string",
        pointer,
        description: asText(schema, mediaType, named),
      };
      const hasFields = requestObject(schema, named) !== undefined;
      const xml =
        isXmlType(mediaType) && (hasFields || kind === "array")
          ? lowerXml(lowering.document, media.value.schema as SpecSchema)
          : undefined;
      if (xml && hasFields) {
        const alternative = "The whole body as XML text, in place of the arguments for its fields.";
        return { mediaType, schema, xml, text: { ...text, description: alternative } };
      }
      const isList = xml !== undefined || (kind === "array" && isJsonLinesType(mediaType));
      return {
        mediaType,
        xml,
        schema: isList ? { kind: "union", pointer, members: [schema, text] } : text,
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

/** A body that cannot be built from arguments is written by the model, which then needs to know its fields. */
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

/** How the fields of a form or a multipart body are written, and in what order. */
function lowerParts(
  lowering: Lowering,
  mediaType: string,
  media: SpecNode,
): Pick<ApiBody, "encoding" | "order"> {
  const { document } = lowering;
  const isMultipart = isMultipartType(mediaType);
  const properties = xmlPropertiesOf(document, media.value.schema as SpecSchema | undefined);
  const declared = new Map(children(document, media, "encoding"));
  const entries = [...new Set([...declared.keys(), ...properties.keys()])].flatMap((name) => {
    const node = declared.get(name);
    const schema = properties.get(name);
    const stated =
      textOf(node?.value.contentType) ?? (isMultipart ? ownType(lowering, schema) : "");
    const types = mediaTypesIn(stated ?? "");
    const encoding: Encoding = defined({
      ...serialisationOf(node?.value ?? {}),
      mediaType: types.join(", ") || undefined,
      xml:
        types.length > 0 && types.every(isXmlType) ? lowerXml(document, schema, name) : undefined,
      headers: node && isMultipart ? fixedHeaders(lowering, node) : undefined,
    });
    return Object.keys(encoding).length > 0 ? [[name, encoding] as const] : [];
  });
  return {
    encoding: entries.length > 0 ? Object.fromEntries(entries) : undefined,
    order: isMultipart && properties.size > 1 ? [...properties.keys()] : undefined,
  };
}

/** In OpenAPI 3.1 a part's type may stand in its schema. `application/octet-stream` there only marks a file. */
function ownType({ document }: Lowering, node: SpecSchema | undefined): string | undefined {
  const schema = schemaOf(document, node);
  const { contentMediaType, contentEncoding } = schema.items
    ? schemaOf(document, schema.items)
    : schema;
  const isEncoded = contentEncoding !== undefined && contentEncoding !== "binary";
  return isEncoded || contentMediaType === BINARY_TYPE ? undefined : textOf(contentMediaType);
}

/** The headers of a part whose values the spec settles, such as a `Content-ID`. */
function fixedHeaders({ document }: Lowering, encoding: SpecNode): Encoding["headers"] {
  const entries = children(document, encoding, "headers").flatMap(([name, header]) => {
    const schema = child(document, header, "schema")?.value ?? {};
    const only = listOf(schema.enum).length === 1 ? listOf(schema.enum)[0] : undefined;
    const value = textOf(schema.const ?? only ?? schema.default);
    const isOurs = /^content-(?:type|disposition|length)$/i.test(name);
    return value && !isOurs && canCarry("header", name) && isSendableHeaderValue(value)
      ? [[name, value] as const]
      : [];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
