import {
  byteOrderMark,
  charsetOf,
  decodeBytes,
  decodeUtf8,
  markupCharset,
} from "../../../wire/charset.js";
import { parseJson } from "../../../wire/long-numbers.js";
import { BINARY_TYPE, essenceOf, isJsonType } from "../../../wire/media-type.js";
import { parsePath } from "../../../base/dotted-path.js";
import { decodeText } from "../../../wire/base64.js";
import { isFields, own } from "../../../base/fields.js";
import { headerOf, type RawResponse, UnreadReply } from "../net/transport.js";
import type { UpstreamPlatform } from "../platform.js";
import type { ReplyContent, Reply } from "../types.js";
import type { Expectation } from "./failure.js";
import { isTextType, looksBinary, typeOfBinary, typeOfDownload } from "./file-type.js";
import { headerBytes } from "./headers.js";

/** Labels that servers put on JSON when nobody told them what it is. */
const VAGUE_TYPES = new Set(["", "*/*", "text/plain", "text/html", "text/javascript", BINARY_TYPE]);
const OPENS_JSON = /^\s*(?:\{\s*(?:"|$)|\[\s*(?:[[{"\d-]|true|false|null|$))/;

/**
 * Reads a body by its media type and its bytes. A body that is labelled JSON and is not becomes text.
 */
export async function decodeContent(
  response: RawResponse,
  platform: UpstreamPlatform,
  expectation: Expectation,
): Promise<ReplyContent> {
  const { bytes } = response;
  if (bytes.length === 0) return { kind: "empty" };

  const contentType = headerOf(response, "content-type") ?? "";
  const label = essenceOf(contentType);
  const disposition = headerOf(response, "content-disposition");
  const filename =
    disposition === undefined
      ? undefined
      : await filenameOf(disposition, platform, expectation.charset);
  const mediaType = filename === undefined ? label : await typeOfDownload(label, filename);
  const isJson = isJsonType(mediaType);
  const isVague = VAGUE_TYPES.has(mediaType);
  const isDownload = mediaType === BINARY_TYPE && filename !== undefined;
  const charset = charsetFor(response, bytes, expectation);
  const binary = (type: string): ReplyContent => ({
    kind: "binary",
    bytes,
    mediaType: typeOfBinary(bytes, type),
    ...(filename !== undefined && { filename }),
    ...(charset !== undefined && { charset }),
  });
  if (isDownload || !(isJson || isVague || isTextType(mediaType))) return binary(mediaType);

  const mayBeFile =
    mediaType === BINARY_TYPE || (looksBinary(bytes) && !/^utf-?(?:16|32)/i.test(charset ?? ""));
  const text = await decodeBytes(bytes, charset, platform.loadCharsets);
  if (text === undefined) {
    if (mayBeFile) return binary(BINARY_TYPE);
    const error = undecodable(bytes, charset, response.status);
    if (response.status < 300) throw error;
    // The status says what kind of failure it is, so that must not be lost with its words.
    return { kind: "text", text: error.message, mediaType: "text/plain" };
  }
  const value = isJson || (isVague && /^\s*[[{]/.test(text)) ? parseJson(text) : undefined;
  if (value !== undefined)
    return { kind: "json", value, ...(isJson && label !== mediaType && { filename }) };
  // What the spec declares as text may end anywhere.
  if (isJson || (isVague && !expectation.exactText)) refuseCutJson(response, text);
  if (mayBeFile) return binary(BINARY_TYPE);
  if (isJson && text.trim() === "") return { kind: "empty" };
  return {
    kind: "text",
    text,
    mediaType: isJson || mediaType === "" || mediaType === "*/*" ? "text/plain" : mediaType,
  };
}

/**
 * A body with no length and no chunks ends when its connection closes, so the transport cannot tell
 * that some of it is missing. JSON can: it leaves a bracket open.
 */
function refuseCutJson({ status, headers }: RawResponse, text: string): void {
  const isFramed =
    "content-length" in headers || /chunked/i.test(String(headers["transfer-encoding"]));
  if (isFramed || status >= 300 || !OPENS_JSON.test(text) || !endsInside(text)) return;
  throw new UnreadReply(
    "UPSTREAM_UNAVAILABLE",
    `The API answered ${status}, but the connection closed before the end of its JSON.`,
    { status },
  );
}

function endsInside(json: string): boolean {
  let depth = 0;
  let inString = false;
  for (let index = 0; index < json.length; index++) {
    const character = json[index];
    if (inString && character === "\\") index += 1;
    else if (character === '"') inString = !inString;
    else if (inString) continue;
    else if (character === "{" || character === "[") depth += 1;
    else if (character === "}" || character === "]") depth -= 1;
  }
  return depth > 0;
}

/** A body as text, whatever it holds. */
export async function bodyText(
  response: RawResponse,
  platform: UpstreamPlatform,
  expectation: Expectation,
): Promise<string> {
  const { bytes } = response;
  return decodeBody(bytes, platform, charsetFor(response, bytes, expectation), response.status);
}

/** Throws if the bytes do not fit their byte order mark, else `charset`, else UTF-8. */
export async function decodeBody(
  bytes: Uint8Array,
  platform: UpstreamPlatform,
  charset: string | undefined,
  status?: number,
): Promise<string> {
  const text = await decodeBytes(bytes, charset, platform.loadCharsets);
  if (text === undefined) throw undecodable(bytes, charset, status);
  return text;
}

/** The charset that the reply names, or else its API's. */
function charsetFor(
  response: RawResponse,
  bytes: Uint8Array,
  { charset, defaultLabel }: Expectation,
): string | undefined {
  const label = charsetOf(headerOf(response, "content-type") ?? "");
  if (label !== undefined && label.toLowerCase() !== defaultLabel) return label;
  // A framework's default label counts only when nothing else explains the bytes.
  const stated = markupCharset(bytes) ?? charset;
  return stated ?? (label && decodeUtf8(bytes) === undefined ? label : undefined);
}

function undecodable(bytes: Uint8Array, charset = "utf-8", status?: number): UnreadReply {
  const name = (byteOrderMark(bytes) ?? charset).toUpperCase();
  return new UnreadReply(
    "UPSTREAM_ERROR",
    `The reply's text is not valid ${name}, so it was not read. If the API names no charset, the operator can set api.charset in mcp.yaml, such as gbk, or \`charset\` on this entry alone. If it names a wrong one, the API must be corrected.`,
    { status, retryable: false },
  );
}

/** The name in `Content-Disposition`, without any folder. Java services percent-encode the plain form too. */
async function filenameOf(
  disposition: string,
  platform: UpstreamPlatform,
  charset: string | undefined,
): Promise<string | undefined> {
  const extended = /filename\*\s*=\s*"?[\w-]*'[^']*'([^;"]+)/i.exec(disposition)?.[1];
  const [, quoted, bare] =
    /filename\s*=\s*(?:"((?:\\.|[^"\\])*)"|([^;]+))/i.exec(disposition) ?? [];
  const written = extended ?? quoted?.replace(/\\(["\\])/g, "$1") ?? bare;
  if (written === undefined) return undefined;
  const decoded = await decodeBytes(headerBytes(written.trim()), charset, platform.loadCharsets);
  const name = percentDecoded(decoded ?? written.trim()).replace(/^.*[\\/]|\p{Cc}/gsu, "");
  return /^\.*$/.test(name) ? undefined : name;
}

/** Unlike `decodeURIComponent`, this keeps a stray `%`. */
function percentDecoded(text: string): string {
  return new URLSearchParams(`text=${text.replace(/[+&]/g, encodeURIComponent)}`).get("text") ?? "";
}

const MAX_UNDECODED = 20;

/** Decodes the base64 at each dotted path. What is not text stays as it is, and a note names it. */
export function decodeFields(reply: Reply, paths: readonly string[]): Reply {
  if (reply.kind !== "json") return reply;
  const kept: string[] = [];

  function decode(value: unknown, [key = "", ...rest]: string[], at: string): unknown {
    if (Array.isArray(value))
      return value.map((item, index) => decode(item, [key, ...rest], `${at}[${index}]`));
    if (!isFields(value) || !Object.hasOwn(value, key)) return value;
    const [field, place] = [value[key], at ? `${at}.${key}` : key];
    if (rest.length > 0) return { ...value, [key]: decode(field, rest, place) };

    // Git hosts say beside the content how it is encoded, and it is not always base64.
    const encoding = own(value, "encoding");
    const isOther = typeof encoding === "string" && !/^base64/i.test(encoding);
    if (typeof field !== "string" || isOther) return value;
    const text = decodeText(field);
    if (text !== undefined)
      return { ...value, [key]: text, ...(typeof encoding === "string" && { encoding: "utf-8" }) };
    kept.push(place);
    return value;
  }

  const value = paths.reduce((whole, path) => decode(whole, parsePath(path), ""), reply.value);
  if (kept.length === 0) return { ...reply, value };
  const _encoded = {
    message: `Not decoded, because they do not hold UTF-8 text: ${kept.length} base64 fields.`,
    paths: kept.slice(0, MAX_UNDECODED),
  };
  return { ...reply, value, notes: { ...reply.notes, _encoded } };
}
