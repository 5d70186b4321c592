import mime from "mime/lite";
import { ToolError } from "../../contract/errors.js";
import { isSendableHeaderValue } from "../../contract/fields.js";
import { BINARY_TYPE, essenceOf, isConcreteType } from "../../contract/media-type.js";
import type { BodyLayout, Part } from "../../contract/request/request.js";
import type { FileValue } from "../../contract/schema/file-value.js";
import type { Upload } from "./platform.js";

export interface Payload {
  mediaType: string;
  content: string | Uint8Array;
}

type ReadUpload = (path: string) => Promise<Upload>;

/** Turns a body that may hold files into bytes. */
export async function encodeUpload(
  body: Extract<BodyLayout, { kind: "file" | "multipart" }>,
  read: ReadUpload,
): Promise<Payload> {
  if (body.kind === "file") {
    const file = await loadFile(body.file, read);
    return {
      mediaType: isConcreteType(body.mediaType) ? body.mediaType : file.mediaType,
      content: file.bytes,
    };
  }
  const boundary = `mcpkiln-${crypto.randomUUID()}`;
  const chunks: (string | Uint8Array)[] = [];
  for (const part of body.parts) {
    const { head, content } = await encodePart(part, read);
    chunks.push(`--${boundary}\r\n${head}\r\n\r\n`, content, "\r\n");
  }
  return {
    mediaType: `${essenceOf(body.mediaType)}; boundary=${boundary}`,
    content: new Uint8Array(await new Blob([...chunks, `--${boundary}--\r\n`]).arrayBuffer()),
  };
}

async function encodePart(
  { name, contentType, value }: Part,
  read: ReadUpload,
): Promise<{ head: string; content: string | Uint8Array }> {
  const disposition = `Content-Disposition: form-data; name=${quote(name)}`;
  if (typeof value === "string") {
    const head =
      contentType === undefined ? disposition : `${disposition}\r\nContent-Type: ${contentType}`;
    return { head, content: value };
  }
  const file = await loadFile(value, read);
  const declared =
    contentType === BINARY_TYPE || value.contentType !== undefined ? undefined : contentType;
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
