import { isUtf8 } from "node:buffer";
import { unescape } from "node:querystring";
import { BINARY_TYPE, essenceOf, isJsonType } from "../../../contract/media-type.js";
import { headerOf, type RawResponse } from "../net/transport.js";
import type { ReplyContent } from "../types.js";
import { decodeText, looksBinary } from "./charset.js";
import { parseJson } from "./json.js";

const TEXT_TYPE =
  /^text\/|[/+](?:x-)?(?:xml|yaml|csv|toml|sql|graphql|javascript|nd-?json|jsonl|json-seq|www-form-urlencoded|pem-file)$/;
/** Labels that servers put on JSON when nobody told them what it is. */
const VAGUE_TYPES = new Set(["", "*/*", "text/plain", "text/html", "text/javascript", BINARY_TYPE]);
const SHOWN_HEADER =
  /^(?:location|link|content-range)$|(?:^|-)(?:total|pages?|paging|pagination|cursor|continuation|next|offset|has-more)(?:-|count|$)/;

/** Reads a body by its label and its bytes. What is not the JSON it claims to be is text. */
export async function decodeContent(response: RawResponse): Promise<ReplyContent> {
  const codings = response.bytes.length > 0 ? response.headers["content-encoding"] : undefined;
  const bytes =
    codings === undefined
      ? response.bytes
      : await (await import("./decompress.js")).decompress(response, String(codings));
  if (bytes.length === 0) return { kind: "empty" };

  const contentType = headerOf(response, "content-type") ?? "";
  const mediaType = essenceOf(contentType);
  const filename = filenameOf(headerOf(response, "content-disposition"));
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

  const text = decodeText(bytes, contentType);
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
function filenameOf(disposition: string | undefined): string | undefined {
  if (disposition === undefined) return undefined;
  const extended = /filename\*\s*=\s*"?[\w-]*'[^']*'([^;"]+)/i.exec(disposition)?.[1];
  const [, quoted, bare] =
    /filename\s*=\s*(?:"((?:\\.|[^"\\])*)"|([^;]+))/i.exec(disposition) ?? [];
  const written = extended ?? quoted?.replace(/\\(["\\])/g, "$1") ?? bare;
  if (written === undefined) return undefined;
  const raw = Buffer.from(written.trim(), "latin1");
  const name = unescape(isUtf8(raw) ? raw.toString() : decodeText(raw, ""));
  const last =
    name
      .split(/[\\/]/)
      .at(-1)
      ?.replace(/\p{Cc}/gu, "") ?? "";
  return /^\.*$/.test(last) ? undefined : last;
}
