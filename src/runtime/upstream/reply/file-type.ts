import { byteOrderMark, decodeUtf8 } from "../../../wire/charset.js";
import { imageTypeOf, isModelImageType } from "../../../wire/image-type.js";
import { BINARY_TYPE, isJsonLinesType, isJsonType } from "../../../wire/media-type.js";
import type { ReplyContent } from "../types.js";

const TEXT_TYPE =
  /^text\/|[/+](?:x-)?(?:xml|yaml|csv|toml|sql|graphql|javascript|json-seq|stream-json|www-form-urlencoded|pem-file)$/;
/** A file of these formats is of no use as text, even when its bytes happen to be valid UTF-8. */
const BINARY_FORMAT =
  /^(?:image|audio|video|font)\/|pdf|zip|tar$|proto|msgpack|cbor|document|msword|excel|powerpoint/;
/** Java services put Excel's label on any export, so that the browser opens a CSV file in Excel. */
const EXCEL = /excel$/;

export function isTextType(mediaType: string): boolean {
  return TEXT_TYPE.test(mediaType) || isJsonLinesType(mediaType);
}

/** The label, unless it says no more than "download this" and the file's name says what it is. */
export async function typeOfDownload(label: string, filename: string): Promise<string> {
  const isTelling = isJsonType(label) || isTextType(label) || BINARY_FORMAT.test(label);
  if (isTelling && !EXCEL.test(label)) return label;
  return (await import("mime/lite")).default.getType(filename) ?? label;
}

/** A model's API refuses the whole conversation over one image whose label is wrong. */
export function typeOfBinary(bytes: Uint8Array, label: string): string {
  return imageTypeOf(bytes) ?? (isModelImageType(label) ? BINARY_TYPE : label);
}

/** Text has no control characters but white space and escapes, unless it is UTF-16. */
export function looksBinary(bytes: Uint8Array): boolean {
  if (byteOrderMark(bytes) !== undefined) return false;
  if (imageTypeOf(bytes) || String.fromCharCode(...bytes.subarray(0, 5)) === "%PDF-") return true;
  return bytes.subarray(0, 1024).some((byte) => byte < 9 || (byte > 13 && byte < 27));
}

/** A file of an unknown format as text, if its bytes are. Hosts do not show base64 to the model. */
export function asTextIfLegible<Content extends ReplyContent>(
  content: Content,
): Content | Extract<ReplyContent, { kind: "text" }> {
  if (content.kind !== "binary") return content;
  const { bytes, mediaType } = content;
  const text = BINARY_FORMAT.test(mediaType) || looksBinary(bytes) ? undefined : decodeUtf8(bytes);
  if (text === undefined) return content;
  return { kind: "text", text, mediaType: mediaType === BINARY_TYPE ? "text/plain" : mediaType };
}
