import mime from "mime";
import {
  essenceOf,
  isFormType,
  isJsonLinesType,
  isJsonType,
  isMultipartType,
} from "../../wire/media-type.js";

export type MediaKind = "json" | "form" | "multipart" | "text" | "binary";

const TEXT = /^text\/|[/+-](xml|yaml|graphql|javascript|sql|json-seq)$/;
const SENDABLE = /^[\w!#$&^.+*-]+\/[\w!#$&^.+*-]+ *(;[ -~]*)?$/;

/** The media types in a key of `content`, which may be a list. What no header could hold is left out. */
export function mediaTypesIn(key: string): string[] {
  const types = key.split(/,(?=\s*[\w*]+\/)/).map((type) => type.trim());
  return types.filter((type) => SENDABLE.test(type));
}

/** A vendor's own type that names no file format and no binary encoding. Those that hold objects are JSON. */
export function isPrivateType(mediaType: string): boolean {
  const essence = essenceOf(mediaType);
  return (
    /^application\/(vnd\.|x-)/.test(essence) &&
    !/proto|pack|cbor|bson|avro|thrift|smile|binary|stream|serialized|zip/.test(essence) &&
    mime.getExtension(essence) === null
  );
}

/** A format that no string can hold, though specs type it as one, or as .NET's and Java's `byte[]`. */
export function isNeverText(mediaType: string): boolean {
  return /^(image|audio|video)\/|^application\/(x-)?(pdf|zip|gzip|tar)$/.test(essenceOf(mediaType));
}

export function mediaKind(mediaType: string): MediaKind {
  if (isJsonType(mediaType)) return "json";
  if (isFormType(mediaType)) return "form";
  if (isMultipartType(mediaType)) return "multipart";
  return TEXT.test(essenceOf(mediaType)) || isJsonLinesType(mediaType) ? "text" : "binary";
}
