import { charsetOf, decodeText, decodeUtf8 } from "../../../wire/charset.js";
import { parseJson } from "../../../wire/long-numbers.js";
import { BINARY_TYPE, essenceOf, isJsonType } from "../../../wire/media-type.js";
import {
  headerOf,
  MAX_REPLY_BYTES,
  type RawResponse,
  tooLarge,
  UnreadReply,
} from "../net/transport.js";
import type { UpstreamPlatform } from "../platform.js";
import type { ReplyContent } from "../types.js";
import { refuseCutJson } from "./cut-short.js";
import { isTextType, looksBinary, typeOfBinary, typeOfDownload } from "./file-type.js";
import { headerBytes } from "./headers.js";

/** Labels that servers put on JSON when nobody told them what it is. */
const VAGUE_TYPES = new Set(["", "*/*", "text/plain", "text/html", "text/javascript", BINARY_TYPE]);

/**
 * Reads a body by its media type and its bytes. A body that is labelled JSON and is not becomes text.
 * `isText` says that the spec declares text, which may end anywhere.
 */
export async function decodeContent(
  response: RawResponse,
  platform: UpstreamPlatform,
  isText = false,
): Promise<ReplyContent> {
  const bytes = await bodyBytes(response, platform);
  if (bytes.length === 0) return { kind: "empty" };

  const contentType = headerOf(response, "content-type") ?? "";
  const label = essenceOf(contentType);
  const disposition = headerOf(response, "content-disposition");
  const filename = disposition === undefined ? undefined : await filenameOf(disposition, platform);
  const mediaType = filename === undefined ? label : await typeOfDownload(label, filename);
  const isJson = isJsonType(mediaType);
  const isVague = VAGUE_TYPES.has(mediaType);
  const isDownload = mediaType === BINARY_TYPE && filename !== undefined;
  const binary = (type: string): ReplyContent => ({
    kind: "binary",
    bytes,
    mediaType: typeOfBinary(bytes, type),
    ...(filename !== undefined && { filename }),
  });
  if (isDownload || !(isJson || isVague || isTextType(mediaType))) return binary(mediaType);

  const text = await textOf(bytes, platform, charsetOf(contentType));
  const value = isJson || (isVague && /^\s*[[{]/.test(text)) ? parseJson(text) : undefined;
  if (value !== undefined)
    return { kind: "json", value, ...(isJson && label !== mediaType && { filename }) };
  if (isJson || (isVague && !isText)) refuseCutJson(response, text);
  if (mediaType === BINARY_TYPE || (looksBinary(bytes) && !/utf-?16/i.test(contentType)))
    return binary(BINARY_TYPE);
  if (isJson && text.trim() === "") return { kind: "empty" };
  return {
    kind: "text",
    text,
    mediaType: isJson || mediaType === "" || mediaType === "*/*" ? "text/plain" : mediaType,
  };
}

/** A body as text, whatever it holds. */
export async function bodyText(response: RawResponse, platform: UpstreamPlatform): Promise<string> {
  const charset = charsetOf(headerOf(response, "content-type") ?? "");
  return textOf(await bodyBytes(response, platform), platform, charset);
}

async function bodyBytes(response: RawResponse, platform: UpstreamPlatform): Promise<Uint8Array> {
  const codings = response.bytes.length > 0 ? response.headers["content-encoding"] : undefined;
  return codings === undefined ? response.bytes : decompress(response, String(codings), platform);
}

/** Without a `charset`, XML and HTML may name their own. */
export async function textOf(
  bytes: Uint8Array,
  platform: UpstreamPlatform,
  charset = markupCharset(bytes),
): Promise<string> {
  return (
    decodeUtf8(bytes, charset) ?? decodeText(bytes, await platform.loadCharsets(), charset).text
  );
}

function markupCharset(bytes: Uint8Array): string | undefined {
  if (bytes[0] !== 0x3c) return undefined;
  const head = String.fromCharCode(...bytes.subarray(0, 1024));
  return /<(?:\?xml[^>]*encoding|meta[^>]*charset)=["']?(?!utf-16)([\w-]+)/i.exec(head)?.[1];
}

/** Undoes each of the codings in a `Content-Encoding` header, last first. */
export async function decompress(
  { bytes, status, unfinished }: RawResponse,
  codings: string,
  platform: UpstreamPlatform,
): Promise<Uint8Array> {
  let result = bytes;
  try {
    for (const coding of codings.toLowerCase().split(",").reverse()) {
      result = await platform.decompress(
        result,
        coding.trim(),
        MAX_REPLY_BYTES,
        Boolean(unfinished),
      );
    }
    return result;
  } catch (error) {
    if (error instanceof RangeError) throw tooLarge(status);
    // The status says more about a failure than its unreadable body does.
    if (status >= 400) return new Uint8Array();
    throw new UnreadReply(
      "UPSTREAM_ERROR",
      `The API accepted the request, but its ${codings} reply could not be decompressed.`,
      {
        status,
        cause: error,
      },
    );
  }
}

/** The name in `Content-Disposition`, without any folder. Java services percent-encode the plain form too. */
async function filenameOf(
  disposition: string,
  platform: UpstreamPlatform,
): Promise<string | undefined> {
  const extended = /filename\*\s*=\s*"?[\w-]*'[^']*'([^;"]+)/i.exec(disposition)?.[1];
  const [, quoted, bare] =
    /filename\s*=\s*(?:"((?:\\.|[^"\\])*)"|([^;]+))/i.exec(disposition) ?? [];
  const written = extended ?? quoted?.replace(/\\(["\\])/g, "$1") ?? bare;
  if (written === undefined) return undefined;
  const name = percentDecoded(await textOf(headerBytes(written.trim()), platform));
  const last =
    name
      .split(/[\\/]/)
      .at(-1)
      ?.replace(/\p{Cc}/gu, "") ?? "";
  return /^\.*$/.test(last) ? undefined : last;
}

/** Unlike `decodeURIComponent`, this keeps a stray `%`. */
function percentDecoded(text: string): string {
  return new URLSearchParams(`text=${text.replace(/[+&]/g, encodeURIComponent)}`).get("text") ?? "";
}
