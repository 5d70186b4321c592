import mime from "mime/lite";
import { charsetOf, isDefaultCharset } from "../../wire/charset.js";
import { ToolError } from "../../base/errors.js";
import { isSendableHeaderValue } from "../../base/fields.js";
import { BINARY_TYPE, isConcreteType, isJsonType } from "../../wire/media-type.js";
import { withBoundary } from "../../wire/request/body.js";
import { otherCharsetOf } from "../../wire/request/labels.js";
import { transcode } from "../../wire/request/transcode.js";
import type { BodyLayout, FormPart } from "../../wire/request/request.js";
import type { FileValue } from "../../wire/schema/file-value.js";
import type { Upload, UpstreamPlatform } from "./platform.js";

export interface Payload {
  mediaType: string;
  content: string | Uint8Array;
}

type ReadUpload = (path: string) => Promise<Upload>;

/** Turns a body that may hold files, or is not in UTF-8, into bytes. */
export async function encodeUpload(
  body: BodyLayout,
  read: ReadUpload,
  platform: Pick<UpstreamPlatform, "loadCharsets">,
): Promise<Payload> {
  const encode = async (
    text: Parameters<typeof transcode>[0],
    label = "",
  ): Promise<Payload["content"]> => {
    const charset = otherCharsetOf(label);
    return charset === undefined
      ? text.text
      : transcode(text, charset, await platform.loadCharsets());
  };
  if ("text" in body)
    return { mediaType: body.mediaType, content: await encode(body, body.mediaType) };
  if (body.kind === "file") {
    const file = await loadFile(body.file, read);
    return {
      mediaType: isConcreteType(body.mediaType) ? body.mediaType : file.mediaType,
      content: file.bytes,
    };
  }
  const boundary = `mcpkiln-${crypto.randomUUID()}`;
  // Some parsers take all that follows the first `=` for the boundary, so a needless charset is left out.
  const mediaType = isDefaultCharset(charsetOf(body.mediaType))
    ? body.mediaType.replace(/\s*;\s*charset\s*=[^;]*/i, "")
    : body.mediaType;
  const chunks: (string | Uint8Array)[] = [];
  for (const part of body.parts) {
    const { head, content } = await encodePart(part, read);
    const more = Object.entries(part.headers ?? {}).map(([name, value]) => `${name}: ${value}\r\n`);
    const opening = `--${boundary}\r\n${head}\r\n${more.join("")}\r\n`;
    const kind = isJsonType(part.contentType ?? "") ? "json" : "text";
    chunks.push(
      await encode({ kind: "text", text: opening }, mediaType),
      typeof content === "string"
        ? await encode({ kind, text: content }, part.contentType)
        : content,
      "\r\n",
    );
  }
  return {
    mediaType: withBoundary(mediaType, boundary),
    content: new Uint8Array(await new Blob([...chunks, `--${boundary}--\r\n`]).arrayBuffer()),
  };
}

async function encodePart(
  { name, contentType, value }: FormPart,
  read: ReadUpload,
): Promise<{ head: string; content: string | Uint8Array }> {
  const disposition = `Content-Disposition: form-data; name=${quote(name)}`;
  if (typeof value === "string") {
    const head =
      contentType === undefined ? disposition : `${disposition}\r\nContent-Type: ${contentType}`;
    return { head, content: value };
  }
  const file = await loadFile(value, read);
  const declared = value.contentType === undefined ? contentType : undefined;
  // Servers save uploads under this name, so it must not lead to another folder.
  const filename = file.filename.split(/[\\/]/).at(-1) || "file";
  return {
    head: `${disposition}; filename=${quote(filename)}\r\nContent-Type: ${declared ?? file.mediaType}`,
    content: file.bytes,
  };
}

/** As browsers write names: in UTF-8, with only what would end the header encoded (RFC 7578). */
function quote(name: string): string {
  return `"${name.replace(/["\\\r\n]/g, encodeURIComponent)}"`;
}

/** The media type is the one that the caller gave, or else the one that the file's name implies. */
async function loadFile(
  file: FileValue,
  read: ReadUpload,
): Promise<Upload & { mediaType: string }> {
  const stored = file.path === undefined ? undefined : await read(file.path);
  const filename = file.filename ?? stored?.filename ?? "file";
  const mediaType = file.contentType ?? mime.getType(filename) ?? BINARY_TYPE;
  if (!isSendableHeaderValue(mediaType) || !isConcreteType(mediaType)) {
    throw new ToolError(
      "INVALID_ARGUMENTS",
      `The content type of ${filename} is not a media type.`,
    );
  }
  return { bytes: stored?.bytes ?? decodeBase64(file.base64 ?? "", filename), filename, mediaType };
}

/** Takes either alphabet, with or without padding, and a `data:` URL. */
function decodeBase64(text: string, filename: string): Uint8Array {
  const digits = text
    .replace(/^data:[^,]*;base64,/, "")
    .replace(/\s/g, "")
    .replace(/={1,2}$/, "");
  if (/[^\w+/-]/.test(digits) || digits.length % 4 === 1) {
    throw new ToolError("INVALID_ARGUMENTS", `The content of ${filename} is not base64.`);
  }
  const binary = atob(digits.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}
