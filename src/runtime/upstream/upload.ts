import { randomUUID } from "node:crypto";
import { loadFile } from "./files.js";
import { BINARY_TYPE, essenceOf, isConcreteType } from "../../contract/media-type.js";
import type { BodyLayout, Part } from "../../contract/request/request.js";

export interface Payload {
  mediaType: string;
  content: string | Uint8Array;
}

type Upload = Extract<BodyLayout, { kind: "file" | "multipart" }>;

/** Turns a body that may hold files into bytes. `folder` is `MCP_FILES_DIR`. */
export async function encodeUpload(body: Upload, folder: string | undefined): Promise<Payload> {
  if (body.kind === "file") {
    const file = await loadFile(body.file, folder);
    return {
      mediaType: isConcreteType(body.mediaType) ? body.mediaType : file.mediaType,
      content: file.bytes,
    };
  }
  const boundary = `mcpkiln-${randomUUID()}`;
  const chunks: Uint8Array[] = [];
  for (const part of body.parts) {
    const { head, bytes } = await encodePart(part, folder);
    chunks.push(Buffer.from(`--${boundary}\r\n${head}\r\n\r\n`), bytes, Buffer.from("\r\n"));
  }
  chunks.push(Buffer.from(`--${boundary}--\r\n`));
  return {
    mediaType: `${essenceOf(body.mediaType)}; boundary=${boundary}`,
    content: Buffer.concat(chunks),
  };
}

async function encodePart(
  { name, contentType, value }: Part,
  folder: string | undefined,
): Promise<{ head: string; bytes: Uint8Array }> {
  const disposition = `Content-Disposition: form-data; name=${quote(name)}`;
  if (typeof value === "string") {
    const head =
      contentType === undefined ? disposition : `${disposition}\r\nContent-Type: ${contentType}`;
    return { head, bytes: Buffer.from(value) };
  }
  const file = await loadFile(value, folder);
  const declared =
    contentType === BINARY_TYPE || value.contentType !== undefined ? undefined : contentType;
  // Servers save uploads under this name, so it must not lead to another folder.
  const filename = file.filename.split(/[\\/]/).at(-1) || "file";
  return {
    head: `${disposition}; filename=${quote(filename)}\r\nContent-Type: ${declared ?? file.mediaType}`,
    bytes: file.bytes,
  };
}

/** As browsers write names: in UTF-8, with only what would end the header encoded (RFC 7578). */
function quote(name: string): string {
  return `"${name.replace(/["\\\r\n]/g, encodeURIComponent)}"`;
}
