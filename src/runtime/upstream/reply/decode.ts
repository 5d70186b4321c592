import { byteOrderMark, charsetOf, decodeText, decodeUtf8 } from "../../../contract/charset.js";
import { ToolError } from "../../../contract/errors.js";
import { parseJson } from "../../../contract/long-numbers.js";
import { BINARY_TYPE, essenceOf, isJsonType } from "../../../contract/media-type.js";
import { headerOf, MAX_REPLY_BYTES, type RawResponse, tooLarge } from "../net/transport.js";
import type { UpstreamPlatform } from "../platform.js";
import type { ReplyContent } from "../types.js";

const TEXT_TYPE =
  /^text\/|[/+](?:x-)?(?:xml|yaml|csv|toml|sql|graphql|javascript|nd-?json|jsonl|json-seq|www-form-urlencoded|pem-file)$/;
/** Labels that servers put on JSON when nobody told them what it is. */
const VAGUE_TYPES = new Set(["", "*/*", "text/plain", "text/html", "text/javascript", BINARY_TYPE]);
const SHOWN_HEADER =
  /^(?:location|link|content-range)$|(?:^|-)(?:total|pages?|paging|pagination|cursor|continuation|next|offset|has-more)(?:-|count|$)/;

/** Reads a body by its media type and its bytes. A body that is labelled JSON and is not becomes text. */
export async function decodeContent(
  response: RawResponse,
  platform: UpstreamPlatform,
): Promise<ReplyContent> {
  const codings = response.bytes.length > 0 ? response.headers["content-encoding"] : undefined;
  const bytes =
    codings === undefined ? response.bytes : await decompress(response, String(codings), platform);
  if (bytes.length === 0) return { kind: "empty" };

  const contentType = headerOf(response, "content-type") ?? "";
  const mediaType = essenceOf(contentType);
  const disposition = headerOf(response, "content-disposition");
  const filename = disposition === undefined ? undefined : await filenameOf(disposition, platform);
  const isJson = isJsonType(mediaType);
  const isVague = VAGUE_TYPES.has(mediaType);
  const isDownload = mediaType === BINARY_TYPE && filename !== undefined;
  const binary = (label: string): ReplyContent => ({
    kind: "binary",
    bytes,
    mediaType: label,
    ...(filename !== undefined && { filename }),
  });
  if (isDownload || !(isJson || isVague || TEXT_TYPE.test(mediaType))) return binary(mediaType);

  const text = await textOf(bytes, platform, charsetOf(contentType));
  const value = isJson || (isVague && /^\s*[[{]/.test(text)) ? parseJson(text) : undefined;
  if (value !== undefined) return { kind: "json", value };
  if (mediaType === BINARY_TYPE || (looksBinary(bytes) && !/utf-?16/i.test(contentType)))
    return binary(BINARY_TYPE);
  if (isJson && text.trim() === "") return { kind: "empty" };
  return {
    kind: "text",
    text,
    mediaType: isJson || mediaType === "" || mediaType === "*/*" ? "text/plain" : mediaType,
  };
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

/** Text has no control characters but white space and escapes, unless it is UTF-16. */
function looksBinary(bytes: Uint8Array): boolean {
  if (byteOrderMark(bytes) !== undefined) return false;
  return bytes.subarray(0, 1024).some((byte) => byte < 9 || (byte > 13 && byte < 27));
}

/** Undoes each of the codings in a `Content-Encoding` header, last first. */
async function decompress(
  { bytes, status }: RawResponse,
  codings: string,
  platform: UpstreamPlatform,
): Promise<Uint8Array> {
  let result = bytes;
  try {
    for (const coding of codings.toLowerCase().split(",").reverse()) {
      result = await platform.decompress(result, coding.trim(), MAX_REPLY_BYTES);
    }
    return result;
  } catch (error) {
    if (error instanceof RangeError) throw tooLarge(status);
    // The status says more about a failure than its unreadable body does.
    if (status >= 400) return new Uint8Array();
    throw new ToolError(
      "UPSTREAM_ERROR",
      `The API accepted the request, but its ${codings} reply could not be decompressed.`,
      {
        status,
        cause: error,
      },
    );
  }
}

/** The headers that a model needs in order to find the next page or what it created. */
export function shownHeaders({ headers }: RawResponse): Record<string, string> {
  const shown: Record<string, string> = {};
  for (const [name, value] of Object.entries(headers)) {
    if (value !== undefined && SHOWN_HEADER.test(name))
      shown[name] = Array.isArray(value) ? value.join(", ") : value;
  }
  return shown;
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
  // A header's bytes arrive as Latin-1 characters.
  const bytes = Uint8Array.from(written.trim(), (character) => character.charCodeAt(0));
  const name = percentDecoded(await textOf(bytes, platform));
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
