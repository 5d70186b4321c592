import { BINARY_TYPE, isMultipartType, isXmlType } from "../../wire/media-type.js";
import type { Encoding } from "../../contract/operation.js";
import { isSendableHeaderValue } from "../../base/fields.js";
import type { JsonSchema } from "../openapi/document.js";
import { schemaOf } from "../openapi/schemas.js";
import { defined } from "../../base/json.js";
import type { ApiBody } from "./api.js";
import { mediaTypesIn } from "./media-type.js";
import { child, children, type Lowering, type SpecNode, textOf } from "./node.js";
import { canCarry, serialisationOf } from "./parameters.js";
import { lowerXml, propertiesOf } from "./xml.js";

/** How the fields of a form or a multipart body are written, and in what order. */
export function lowerParts(
  lowering: Lowering,
  mediaType: string,
  media: SpecNode,
): Pick<ApiBody, "encoding" | "order"> {
  const { document } = lowering;
  const isMultipart = isMultipartType(mediaType);
  const properties = propertiesOf(document, media.value.schema as JsonSchema | undefined);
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
function ownType({ document }: Lowering, node: JsonSchema | undefined): string | undefined {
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
    const only: unknown =
      Array.isArray(schema.enum) && schema.enum.length === 1 ? schema.enum[0] : undefined;
    const value = textOf(schema.const ?? only ?? schema.default);
    const isOurs = /^content-(?:type|disposition|length)$/i.test(name);
    return value && !isOurs && canCarry("header", name) && isSendableHeaderValue(value)
      ? [[name, value] as const]
      : [];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
