import type { Body, Encoding, Serialisation, XmlShape } from "../../contract/operation.js";
import { FileValue } from "../schema/file-value.js";
import { essenceOf, isConcreteType, isFormType, isJsonType, JSON_TYPE } from "../media-type.js";
import { type Fields, isFields, own, presentEntries, presentItems } from "../../base/fields.js";
import { labelled, labelledText, otherCharsetOf, withCharset } from "./labels.js";
import { encodeComponent, encodeKeepingReserved, jsonText, scalarText } from "./text.js";
import { toLeaves, toPairs } from "./styles.js";

export interface FormPart {
  name: string;
  contentType?: string;
  headers?: Record<string, string>;
  value: string | FileValue;
}

/** It is passed in, so that only a server that sends XML loads the library for it. */
export type XmlWriter = (shape: XmlShape, value: unknown) => string;

/** One parameter or form field, as `name=value` pieces. */
export function queryPieces(name: string, value: unknown, how: Serialisation): string[] {
  const encode = how.allowReserved ? encodeKeepingReserved : encodeComponent;
  return toPairs(name, value, how, encode).map(([key, text]) => `${encodeComponent(key)}=${text}`);
}

export function formText(
  fields: Fields,
  encoding?: Body["encoding"],
  writeXml?: XmlWriter,
): string {
  return presentEntries(fields)
    .flatMap(([name, value]) => {
      const how = own(encoding, name) ?? {};
      if (hasStyle(how)) return queryPieces(name, value, { ...how, mediaType: undefined });
      return contentParts(name, value, how, writeXml).flatMap((part) =>
        queryPieces(name, part.value, {}),
      );
    })
    .join("&");
}

export function multipartParts(
  fields: Fields,
  { mediaType, encoding, order = [] }: Pick<Body, "mediaType" | "encoding" | "order">,
  writeXml?: XmlWriter,
): FormPart[] {
  const charset = otherCharsetOf(mediaType);
  return inOrder(presentEntries(fields), order).flatMap(([name, value]) => {
    const how = own(encoding, name) ?? {};
    const parts = hasStyle(how)
      ? styledParts(name, value, how, writeXml)
      : contentParts(name, value, how, writeXml);
    return parts.map((part) => ({
      ...labelledPart(part, charset),
      ...(how.headers && { headers: how.headers }),
    }));
  });
}

/** Receivers such as S3 ignore what follows a file, so fields that the schema lacks go before the first. */
function inOrder(entries: [string, unknown][], order: string[]): [string, unknown][] {
  const known = order.flatMap((name) => entries.filter(([key]) => key === name));
  const others = entries.filter((entry) => !known.includes(entry));
  const firstFile = known.findIndex(([, value]) => holdsFile(value));
  const sorted = others.toSorted(([, a], [, b]) => Number(holdsFile(a)) - Number(holdsFile(b)));
  return known.toSpliced(firstFile < 0 ? known.length : firstFile, 0, ...sorted);
}

/** A text field that has no type of its own is in the charset of the whole body. */
function labelledPart(part: FormPart, charset: string | undefined): FormPart {
  const declared = part.contentType ?? (charset && withCharset("text/plain", charset));
  if (typeof part.value !== "string" || declared === undefined) return part;
  const { mediaType, text } = (isJsonType(declared) ? labelled : labelledText)(
    declared,
    part.value,
  );
  return { ...part, contentType: mediaType, value: text };
}

function styledParts(
  name: string,
  value: unknown,
  how: Encoding,
  writeXml?: XmlWriter,
): FormPart[] {
  // A field that is declared as a document stays one, though generators put `style: form` on every field.
  if (how.style === "form" && how.mediaType !== undefined && isFields(value))
    return contentParts(name, value, how, writeXml);
  // Files cannot be joined into one value, whatever the style says.
  const leaves = toLeaves(name, value, holdsFile(value) ? { ...how, explode: true } : how);
  if (leaves) return leaves.map(([key, leaf]) => toPart(key, leaf, how, writeXml));
  return toPairs(name, value, { ...how, mediaType: undefined }, (text) => text).map(
    ([key, text]) => ({ name: key, value: text }),
  );
}

/** OpenAPI writes a field by its style if it states one, and otherwise by its content type. */
function hasStyle(how: Serialisation): boolean {
  return how.style !== undefined || how.explode !== undefined || how.allowReserved !== undefined;
}

/** A part for each item of an array, unless the field as a whole is declared to be one document. */
function contentParts(
  name: string,
  value: unknown,
  how: Encoding,
  writeXml?: XmlWriter,
): FormPart[] {
  const isOneDocument =
    (isJsonType(how.mediaType ?? "") || how.xml?.root.items) && !holdsFile(value);
  const items = Array.isArray(value) && !isOneDocument ? presentItems(value) : [value];
  return items.map((item) => toPart(name, item, how, writeXml));
}

function toPart(name: string, value: unknown, how: Encoding, writeXml?: XmlWriter): FormPart {
  const types = how.mediaType?.split(", ") ?? [];
  if (value instanceof FileValue) {
    // Where there is a choice, the file's own type makes it.
    const contentType = types.length === 1 ? types.find(isConcreteType) : undefined;
    return { name, ...(contentType && { contentType }), value };
  }
  const concrete = types.filter(isConcreteType);
  if (!isFields(value) && !Array.isArray(value)) {
    const [contentType] = concrete;
    return { name, ...(contentType && { contentType }), value: scalarContent(value, contentType) };
  }
  if (how.xml && writeXml)
    return { name, contentType: concrete[0], value: writeXml(how.xml, value) };
  const form = concrete.find(isFormType);
  if (form && isFields(value)) return { name, contentType: form, value: formText(value) };
  // JSON is valid YAML, and valid plain text.
  const fitting =
    concrete.find(isJsonType) ??
    concrete.find((type) => /yaml$|^text\/plain$/.test(essenceOf(type)));
  return { name, contentType: fitting ?? JSON_TYPE, value: jsonText(value) };
}

function scalarContent(value: unknown, contentType: string | undefined): string {
  if (contentType === undefined || !isJsonType(contentType)) return scalarText(value);
  // Specs often type a JSON document as a string, and quoting it again would hide it.
  return typeof value === "string" && /^\s*[[{]/.test(value) ? value : jsonText(value);
}

function holdsFile(value: unknown): boolean {
  return Array.isArray(value) ? value.some(holdsFile) : value instanceof FileValue;
}
