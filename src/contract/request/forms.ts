import type { Serialisation } from "../operation.js";
import { FileValue } from "../schema/file-value.js";
import { isConcreteType, isJsonType, JSON_TYPE } from "../media-type.js";
import { type Fields, isFields, own, presentEntries, presentItems } from "../fields.js";
import { encodeComponent, encodeKeepingReserved } from "./percent.js";
import { toLeaves, toPairs } from "./styles.js";
import { jsonText, plainText } from "./text.js";

export interface Part {
  name: string;
  contentType?: string;
  value: string | FileValue;
}

type Encoding = Record<string, Serialisation> | undefined;

/** One parameter or form field, as `name=value` pieces. */
export function queryPieces(name: string, value: unknown, how: Serialisation): string[] {
  const encode = how.allowReserved ? encodeKeepingReserved : encodeComponent;
  return toPairs(name, value, how, encode).map(([key, text]) => `${encodeComponent(key)}=${text}`);
}

export function formText(fields: Fields, encoding?: Encoding): string {
  return presentEntries(fields)
    .flatMap(([name, value]) => {
      const how = own(encoding, name) ?? {};
      if (hasStyle(how)) return queryPieces(name, value, { ...how, mediaType: undefined });
      return contentParts(name, value, how).flatMap((part) => queryPieces(name, part.value, {}));
    })
    .join("&");
}

export function multipartParts(fields: Fields, encoding?: Encoding): Part[] {
  return presentEntries(fields).flatMap(([name, value]) => {
    const how = own(encoding, name) ?? {};
    if (!hasStyle(how)) return contentParts(name, value, how);
    // Files cannot be joined into one value, whatever the style says.
    const leaves = toLeaves(name, value, holdsFile(value) ? { ...how, explode: true } : how);
    if (leaves) return leaves.map(([key, leaf]) => toPart(key, leaf, how.mediaType));
    return toPairs(name, value, { ...how, mediaType: undefined }, (text) => text).map(
      ([key, text]) => ({ name: key, value: text }),
    );
  });
}

/** OpenAPI writes a field by its style if it states one, and otherwise by its content type. */
function hasStyle(how: Serialisation): boolean {
  return how.style !== undefined || how.explode !== undefined || how.allowReserved !== undefined;
}

/** A part for each item of an array, unless the field as a whole is declared to be JSON. */
function contentParts(name: string, value: unknown, { mediaType }: Serialisation): Part[] {
  const isOneDocument = mediaType !== undefined && isJsonType(mediaType) && !holdsFile(value);
  const items = Array.isArray(value) && !isOneDocument ? presentItems(value) : [value];
  return items.map((item) => toPart(name, item, mediaType));
}

function toPart(name: string, value: unknown, declared: string | undefined): Part {
  const contentType = declared !== undefined && isConcreteType(declared) ? declared : undefined;
  if (isFields(value) || Array.isArray(value)) {
    const label = contentType !== undefined && isJsonType(contentType) ? contentType : JSON_TYPE;
    return { name, contentType: label, value: jsonText(value) };
  }
  const content = value instanceof FileValue ? value : scalarContent(value, contentType);
  return contentType === undefined
    ? { name, value: content }
    : { name, contentType, value: content };
}

function scalarContent(value: unknown, contentType: string | undefined): string {
  if (contentType === undefined || !isJsonType(contentType)) return plainText(value);
  // Specs often type a JSON document as a string, and quoting it again would hide it.
  return typeof value === "string" && /^\s*[[{]/.test(value) ? value : jsonText(value);
}

function holdsFile(value: unknown): boolean {
  return Array.isArray(value) ? value.some(holdsFile) : value instanceof FileValue;
}
